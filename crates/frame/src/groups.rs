//! Grouping items without losing their order.

use std::hash::Hash;

use indexmap::{IndexMap, IndexSet};

/// Groups the items that share each key, with the keys in order of first appearance.
pub fn by_key<T, K: Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> IndexMap<K, Vec<T>> {
    let mut groups = IndexMap::<K, Vec<T>>::new();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups
}

/// Returns the groups of [`by_key`], as a list.
pub fn grouped<T, K: Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<(K, Vec<T>)> {
    by_key(items, key).into_iter().collect()
}

/// Returns each value once, in order of first appearance.
pub fn distinct<K: Eq + Hash>(values: impl IntoIterator<Item = K>) -> Vec<K> {
    values.into_iter().collect::<IndexSet<K>>().into_iter().collect()
}
