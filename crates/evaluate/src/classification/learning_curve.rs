//! How much a leading model gains from more training rows, from the fits that train made on half of them.

use error::Result;
use stats::metrics::{Metric, Scorer};
use stats::selection::LearningCurve;

use crate::out_of_fold::{OutOfFold, Reader};

/// The curve of the first model in `order` that has one under this metric.
pub(super) fn measure(
    reader: &Reader,
    main: &OutOfFold,
    mut order: impl Iterator<Item = usize>,
    metric: Metric,
) -> Result<Option<LearningCurve>> {
    let Some(halves) = reader.read_half_size()? else { return Ok(None) };
    // The halves cover the first few repeats, whose predictions come first.
    let same_folds: Vec<u32> = (0..halves.design.len() as u32).collect();
    let design = main.design.take(&same_folds);
    let rows_in_a_fold = main.design.len() as f64 / main.design.folds.len() as f64;
    let curve_of = |model: usize| {
        let (_, on_halves) =
            halves.predictions().find(|&(other, _)| halves.name(other) == main.name(model))?;
        let on_folds = main.models[model].predicted.as_ref()?.take(&same_folds);
        Some(LearningCurve {
            on_folds: Scorer::new(&design, &on_folds).value(metric).ok()?,
            on_halves: Scorer::new(&design, on_halves).value(metric).ok()?,
            training_share: 1.0 - rows_in_a_fold / main.task.rows as f64,
        })
    };
    Ok(order.find_map(curve_of))
}
