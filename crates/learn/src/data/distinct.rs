//! Finding equal rows, so that the work on them is done once.

use std::hash::Hash;

use rustc_hash::{FxBuildHasher, FxHashMap};

use numeric::Matrix;

/// A grouping of rows into sets of equals. Groups are numbered in order of first appearance.
pub(crate) struct Distinct {
    /// Each group's first row.
    pub first_rows: Vec<u32>,
    /// Each row's group.
    pub group_of: Vec<u32>,
}

impl Distinct {
    /// Groups the rows that have the same bits.
    pub fn rows(x: &Matrix) -> Self {
        Self::keys(x.iter_rows().map(bits))
    }

    /// Groups the rows that have the same bits and the same label.
    pub fn labelled_rows(x: &Matrix, labels: &[u32]) -> Self {
        Self::keys(x.iter_rows().map(bits).zip(labels))
    }

    /// Groups any items by equality.
    pub fn keys(keys: impl ExactSizeIterator<Item: Hash + Eq>) -> Self {
        let mut groups = FxHashMap::with_capacity_and_hasher(keys.len(), FxBuildHasher);
        let mut first_rows = Vec::new();
        let group_of = keys.zip(0..).map(|(key, row)| {
            *groups.entry(key).or_insert_with(|| {
                first_rows.push(row);
                first_rows.len() as u32 - 1
            })
        });
        Self { group_of: group_of.collect(), first_rows }
    }

    /// Counts the rows of each group.
    pub fn counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.first_rows.len()];
        self.group_of.iter().for_each(|&group| counts[group as usize] += 1);
        counts
    }
}

fn bits(row: &[f64]) -> &[u64] {
    bytemuck::cast_slice(row)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_rows_share_a_group_unless_their_labels_differ() {
        let x = Matrix::from_rows(&[[1.0, 2.0], [2.0, 1.0], [1.0, 2.0], [1.0, 2.0]]);
        assert_eq!(Distinct::rows(&x).counts(), [3, 1]);
        let labelled = Distinct::labelled_rows(&x, &[0, 0, 1, 0]);
        assert_eq!((labelled.first_rows, labelled.group_of), (vec![0, 1, 2], vec![0, 1, 2, 0]));
    }
}
