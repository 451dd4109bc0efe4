//! How far a score on later rows may move from its mean over the windows that were tested.
//!
//! More rows make each window's score more precise, but the next window's no more like the last. So under a split by
//! time, the estimate's variance gains a part that does not shrink with the table.

use artifact::records::Order;
use stats::describe::mean;
use stats::metrics::{Fold, Metric, Score, Scorer};

use crate::out_of_fold::OutOfFold;

/// The variance that drift adds to a model's estimate. It is 0 unless rows are split by time, in several steps.
pub(super) fn variance(main: &OutOfFold, model: usize, metric: Metric) -> f64 {
    let Some(predicted) = main.models[model].predicted.as_ref().filter(|_| main.task.order == Order::Time)
    else {
        return 0.0;
    };
    let window = |(step, fold): (usize, &Fold)| {
        let indices: Vec<u32> = fold.range.clone().map(|index| index as u32).collect();
        let score = Scorer::new(&main.design.take(&indices), &predicted.take(&indices)).score(metric).ok()?;
        Some(Window { step: step as f64, score })
    };
    let windows: Vec<Window> = main.design.folds.iter().enumerate().filter_map(window).collect();
    of_windows(&windows, main.design.folds.len() as f64)
}

/// One step of a forward validation.
struct Window {
    /// Its position in time, from 0.
    step: f64,
    score: Score,
}

/// The sum of two parts: the square of how far the windows' linear trend moves the score by `next_step`, and the
/// variance between the windows beyond what their own errors explain, as in a random-effects model.
fn of_windows(windows: &[Window], next_step: f64) -> f64 {
    if windows.len() < 2 {
        return 0.0;
    }
    let average = |of: &dyn Fn(&Window) -> f64| mean(&windows.iter().map(of).collect::<Vec<_>>());
    let (mean_step, mean_score) = (average(&|window| window.step), average(&|window| window.score.value));
    let covariance = average(&|window| (window.step - mean_step) * (window.score.value - mean_score));
    let slope = covariance / average(&|window| (window.step - mean_step).powi(2));
    let count = windows.len() as f64;
    let between = average(&|window| (window.score.value - mean_score).powi(2)) * count / (count - 1.0);
    let within = average(&|window| window.score.variance);
    (slope * (next_step - mean_step)).powi(2) + (between - within).max(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_scores(values: &[f64], variance: f64) -> f64 {
        let window = |(step, &value): (usize, &f64)| Window {
            step: step as f64,
            score: Score { value, variance, training_variance: 0.0, support: 1.0 },
        };
        of_windows(&values.iter().enumerate().map(window).collect::<Vec<_>>(), values.len() as f64)
    }

    #[test]
    fn a_trend_and_a_spread_beyond_chance_each_add_to_the_variance() {
        // The line goes on to 0.6, which is 0.2 below the mean. The scores' variance is 0.01.
        assert!((of_scores(&[0.9, 0.8, 0.7], 0.004) - (0.04 + 0.006)).abs() < 1e-12);
        assert!(of_scores(&[0.8, 0.7, 0.8], 0.004) < 1e-12);
        assert_eq!(of_scores(&[0.8], 0.004), 0.0);
    }
}
