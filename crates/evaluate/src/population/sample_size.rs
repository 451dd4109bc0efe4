//! Whether there were enough rows, by the criteria of Riley et al. (2019).

use artifact::records::{ColumnKind, RSquaredSource, SampleSize};
use frame::Values;
use stats::sample_size::{Riley, cox_snell, greatest_r_squared};

use super::{Population, StudyColumn};
use crate::analysis::descriptives::rows_by_code;

/// The share of the greatest R² to assume where nothing is known (Riley et al. 2020).
const ASSUMED_SHARE: f64 = 0.15;

/// The rows needed at the assumed R², and at that of the least held-out `log_loss`. Empty unless there are two classes.
pub(crate) fn criteria(population: &Population, log_loss: Option<f64>) -> Vec<SampleSize> {
    let Some(outcomes) = population.outcomes() else { return Vec::new() };
    // The words of free text are no fixed number of parameters.
    if population.predictors().any(|column| column.role.kind == ColumnKind::Text) {
        return Vec::new();
    }
    let prevalence = outcomes.iter().filter(|&&is_event| is_event).count() as f64 / outcomes.len() as f64;
    let parameters_of = |column: &StudyColumn| match &column.values {
        Values::Text { levels, codes } => {
            let by_level = rows_by_code(levels.len(), codes, &population.own_rows);
            by_level.iter().filter(|rows| !rows.is_empty()).count().saturating_sub(1)
        }
        _ => 1,
    };
    let parameters = population.predictors().map(parameters_of).sum();
    let record = |source, r_squared| {
        let riley = Riley::new(parameters, prevalence, r_squared)?;
        Some(SampleSize {
            task: population.task.task.clone(),
            source,
            r_squared,
            parameters,
            prevalence,
            for_shrinkage: riley.shrinkage,
            for_optimism: riley.optimism,
            for_overall_risk: riley.overall_risk,
            needed: riley.needed(),
        })
    };
    let assumed = record(RSquaredSource::Assumed, ASSUMED_SHARE * greatest_r_squared(prevalence));
    let held_out = log_loss.and_then(|loss| record(RSquaredSource::HeldOut, cox_snell(prevalence, loss)));
    assumed.into_iter().chain(held_out).collect()
}
