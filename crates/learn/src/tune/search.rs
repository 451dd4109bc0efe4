//! Minimising a function of a space's points, within a budget of steps.

use seed::{Rng, Seed};

use super::space::Space;
use super::{Search, Tuning, bayesian, genetic};

/// How many values of each number a grid has.
const GRID_VALUES: u32 = 10;

/// Starts at `start`. `errors` gets as many points at once as the search can name ahead, so that
/// they can share work; it gives None for a point that fails.
pub(super) fn minimise(
    tuning: &Tuning,
    space: &Space,
    start: Vec<f64>,
    seed: Seed,
    errors: impl Fn(&[Vec<f64>]) -> Vec<Option<f64>>,
) -> History {
    let mut searcher = Searcher {
        space,
        steps: tuning.steps(),
        rng: seed.child("search").rng(),
        errors: &errors,
        history: History::default(),
    };
    match tuning.search {
        Search::Random => searcher.scatter(start, tuning.steps(), None),
        Search::Grid => searcher.scatter(start, tuning.steps(), Some(GRID_VALUES)),
        Search::Bayesian => bayesian::search(&mut searcher, start),
        Search::Genetic => genetic::search(&mut searcher, start, tuning),
    }
    searcher.history
}

#[derive(Default)]
pub(super) struct History {
    /// Distinct points, in the order that they were tried.
    pub visits: Vec<Visit>,
    /// The visit that a model of the errors trusts most.
    pub best_point: Option<usize>,
}

pub(super) struct Visit {
    pub point: Vec<f64>,
    pub error: Option<f64>,
    pub estimate: Option<f64>,
}

impl History {
    /// The best point, or else the least error; on a tie the earliest.
    pub fn chosen(&self) -> Option<usize> {
        let errors = self.visits.iter().enumerate().filter_map(|(step, visit)| Some((step, visit.error?)));
        self.best_point.or_else(|| Some(errors.min_by(|a, b| a.1.total_cmp(&b.1))?.0))
    }

    pub fn find(&self, point: &[f64]) -> Option<&Visit> {
        self.visits.iter().find(|visit| visit.point == point)
    }
}

type Errors<'a> = &'a dyn Fn(&[Vec<f64>]) -> Vec<Option<f64>>;

/// What every search has.
pub(super) struct Searcher<'a> {
    pub space: &'a Space,
    pub rng: Rng,
    pub history: History,
    steps: usize,
    errors: Errors<'a>,
}

impl Searcher<'_> {
    pub fn steps_left(&self) -> usize {
        self.steps - self.history.visits.len()
    }

    /// Tries those of the points that are new, as far as the budget goes.
    pub fn visit(&mut self, points: &[Vec<f64>]) {
        let mut new: Vec<Vec<f64>> = Vec::new();
        for point in points {
            if new.len() < self.steps_left() && !new.contains(point) && self.history.find(point).is_none() {
                new.push(point.clone());
            }
        }
        let errors = (self.errors)(&new);
        self.history.visits.extend(new.into_iter().zip(errors).map(|(point, error)| Visit {
            point,
            error,
            estimate: None,
        }));
    }

    /// Tries `start` and distinct random points, `count` in all, or all that a small space has.
    pub fn scatter(&mut self, start: Vec<f64>, count: usize, grid: Option<u32>) {
        /// A space counts as exhausted after this many draws for each point found bring nothing new.
        const PATIENCE: usize = 200;
        let mut points = vec![start];
        while points.len() < count {
            let mut draws = (0..PATIENCE * points.len()).map(|_| self.space.draw(&mut self.rng, grid));
            let Some(point) = draws.find(|point| !points.contains(point)) else { break };
            points.push(point);
        }
        self.visit(&points);
    }
}
