//! A layout of rows in single precision, in which one row is compared with 64 others at once.
//!
//! A *panel* holds 64 rows column by column, and each row has one *lane* of every column. A lane works
//! through the columns in order, so a result depends neither on the other rows of the panel nor on the width
//! of the CPU's vectors.

use std::ops::{Deref, DerefMut};

/// The number of rows in a panel. They fill eight AVX2 registers: enough independent sums to hide the latency
/// of a fused multiply-add.
pub const LANES: usize = 64;

/// One value for each row of a panel.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Lanes([f32; LANES]);

impl Lanes {
    /// Puts `value` in every lane.
    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    /// Replaces each lane by `step(lane, other's lane)`.
    #[inline(always)]
    pub fn update(&mut self, other: &Self, step: impl Fn(f32, f32) -> f32) {
        for lane in 0..LANES {
            self.0[lane] = step(self.0[lane], other.0[lane]);
        }
    }
}

impl Deref for Lanes {
    type Target = [f32; LANES];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Lanes {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// Rows packed into panels of [`LANES`] rows. Copies of the last row fill the last panel.
pub struct Panels {
    columns: usize,
    lanes: Vec<Lanes>,
}

impl Panels {
    /// Packs the given rows of `values`, which lists one row after another.
    pub fn pack(values: &[f32], columns: usize, rows: &[u32]) -> Self {
        let mut lanes = Vec::with_capacity(rows.len().div_ceil(LANES) * columns);
        for rows in rows.chunks(LANES) {
            let starts: [usize; LANES] =
                std::array::from_fn(|lane| rows[lane.min(rows.len() - 1)] as usize * columns);
            lanes.extend(
                (0..columns).map(|column| Lanes(std::array::from_fn(|lane| values[starts[lane] + column]))),
            );
        }
        Self { columns, lanes }
    }

    /// The number of panels.
    #[inline]
    pub fn count(&self) -> usize {
        self.lanes.len() / self.columns
    }

    /// The columns of one panel.
    #[inline(always)]
    pub fn panel(&self, index: usize) -> &[Lanes] {
        &self.lanes[index * self.columns..][..self.columns]
    }
}

/// Returns the larger of two values. `f32::max` takes three instructions where this takes one, to care for
/// NaN.
#[inline(always)]
pub fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// Returns the smaller of two values, with no more care for NaN than [`larger`].
#[inline(always)]
pub fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// Packs a value and an index into one integer, which sorts by value and then by index. The index is its low
/// half.
#[inline(always)]
pub fn sort_key(value: f32, index: u32) -> u64 {
    let bits = value.to_bits();
    let ordered = if value.is_sign_negative() { !bits } else { bits | 1 << 31 };
    u64::from(ordered) << 32 | u64::from(index)
}
