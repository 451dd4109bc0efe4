//! Grouping and gathering, for lists of rows and of models.

use rayon::prelude::*;

/// Copies the values at the given indices, in the given order.
pub(crate) fn take<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    indices.iter().map(|&index| values[index as usize]).collect()
}

/// Puts each value into the list of its id, such as its class, and keeps their order. Ids are below `count`.
pub(crate) fn split_by_id<T>(values: impl IntoIterator<Item = T>, ids: &[u32], count: usize) -> Vec<Vec<T>> {
    let mut lists: Vec<Vec<T>> = (0..count).map(|_| Vec::new()).collect();
    for (value, &id) in values.into_iter().zip(ids) {
        lists[id as usize].push(value);
    }
    lists
}

/// Counts how often each id occurs. Ids are below `count`.
pub(crate) fn count_by_id(ids: &[u32], count: usize) -> Vec<usize> {
    let mut counts = vec![0; count];
    for &id in ids {
        counts[id as usize] += 1;
    }
    counts
}

/// Returns one more than the largest id, or 0 if there is none.
pub(crate) fn id_count(ids: &[u32]) -> usize {
    ids.iter().max().map_or(0, |&largest| largest as usize + 1)
}

/// The items that have one key.
pub(crate) struct KeyGroup<K> {
    pub key: K,
    /// Ascending.
    pub indices: Vec<usize>,
}

/// Groups the indices of equal keys, in order of first appearance.
///
/// It is meant for a few models, whose keys may hold floats: keys are compared one by one, and not hashed.
pub(crate) fn group_by_key<K: PartialEq>(keys: impl IntoIterator<Item = K>) -> Vec<KeyGroup<K>> {
    let mut groups: Vec<KeyGroup<K>> = Vec::new();
    for (index, key) in keys.into_iter().enumerate() {
        match groups.iter_mut().find(|group| group.key == key) {
            Some(group) => group.indices.push(index),
            None => groups.push(KeyGroup { key, indices: vec![index] }),
        }
    }
    groups
}

/// Groups the items by key, calls `map_group` on the groups in parallel, and returns the answers in the order
/// of the items. `map_group` returns one answer for each item that it is given.
pub(crate) fn map_groups<'a, T: Sync, K: PartialEq + Send, A: Send>(
    items: &[&'a T],
    key_of: impl Fn(&'a T) -> K,
    map_group: impl Fn(K, &[&'a T]) -> Vec<A> + Sync,
) -> Vec<A> {
    let groups = group_by_key(items.iter().map(|&item| key_of(item)));
    let answer_group = |KeyGroup { key, indices }: KeyGroup<K>| {
        let members: Vec<&T> = indices.iter().map(|&index| items[index]).collect();
        indices.into_iter().zip(map_group(key, &members))
    };
    in_order_of_index(groups.into_par_iter().flat_map_iter(answer_group).collect())
}

/// Sorts values by the indices that they come with, and drops the indices.
pub(crate) fn in_order_of_index<T>(mut indexed: Vec<(usize, T)>) -> Vec<T> {
    indexed.sort_by_key(|&(index, _)| index);
    indexed.into_iter().map(|(_, value)| value).collect()
}
