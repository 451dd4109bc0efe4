//! Rows laid out so that one row meets 64 others at once.
//!
//! Each lane works through the columns in order, so a result does not depend on its row's
//! neighbours in the panel or on the width of the CPU's vectors.

use std::ops::{Deref, DerefMut};

/// Eight AVX2 registers: enough independent sums to hide the latency of a fused multiply-add.
pub(crate) const LANES: usize = 64;

/// One value for each row of a panel.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Lanes([f32; LANES]);

impl Lanes {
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

/// Rows in panels of [`LANES`], each panel column by column. Copies of the last row fill the last panel.
pub(crate) struct Panels {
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

    pub fn len(&self) -> usize {
        self.lanes.len() / self.columns
    }

    #[inline(always)]
    pub fn panel(&self, index: usize) -> &[Lanes] {
        &self.lanes[index * self.columns..][..self.columns]
    }
}

/// `f32::max` without its care for NaN, which makes one instruction three.
#[inline(always)]
pub(crate) fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub(crate) fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// A value and an index as one integer, which sorts by value and then by index.
#[inline(always)]
pub(crate) fn sort_key(value: f32, index: u32) -> u64 {
    let bits = value.to_bits();
    let ordered = if value.is_sign_negative() { !bits } else { bits | 1 << 31 };
    u64::from(ordered) << 32 | u64::from(index)
}
