//! Grouping rows without losing the order in which a stage wrote them.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

/// Items that share a key, with the keys in order of first appearance.
pub fn grouped<T, K: Clone + Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<(K, Vec<T>)> {
    let mut places = HashMap::new();
    let mut groups: Vec<(K, Vec<T>)> = Vec::new();
    for item in items {
        let place = *places.entry(key(&item)).or_insert_with_key(|key| {
            groups.push((key.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(item);
    }
    groups
}

/// Each value once, in order of first appearance.
pub fn distinct<K: Clone + Eq + Hash>(values: impl IntoIterator<Item = K>) -> Vec<K> {
    let mut seen = HashSet::new();
    values.into_iter().filter(|value| seen.insert(value.clone())).collect()
}
