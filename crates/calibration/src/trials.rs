//! One simulated table, run through the library as a user's would be.

use bakeoff::frame::Table;
use bakeoff::pipeline::{Stage, Train};
use bakeoff::records::{SchemeScore, Standing, Verdict};
use bakeoff::{Bakeoff, Data, Error, Request, Result};
use rand::RngExt;
use seed::Seed;

use crate::world::{SUBJECT, TARGET, World};

/// New rows that measure the winner's true accuracy, to within 0.6 points.
const FRESH_ROWS: usize = 6000;
/// How many columns each of several equally good models has to itself.
const COLUMNS_OF_A_TWIN: usize = 4;
/// The name of the one of them that is watched.
const WATCHED_TWIN: &str = "twin-0";

/// What one verdict got right and wrong.
pub struct Outcome {
    pub beats_chance: bool,
    /// Whether the interval holds the score of the winner, fitted on all rows, on new ones.
    pub covers: bool,
    /// The estimate less that score.
    pub bias: f64,
    pub width: f64,
    /// Whether the watched one of the equally good models is left out of `tied`.
    pub leaves_out_twin: bool,
    /// How far the other models are ahead of the baseline, on average.
    pub lead_over_guessing: f64,
}

/// How tables are made, and which models are compared on them.
pub struct Trial {
    pub shifts: Vec<f64>,
    pub train: Train,
    /// Whether the winner's true score is measured.
    pub has_truth: bool,
}

impl Trial {
    /// Compares the named models on ten columns.
    pub fn search(models: &[String], shifts: [f64; 10]) -> Self {
        Self {
            shifts: shifts.into(),
            train: Train { models: models.into(), ..Train::default() },
            has_truth: true,
        }
    }

    /// Compares `count` copies of one preset, each on four columns of its own. All are equally good, unless
    /// `handicap` takes that much off the shift in the watched one's columns.
    pub fn twins(preset: &str, count: usize, shift: f64, handicap: f64) -> Self {
        let model = |twin: usize| {
            let (name, columns) = (
                format!("twin-{twin}"),
                Vec::from_iter(twin * COLUMNS_OF_A_TWIN..(twin + 1) * COLUMNS_OF_A_TWIN),
            );
            toml::from_str(&format!("name = '{name}'\nlike = '{preset}'\npreprocess.subset = {columns:?}"))
                .expect("it is TOML")
        };
        let mut shifts = vec![shift; count * COLUMNS_OF_A_TWIN];
        shifts[..COLUMNS_OF_A_TWIN].fill(shift - handicap);
        let train = Train { models: Vec::new(), model: (0..count).map(model).collect(), ..Train::default() };
        Self { shifts, train, has_truth: false }
    }

    /// Trains once on a new table, and judges by each metric in turn. None stands for the default.
    pub fn run(
        &self,
        bakeoff: &Bakeoff,
        case: impl World,
        metrics: &[Option<String>],
        seed: Seed,
    ) -> Result<Vec<Outcome>> {
        let scratch = tempfile::tempdir().map_err(Error::failed)?;
        let mut request = self.request(case.study(&self.shifts, seed), seed);
        case.declare(&mut request.pipeline);
        if self.has_truth {
            let fresh = Data::from_table("fresh", case.population(FRESH_ROWS, &self.shifts, seed));
            request.pipeline.table[0].test = Some(request.path_of(fresh));
        }
        request.folder = Some(scratch.path().into());
        let pipeline = bakeoff.run(request, &[Stage::Gen, Stage::Featurize, Stage::Train])?.pipeline;

        let judge = |metric: &Option<String>| {
            let mut request = Request::from(pipeline.clone());
            request.pipeline.evaluate.metric.clone_from(metric);
            request.folder = Some(scratch.path().into());
            let run = bakeoff.run(request, &[Stage::Evaluate])?;
            Ok(outcome(&run.read::<Verdict>()?[0], &run.read()?, &run.read()?))
        };
        metrics.iter().map(judge).collect()
    }

    fn request(&self, table: Table, seed: Seed) -> Request {
        let group = if table.column(SUBJECT).is_some() { SUBJECT } else { "none" };
        let mut request = Request::table(Data::from_table("study", table), TARGET);
        let pipeline = &mut request.pipeline;
        pipeline.name = "calibration".into();
        pipeline.seed = seed.child("run").rng().random::<u32>().into();
        pipeline.table[0].group = Some(group.into());
        pipeline.train = self.train.clone();
        request
    }
}

fn outcome(verdict: &Verdict, external: &[SchemeScore], leaderboard: &[Standing]) -> Outcome {
    let mean_gap = |of_baseline: bool| {
        let rows = leaderboard.iter().filter(|row| row.is_baseline() == of_baseline);
        let gaps: Vec<f64> = rows.filter_map(|row| row.gap).collect();
        gaps.iter().sum::<f64>() / gaps.len() as f64
    };
    let truth = external.iter().find(|score| score.model == verdict.best && score.metric == verdict.metric);
    let [truth, estimate, low, high] =
        [truth.and_then(|score| score.value), verdict.estimate, verdict.low, verdict.high]
            .map(|value| value.unwrap_or(f64::NAN));
    Outcome {
        beats_chance: verdict.beats_chance,
        covers: (low..=high).contains(&truth),
        bias: estimate - truth,
        width: high - low,
        leaves_out_twin: !verdict.tied.iter().any(|model| model == WATCHED_TWIN),
        lead_over_guessing: mean_gap(true) - mean_gap(false),
    }
}
