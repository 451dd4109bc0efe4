//! What explains the scores on one set of held-out rows, be they the folds' or an external table's.

use artifact::EXTERNAL;
use stats::metrics::Scorer;

use super::{classes, curves, subgroups};
use crate::out_of_fold::OutOfFold;
use crate::population::Population;
use crate::{Results, Run};

/// The confusion matrices, the scores by class and, of the `leading` models, the curves and the subgroups.
pub(super) fn of(
    run: &Run,
    population: &Population,
    set: &OutOfFold,
    scorers: &[Option<Scorer>],
    leading: &[&str],
) -> Results {
    let leading: Vec<usize> = leading.iter().filter_map(|name| set.index_of(name)).collect();
    let rows = if set.scheme == EXTERNAL { &population.external_rows } else { &population.own_rows };
    let (curves, calibration) = curves::draw(set, &leading, run.settings.evaluate.alpha);
    Results {
        classes: [classes::scores(set, scorers), calibration].concat(),
        confusion: classes::confusion(set),
        curves,
        subgroups: subgroups::scores(run, population, set, rows, &leading),
        ..Results::default()
    }
}
