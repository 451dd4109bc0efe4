//! Permutation importance (Breiman 2001): how far the held-out score falls when a column is shuffled.

use artifact::Split;
use artifact::records::{Importance, ModelRole, Verdict};
use learn::models::baseline::Majority;
use learn::preprocess::{Meaning, Preprocess};
use learn::{Dataset, Features, LearnerModel, LearnerSettings, Trained};
use rand::seq::{IndexedRandom, SliceRandom};
use rayon::prelude::*;
use stats::describe::Summary;
use stats::metrics::{Design, Fold, Metric, Predicted, Scorer};

use super::Refit;
use crate::Entry;

/// In a wider table, only the columns that best tell the classes apart on their own are shuffled.
const MOST_COLUMNS: usize = 60;
/// A prediction costs more the wider the table is, so beyond this width fewer are shuffled.
pub(super) const WIDE: usize = 2000;
const FEWEST_COLUMNS: usize = 10;
/// The least and the most that a budget can lead to.
const ROWS: [usize; 2] = [150, 2000];
const SHUFFLES: [usize; 2] = [2, 10];
/// The cells that are predicted at once, unless the fewest rows have more.
const MOST_CELLS: usize = 1 << 21;

impl Refit<'_> {
    /// The most important column comes first. There are none if the winner cannot be fitted or is the baseline,
    /// and none for a collection, whose metrics are not those of rows.
    pub(super) fn importance(&self, winner: &Entry, verdict: &Verdict, budget: f64) -> Vec<Importance> {
        if winner.role == ModelRole::Baseline
            || self.folds.is_empty()
            || self.run.settings.kind == pipeline::TaskKind::Ranking
        {
            return Vec::new();
        }
        self.measure(winner, verdict, budget).unwrap_or_else(|cause| {
            self.run.note(format_args!(
                "refit: no importance for {} on {}: {cause}",
                winner.name, self.task.task
            ));
            Vec::new()
        })
    }

    fn measure(&self, winner: &Entry, verdict: &Verdict, budget: f64) -> learn::Result<Vec<Importance>> {
        let columns = self.candidates()?;
        let effort = self.effort(budget, columns.len());
        let folds = &self.folds[..effort.folds];
        let held_out = HeldOut::new(self, folds, self.fit_folds(&winner.model, folds)?, effort.rows);
        let whole = held_out.predict(&[None])?.remove(0);
        let is_defined = |metric: &Metric| Scorer::new(&held_out.design, &whole).value(*metric).is_ok();
        let metric = Metric::named(&verdict.metric).filter(is_defined).unwrap_or(Metric::ACCURACY);
        let merit = |predicted: &Predicted| {
            Scorer::new(&held_out.design, predicted).value(metric).map(|value| metric.signed(value))
        };
        let unshuffled = merit(&whole).expect("the metric is defined");

        let rows = held_out.design.len();
        let shuffles: Vec<_> = columns
            .par_iter()
            .flat_map_iter(|&column| self.shuffles(column, effort.shuffles, rows))
            .collect();
        // Some fits take longer to get ready than to answer, so they are given many shuffles at once.
        let at_once = (MOST_CELLS / (rows * self.data.predictors.len().max(self.task.classes.len())).max(1))
            .min(shuffles.len().div_ceil(rayon::current_num_threads()))
            .max(1);
        let falls = |shuffles: &[Option<Shuffle>]| {
            let fall = |predicted: &Predicted| merit(predicted).ok().map(|shuffled| unshuffled - shuffled);
            Ok(held_out.predict(shuffles)?.iter().map(fall).collect::<Vec<_>>())
        };
        let falls = shuffles.par_chunks(at_once).map(falls).collect::<learn::Result<Vec<_>>>()?.concat();
        let importance = |(&column, falls): (&usize, &[Option<f64>])| {
            Summary::of(&falls.iter().flatten().copied().collect::<Vec<_>>()).map(|falls| Importance {
                task: self.task.task.clone(),
                model: winner.name.clone(),
                column: self.data.predictors[column].clone(),
                metric: metric.name.into(),
                importance: falls.mean,
                sd: falls.sd.unwrap_or(0.0),
            })
        };
        let mut measured: Vec<_> =
            columns.iter().zip(falls.chunks(effort.shuffles)).filter_map(importance).collect();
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
        if self.data.predictors.len() <= MOST_COLUMNS {
            return Ok((0..self.data.predictors.len()).collect());
        }
        let top = (MOST_COLUMNS * WIDE / self.data.predictors.len()).clamp(FEWEST_COLUMNS, MOST_COLUMNS);
        let preprocess = Preprocess { top: Some(top), ..Preprocess::default() };
        let screen = LearnerModel { preprocess, settings: LearnerSettings::Majority(Majority::default()) };
        let rows = self.training_rows(self.folds[0]);
        let rows: Vec<u32> = rows.sample(&mut self.seed.child("screen").rng(), ROWS[1]).copied().collect();
        let column = |meaning| match meaning {
            Meaning::Value { column } | Meaning::Level { column, .. } => Some(column),
            Meaning::Component(_) => None,
        };
        let mut columns: Vec<_> = self.fit(&screen.into(), &rows)?.learners()[0]
            .preprocessor
            .meanings()
            .into_iter()
            .filter_map(column)
            .collect();
        columns.dedup();
        Ok(columns)
    }

    /// A fit's cost covers scoring a fifth of the table, so the budget buys that many rows a fit at least.
    /// More rows cut the noise further than more shuffles do, so they are bought first.
    fn effort(&self, budget: f64, columns: usize) -> Effort {
        let predictions = (budget * self.task.rows as f64 / 5.0) as usize / columns.max(1);
        let rows = (predictions / SHUFFLES[0])
            .min(MOST_CELLS / self.data.predictors.len().max(1))
            .clamp(ROWS[0], ROWS[1]);
        let mut effort = Effort { folds: 0, rows: 0, shuffles: 0 };
        for fold in self.folds.iter().take((budget as usize / 2).max(1)) {
            if effort.rows < rows {
                effort.folds += 1;
                effort.rows = rows.min(effort.rows + fold.test.len());
            }
        }
        effort.shuffles = (predictions / effort.rows.max(1)).clamp(SHUFFLES[0], SHUFFLES[1]);
        effort
    }
}

struct Effort {
    folds: usize,
    /// Over all those folds.
    rows: usize,
    shuffles: usize,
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
    fn new(refit: &Refit, splits: &[&Split], fits: Vec<Trained>, most_rows: usize) -> Self {
        let Dataset { features, labels, classes, .. } = &refit.data.dataset;
        let mut rng = refit.seed.child("held out").rng();
        let (mut rows, mut ranges, mut folds) = (Vec::new(), Vec::new(), Vec::new());
        for (split, trained) in splits.iter().zip(fits) {
            let start = rows.len();
            rows.extend(split.test.sample(&mut rng, most_rows - start));
            let (train, mut priors) = (refit.training_rows(split), vec![0.0; classes.len()]);
            train.iter().for_each(|&row| priors[labels[row as usize] as usize] += 1.0 / train.len() as f64);
            ranges.push(Fold { repeat: 0, range: start..rows.len(), priors });
            folds.push((trained, features.take_rows(&rows[start..])));
        }
        let truth = rows.iter().map(|&row| labels[row as usize]).collect();
        let positive = classes.iter().position(|class| Some(class) == refit.task.positive.as_ref());
        Self { folds, design: Design::new(classes.len(), positive, truth, rows, None, ranges) }
    }

    /// What the fits say after each shuffle, or of the rows as they are where there is none.
    fn predict(&self, shuffles: &[Option<Shuffle>]) -> learn::Result<Vec<Predicted>> {
        let empty = |_| Predicted { scores: vec![Vec::new(); self.design.classes], ..Predicted::default() };
        let mut all: Vec<Predicted> = shuffles.iter().map(empty).collect();
        for (trained, features) in &self.folds {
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
