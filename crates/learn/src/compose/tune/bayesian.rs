//! Bayesian optimisation: each step tries the point of greatest expected improvement (Jones, Schonlau and
//! Welch 1998).

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use rand::RngExt;
use seed::Rng;
use stats::describe::{quantile, sorted};

use super::gaussian_process::{GaussianProcess, GpHyperparameters, GpPrediction};
use super::search::{SearchHistory, SearchState};
use super::space::SearchSpace;

/// How many points are tried before the Gaussian process chooses.
const INITIAL_POINTS: usize = 4;
/// Expected improvement is maximised over this many random points, and then by so many steps of a local
/// search.
const RANDOM_CANDIDATES: usize = 600;
const LOCAL_STEPS: usize = 150;
/// The normal quantile of 0.99. The incumbent is the trial whose upper bound at that level is lowest.
const UPPER_BOUND_Z: f64 = 2.326;

/// Tries `start` and a few random points, and then one point at a time until the budget is spent.
pub(super) fn search(state: &mut SearchState, start: Vec<f64>) {
    state.try_random_points(start, INITIAL_POINTS, None);
    let space = state.space;
    let is_choice: Vec<bool> = (0..space.len()).map(|axis| space.is_choice(axis)).collect();
    let mut hyperparameters = GpHyperparameters::prior_means(space.len());
    loop {
        let history = &mut state.history;
        let warp = LogWarp::fit(history);
        let points: Vec<_> = history.trials.iter().map(|trial| trial.point.clone()).collect();
        let targets: Vec<_> = history.trials.iter().map(|trial| warp.apply(trial.error)).collect();
        let Some(process) = GaussianProcess::fit(&points, &targets, &is_choice, &mut hyperparameters) else {
            return;
        };

        let posterior: Vec<_> = points.iter().map(|point| process.predict(point)).collect();
        let upper_bound = |step: &usize| posterior[*step].mean + UPPER_BOUND_Z * posterior[*step].sd;
        let succeeded = (0..points.len()).filter(|&step| history.trials[step].error.is_some());
        history.incumbent = succeeded.min_by(|a, b| upper_bound(a).total_cmp(&upper_bound(b)));
        history.trials[points.len() - 1].estimate =
            history.incumbent.map(|step| warp.invert(posterior[step].mean));
        if state.steps_left() == 0 {
            return;
        }

        let lowest_mean = posterior.iter().map(|prediction| prediction.mean).fold(f64::INFINITY, f64::min);
        let acquisition = Acquisition { process: &process, lowest_mean, history: &state.history };
        let Some(next) = acquisition.maximise(space, &mut state.rng) else { return };
        state.try_points(&[next]);
    }
}

/// The expected improvement of the points that have not been tried.
struct Acquisition<'a> {
    process: &'a GaussianProcess<'a>,
    /// The lowest posterior mean at a point that was tried.
    lowest_mean: f64,
    history: &'a SearchHistory,
}

/// A point with its expected improvement, which is −∞ if it has been tried.
struct RatedPoint {
    point: Vec<f64>,
    improvement: f64,
}

impl RatedPoint {
    /// Returns the better of two points. A tie goes to `self`.
    fn or_better(self, other: Self) -> Self {
        if other.improvement > self.improvement { other } else { self }
    }
}

impl Acquisition<'_> {
    /// Climbs from the best of some random points, and from the incumbent. None if a small space has no point
    /// left.
    fn maximise(&self, space: &SearchSpace, rng: &mut Rng) -> Option<Vec<f64>> {
        let random =
            (0..RANDOM_CANDIDATES).map(|_| self.rate(space.draw(rng, None))).reduce(RatedPoint::or_better)?;
        let mut best = self.climb(random, space, rng);
        if let Some(step) = self.history.incumbent {
            let incumbent = self.rate(self.history.trials[step].point.clone());
            best = best.or_better(self.climb(incumbent, space, rng));
        }
        (best.improvement > f64::NEG_INFINITY).then_some(best.point)
    }

    /// Improves a point by random moves that shrink from step to step.
    fn climb(&self, mut best: RatedPoint, space: &SearchSpace, rng: &mut Rng) -> RatedPoint {
        for step in 0..LOCAL_STEPS {
            let radius = 0.3 * (1.0 - step as f64 / LOCAL_STEPS as f64).powi(2);
            let mut point = best.point.clone();
            for (axis, coordinate) in point.iter_mut().enumerate() {
                if !space.is_choice(axis) {
                    *coordinate += rng.random_range(-radius..=radius);
                } else if rng.random_bool(radius) {
                    *coordinate = rng.random();
                }
            }
            best = best.or_better(self.rate(space.snap(point)));
        }
        best
    }

    fn rate(&self, point: Vec<f64>) -> RatedPoint {
        let improvement = match self.history.find(&point) {
            Some(_) => f64::NEG_INFINITY,
            None => expected_improvement(self.process.predict(&point), self.lowest_mean),
        };
        RatedPoint { point, improvement }
    }
}

/// Returns (m − μ)Φ(z) + σφ(z), with z = (m − μ)/σ and m the value to improve on.
fn expected_improvement(GpPrediction { mean, sd }: GpPrediction, lowest: f64) -> f64 {
    let z = (lowest - mean) / sd;
    sd * (z * libm::erfc(-z * FRAC_1_SQRT_2) / 2.0 + libm::exp(-z * z / 2.0) / TAU.sqrt())
}

/// The transform y ↦ ln(y − least + spread) of the errors. Bad settings are often very bad, and as they are
/// their errors would flatten the differences between the good ones.
struct LogWarp {
    least: f64,
    /// The distance from the least error to the median.
    spread: f64,
    /// The error that a failure counts as, which steers the search away from it.
    worst: f64,
}

impl LogWarp {
    fn fit(history: &SearchHistory) -> Self {
        let errors = sorted(history.trials.iter().filter_map(|trial| trial.error).collect());
        let (Some(&least), Some(&worst)) = (errors.first(), errors.last()) else {
            return Self { least: 0.0, spread: 1.0, worst: 0.0 };
        };
        let spreads = [quantile(&errors, 0.5) - least, worst - least];
        Self { least, worst, spread: spreads.into_iter().find(|&spread| spread > 0.0).unwrap_or(1.0) }
    }

    fn apply(&self, error: Option<f64>) -> f64 {
        libm::log(error.unwrap_or(self.worst) - self.least + self.spread)
    }

    fn invert(&self, target: f64) -> f64 {
        libm::exp(target) + self.least - self.spread
    }
}
