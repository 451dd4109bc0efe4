//! The whole search against shuffled labels: how often does the best of all the models do as well on them?

use artifact::MAIN;
use artifact::records::{Model, Variant};
use error::Result;
use rayon::prelude::*;
use stats::describe::{mean, variance};
use stats::metrics::{Design, Metric, Predicted, Scorer};

use crate::out_of_fold::{OutOfFold, Reader};
use crate::verdict::Permutations;

/// None where the run has no permutations. They were run on the first repeat, so that is what they face.
pub(crate) fn test(reader: &Reader, main: &OutOfFold, metric: Metric) -> Result<Option<Permutations>> {
    if reader.run.settings.evaluate.permutations == 0 {
        return Ok(None);
    }
    let mut variants: Vec<Variant> = reader.run.read()?;
    variants.retain(|variant| variant.task == main.task.task && variant.kind == Variant::PERMUTATION);
    let first: Vec<_> = main.design.first_repeat().map(|position| position as u32).collect();
    let on_first: Vec<_> =
        main.predictions().map(|(model, predicted)| (model, predicted.take(&first))).collect();
    let on_first = on_first.iter().map(|(model, predicted)| (main.model(*model), predicted));
    // An outside model was not trained on the shuffles, so it is no part of the search that is tested.
    let on_first = on_first.filter(|(model, _)| !model.is_outside());
    let observed = SignedScores::of(&main.design.take(&first), on_first, metric);

    // A prediction is held as a row, two labels and a score for each class, and for a moment twice.
    let bytes = 2 * first.len() * main.models.len() * (12 + 8 * main.design.classes);
    let mut scores = Vec::new();
    for batch in variants.chunks((reader.run.options.memory / bytes.max(1)).max(1)) {
        let names: std::collections::HashSet<_> =
            batch.iter().map(|variant| variant.variant.as_str()).collect();
        let shuffled = reader.read(|fit| fit.scheme == MAIN && names.contains(fit.variant.as_str()))?;
        let of_set = |set: &OutOfFold| {
            let models = set.predictions().map(|(model, predicted)| (set.model(model), predicted));
            SignedScores::of(&set.design, models, metric)
        };
        scores.par_extend(shuffled.par_iter().map(of_set));
    }
    // The same score may come out of its sums a rounding error apart.
    let as_good = scores.iter().filter(|scores| scores.best >= observed.best - 1e-12).count();
    let guesses: Vec<f64> = scores.iter().filter_map(|scores| scores.guess).collect();
    let is_fair = !observed.guess.is_some_and(|guess| stands_apart(guess, &guesses));
    Ok((!scores.is_empty()).then_some(Permutations { shuffles: scores.len(), as_good, is_fair }))
}

/// Subjects trade labels whole. Where one class's subjects have more rows, as after oversampling, that changes
/// the classes' shares of the rows, and with them the scores, signal or none.
fn stands_apart(guess: f64, shuffled: &[f64]) -> bool {
    shuffled.len() > 1 && (guess - mean(shuffled)).abs() > (3.0 * variance(shuffled).sqrt()).max(0.02)
}

/// How well the best model does, and how well guessing does.
struct SignedScores {
    best: f64,
    guess: Option<f64>,
}

impl SignedScores {
    fn of<'a>(
        design: &Design,
        models: impl Iterator<Item = (&'a Model, &'a Predicted)>,
        metric: Metric,
    ) -> Self {
        let mut scores = Self { best: f64::NEG_INFINITY, guess: None };
        for (model, predicted) in models {
            let Ok(value) = Scorer::new(design, predicted).value(metric) else { continue };
            scores.best = scores.best.max(metric.signed(value));
            if model.is_baseline() {
                scores.guess = Some(metric.signed(value));
            }
        }
        scores
    }
}
