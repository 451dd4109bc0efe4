//! Judging a member on rows that it did not train on: its setting, and the calibration of its scores.

use std::sync::Arc;

use numeric::Matrix;
use seed::Seed;

use crate::compose::calibration::{Calibration, SLIGHT_SMOOTHING, STRONG_SMOOTHING};
use crate::compose::{InnerCv, LearnerModel, TrainedLearner};
use crate::{Dataset, LearnerSettings, Result};

/// With fewer rows than this, a third is too many to take from a fit.
const FEW_ROWS: usize = 200;
/// From this many rows on, one held-out part judges as well as folds would.
const MANY_ROWS: usize = 5_000;
/// The least and the most of the rows that such a part takes. Between them it has [`MANY_ROWS`] rows.
const MIN_HOLDOUT: f64 = 0.05;
const MAX_HOLDOUT: f64 = 0.2;
/// A path ends at the first setting that does not lower the log loss by this much.
const MIN_GAIN: f64 = 1e-4;

fn folds(rows: usize) -> usize {
    if rows < FEW_ROWS { 5 } else { 3 }
}

fn holdout_share(rows: usize) -> Option<f64> {
    (rows >= MANY_ROWS).then(|| (MANY_ROWS as f64 / rows as f64).clamp(MIN_HOLDOUT, MAX_HOLDOUT))
}

/// Whether so few of the rows are held out that a fit without them is as good as one on all.
pub(super) fn holds_out_little(rows: usize) -> bool {
    holdout_share(rows) == Some(MIN_HOLDOUT)
}

/// What validation adds to a fit on so many rows, counted in such fits.
pub(super) fn inner_fits(rows: usize) -> f64 {
    match holdout_share(rows) {
        _ if holds_out_little(rows) => 0.0,
        Some(share) => 1.0 - share,
        None => folds(rows) as f64 - 1.0,
    }
}

/// Divides the rows. One seed gives the same division for every member.
pub(super) fn inner_cv(data: &Dataset, rows: &[u32], seed: Seed, memory: usize) -> InnerCv {
    let seed = seed.child("calibration");
    match holdout_share(rows.len()) {
        Some(share) => InnerCv::with_holdout(data, rows, share, seed, memory),
        None => InnerCv::new(data, rows, folds(rows.len()), seed, memory),
    }
}

/// A member after validation.
pub(super) struct Validated {
    /// With the setting that was chosen.
    pub learner: LearnerModel,
    pub calibration: Calibration,
    /// Calibrated, for the rows of [`InnerCv::labels`]. There may be none.
    pub probabilities: Matrix,
    /// Its fit, once it has one.
    pub fit: Option<Result<Arc<TrainedLearner>>>,
}

/// Walks the path, or tries the learner alone if there is none. With `keeps_fit`, the fit that was validated is kept
/// as the final one.
pub(super) fn validate(
    cv: &mut InnerCv,
    learner: &LearnerModel,
    path: &[LearnerSettings],
    keeps_fit: bool,
) -> Result<Validated> {
    let gives_probabilities = learner.settings.gives_probabilities();
    if cv.labels().is_empty() {
        let (rows, classes) = (cv.data().labels.len(), cv.data().classes.len());
        let calibration = Calibration::unfitted(gives_probabilities, rows, classes);
        let probabilities = Matrix::zeros(0, classes);
        return Ok(Validated { learner: learner.clone(), calibration, probabilities, fit: None });
    }
    let own = std::slice::from_ref(&learner.settings);
    let (mut best, mut best_loss) = (None, f64::INFINITY);
    for settings in if path.is_empty() { own } else { path } {
        let learner = LearnerModel { settings: settings.clone(), preprocess: learner.preprocess.clone() };
        let (fit, prediction) = match keeps_fit {
            true => {
                cv.fit_first_split(&learner).map(|(fit, prediction)| (Some(Ok(Arc::new(fit))), prediction))?
            }
            false => (None, cv.predict(&[&learner]).remove(0)?),
        };
        let smoothing = gives_probabilities.then_some(SLIGHT_SMOOTHING);
        let (calibration, loss) = Calibration::fit(&prediction.scores, smoothing, cv.labels());
        if best.is_some() && loss > best_loss - MIN_GAIN {
            break;
        }
        (best, best_loss) =
            (Some(Validated { learner, calibration, probabilities: prediction.scores, fit }), loss);
    }
    let mut best = best.expect("a setting was tried");
    if gives_probabilities
        && let (calibration, loss) =
            Calibration::fit(&best.probabilities, Some(STRONG_SMOOTHING), cv.labels())
        && loss < best_loss
    {
        best.calibration = calibration;
    }
    best.calibration.apply(&mut best.probabilities);
    Ok(best)
}
