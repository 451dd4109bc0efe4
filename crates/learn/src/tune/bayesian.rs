//! Bayesian optimisation: each step tries the point of greatest expected improvement (Jones,
//! Schonlau and Welch 1998).

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use rand::RngExt;
use stats::describe::{quantile, sorted};

use super::gaussian_process::{Belief, GaussianProcess, Scales};
use super::search::{History, Searcher};

/// How many points are tried before a model of the errors chooses.
const OPENING: usize = 4;
/// Expected improvement is maximised over this many random points, then by a local search.
const CANDIDATES: usize = 600;
const LOCAL_STEPS: usize = 150;
/// The best point has the lowest upper bound at 99%.
const UPPER_BOUND: f64 = 2.326;

pub(super) fn search(searcher: &mut Searcher, start: Vec<f64>) {
    searcher.scatter(start, OPENING, None);
    let space = searcher.space;
    let is_choice: Vec<bool> = (0..space.len()).map(|axis| space.is_choice(axis)).collect();
    let mut scales = Scales::prior(space.len());
    loop {
        let history = &mut searcher.history;
        let warp = Warp::of(history);
        let points: Vec<_> = history.visits.iter().map(|visit| visit.point.clone()).collect();
        let targets: Vec<_> = history.visits.iter().map(|visit| warp.apply(visit.error)).collect();
        let Some(process) = GaussianProcess::fit(&points, &targets, &is_choice, &mut scales) else { return };

        let beliefs: Vec<_> = points.iter().map(|point| process.at(point)).collect();
        let bound = |step: &usize| beliefs[*step].mean + UPPER_BOUND * beliefs[*step].sd;
        let succeeded = (0..points.len()).filter(|&step| history.visits[step].error.is_some());
        history.best_point = succeeded.min_by(|a, b| bound(a).total_cmp(&bound(b)));
        history.visits[points.len() - 1].estimate =
            history.best_point.map(|step| warp.undo(beliefs[step].mean));

        let lowest = beliefs.iter().map(|belief| belief.mean).fold(f64::INFINITY, f64::min);
        let merit = |point: &[f64]| expected_improvement(process.at(point), lowest);
        let Some(next) = (searcher.steps_left() > 0).then(|| most_promising(searcher, merit)).flatten()
        else {
            return;
        };
        searcher.visit(&[next]);
    }
}

/// (m − μ)Φ(z) + σφ(z), with z = (m − μ)/σ and m the lowest mean at a point that was tried.
fn expected_improvement(Belief { mean, sd }: Belief, lowest: f64) -> f64 {
    let z = (lowest - mean) / sd;
    sd * (z * libm::erfc(-z * FRAC_1_SQRT_2) / 2.0 + libm::exp(-z * z / 2.0) / TAU.sqrt())
}

/// The untried point of greatest merit; none if a small space has none left.
fn most_promising(
    Searcher { space, rng, history, .. }: &mut Searcher,
    merit: impl Fn(&[f64]) -> f64,
) -> Option<Vec<f64>> {
    let rate = |point: Vec<f64>| {
        (if history.find(&point).is_some() { f64::NEG_INFINITY } else { merit(&point) }, point)
    };
    let better = |a: (f64, Vec<f64>), b: (f64, Vec<f64>)| if b.0 > a.0 { b } else { a };
    let anywhere = (0..CANDIDATES).map(|_| rate(space.draw(rng, None))).reduce(better)?;
    let incumbent = history.best_point.map(|step| rate(history.visits[step].point.clone()));

    let mut climb = |mut best: (f64, Vec<f64>)| {
        for step in 0..LOCAL_STEPS {
            let reach = 0.3 * (1.0 - step as f64 / LOCAL_STEPS as f64).powi(2);
            let nudge = |(axis, &unit): (usize, &f64)| match space.is_choice(axis) {
                true if rng.random_bool(reach) => rng.random(),
                true => unit,
                false => unit + rng.random_range(-reach..=reach),
            };
            let nearby = rate(space.snap(best.1.iter().enumerate().map(nudge).collect()));
            best = better(best, nearby);
        }
        best
    };
    let (merit, point) = std::iter::once(anywhere).chain(incumbent).map(&mut climb).reduce(better)?;
    (merit > f64::NEG_INFINITY).then_some(point)
}

/// y ↦ ln(y − least + spread). Bad settings are often very bad, and unwarped their errors would
/// flatten the differences between the good ones.
struct Warp {
    least: f64,
    /// From the least error to the median.
    spread: f64,
    /// What a failure counts as, which steers the search away from it.
    worst: f64,
}

impl Warp {
    fn of(history: &History) -> Self {
        let errors = sorted(history.visits.iter().filter_map(|visit| visit.error).collect());
        let (Some(&least), Some(&worst)) = (errors.first(), errors.last()) else {
            return Self { least: 0.0, spread: 1.0, worst: 0.0 };
        };
        let spreads = [quantile(&errors, 0.5) - least, worst - least];
        Self { least, worst, spread: spreads.into_iter().find(|&spread| spread > 0.0).unwrap_or(1.0) }
    }

    fn apply(&self, error: Option<f64>) -> f64 {
        libm::log(error.unwrap_or(self.worst) - self.least + self.spread)
    }

    fn undo(&self, target: f64) -> f64 {
        libm::exp(target) + self.least - self.spread
    }
}
