//! Rows in single precision, and their dot products, which every kernel starts from.

use rayon::prelude::*;

use numeric::Matrix;
use numeric::panel::{LANES, Lanes, Panels};
use numeric::simd;

/// Larger values are clipped to this, so that their squares stay finite.
pub(super) const MAX_MAGNITUDE: f32 = 1e15;

/// From this many entries in a row, looking a dot product up in a Gram matrix is quicker than working it out.
const MIN_ENTRIES_FOR_GRAM: usize = 96;

/// Rows, ready to be either side of a dot product.
///
/// With m the commonest value of each column, x·z = m·z + (x − m)·z. The first term is worked out
/// once for each z, and the second skips the columns where x is at m: most of them, in a table of
/// counts or indicators, even after standardising.
pub(super) struct Points {
    columns: usize,
    /// m: each column's commonest value, or 0 where none is common.
    modes: Vec<f32>,
    /// Each row z, followed by m·z and z·z.
    values: Vec<f32>,
    /// The entries of x − m that are not zero, for one row after another.
    entries: Vec<SparseEntry>,
    /// Where each row's entries start, and then where the last row's end.
    starts: Vec<usize>,
    /// All dot products, if they are kept: the same bits that [`Self::dots`] would work out.
    gram: Option<Vec<f32>>,
}

/// An entry of a sparse vector.
#[derive(Clone, Copy)]
pub(super) struct SparseEntry {
    pub column: u32,
    pub value: f32,
}

/// The rows z that a point is multiplied with.
pub(super) struct Targets {
    /// Which points they are; empty for new rows.
    pub rows: Vec<u32>,
    pub panels: Panels,
}

impl Points {
    /// Converts the given rows of `x`. A point is an index into `rows`.
    pub fn new(x: &Matrix, rows: &[u32]) -> Self {
        let modes = modes(x, rows);
        let values = with_dot_products(rows.iter().map(|&row| x.row(row as usize)), &modes);
        let mut entries = Vec::new();
        let mut starts = vec![0];
        for row in values.chunks(modes.len() + 2) {
            let offsets = row.iter().zip(&modes).map(|(x, mode)| x - mode);
            entries.extend(
                offsets
                    .zip(0..)
                    .filter(|&(value, _)| value != 0.0)
                    .map(|(value, column)| SparseEntry { column, value }),
            );
            starts.push(entries.len());
        }
        Self { columns: x.columns(), modes, values, entries, starts, gram: None }
    }

    /// Keeps all dot products, for every kernel and pair of classes, if that saves time and fits in `memory`.
    pub fn with_gram(mut self, memory: usize) -> Self {
        let width = self.len().next_multiple_of(LANES);
        if self.entries.len() < MIN_ENTRIES_FOR_GRAM * self.len()
            || self.len() * width * size_of::<f32>() > memory
        {
            return self;
        }
        let all = self.targets((0..self.len() as u32).collect());
        let mut gram = vec![0.0; self.len() * width];
        gram.par_chunks_mut(LANES * width).enumerate().for_each(|(block, rows)| {
            simd::dispatch(
                #[inline(always)]
                || {
                    for panel in 0..all.panels.count() {
                        for (row, point) in rows.chunks_mut(width).zip(block * LANES..) {
                            row[panel * LANES..][..LANES].copy_from_slice(&*self.dots(point, &all, panel));
                        }
                    }
                },
            );
        });
        self.gram = Some(gram);
        self
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn bytes(&self) -> usize {
        let gram = self.gram.as_deref().unwrap_or_default();
        size_of_val(&self.values[..])
            + size_of_val(&self.entries[..])
            + size_of_val(&self.starts[..])
            + size_of_val(gram)
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    #[inline(always)]
    pub fn row(&self, point: usize) -> &[f32] {
        &self.values[point * (self.columns + 2)..][..self.columns]
    }

    #[inline(always)]
    pub fn squared_norm(&self, point: usize) -> f32 {
        self.values[point * (self.columns + 2) + self.columns + 1]
    }

    pub fn squared_norm_of_modes(&self) -> f32 {
        self.modes.iter().map(|mode| mode * mode).sum()
    }

    /// The entries of x − m for one point.
    #[inline(always)]
    pub fn entries(&self, point: usize) -> &[SparseEntry] {
        &self.entries[self.starts[point]..self.starts[point + 1]]
    }

    /// Packs some of the points as targets.
    pub fn targets(&self, rows: Vec<u32>) -> Targets {
        Targets { panels: Panels::pack(&self.values, self.columns + 2, &rows), rows }
    }

    /// Packs rows that are not among the points as targets.
    pub fn new_targets<'a>(&self, rows: impl ExactSizeIterator<Item = &'a [f64]>) -> Targets {
        let all: Vec<u32> = (0..rows.len() as u32).collect();
        Targets {
            panels: Panels::pack(&with_dot_products(rows, &self.modes), self.columns + 2, &all),
            rows: Vec::new(),
        }
    }

    /// Returns x·z for the point x and each z of one panel.
    #[inline(always)]
    pub fn dots(&self, point: usize, targets: &Targets, panel: usize) -> Lanes {
        if let Some(gram) = &self.gram {
            return look_up(
                &gram[point * self.len().next_multiple_of(LANES)..],
                &targets.rows[panel * LANES..],
            );
        }
        let panel = targets.panels.panel(panel);
        add_products(panel[self.columns], self.entries(point), panel)
    }
}

/// Adds to each lane of `sums` the dot product of a sparse vector with that lane's row of the panel.
#[inline(always)]
pub(super) fn add_products(mut sums: Lanes, entries: &[SparseEntry], panel: &[Lanes]) -> Lanes {
    for &SparseEntry { column, value } in entries {
        sums.update(&panel[column as usize], |sum, z| z.mul_add(value, sum));
    }
    sums
}

fn look_up(dots: &[f32], rows: &[u32]) -> Lanes {
    let mut found = Lanes::splat(0.0);
    found.iter_mut().zip(rows).for_each(|(dot, &row)| *dot = dots[row as usize]);
    found
}

/// Returns, for each column, the value that many of the first rows share, or else 0. The only candidate is
/// their middle value, since a value that half of them have must be that one.
fn modes(x: &Matrix, rows: &[u32]) -> Vec<f32> {
    let mode = |column: usize| {
        let mut sample: Vec<f32> =
            rows.iter().take(LANES).map(|&row| to_single(x.row(row as usize)[column])).collect();
        let half = sample.len() / 2;
        let (_, &mut middle, _) = sample.select_nth_unstable_by(half, f32::total_cmp);
        let count = |value: f32| sample.iter().filter(|&&other| other == value).count();
        if count(middle) > count(0.0).max(half / 2) { middle } else { 0.0 }
    };
    (0..x.columns()).map(|column| if rows.is_empty() { 0.0 } else { mode(column) }).collect()
}

/// Lists each row z in single precision, followed by m·z and z·z.
fn with_dot_products<'a>(rows: impl ExactSizeIterator<Item = &'a [f64]>, modes: &[f32]) -> Vec<f32> {
    let mut values = Vec::with_capacity(rows.len() * (modes.len() + 2));
    for row in rows {
        let start = values.len();
        values.extend(row.iter().map(|&z| to_single(z)));
        let (mut dot_with_modes, mut norm) = (0.0, 0.0);
        for (&z, &mode) in values[start..].iter().zip(modes) {
            dot_with_modes += f64::from(z) * f64::from(mode);
            norm += f64::from(z) * f64::from(z);
        }
        values.extend([dot_with_modes as f32, norm as f32]);
    }
    values
}

fn to_single(value: f64) -> f32 {
    (value as f32).clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE)
}
