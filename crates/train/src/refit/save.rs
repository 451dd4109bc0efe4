//! A model fitted on all rows, with all that it needs to read new ones.

use std::collections::HashSet;

use artifact::records::{ColumnKind, ColumnRole, Fit, Role};
use artifact::{MAIN, NONE};
use error::{Error, Result};
use frame::transform::{self, name_in_file, name_in_run};
use frame::{Kind, Values};
use learn::Matrix;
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

        let (dates, categories) = (self.of_kind(ColumnKind::Date), self.of_kind(ColumnKind::Category));
        let input = |name: &str| match name_in_run(name) {
            in_run if dates.contains(in_run) => (name.into(), Kind::Date),
            in_run if categories.contains(in_run) => (name.into(), Kind::Category),
            _ => (name.into(), Kind::Number),
        };
        let required = transform::required(&plan.transforms, self.data.predictors.iter().map(String::as_str));
        let is_ignored =
            |role: &&&ColumnRole| role.role == Role::Dropped && role.kind != ColumnKind::Identifier;
        // What the user dropped by name is often an identifier too.
        let ignored = self.roles.iter().filter(is_ignored).map(|role| name_in_file(&role.column).to_owned());
        let predictor = |(j, name): (usize, &String)| {
            Predictor::new(name, self.data.levels[j].as_deref(), self.column(j))
        };
        Ok(SavedModel {
            task: task.task.clone(),
            model: entry.name.clone(),
            classes: task.classes.clone(),
            reading: self.source.map(|source| source.read.clone()).unwrap_or_default(),
            inputs: required.into_iter().map(input).collect(),
            text_identifiers: self.text_identifiers()?,
            ignored: ignored.filter(|name| !plan.drop.contains(name)).collect(),
            predictors: self.data.predictors.iter().enumerate().map(predictor).collect(),
            calibration: has_margins.then(|| self.calibrate(entry)).transpose()?,
            sequences: self.data.layout.clone(),
            transforms: plan.transforms,
            trained,
        })
    }

    fn unfit(&self, entry: &Entry, cause: &learn::Error) -> Error {
        Error::failed(format!("{} cannot be fitted on {}: {cause}", entry.name, self.task.task))
    }

    fn of_kind(&self, kind: ColumnKind) -> HashSet<&str> {
        self.roles.iter().filter(|role| role.kind == kind).map(|role| role.column.as_str()).collect()
    }

    /// Those that are text in the imported table. The features cannot tell, as they make any subject text.
    fn text_identifiers(&self) -> Result<Vec<String>> {
        let identifiers = self.of_kind(ColumnKind::Identifier);
        let path = artifact::records::table_path(&self.task.task);
        if identifiers.is_empty() || self.run.files(&path)?.is_empty() {
            return Ok(Vec::new());
        }
        let table = self.run.read_columns(&path, |name| identifiers.contains(name_in_run(name)))?;
        let text = table.columns.into_iter().filter(|column| matches!(column.values, Values::Text { .. }));
        Ok(text.map(|column| column.name).collect())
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
