//! Descriptive statistics. Values are finite: the caller leaves out the missing ones.

/// The centre and spread of a sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    /// The arithmetic mean.
    pub mean: f64,
    /// The standard deviation. None for a single value.
    pub sd: Option<f64>,
    /// The lower quartile, the median and the upper quartile.
    pub quartiles: [f64; 3],
}

impl Summary {
    /// Summarises a sample. None for an empty one.
    pub fn of(values: &[f64]) -> Option<Self> {
        let mut order = values.to_vec();
        // Only the two values around each quartile need to be in their places.
        let quartile = |share: f64| {
            let position = share * (values.len() - 1) as f64;
            let (_, &mut below, above) = order.select_nth_unstable_by(position as usize, f64::total_cmp);
            quantile(&[below, above.iter().copied().reduce(f64::min).unwrap_or(below)], position.fract())
        };
        (!values.is_empty()).then(|| Self {
            mean: mean(values),
            sd: (values.len() > 1).then(|| standard_deviation(values)),
            quartiles: [0.25, 0.5, 0.75].map(quartile),
        })
    }
}

/// The mean. It is summed about the first value, so that equal values give exactly that value.
pub fn mean(values: &[f64]) -> f64 {
    let first = values.first().copied().unwrap_or(f64::NAN);
    first + values.iter().map(|value| value - first).sum::<f64>() / values.len() as f64
}

/// The median of at least one value, which it reorders.
pub fn median(values: &mut [f64]) -> f64 {
    let is_odd = values.len() % 2 == 1;
    let (below, &mut middle, _) = values.select_nth_unstable_by(values.len() / 2, f64::total_cmp);
    if is_odd { middle } else { middle.midpoint(below.iter().copied().fold(f64::NEG_INFINITY, f64::max)) }
}

/// The commonest of at least one value. A tie goes to the smallest.
pub fn mode(mut values: Vec<f64>) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    values.chunk_by(|a, b| a == b).rev().max_by_key(|run| run.len()).map_or(0.0, |run| run[0])
}

/// The sample variance, with the divisor n − 1.
pub fn variance(values: &[f64]) -> f64 {
    squared_deviations(values) / (values.len() as f64 - 1.0)
}

/// The square root of the [`variance`], at any magnitude.
pub fn standard_deviation(values: &[f64]) -> f64 {
    let scale = magnitude(values);
    scale * variance(&divided(values, scale)).sqrt()
}

/// A power of two near the largest absolute value, or 1 if all are zero. Dividing by it is exact, and keeps
/// squares from overflowing or vanishing.
pub(crate) fn magnitude(values: &[f64]) -> f64 {
    let largest = values.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
    if largest > 0.0 { libm::ldexp(1.0, libm::ilogb(largest)) } else { 1.0 }
}

/// Each value divided by `scale`.
pub(crate) fn divided(values: &[f64], scale: f64) -> Vec<f64> {
    values.iter().map(|value| value / scale).collect()
}

/// Σ (x − mean)².
pub(crate) fn squared_deviations(values: &[f64]) -> f64 {
    let mean = mean(values);
    values.iter().map(|value| (value - mean).powi(2)).sum()
}

/// A quantile. It interpolates linearly between the ascending values, as NumPy and R do by default.
pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    let position = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
    below + position.fract() * (above - below)
}

/// The values in ascending order.
pub fn sorted(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// `a − b`, pair by pair.
pub fn differences(a: &[f64], b: &[f64]) -> Vec<f64> {
    assert_eq!(a.len(), b.len(), "paired samples have equal lengths");
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// Ranks from 1, equal values sharing the mean of theirs.
pub(crate) struct Ranks {
    pub ranks: Vec<f64>,
    /// Σ (t³ − t) over the sets of t equal values, which every correction for ties uses.
    pub ties: f64,
}

impl Ranks {
    pub fn of(values: &[f64]) -> Self {
        Self::within(values, |_, _| 0.0)
    }

    /// Neighbours count as equal if they are no further apart than the `slack` for their indices.
    pub fn within(values: &[f64], slack: impl Fn(usize, usize) -> f64) -> Self {
        let mut order: Vec<_> = values.iter().copied().zip(0..).collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut ranks, mut ties, mut below) = (vec![0.0; values.len()], 0.0, 0.0);
        for equal in order.chunk_by(|a, b| a.0 == b.0 || b.0 - a.0 <= slack(a.1, b.1)) {
            let count = equal.len() as f64;
            equal.iter().for_each(|&(_, index)| ranks[index] = below + (count + 1.0) / 2.0);
            ties += count.powi(3) - count;
            below += count;
        }
        Self { ranks, ties }
    }
}

/// The dot product. It keeps four running sums, so that the additions need not wait for one another.
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}
