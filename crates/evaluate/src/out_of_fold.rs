//! A task's stored predictions, lined up so that every model's i-th prediction is of the same row.

use crate::Run;
use crate::units::UnitColumns;
use artifact::Predictions;
use artifact::records::{Fit, Model, Status, Task};
use error::{Error, Result};
use frame::Values;
use rayon::prelude::*;
use stats::metrics::{Design, Fold, Predicted, Scorer};

/// Every model's predictions under one scheme and one variant.
pub(crate) struct OutOfFold<'a> {
    pub task: &'a Task,
    pub scheme: String,
    pub variant: String,
    pub design: Design,
    /// In the order of the catalogue.
    pub models: Vec<ModelPredictions<'a>>,
}

/// One model's predictions over all the splits of a scheme.
pub(crate) struct ModelPredictions<'a> {
    pub training: Training<'a>,
    /// None if it failed or was skipped on any split: the others would flatter it.
    pub predicted: Option<Predicted>,
}

/// How one model's fits went.
pub(crate) struct Training<'a> {
    pub model: &'a Model,
    /// The worst status among its fits, and the reason for it.
    pub status: Status,
    pub reason: Option<String>,
    pub seconds: f64,
}

impl OutOfFold<'_> {
    /// The models that have predictions, with their indices in `models`.
    pub fn predictions(&self) -> impl Iterator<Item = (usize, &Predicted)> {
        self.models.iter().enumerate().filter_map(|(index, model)| Some((index, model.predicted.as_ref()?)))
    }

    pub fn model(&self, index: usize) -> &Model {
        self.models[index].training.model
    }

    pub fn name(&self, index: usize) -> &str {
        &self.model(index).model
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        (0..self.models.len()).find(|&index| self.name(index) == name)
    }

    /// A scorer for each model that has predictions.
    pub fn scorers(&self) -> Vec<Option<Scorer<'_>>> {
        self.models
            .par_iter()
            .map(|model| Some(Scorer::new(&self.design, model.predicted.as_ref()?)))
            .collect()
    }
}

/// Reads the predictions of one task.
pub(crate) struct Reader<'a> {
    pub run: &'a Run<'a>,
    task: &'a Task,
    models: &'a [Model],
    unit_columns: UnitColumns,
}

impl<'a> Reader<'a> {
    pub fn new(run: &'a Run, task: &'a Task, models: &'a [Model]) -> Result<Self> {
        Ok(Self { run, task, models, unit_columns: UnitColumns::read(run, task)? })
    }

    /// Whether a model's predictions were made elsewhere.
    pub fn is_outside(&self, name: &str) -> bool {
        self.models.iter().any(|model| model.is_outside() && model.model == name)
    }

    /// One set for each scheme and variant among the fits that `wanted` accepts.
    pub fn read(&self, wanted: impl Fn(&Fit) -> bool + Sync) -> Result<Vec<OutOfFold<'a>>> {
        let mut blocks = self.run.predictions(self.task, wanted)?;
        let together =
            |a: &Predictions, b: &Predictions| a.fit.scheme == b.fit.scheme && a.fit.variant == b.fit.variant;
        blocks.chunk_by_mut(together).map(|blocks| self.line_up(blocks)).collect()
    }

    /// The leading models' predictions after training on a share of the rows, a set for each share that train tried.
    pub fn read_half_size(&self) -> Result<Vec<OutOfFold<'a>>> {
        let mut blocks = self.run.half_size_predictions(self.task)?;
        blocks
            .chunk_by_mut(|a, b| a.fit.variant == b.fit.variant)
            .map(|blocks| self.line_up(blocks))
            .collect()
    }

    fn line_up(&self, blocks: &mut [Predictions]) -> Result<OutOfFold<'a>> {
        let (scheme, variant) = (blocks[0].fit.scheme.clone(), blocks[0].fit.variant.clone());
        let mut by_model: Vec<_> = blocks.chunk_by_mut(|a, b| a.fit.model == b.fit.model).collect();
        let index_of =
            |splits: &[Predictions]| self.models.iter().position(|model| model.model == splits[0].fit.model);
        by_model.sort_by_cached_key(|splits| index_of(splits));

        let complete = || by_model.iter().map(|splits| &**splits).filter(|splits| is_complete(splits));
        let baseline =
            complete().find(|splits| index_of(splits).is_some_and(|index| self.models[index].is_baseline()));
        let design = self.design(
            &scheme,
            baseline.or_else(|| complete().next()).unwrap_or_default(),
            baseline.is_some(),
        );
        let fits_design = |splits: &[Predictions]| {
            splits.len() == design.folds.len()
                && splits
                    .iter()
                    .zip(&design.folds)
                    .all(|(split, fold)| split.rows == design.rows[fold.range.clone()])
        };
        if !complete().all(fits_design) {
            return Err(Error::damaged(
                &self.run.path("train"),
                "its models were not tested on the same rows",
            ));
        }
        let models = by_model
            .into_par_iter()
            .filter_map(|splits| Some(ModelPredictions::new(&self.models[index_of(splits)?], splits)));
        Ok(OutOfFold { task: self.task, scheme, variant, models: models.collect(), design })
    }

    /// The baseline's scores are each fold's training prior, as the models saw it.
    fn design(&self, scheme: &str, splits: &[Predictions], is_baseline: bool) -> Design {
        let classes = &self.task.classes;
        let mut end = 0;
        let fold = |split: &Predictions| {
            let prior = |scores: &Vec<f64>| if is_baseline { scores[0] } else { 1.0 / classes.len() as f64 };
            let range = end..end + split.rows.len();
            end = range.end;
            Fold { repeat: split.fit.repeat, range, priors: split.scores.iter().map(prior).collect() }
        };
        let join = |field: fn(&Predictions) -> &[u32]| splits.iter().map(field).collect::<Vec<_>>().concat();
        let rows = join(|split| &split.rows);
        let units = self.unit_columns.units(scheme, &rows);
        Design::new(
            classes.len(),
            classes.iter().position(|class| Some(class) == self.task.positive.as_ref()),
            join(|split| &split.truth),
            rows,
            units.as_deref(),
            splits.iter().map(fold).collect(),
        )
    }
}

impl<'a> ModelPredictions<'a> {
    /// Takes the predictions out of `splits`, so that they are not held twice.
    fn new(model: &'a Model, splits: &mut [Predictions]) -> Self {
        let fits = || splits.iter().map(|split| &split.fit);
        let worst = fits().rev().max_by_key(|fit| fit.status).expect("a model has fits");
        let (status, reason) = (worst.status, worst.reason.clone());
        let seconds = fits().map(|fit| fit.seconds).sum();
        let predicted = is_complete(splits).then(|| Predicted {
            labels: drain(splits, |split| &mut split.predicted),
            scores: (0..if model.labels_only { 0 } else { splits[0].scores.len() })
                .map(|class| drain(splits, |split| &mut split.scores[class]))
                .collect(),
            // The final fit of a model that gives margins is calibrated, and then has a log loss.
            probabilities: model.probabilities || splits[0].fit.log_loss.is_some(),
        });
        Self { training: Training { model, status, reason, seconds }, predicted }
    }
}

fn is_complete(splits: &[Predictions]) -> bool {
    splits.iter().all(|split| split.fit.has_predictions())
}

fn drain<T: Copy>(splits: &mut [Predictions], field: impl Fn(&mut Predictions) -> &mut Vec<T>) -> Vec<T> {
    splits.iter_mut().map(|split| std::mem::take(field(split))).collect::<Vec<_>>().concat()
}

/// One column of a task's features file.
pub(crate) fn feature(run: &Run, task: &Task, name: &str) -> Result<Values> {
    let path = task.features_path();
    let column = run.read_columns(&path, |column| column == name)?.columns.pop();
    let missing = || Error::damaged(&run.path(&path), format!("it has no column `{name}`"));
    Ok(column.ok_or_else(missing)?.values)
}
