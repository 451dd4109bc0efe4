//! The parts that train writes: a file of fits, and a file of the same name with their predictions.

use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int32Array};
use rayon::prelude::*;

use crate::arrays::batch;
use crate::arrays::{coded_text, integer_runs, integers, text_runs};
use crate::records::{Fit, Task, Trial};
use crate::{Folder, Output, Record, file_name};
use error::{Error, Result};
use frame::{MISSING, ROW};

const FOLDER: &str = "train/predictions";

/// What one fit said about the test rows of its split. A fit that failed has no rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Predictions {
    pub fit: Fit,
    pub rows: Vec<u32>,
    /// Indices into the task's classes.
    pub truth: Vec<u32>,
    pub predicted: Vec<u32>,
    /// `scores[class][i]`: higher means more likely.
    pub scores: Vec<Vec<f64>>,
}

/// The files of some fits. They share a name, `<task>/<hash>.parquet`, in the folders `predictions`, `fits` and
/// `trials`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    /// What holds those folders.
    root: &'static str,
    name: String,
}

impl Part {
    pub fn new(task: &str, hash: &str) -> Self {
        Self { root: "train", name: format!("{}/{hash}.parquet", file_name(task)) }
    }

    /// The one part that holds a task's fits on half of the training rows. They are no part of the comparison, so
    /// they lie apart from the others.
    pub fn half_size(task: &str) -> Self {
        Self { root: "train/half-size", name: format!("{}.parquet", file_name(task)) }
    }

    /// The part that a file of fits belongs to.
    pub fn of(path: &str) -> Option<Self> {
        Some(Self { root: "train", name: path.strip_prefix(Fit::PATH)?.strip_prefix('/')?.to_owned() })
    }

    /// Whether a path is that of a file that a later attempt at train could keep.
    pub(crate) fn is_part_file(path: &str) -> bool {
        [FOLDER, Fit::PATH, Trial::PATH].iter().any(|folder| std::path::Path::new(path).starts_with(folder))
    }

    /// This part's file of records of one type.
    pub fn path<R: Record>(&self) -> String {
        self.path_in(R::PATH)
    }

    pub fn predictions_path(&self) -> String {
        self.path_in(FOLDER)
    }

    fn path_in(&self, folder: &str) -> String {
        format!("{}/{}", folder.replacen("train", self.root, 1), self.name)
    }
}

fn score_column(class: &str) -> String {
    format!("score_{class}")
}

impl Output<'_> {
    /// The file of fits comes last, so that it vouches for the whole part.
    pub fn write_part(
        &self,
        part: &Part,
        task: &Task,
        blocks: &[Predictions],
        trials: &[Trial],
    ) -> Result<()> {
        let text = |field: fn(&Fit) -> &str| {
            text_runs(blocks.iter().map(|block| (field(&block.fit), block.rows.len())))
        };
        let integer = |field: fn(&Fit) -> usize| {
            integer_runs(blocks.iter().map(|block| (field(&block.fit), block.rows.len())))
        };
        let labels = |field: fn(&Predictions) -> &[u32]| {
            let keys = blocks.iter().flat_map(field).map(|&class| class as i32);
            coded_text(&task.classes, Int32Array::from_iter_values(keys))
        };
        let fixed = [
            ("task", text(|fit| &fit.task)),
            ("scheme", text(|fit| &fit.scheme)),
            ("variant", text(|fit| &fit.variant)),
            ("model", text(|fit| &fit.model)),
            ("repeat", integer(|fit| fit.repeat)),
            ("fold", integer(|fit| fit.fold)),
            (ROW, integers(blocks.iter().flat_map(|block| block.rows.iter().copied()))),
            ("truth", labels(|block| &block.truth)),
            ("predicted", labels(|block| &block.predicted)),
        ];
        let scores = task.classes.iter().enumerate().map(|(index, class)| {
            let pieces: Vec<&[f64]> =
                blocks.iter().filter_map(|block| block.scores.get(index).map(Vec::as_slice)).collect();
            (score_column(class), Arc::new(Float64Array::from(pieces.concat())) as ArrayRef)
        });
        let columns = fixed.into_iter().map(|(name, array)| (name.to_owned(), array)).chain(scores);
        self.write_batches(&part.predictions_path(), [batch(columns)])?;
        if !trials.is_empty() {
            self.write_to(&part.path::<Trial>(), trials)?;
        }
        let fits: Vec<_> = blocks.iter().map(|block| block.fit.clone()).collect();
        self.write_to(&part.path::<Fit>(), &fits)
    }

    /// Counts an earlier attempt's part among the stage's results.
    pub fn keep_part(&self, part: &Part) {
        self.keep(&part.predictions_path());
        self.keep(&part.path::<Fit>());
        self.earlier(&part.path::<Trial>()).iter().for_each(|trials| self.keep(trials));
    }
}

impl Folder {
    /// The fits of a part, if all its files are as they were written.
    pub fn whole_part(&self, part: &Part) -> Option<Vec<Fit>> {
        let mut others = self.ledger.files(&part.path::<Trial>());
        others.push(part.predictions_path());
        others
            .iter()
            .all(|path| self.ledger.is_intact(path))
            .then(|| self.read_from(&part.path::<Fit>()).ok())?
    }

    /// The predictions of the task's fits that `wanted` accepts, ordered by scheme, variant, model,
    /// repeat and fold.
    pub fn predictions(&self, task: &Task, wanted: impl Fn(&Fit) -> bool + Sync) -> Result<Vec<Predictions>> {
        let files = self.files(&format!("{}/{}", Fit::PATH, file_name(&task.task)))?;
        let parts: Vec<_> = files.iter().filter_map(|path| Part::of(path)).collect();
        let blocks =
            parts.par_iter().map(|part| self.read_part(part, task, &wanted)).collect::<Result<Vec<_>>>()?;
        let mut blocks: Vec<_> = blocks.into_iter().flatten().collect();
        blocks.sort_by(|a, b| a.fit.address().cmp(&b.fit.address()));
        Ok(blocks)
    }

    /// The predictions of the task's leading models after training on half of each fold's training rows, ordered by
    /// model, repeat and fold.
    pub fn half_size_predictions(&self, task: &Task) -> Result<Vec<Predictions>> {
        let part = Part::half_size(&task.task);
        if self.files(&part.path::<Fit>())?.is_empty() {
            Ok(Vec::new())
        } else {
            self.read_part(&part, task, |_| true)
        }
    }

    /// Fits and predictions are in the same order, so the columns that name the fit go unread.
    fn read_part(&self, part: &Part, task: &Task, wanted: impl Fn(&Fit) -> bool) -> Result<Vec<Predictions>> {
        let fits: Vec<Fit> = self.read_from(&part.path::<Fit>())?;
        if !fits.iter().any(&wanted) {
            return Ok(Vec::new());
        }
        let path = part.predictions_path();
        let table = self.read_columns(&path, |name| {
            [ROW, "truth", "predicted"].contains(&name) || name.starts_with("score_")
        })?;
        let numbers = |name: &str| table.column(name)?.values.numbers();
        let labels = |name: &str| {
            table.column(name)?.values.codes_in(&task.classes).filter(|codes| !codes.contains(&MISSING))
        };
        let scores: Option<Vec<_>> = task.classes.iter().map(|class| numbers(&score_column(class))).collect();
        let is_whole = table.rows() == fits.iter().map(|fit| fit.test_rows).sum::<usize>();
        let (true, Some(rows), Some(truth), Some(predicted), Some(scores)) =
            (is_whole, numbers(ROW), labels("truth"), labels("predicted"), scores)
        else {
            return Err(Error::damaged(&self.path(&path), "it does not match its fits"));
        };
        let mut end = 0;
        let blocks = fits.into_iter().filter_map(|fit| {
            let range = end..end + fit.test_rows;
            end = range.end;
            wanted(&fit).then(|| Predictions {
                fit,
                rows: rows[range.clone()].iter().map(|&row| row as u32).collect(),
                truth: truth[range.clone()].to_vec(),
                predicted: predicted[range.clone()].to_vec(),
                scores: scores.iter().map(|column| column[range.clone()].to_vec()).collect(),
            })
        });
        Ok(blocks.collect())
    }
}
