//! A genetic algorithm: tournaments of two, uniform crossover, mutation, and one elite.

use rand::RngExt;
use seed::Rng;

use super::search::SearchState;
use super::settings::Tuning;

/// The search ends once this many generations in a row bring no new point.
const MAX_STALE_GENERATIONS: usize = 200;

/// Evolves a population, of `start` and random points, until the budget is spent.
pub(super) fn search(state: &mut SearchState, start: Vec<f64>, tuning: &Tuning) {
    state.try_random_points(start, tuning.population, None);
    let mut population: Vec<_> = state.history.trials.iter().map(|trial| trial.point.clone()).collect();
    let mut stale_generations = 0;
    while state.steps_left() > 0 && stale_generations < MAX_STALE_GENERATIONS {
        let error =
            |point: &[f64]| state.history.find(point).and_then(|trial| trial.error).unwrap_or(f64::INFINITY);
        population.sort_by(|a, b| error(a).total_cmp(&error(b)));

        let children: Vec<_> = (1..population.len())
            .map(|_| state.space.snap(breed(&population, tuning, &mut state.rng)))
            .collect();
        population.truncate(1);
        population.extend(children);

        let steps_before = state.steps_left();
        state.try_points(&population);
        stale_generations = if state.steps_left() == steps_before { stale_generations + 1 } else { 0 };
    }
}

/// Makes one child of a population that is sorted with the fittest first.
fn breed(ranked: &[Vec<f64>], tuning: &Tuning, rng: &mut Rng) -> Vec<f64> {
    let mut tournament = || &ranked[rng.random_range(0..ranked.len()).min(rng.random_range(0..ranked.len()))];
    let (mother, father) = (tournament(), tournament());
    let crosses = rng.random_bool(tuning.crossover);
    let gene = |(&mother, &father): (&f64, &f64)| {
        let inherited = if crosses && rng.random() { father } else { mother };
        if rng.random_bool(tuning.mutation) { rng.random() } else { inherited }
    };
    mother.iter().zip(father).map(gene).collect()
}
