//! What every search method has: a budget of steps, and the points that it has tried.

use rustc_hash::{FxHashMap, FxHashSet};
use seed::Rng;

use super::space::SearchSpace;

/// A space counts as exhausted once this many draws for each point found so far bring nothing new.
const DRAWS_PER_POINT: usize = 200;

/// The function to minimise. It gets as many points at once as the search can name ahead, so that they can
/// share work, and returns the error at each, or None where it fails.
pub(super) type BatchObjective<'a> = dyn FnMut(&[Vec<f64>]) -> Vec<Option<f64>> + 'a;

/// A point that was tried.
pub(super) struct TriedPoint {
    pub point: Vec<f64>,
    /// Unset if the objective failed.
    pub error: Option<f64>,
    /// A Bayesian search's estimate of the least error, after this trial.
    pub estimate: Option<f64>,
}

/// The points that a search has tried.
#[derive(Default)]
pub(super) struct SearchHistory {
    /// Distinct points, in the order in which they were tried.
    pub trials: Vec<TriedPoint>,
    /// The trial that a Bayesian search estimates to be best.
    pub incumbent: Option<usize>,
    index_of: FxHashMap<Vec<u64>, usize>,
}

impl SearchHistory {
    /// Returns the trial to choose: the incumbent, or else the one with the least error, and on a tie the
    /// earliest.
    pub fn chosen(&self) -> Option<usize> {
        let errors = self.trials.iter().enumerate().filter_map(|(step, trial)| Some((step, trial.error?)));
        self.incumbent.or_else(|| errors.min_by(|(_, a), (_, b)| a.total_cmp(b)).map(|(step, _)| step))
    }

    /// Finds the trial of a point.
    pub fn find(&self, point: &[f64]) -> Option<&TriedPoint> {
        self.index_of.get(&hashable(point)).map(|&step| &self.trials[step])
    }
}

/// A search in progress.
pub(super) struct SearchState<'a, 'b> {
    pub space: &'a SearchSpace,
    pub rng: Rng,
    pub history: SearchHistory,
    max_steps: usize,
    objective: &'a mut BatchObjective<'b>,
}

impl<'a, 'b> SearchState<'a, 'b> {
    pub fn new(
        space: &'a SearchSpace,
        max_steps: usize,
        rng: Rng,
        objective: &'a mut BatchObjective<'b>,
    ) -> Self {
        Self { space, rng, history: SearchHistory::default(), max_steps, objective }
    }

    /// How many more points may be tried.
    pub fn steps_left(&self) -> usize {
        self.max_steps - self.history.trials.len()
    }

    /// Tries those of the points that are new, as far as the budget goes.
    pub fn try_points(&mut self, points: &[Vec<f64>]) {
        let mut new = Vec::new();
        for point in points {
            if new.len() < self.steps_left() && !self.history.index_of.contains_key(&hashable(point)) {
                self.history.index_of.insert(hashable(point), self.history.trials.len() + new.len());
                new.push(point.clone());
            }
        }
        let errors = (self.objective)(&new);
        let trials =
            new.into_iter().zip(errors).map(|(point, error)| TriedPoint { point, error, estimate: None });
        self.history.trials.extend(trials);
    }

    /// Tries `start` and distinct random points: `count` in all, or as many as the budget or a small space
    /// allows. With `grid`, each number takes one of so many evenly spaced values.
    pub fn try_random_points(&mut self, start: Vec<f64>, count: usize, grid: Option<u32>) {
        let mut seen = FxHashSet::from_iter([hashable(&start)]);
        let mut points = vec![start];
        while points.len() < count.min(self.steps_left()) {
            let mut draws = (0..DRAWS_PER_POINT * points.len()).map(|_| self.space.draw(&mut self.rng, grid));
            let Some(point) = draws.find(|point| seen.insert(hashable(point))) else { break };
            points.push(point);
        }
        self.try_points(&points);
    }
}

/// Returns the bits of a point's coordinates. Adding zero makes −0 and 0 one value.
fn hashable(point: &[f64]) -> Vec<u64> {
    point.iter().map(|coordinate| (coordinate + 0.0).to_bits()).collect()
}
