//! Measures how often the verdict is wrong, on synthetic tables whose truth is known, and prints the tables of
//! docs/calibration.md. Every table goes through the library, as a user's does. The program fails if a rate is beyond
//! its limit by more than simulation error.

mod figure;
mod series;
mod trials;
mod world;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use bakeoff::{Bakeoff, Resources, Result};
use clap::{Parser, ValueEnum};
use seed::Seed;

use crate::figure::{Figure, is_clearly_negative};
use crate::series::Series;
use crate::trials::{Outcome, Trial};
use crate::world::{Case, Structure, World};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const ALPHA: f64 = 0.05;
const COVERAGE: f64 = 0.93;
/// Later rows are a forecast, so less is asked of them.
const SERIES_COVERAGE: f64 = 0.9;
const NOISE: [f64; 10] = [0.0; 10];
/// With balanced classes and independent rows, the best possible accuracy is 78%.
const SIGNAL: [f64; 10] = [1.0, 0.8, 0.6, 0.5, 0.4, 0.0, 0.0, 0.0, 0.0, 0.0];
/// Where equally good models have a signal, the classes lie this far apart in each column.
const TWIN_SHIFT: f64 = 0.5;
/// Equally good models: a preset, how many copies, and the shift. The first preset is as stable as a learner can be,
/// and the second as unstable.
const TWINS: [(&str, usize, f64); 4] = [
    ("discriminant-linear", 2, 0.0),
    ("discriminant-linear", 10, TWIN_SHIFT),
    ("knn-fine", 2, TWIN_SHIFT),
    ("knn-fine", 10, 0.0),
];

/// Measure the verdict's error rates on synthetic tables.
#[derive(Parser)]
struct Calibration {
    /// The parts to run
    #[arg(value_enum, default_values = ["noise", "signal", "ties", "power", "series"])]
    parts: Vec<Part>,
    /// Tables for each case
    #[arg(long, default_value_t = 200)]
    tables: usize,
    /// Only the cases whose names hold one of these texts
    #[arg(long, value_delimiter = ';')]
    cases: Vec<String>,
    /// Models, families and sets for the parts `noise`, `signal` and `series`
    #[arg(long, value_delimiter = ',', default_value = "default")]
    models: Vec<String>,
    /// The metrics to judge by; `default` names none, and so lets log loss choose
    #[arg(long, value_delimiter = ',', default_value = "default,accuracy,balanced-accuracy,auc,log-loss")]
    metrics: Vec<String>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// Is noise said to beat chance, and does the interval hold there?
    Noise,
    /// Does the winner's interval hold its true score?
    Signal,
    /// Is a given one of several equally good models left out of `tied`?
    Ties,
    /// Is a worse model left out?
    Power,
    /// Does the interval hold where rows depend on their neighbours, or drift?
    Series,
}

/// A measurement of one case under one metric, and its heading.
type Measure = (&'static str, fn(&[&Outcome]) -> Figure);

const FALSE_ALARMS: Measure =
    ("beats chance", |all| Figure::at_most(ALPHA, all.iter().map(|one| one.beats_chance)));
const COVERS: Measure = ("covers", |all| Figure::at_least(COVERAGE, all.iter().map(|one| one.covers)));
const COVERS_SERIES: Measure =
    ("covers", |all| Figure::at_least(SERIES_COVERAGE, all.iter().map(|one| one.covers)));
const BIAS: Measure = ("bias", |all| Figure::mean(all.iter().map(|one| one.bias)));
const WIDTH: Measure = ("width", |all| Figure::mean(all.iter().map(|one| one.width)));
const EQUAL_LEFT_OUT: Measure = ("left out", |all| {
    // The promise is about the best models. Where guessing is better than these, they should be left out.
    match is_clearly_negative(all.iter().map(|one| one.lead_over_guessing)) {
        true => Figure::not_applicable(),
        false => Figure::at_most(ALPHA, all.iter().map(|one| one.leaves_out_twin)),
    }
});
const WORSE_LEFT_OUT: Measure =
    ("left out", |all| Figure::at_least(0.8, all.iter().map(|one| one.leaves_out_twin)));

fn main() -> ExitCode {
    let calibration = Calibration::parse();
    match calibration.parts.iter().map(|&part| calibration.run(part)).sum::<Result<usize>>() {
        Ok(0) => return ExitCode::SUCCESS,
        Ok(misses) => eprintln!("{misses} figures, shown in bold, are beyond their limits"),
        Err(error) => eprintln!("error: {error}"),
    }
    ExitCode::FAILURE
}

impl Calibration {
    /// Prints a part's tables, and returns how many of their figures are beyond their limits.
    fn run(&self, part: Part) -> Result<usize> {
        let cases = self.chosen(Case::all());
        match part {
            Part::Noise => {
                self.table("Noise", &cases, &Trial::search(&self.models, NOISE), &[FALSE_ALARMS, COVERS])
            }
            Part::Signal => {
                self.table("Signal", &cases, &Trial::search(&self.models, SIGNAL), &[COVERS, BIAS, WIDTH])
            }
            Part::Series => self.table(
                "Series",
                &self.chosen(Series::all()),
                &Trial::search(&self.models, SIGNAL),
                &[COVERS_SERIES, BIAS, WIDTH],
            ),
            Part::Ties => {
                let table = |&(preset, count, shift): &(&str, usize, f64)| {
                    let title =
                        format!("{count} × {preset} on {}", if shift > 0.0 { "a signal" } else { "noise" });
                    self.table(&title, &cases, &Trial::twins(preset, count, shift, 0.0), &[EQUAL_LEFT_OUT])
                };
                TWINS.iter().map(table).sum()
            }
            Part::Power => {
                // Classes that are d apart in all are told apart Φ(d/2) of the time: 76% against 66%.
                let trial = Trial::twins("discriminant-linear", 5, 0.7, 0.29);
                let case = Case { units: 1000, structure: Structure::Rows, prevalence: 0.5 };
                self.table("One of five models is ten points worse", &[case], &trial, &[WORSE_LEFT_OUT])
            }
        }
    }

    /// Keeps the cases that `--cases` asks for.
    fn chosen<W: World>(&self, mut cases: Vec<W>) -> Vec<W> {
        cases.retain(|case| {
            self.cases.is_empty() || self.cases.iter().any(|text| case.to_string().contains(text))
        });
        cases
    }

    /// Prints a Markdown table with a row for each case, as the rows come in, and a column for each metric.
    fn table(&self, title: &str, cases: &[impl World], trial: &Trial, measures: &[Measure]) -> Result<usize> {
        let headings: Vec<_> = measures.iter().map(|(heading, _)| *heading).collect();
        println!("{title}: {}, times 100, in {} tables a case.\n", headings.join(" / "), self.tables);
        println!("| Case | {} |\n|---|{}", self.metrics.join(" | "), "--:|".repeat(self.metrics.len()));
        let mut misses = 0;
        for &case in cases {
            let outcomes =
                self.simulate(trial, case, Seed::new(self.seed).child(title).child(&case.to_string()))?;
            let mut cells = Vec::new();
            for metric in 0..self.metrics.len() {
                let of_metric: Vec<&Outcome> = outcomes.iter().map(|table| &table[metric]).collect();
                let figures: Vec<Figure> = measures.iter().map(|(_, measure)| measure(&of_metric)).collect();
                misses += figures.iter().filter(|figure| !figure.holds).count();
                cells.push(figures.iter().map(Figure::to_string).collect::<Vec<_>>().join(" / "));
            }
            println!("| {case} | {} |", cells.join(" | "));
        }
        println!();
        Ok(misses)
    }

    /// Each table's outcome under each metric. The tables run side by side, on one thread each.
    fn simulate(&self, trial: &Trial, case: impl World, seed: Seed) -> Result<Vec<Vec<Outcome>>> {
        let metrics: Vec<_> =
            self.metrics.iter().map(|name| (name != "default").then(|| name.clone())).collect();
        let share = |first: usize| {
            let bakeoff = Bakeoff::new(Resources { threads: NonZeroUsize::new(1), memory: None })?;
            let tables = (first..self.tables).step_by(rayon::current_num_threads());
            tables
                .map(|table| trial.run(&bakeoff, case, &metrics, seed.nth(table)))
                .collect::<Result<Vec<_>>>()
        };
        let shares = rayon::broadcast(|thread| share(thread.index()));
        Ok(shares.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}
