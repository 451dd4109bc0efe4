//! Measures how often the verdict is wrong, on synthetic tables whose truth is known, and prints the
//! tables of docs/verdict.md. It fails if a rate is beyond its limit by more than simulation error.

mod trials;
mod twins;
mod world;

use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use learn::{LearnerSettings, catalogue};
use rayon::prelude::*;
use seed::Seed;
use stats::metrics::Metric;

use crate::trials::{ALPHA, Search};
use crate::twins::Learner;
use crate::world::Case;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const NOISE: [f64; 10] = [0.0; 10];
/// With balanced classes, the best possible accuracy is 78%.
const SIGNAL: [f64; 10] = [1.0, 0.8, 0.6, 0.5, 0.4, 0.0, 0.0, 0.0, 0.0, 0.0];
/// Where equally good models have a signal, the classes lie this far apart in each column.
const TWIN_SHIFT: f64 = 0.5;

/// Measure the verdict's error rates on synthetic tables.
#[derive(Parser)]
struct Calibration {
    /// The parts to run.
    #[arg(value_enum, default_values = ["ties", "power", "noise", "signal"])]
    parts: Vec<Part>,
    /// Tables for each case.
    #[arg(long, default_value_t = 400)]
    tables: usize,
    /// Models, families and sets for the parts `noise` and `signal`.
    #[arg(long, value_delimiter = ',', default_value = "default", value_parser = known_models)]
    models: Vec<String>,
    #[arg(long, default_value = "accuracy", value_parser = |name: &str| Metric::named(name).ok_or("no such metric"))]
    metric: Metric,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// Are equally good models left out of `tied`?
    Ties,
    /// Is a worse model left out?
    Power,
    /// Is noise said to beat chance?
    Noise,
    /// Does the winner's interval hold its true score?
    Signal,
}

fn known_models(word: &str) -> Result<String, &'static str> {
    if catalogue::choose(word).is_empty() { Err("no such model, family or set") } else { Ok(word.into()) }
}

fn main() -> ExitCode {
    let calibration = Calibration::parse();
    let run = |part: &Part| match part {
        Part::Ties => calibration.ties(),
        Part::Power => calibration.power(),
        Part::Noise => calibration.noise(),
        Part::Signal => calibration.signal(),
    };
    let misses = calibration.parts.iter().flat_map(run).filter(|figure| !figure.holds).count();
    if misses > 0 {
        eprintln!("{misses} figures, shown in bold, are beyond their limits");
    }
    ExitCode::from(u8::from(misses > 0))
}

impl Calibration {
    fn ties(&self) -> Vec<Figure> {
        let nulls =
            [Learner::Centroid, Learner::Neighbour].map(|learner| [(learner, 0.0), (learner, TWIN_SHIFT)]);
        let heads = ["centroid, noise", "centroid, signal", "1-NN, noise", "1-NN, signal"];
        let heads = heads.map(|null| [2, trials::TWINS].map(|models| format!("{models} × {null}")));
        self.table("Tables with an equally good model left out of `tied`", heads.as_flattened(), |case| {
            let figures = |&(learner, shift): &(Learner, f64)| {
                let name = format!("ties {case} {learner:?} {shift}");
                let trials =
                    self.repeat(&name, |seed| trials::equals(case, learner, shift, self.metric, seed));
                [0, 1].map(|size| Figure::errors(&trials, |left_out| left_out[size], ALPHA))
            };
            nulls.as_flattened().iter().flat_map(figures).collect()
        })
    }

    fn power(&self) -> Vec<Figure> {
        let trials = self.repeat("power", |seed| trials::worse(self.metric, seed));
        let figure = Figure::successes(&trials, |&left_out| left_out, 0.8);
        println!(
            "On 1000 rows, a model that is 15 points worse is left out of `tied` in {figure} of {} tables.\n",
            self.tables
        );
        vec![figure]
    }

    fn noise(&self) -> Vec<Figure> {
        let (names, models) = self.models();
        let heads = ["Beats chance", "Estimate less chance, points", "Interval covers"];
        self.table(&format!("Noise, with {names}"), &heads, |case| {
            let search =
                |seed| trials::search(case, &case.exact(&NOISE, seed), &NOISE, &models, self.metric, seed);
            let trials = self.repeat(&format!("noise {case}"), search);
            vec![
                Figure::errors(&trials, |trial| trial.beats_chance, ALPHA),
                Figure::points(&trials, |trial| trial.above_chance, 0.02),
                Figure::coverage(&trials),
            ]
        })
    }

    fn signal(&self) -> Vec<Figure> {
        let (names, models) = self.models();
        let heads = ["Beats chance", "Interval covers", "Mean width, points"];
        self.table(&format!("Signal, with {names}"), &heads, |case| {
            let search =
                |seed| trials::search(case, &case.drawn(&SIGNAL, seed), &SIGNAL, &models, self.metric, seed);
            let trials = self.repeat(&format!("signal {case}"), search);
            let widest = if case.rows == 500 && !case.subjects { 0.16 } else { f64::INFINITY };
            vec![
                Figure::successes(&trials, |trial| trial.beats_chance, 0.0),
                Figure::coverage(&trials),
                Figure::points(&trials, |trial| trial.width, widest),
            ]
        })
    }

    /// The chosen models and `majority`, simplest first, since equal scores go to the first.
    fn models(&self) -> (String, Vec<LearnerSettings>) {
        let words = self.models.iter().map(String::as_str).chain(["majority"]);
        let mut presets: Vec<_> = words.flat_map(catalogue::choose).collect();
        presets.sort_by_key(|preset| (preset.complexity, preset.name));
        presets.dedup();
        let (names, models): (Vec<_>, _) =
            presets.into_iter().map(|preset| (preset.name, preset.settings)).unzip();
        (names.join(", "), models)
    }

    fn repeat<T: Send>(&self, name: &str, trial: impl Fn(Seed) -> T + Sync) -> Vec<T> {
        let seed = Seed::new(self.seed).child(name);
        (0..self.tables).into_par_iter().map(|table| trial(seed.nth(table))).collect()
    }

    /// Prints a Markdown table with a row for each case, as the rows come in.
    fn table(
        &self,
        title: &str,
        heads: &[impl AsRef<str>],
        row: impl Fn(Case) -> Vec<Figure>,
    ) -> Vec<Figure> {
        println!("{title} ({}, {} tables a case):\n", self.metric.label, self.tables);
        let heads: Vec<_> = heads.iter().map(AsRef::as_ref).collect();
        println!("| Case | {} |\n|---|{}", heads.join(" | "), "--:|".repeat(heads.len()));
        let mut figures = Vec::new();
        for case in Case::all() {
            let row = row(case);
            println!("| {case} | {} |", row.iter().map(Figure::to_string).collect::<Vec<_>>().join(" | "));
            figures.extend(row);
        }
        println!();
        figures
    }
}

/// A measurement, and whether it is within its limit.
struct Figure {
    text: String,
    holds: bool,
}

impl Figure {
    /// A count that may exceed its rate by 2.8 standard errors: 32 in 400 for 5%.
    fn errors<T>(trials: &[T], is_error: impl Fn(&T) -> bool, rate: f64) -> Self {
        let (count, tables) = (trials.iter().filter(|trial| is_error(trial)).count(), trials.len() as f64);
        let limit = tables * rate + 2.8 * (tables * rate * (1.0 - rate)).sqrt();
        Self { text: count.to_string(), holds: count as f64 <= limit }
    }

    fn successes<T>(trials: &[T], is_success: impl Fn(&T) -> bool, rate: f64) -> Self {
        let text = trials.iter().filter(|trial| is_success(trial)).count().to_string();
        Self { text, ..Self::errors(trials, |trial| !is_success(trial), 1.0 - rate) }
    }

    fn coverage(trials: &[Search]) -> Self {
        Self::successes(trials, |trial| trial.covers, 0.93)
    }

    /// A mean, in percentage points.
    fn points<T>(trials: &[T], value: impl Fn(&T) -> f64, most: f64) -> Self {
        let mean = trials.iter().map(value).sum::<f64>() / trials.len() as f64;
        Self { text: format!("{:.1}", 100.0 * mean), holds: mean <= most }
    }
}

impl std::fmt::Display for Figure {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.holds { write!(f, "{}", self.text) } else { write!(f, "**{}**", self.text) }
    }
}
