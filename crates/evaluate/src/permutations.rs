//! The whole search against shuffled labels: how often does the best of all the models do as well on them?

use artifact::records::Variant;
use artifact::{MAIN, Result};
use rayon::prelude::*;
use stats::metrics::{Design, Metric, Predicted, Scorer};

use crate::out_of_fold::{OutOfFold, Reader};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Permutations {
    pub shuffles: usize,
    /// The shuffles on which the search did at least as well.
    pub as_good: usize,
}

impl Permutations {
    /// The true labels count as one of the shuffles, so that p is never 0 (Phipson and Smyth 2010).
    pub fn p(self) -> f64 {
        (self.as_good + 1) as f64 / (self.shuffles + 1) as f64
    }
}

/// None where the run has no permutations. They were run on the first repeat, so that is what they face.
pub(crate) fn test(reader: &Reader, main: &OutOfFold, metric: Metric) -> Result<Option<Permutations>> {
    if reader.run.pipeline.evaluate.permutations == 0 {
        return Ok(None);
    }
    let mut variants: Vec<Variant> = reader.run.read()?;
    variants.retain(|variant| variant.task == main.task.task && variant.kind == Variant::PERMUTATION);
    let first: Vec<_> = main.design.first_repeat().map(|place| place as u32).collect();
    let on_first: Vec<_> = main.predictions().map(|(_, predicted)| predicted.take(&first)).collect();
    let observed = best_merit(&main.design.take(&first), on_first.iter(), metric);

    // A prediction is held as a row, two labels and a score for each class, and for a moment twice.
    let bytes = 2 * first.len() * main.models.len() * (12 + 8 * main.design.classes);
    let mut merits = Vec::new();
    for batch in variants.chunks((reader.run.options.memory / bytes.max(1)).max(1)) {
        let names: std::collections::HashSet<_> =
            batch.iter().map(|variant| variant.variant.as_str()).collect();
        let shuffled = reader.read(|fit| fit.scheme == MAIN && names.contains(fit.variant.as_str()))?;
        let best = |set: &OutOfFold| {
            best_merit(&set.design, set.predictions().map(|(_, predicted)| predicted), metric)
        };
        merits.par_extend(shuffled.par_iter().map(best));
    }
    // The same score may come out of its sums a rounding error apart.
    let as_good = merits.iter().filter(|&&merit| merit >= observed - 1e-12).count();
    Ok((!merits.is_empty()).then_some(Permutations { shuffles: merits.len(), as_good }))
}

fn best_merit<'a>(design: &Design, models: impl Iterator<Item = &'a Predicted>, metric: Metric) -> f64 {
    let values = models.filter_map(|predicted| Scorer::new(design, predicted).value(metric).ok());
    values.map(|value| metric.merit(value)).fold(f64::NEG_INFINITY, f64::max)
}
