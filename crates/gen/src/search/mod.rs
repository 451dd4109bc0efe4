//! The search processes of Di Caprio and Santos-Arteaga (2021). A query is a row: the draw of each
//! result (0 if it was never looked at), then the clicked ranks.

mod ceiling;
mod process;

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::Run;
use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch};
use artifact::Output;
use artifact::records::{ClickProfile, Truth, table_path};
use ceiling::ceiling;
use error::Result;
use pipeline::{Click, Process, SearchSource};
use process::Searcher;
use rand::RngExt;
use rayon::prelude::*;
use seed::Seed;

/// Cells of draws in a block. Each block has its own stream and is one row group of the file.
const BLOCK_CELLS: usize = 1 << 19;
/// A profile rounds the draws to this many steps, finer than a figure can show.
const PROFILE_STEPS: f64 = 200.0;

/// Writes every scenario's tables and profiles, and returns what is known about them.
pub(crate) fn run(run: &Run, output: &Output) -> Result<Vec<Truth>> {
    let scenarios = &run.settings.search;
    let simulations: Vec<_> =
        scenarios.iter().flat_map(|scenario| Simulation::all_of(scenario, run.seed())).collect();
    simulations.par_iter().try_for_each(|simulation| simulation.write(output))?;
    let profiles: Vec<_> =
        simulations.iter().filter(|one| one.scenario.profile).flat_map(Simulation::profile).collect();
    if !profiles.is_empty() {
        output.write(&profiles)?;
    }
    Ok(scenarios
        .iter()
        .flat_map(task_truths)
        .chain(simulations.iter().flat_map(Simulation::click_through_rates))
        .collect())
}

fn task_truths(scenario: &SearchSource) -> Vec<Truth> {
    let truths = scenario.settings_of_tasks().flat_map(|(features, process)| {
        let truth = |quantity: &str, value| Truth {
            task: scenario.task_name(features, process),
            quantity: quantity.into(),
            value,
        };
        let ceiling = truth("ceiling", ceiling(&scenario.probabilities(), scenario.k, features, process));
        let threshold =
            if let Click::Same(p) = scenario.click { Some(truth("threshold", 1.0 - p)) } else { None };
        std::iter::once(ceiling).chain(threshold)
    });
    truths.collect()
}

/// One process of one scenario.
struct Simulation<'a> {
    scenario: &'a SearchSource,
    table: String,
    searcher: Searcher,
    seed: Seed,
}

/// Some queries, a vector for each rank.
struct Block {
    draws: Vec<Vec<f64>>,
    clicks: Vec<Vec<i64>>,
}

impl<'a> Simulation<'a> {
    fn all_of(scenario: &'a SearchSource, seed: Seed) -> impl Iterator<Item = Self> {
        std::iter::once(&Process::Complete).chain(&scenario.processes).map(move |&process| {
            let table = scenario.table_name(process);
            let searcher = Searcher { process, k: scenario.k, probabilities: scenario.probabilities() };
            Self { scenario, seed: seed.child("search").child(&table), table, searcher }
        })
    }

    /// Simulates one block for each thread at a time, so memory does not grow with the queries.
    fn write(&self, output: &Output) -> Result<()> {
        let blocks = self.blocks(self.scenario.queries);
        let batches = blocks.chunks(rayon::current_num_threads()).flat_map(|wave| {
            wave.par_iter().map(|&(seed, queries)| self.batch(self.block(seed, queries))).collect::<Vec<_>>()
        });
        output.write_batches(&table_path(&self.table), batches)
    }

    /// The seed and the number of queries of each block.
    fn blocks(&self, queries: usize) -> Vec<(Seed, usize)> {
        let size = BLOCK_CELLS / self.scenario.results();
        (0..queries.div_ceil(size))
            .map(|block| (self.seed.nth(block), size.min(queries - block * size)))
            .collect()
    }

    fn block(&self, seed: Seed, queries: usize) -> Block {
        let (mut rng, results) = (seed.rng(), self.scenario.results());
        let (mut draws, mut clicks) = (vec![vec![0.0; queries]; results], vec![vec![0; queries]; results]);
        (0..queries).for_each(|query| {
            self.searcher.search(
                || rng.random(),
                |index, draw, position, is_clicked| {
                    draws[index][query] = draw;
                    // Writing a 0 for no click spares a branch that cannot be predicted.
                    clicks[position][query] = i64::from(is_clicked) * (index as i64 + 1);
                },
            );
        });
        Block { draws, clicks }
    }

    fn batch(&self, Block { draws, clicks }: Block) -> RecordBatch {
        let draws = draws.into_iter().map(|values| Arc::new(Float64Array::from(values)) as ArrayRef);
        let clicks = clicks.into_iter().map(|values| Arc::new(Int64Array::from(values)) as ArrayRef);
        let names = [self.scenario.draw_columns(), self.scenario.click_columns()].concat();
        RecordBatch::try_from_iter(names.iter().zip(draws.chain(clicks))).expect("columns have equal lengths")
    }

    /// The share of queries that click each rank.
    fn click_through_rates(&self) -> Vec<Truth> {
        let Some(queries) = self.scenario.rate_queries else { return Vec::new() };
        let none = || vec![0; self.scenario.results()];
        let count = |(seed, queries): (Seed, usize)| {
            let (mut rng, mut clicks) = (seed.rng(), none());
            (0..queries).for_each(|_| {
                self.searcher.search(
                    || rng.random(),
                    |index, _, _, is_clicked| clicks[index] += usize::from(is_clicked),
                )
            });
            clicks
        };
        let clicks = self
            .blocks(queries)
            .into_par_iter()
            .map(count)
            .reduce(none, |a, b| a.iter().zip(b).map(|(a, b)| a + b).collect());
        let rate = |(clicks, rank): (usize, usize)| Truth {
            task: self.table.clone(),
            quantity: format!("ctr-{rank}"),
            value: clicks as f64 / queries as f64,
        };
        clicks.into_iter().zip(1..).map(rate).collect()
    }

    /// The distinct pairs of a draw and the click cell in the same position, in the first block.
    fn profile(&self) -> Vec<ClickProfile> {
        let (seed, queries) = self.blocks(self.scenario.queries)[0];
        let Block { draws, clicks } = self.block(seed, queries);
        let pairs = draws.iter().flatten().zip(clicks.iter().flatten());
        let points: BTreeSet<_> =
            pairs.map(|(draw, &click)| (click as usize, (draw * PROFILE_STEPS).round() as u32)).collect();
        points
            .into_iter()
            .map(|(click, step)| ClickProfile {
                table: self.table.clone(),
                draw: f64::from(step) / PROFILE_STEPS,
                click,
            })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clicks_of(process: Process, k: usize, draws: &[f64]) -> (usize, Vec<usize>) {
        let (mut stream, mut clicks) = (draws.iter(), vec![0; draws.len()]);
        let searcher = Searcher { process, k, probabilities: vec![0.5; draws.len()] };
        searcher.search(
            || *stream.next().unwrap(),
            |index, _, position, is_clicked| clicks[position] = usize::from(is_clicked) * (index + 1),
        );
        (draws.len() - stream.len(), clicks)
    }

    #[test]
    fn the_processes_write_the_columns_of_the_papers_first_table() {
        let ordered = [0.1190, 0.4984, 0.9597, 0.3404, 0.5853, 0.2238, 0.9, 0.9, 0.9, 0.9];
        assert_eq!(clicks_of(Process::Ordered, 6, &ordered), (6, vec![0, 0, 3, 0, 5, 0, 0, 0, 0, 0]));
        let grouped = [0.8257, 0.4445, 0.9821, 0.5783, 0.2344, 0.8106, 0.9, 0.9, 0.9, 0.9];
        assert_eq!(clicks_of(Process::Grouped, 6, &grouped), (6, vec![1, 3, 4, 6, 0, 0, 0, 0, 0, 0]));
        let complete = [0.6977, 0.8935, 0.7012, 0.9373, 0.0109, 0.8197, 0.0343, 0.5162, 0.9, 0.9];
        assert_eq!(clicks_of(Process::Complete, 6, &complete), (8, vec![1, 2, 3, 4, 6, 8, 0, 0, 0, 0]));
    }
}
