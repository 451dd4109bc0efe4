//! How much a leading model gains from more training rows, from the fits that train made on a share of them.

use artifact::NONE;
use artifact::records::{LearningPoint, Variant};
use error::Result;
use stats::metrics::{Metric, Predicted, Scorer};
use stats::selection::LearningCurve;

use crate::out_of_fold::{OutOfFold, Reader};
use crate::scores::ScoreColumns;

/// The curve of the first model in `order` that has one under this metric: as the verdict uses it, and as points.
pub(super) fn measure(
    reader: &Reader,
    main: &OutOfFold,
    mut order: impl Iterator<Item = usize>,
    metric: Metric,
) -> Result<Option<(LearningCurve, Vec<LearningPoint>)>> {
    let smaller = reader.read_half_size()?;
    let Some(halves) = smaller.iter().find(|set| set.variant == NONE) else { return Ok(None) };
    // They cover the first few repeats, whose predictions come first.
    let same_folds: Vec<u32> = (0..halves.design.len() as u32).collect();
    let design = main.design.take(&same_folds);
    let rows_in_a_fold = main.design.len() as f64 / main.design.folds.len() as f64;
    let training_share = 1.0 - rows_in_a_fold / main.task.rows as f64;
    let confidence = design.units.confidence(reader.run.settings.evaluate.alpha);

    let curve_of = |model: usize| {
        let point = |predicted: &Predicted, share: f64| {
            let score = Scorer::new(&design, predicted).score(metric).ok()?;
            let ScoreColumns { low, high, .. } = ScoreColumns::new(&confidence, metric, Some(score));
            Some(LearningPoint {
                task: main.task.task.clone(),
                model: main.name(model).into(),
                metric: metric.name.into(),
                share,
                rows: (share * training_share * main.task.rows as f64).round() as usize,
                value: score.value,
                low,
                high,
            })
        };
        let smaller_point = |(variant, halvings): (&str, i32)| {
            let set = smaller.iter().find(|set| set.variant == variant && set.design.rows == design.rows)?;
            point(set.models[set.index_of(main.name(model))?].predicted.as_ref()?, 0.5_f64.powi(halvings))
        };
        let on_halves = smaller_point(Variant::HALVINGS[0])?;
        let on_folds = point(&main.models[model].predicted.as_ref()?.take(&same_folds), 1.0)?;
        let curve = LearningCurve { on_folds: on_folds.value, on_halves: on_halves.value, training_share };
        let smallest = Variant::HALVINGS[1..].iter().rev().copied().filter_map(smaller_point);
        Some((curve, smallest.chain([on_halves, on_folds]).collect()))
    };
    Ok(order.find_map(curve_of))
}
