//! A genetic algorithm: tournaments of two, uniform crossover, mutation, and one elite.

use rand::RngExt;

use super::Tuning;
use super::search::Searcher;

/// The search ends once this many generations in a row bring no new point.
const STALE_GENERATIONS: usize = 200;

pub(super) fn search(searcher: &mut Searcher, start: Vec<f64>, tuning: &Tuning) {
    searcher.scatter(start, tuning.population, None);
    let mut population: Vec<_> = searcher.history.visits.iter().map(|visit| visit.point.clone()).collect();
    let mut stale = 0;
    while searcher.steps_left() > 0 && stale < STALE_GENERATIONS {
        let error = |point: &Vec<f64>| {
            searcher.history.find(point).and_then(|visit| visit.error).unwrap_or(f64::INFINITY)
        };
        population.sort_by(|a, b| error(a).total_cmp(&error(b)));
        let children: Vec<_> = (1..population.len()).map(|_| child(searcher, &population, tuning)).collect();
        population.truncate(1);
        population.extend(children);

        let steps_left = searcher.steps_left();
        searcher.visit(&population);
        stale = if searcher.steps_left() == steps_left { stale + 1 } else { 0 };
    }
}

/// `ranked` is the population, the fittest first.
fn child(Searcher { space, rng, .. }: &mut Searcher, ranked: &[Vec<f64>], tuning: &Tuning) -> Vec<f64> {
    let mut tournament = || &ranked[rng.random_range(0..ranked.len()).min(rng.random_range(0..ranked.len()))];
    let (mother, father) = (tournament(), tournament());
    let crosses = rng.random_bool(tuning.crossover);
    let gene = |(&mother, &father): (&f64, &f64)| {
        let inherited = if crosses && rng.random() { father } else { mother };
        if rng.random_bool(tuning.mutation) { rng.random() } else { inherited }
    };
    space.snap(mother.iter().zip(father).map(gene).collect())
}
