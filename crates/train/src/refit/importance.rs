//! Permutation importance (Breiman 2001): how far the held-out score falls when a column is shuffled.

use artifact::records::{Importance, ModelRole, Verdict};
use artifact::{MAIN, Split};
use learn::preprocess::Preprocess;
use learn::{Dataset, Features, Model, Trained};
use rand::seq::{IndexedRandom, SliceRandom};
use rayon::prelude::*;
use stats::distribution::t_critical;
use stats::metrics::{Design, Fold, Linearised, Metric, Predicted, Scorer};

use super::Refit;
use crate::Entry;

/// In a wider table, only the columns that best tell the classes apart on their own are shuffled.
const MAX_COLUMNS: usize = 60;
/// A prediction costs more the wider the table is, so beyond this width fewer are shuffled.
pub(super) const WIDE: usize = 2000;
const MIN_COLUMNS: usize = 10;
/// The held-out rows of all folds are used, up to this many.
const MAX_ROWS: usize = 4000;
/// Many columns get fewer rows, so that no more than this many are predicted in all.
const MAX_PREDICTIONS: usize = 80_000;
/// With more folds than this, as with one for each subject, the first are enough.
const MAX_FOLDS: usize = 20;
/// Fewer rows than this are shuffled several times, up to [`MAX_SHUFFLES`].
const PREDICTIONS_PER_COLUMN: usize = 1200;
const MAX_SHUFFLES: usize = 5;
/// The cells that are predicted at once, unless one shuffle has more.
const MAX_CELLS: usize = 1 << 19;
/// The level of the intervals.
const ALPHA: f64 = 0.05;

impl Refit<'_> {
    /// The most important column comes first. There are none if the winner cannot be fitted or is the baseline,
    /// and none for a collection, whose metrics are not those of rows.
    pub(super) fn importance(&self, winner: &Entry, verdict: &Verdict) -> Vec<Importance> {
        if winner.role == ModelRole::Baseline
            || self.splits.is_empty()
            || self.run.settings.kind == pipeline::TaskKind::Ranking
        {
            return Vec::new();
        }
        self.measure(winner, verdict).unwrap_or_else(|cause| {
            self.run.note(format_args!(
                "refit: no importance for {} on {}: {cause}",
                winner.name, self.task.task
            ));
            Vec::new()
        })
    }

    fn measure(&self, winner: &Entry, verdict: &Verdict) -> learn::Result<Vec<Importance>> {
        let columns = self.candidates()?;
        let held_out = HeldOut::new(self, &winner.model, MAX_ROWS.min(MAX_PREDICTIONS / columns.len()))?;
        let (design, rows) = (&held_out.design, held_out.design.len());
        let whole = held_out.predict(&[None])?.remove(0);
        // The criterion that chose the winner tells small differences apart best.
        let names = verdict.criterion.iter().chain([&verdict.metric]);
        let mut metrics = names.filter_map(|name| Metric::named(name)).chain([Metric::ACCURACY]);
        let scored = |metric| Some((metric, Scorer::new(design, &whole).linearised(metric).ok()?));
        let (metric, unshuffled) = metrics.find_map(scored).expect("accuracy is always defined");

        let cells = rows * self.data.predictors.len().max(self.task.classes.len());
        let repeats = (PREDICTIONS_PER_COLUMN / rows).min(MAX_CELLS / cells).clamp(1, MAX_SHUFFLES);
        let shuffles: Vec<_> =
            columns.iter().flat_map(|&column| self.shuffles(column, repeats, rows)).collect();
        // Some fits take longer to get ready than to answer, so they are given many shuffles at once.
        let at_once = (MAX_CELLS / cells).min(shuffles.len().div_ceil(rayon::current_num_threads())).max(1);
        let score_each = |shuffles: &[Option<Shuffle>]| {
            let score = |predicted: &Predicted| Scorer::new(design, predicted).linearised(metric).ok();
            Ok(held_out.predict(shuffles)?.iter().map(score).collect::<Vec<_>>())
        };
        let scores =
            shuffles.par_chunks(at_once).map(score_each).collect::<learn::Result<Vec<_>>>()?.concat();

        let critical = |alpha: f64| design.units.degrees_of_freedom().map(|df| t_critical(alpha, df));
        // One-sided, and shared among the columns, so that in noise any of them stands out only one time in twenty.
        let [own_critical, joint_critical] = [ALPHA, 2.0 * ALPHA / columns.len() as f64].map(critical);
        let importance = |(&column, shuffled): (&usize, &[Option<Linearised>])| {
            let (change, influences) = mean_change(&unshuffled, shuffled)?;
            let (importance, error) =
                (-metric.signed(change) + 0.0, design.units.standard_error(&influences));
            Some(Importance {
                task: self.task.task.clone(),
                model: winner.name.clone(),
                column: self.data.predictors[column].clone(),
                metric: metric.name.into(),
                importance,
                sd: error,
                low: own_critical.map(|critical| importance - critical * error),
                high: own_critical.map(|critical| importance + critical * error),
                stands_out: joint_critical.is_some_and(|critical| importance > critical * error),
            })
        };
        let mut measured: Vec<_> =
            columns.iter().zip(scores.chunks(repeats)).filter_map(importance).collect();
        measured.sort_by(|a, b| b.importance.total_cmp(&a.importance));
        Ok(measured)
    }

    /// Values come from the whole column: a fold may be one subject, whose own rows do not differ.
    fn shuffles(&self, column: usize, count: usize, rows: usize) -> Vec<Option<Shuffle>> {
        let mut rng = self.seed.child("importance").child(self.data.predictors[column].as_str()).rng();
        let mut all: Vec<f64> = self.column(column).collect();
        let mut draw = || all.partial_shuffle(&mut rng, rows).0.iter().copied().cycle().take(rows).collect();
        (0..count).map(|_| Some(Shuffle { column, values: draw() })).collect()
    }

    /// The columns to shuffle, ranked on a sample of the first fold's training rows where they are too many.
    fn candidates(&self) -> learn::Result<Vec<usize>> {
        if self.data.predictors.len() <= MAX_COLUMNS {
            return Ok((0..self.data.predictors.len()).collect());
        }
        let top = (MAX_COLUMNS * WIDE / self.data.predictors.len()).clamp(MIN_COLUMNS, MAX_COLUMNS);
        let rows = self.training_rows(self.splits[0]);
        let rows: Vec<u32> = rows.sample(&mut self.seed.child("screen").rng(), MAX_ROWS).copied().collect();
        self.selected_columns(Preprocess { top: Some(top), ..Preprocess::default() }, &rows, self.seed)
    }
}

/// The mean change in a score over the shuffles for which it is defined, and each unit's influence on that.
fn mean_change(unshuffled: &Linearised, shuffled: &[Option<Linearised>]) -> Option<(f64, Vec<f64>)> {
    let shuffled: Vec<&Linearised> = shuffled.iter().flatten().collect();
    let change = |part: &dyn Fn(&Linearised) -> f64| {
        shuffled.iter().map(|own| part(own) - part(unshuffled)).sum::<f64>() / shuffled.len() as f64
    };
    let influences = (0..unshuffled.influences.len()).map(|unit| change(&|own| own.influences[unit]));
    (!shuffled.is_empty()).then(|| (change(&|own| own.score.value), influences.collect()))
}

/// New values of one column, for each held-out row.
struct Shuffle {
    column: usize,
    values: Vec<f64>,
}

/// Fits, each with rows that it did not train on.
struct HeldOut {
    folds: Vec<(Trained, Features)>,
    design: Design,
}

impl HeldOut {
    /// Makes the fits of the first repeat again.
    fn new(refit: &Refit, model: &Model, max_rows: usize) -> learn::Result<Self> {
        let Dataset { features, labels, classes, positive, resampling } = &refit.data.dataset;
        let mut rng = refit.seed.child("held out").rng();
        let (mut rows, mut folds, mut splits): (Vec<u32>, Vec<Fold>, Vec<&Split>) = Default::default();
        for &split in refit.splits.iter().filter(|split| split.repeat == 0).take(MAX_FOLDS) {
            let start = rows.len();
            if start == max_rows {
                break;
            }
            rows.extend(split.test.sample(&mut rng, max_rows - start));
            let (train, mut priors) = (refit.training_rows(split), vec![0.0; classes.len()]);
            train.iter().for_each(|&row| priors[labels[row as usize] as usize] += 1.0 / train.len() as f64);
            folds.push(Fold { repeat: 0, range: start..rows.len(), priors });
            splits.push(split);
        }
        let fit = |(split, fold): (&&Split, &Fold)| {
            let seed = crate::seed_of_split(refit.run, MAIN, 0, split.fold);
            let trained =
                model.fit(&refit.data.dataset, &refit.training_rows(split), seed, refit.memory())?;
            Ok((trained, features.take_rows(&rows[fold.range.clone()])))
        };
        let fits = splits.par_iter().zip(&folds).map(fit).collect::<learn::Result<_>>()?;
        let truth = rows.iter().map(|&row| labels[row as usize]).collect();
        let design = Design::new(classes.len(), *positive, truth, rows, resampling.groups.as_deref(), folds);
        Ok(Self { folds: fits, design })
    }

    /// What the fits say after each shuffle, or of the rows as they are where there is none.
    fn predict(&self, shuffles: &[Option<Shuffle>]) -> learn::Result<Vec<Predicted>> {
        let empty = |_| Predicted { scores: vec![Vec::new(); self.design.classes], ..Predicted::default() };
        let mut all: Vec<Predicted> = shuffles.iter().map(empty).collect();
        for (trained, features) in &self.folds {
            progress::checkpoint();
            let (rows, done) = (features.rows(), all[0].labels.len());
            let mut copies = features.take_rows(&(0..rows as u32).collect::<Vec<_>>().repeat(shuffles.len()));
            for (i, row) in copies.values.iter_rows_mut().enumerate() {
                if let Some(Shuffle { column, values }) = &shuffles[i / rows] {
                    row[*column] = values[done + i % rows];
                }
            }
            let prediction = trained.predict(copies)?;
            for (copy, predicted) in all.iter_mut().enumerate() {
                let own = copy * rows..(copy + 1) * rows;
                predicted.labels.extend(&prediction.predicted[own.clone()]);
                for (class, scores) in predicted.scores.iter_mut().enumerate() {
                    scores.extend(own.clone().map(|row| prediction.scores.row(row)[class]));
                }
                predicted.probabilities = trained.gives_probabilities();
            }
        }
        Ok(all)
    }
}
