//! A model fitted on all rows, with all that it needs to read new ones.

use artifact::records::{Fit, TaskInput};
use artifact::{MAIN, NONE};
use error::{Error, Result};
use learn::Matrix;
use pipeline::Reading;
use predict::{Calibration, Predictor, SavedModel};
use rand::seq::SliceRandom;

use super::Refit;
use crate::Entry;

/// A calibration has few parameters, so a sample of this many rows fits it as well as all would.
const CALIBRATION_ROWS: usize = 20_000;

impl Refit<'_> {
    pub(super) fn save(&self, entry: &Entry) -> Result<SavedModel> {
        let (task, pipeline) = (self.task, &self.run.settings);
        let trained = self.fit(&entry.model, &self.rows()).map_err(|cause| self.unfit(entry, &cause))?;
        let has_margins = !entry.model.gives_probabilities();
        let plan = pipeline.tasks.iter().find(|plan| plan.name == task.task).cloned().unwrap_or_default();

        // A run of format 1 has no input schema, but its roles give the one that it was made with.
        let is_format_1 = self.inputs.is_empty();
        let inputs = match is_format_1 {
            true => {
                TaskInput::of_task(&plan, &self.roles, &[]).iter().map(TaskInput::to_input_column).collect()
            }
            false => self.inputs.iter().map(|input| input.to_input_column()).collect(),
        };
        let reading = self.source.map(|source| source.read.clone()).unwrap_or_default();
        let predictor = |(j, name): (usize, &String)| {
            Predictor::new(name, self.data.levels[j].as_deref(), self.column(j))
        };
        let mut saved = SavedModel {
            task: task.task.clone(),
            model: entry.name.clone(),
            classes: task.classes.clone(),
            // The value labels are in the schema, so the model need not know where the catalog lay.
            reading: Reading { catalog: None, ..reading },
            columns: inputs,
            predictors: self.data.predictors.iter().enumerate().map(predictor).collect(),
            calibration: has_margins.then(|| self.calibrate(entry)).transpose()?,
            sequences: self.data.layout.clone(),
            transforms: [plan.transforms, self.run.added_transforms(&task.task)?].concat(),
            trained,
        };
        if is_format_1 {
            saved.read_rows_as_format_1();
        }
        Ok(saved)
    }

    fn unfit(&self, entry: &Entry, cause: &learn::Error) -> Error {
        Error::failed(format!("{} cannot be fitted on {}: {cause}", entry.name, self.task.task))
    }

    fn calibrate(&self, entry: &Entry) -> Result<Calibration> {
        let mut scored = self.kept_margins(entry)?;
        if scored.is_empty() {
            scored = self.fresh_margins(entry).map_err(|cause| self.unfit(entry, &cause))?;
        }
        let (sample, _) = scored.partial_shuffle(&mut self.seed.child("calibration").rng(), CALIBRATION_ROWS);
        let (truth, margins): (Vec<u32>, Vec<_>) =
            sample.iter().map(|(class, margins)| (*class, margins)).unzip();
        Ok(Calibration::fit(&Matrix::from_rows(&margins), &truth))
    }

    /// Each held-out row's class and margins in the first repeat, if train made them.
    fn kept_margins(&self, entry: &Entry) -> Result<Vec<(u32, Vec<f64>)>> {
        let is_wanted = |fit: &Fit| {
            fit.model == entry.name && fit.scheme == MAIN && fit.variant == NONE && fit.repeat == 0
        };
        let blocks = self.run.predictions(self.task, is_wanted)?;
        let rows = blocks.iter().flat_map(|block| {
            let margins = |i: usize| block.scores.iter().map(|class| class[i]).collect();
            block.truth.iter().enumerate().map(move |(i, &class)| (class, margins(i)))
        });
        Ok(rows.collect())
    }

    /// The same for a model that the run did not compare.
    fn fresh_margins(&self, entry: &Entry) -> learn::Result<Vec<(u32, Vec<f64>)>> {
        let mut scored = Vec::new();
        for (fold, trained) in self.folds.iter().zip(self.fit_folds(&entry.model, &self.folds)?) {
            let test = self.data.dataset.take_rows(&fold.test);
            let margins = trained.predict(test.features)?.scores;
            scored.extend(test.labels.into_iter().zip(margins.iter_rows().map(<[f64]>::to_vec)));
        }
        Ok(scored)
    }
}
