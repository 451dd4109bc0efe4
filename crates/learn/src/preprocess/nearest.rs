//! Picking the nearest of some rows, for imputation and for ReliefF.

/// A row, and its distance from another.
#[derive(Clone, Copy)]
pub(super) struct RowDistance {
    pub row: usize,
    pub distance: f64,
}

/// Keeps the `k` nearest rows, in no particular order. Equal distances go to the earlier row.
pub(super) fn keep_nearest(rows: &mut Vec<RowDistance>, k: usize) {
    if rows.len() > k {
        rows.select_nth_unstable_by(k, |a, b| a.distance.total_cmp(&b.distance).then(a.row.cmp(&b.row)));
        rows.truncate(k);
    }
}
