//! The steps of a search as rows of `train/trials`.

use artifact::records::{Fit, Trial};
use learn::compose::tune::SearchResult;

pub(crate) fn records(fit: &Fit, tuned: &SearchResult, predictors: &[String]) -> Vec<Trial> {
    let errors = tuned.steps.iter().enumerate().filter_map(|(index, step)| Some((index, step.error?)));
    let minimum = errors.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index);
    let mut least_error = None;
    let trials = tuned.steps.iter().enumerate().map(|(index, step)| {
        least_error = least_error.into_iter().chain(step.error).reduce(f64::min);
        Trial {
            task: fit.task.clone(),
            scheme: fit.scheme.clone(),
            variant: fit.variant.clone(),
            model: fit.model.clone(),
            repeat: fit.repeat,
            fold: fit.fold,
            step: index + 1,
            settings: serde_json::json!(step.model.settings).to_string(),
            predictors: step
                .model
                .preprocess
                .subset
                .as_ref()
                .map(|subset| subset.iter().filter_map(|&j| predictors.get(j).cloned()).collect()),
            error: step.error,
            least_error,
            estimated_error: step.estimate,
            chosen: index == tuned.chosen,
            minimum: Some(index) == minimum,
        }
    });
    trials.collect()
}
