//! What the selection keeps of one model.

use crate::metrics::{Linearised, Score};

/// More units than this are pooled into as many blocks. A sum of units is a unit too, and with this many a
/// standard error is known to within 2%.
const MAX_BLOCKS: usize = 2048;

/// A model that has a score.
#[derive(Clone, Debug)]
pub struct Contestant {
    /// By the metric that is quoted.
    pub(super) quoted: Linearised,
    /// By the criterion that chooses the winner, where that is another metric.
    pub(super) criterion: Option<Linearised>,
    /// By the metric of [`Selection::association`](super::Selection::association).
    pub(super) association: Option<Score>,
}

impl Contestant {
    /// Keeps a model's scores. Its memory does not grow with the table.
    pub fn new(quoted: Linearised, criterion: Option<Linearised>, association: Option<Score>) -> Self {
        Self { quoted: pooled(quoted), criterion: criterion.map(pooled), association }
    }
}

fn pooled(Linearised { score, influences, deviations }: Linearised) -> Linearised {
    Linearised { score, influences: pool(influences), deviations: deviations.into_iter().map(pool).collect() }
}

/// Sums the units' values by block, dealing the units out in turn.
fn pool(values: Vec<f64>) -> Vec<f64> {
    if values.len() <= MAX_BLOCKS {
        return values;
    }
    let mut sums = vec![0.0; MAX_BLOCKS];
    for round in values.chunks(MAX_BLOCKS) {
        sums.iter_mut().zip(round).for_each(|(sum, value)| *sum += value);
    }
    sums
}
