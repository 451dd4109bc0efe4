//! A model fitted on all rows, with all that it needs to read new ones.

use artifact::records::{SavedMember, SavedThreshold, TaskInput};
use error::{Error, Result};
use learn::Trained;
use learn::compose::TrainedMember;
use pipeline::Reading;
use predict::{Predictor, SavedModel};

use super::Refit;
use crate::Entry;

impl Refit<'_> {
    pub(super) fn save(&self, entry: &Entry) -> Result<SavedModel> {
        let (task, pipeline) = (self.task, &self.run.settings);
        let trained =
            self.fit(entry.final_model(), &self.rows()).map_err(|cause| self.unfit(entry, &cause))?;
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
        let predictor = |(j, name): (usize, &String)| match self.data.dataset.features.is_text(j) {
            true => Predictor::of_text(name, self.column(j)),
            false => Predictor::new(name, self.data.levels[j].as_deref(), self.column(j)),
        };
        let mut saved = SavedModel {
            task: task.task.clone(),
            model: entry.name.clone(),
            classes: task.classes.clone(),
            // The value labels are in the schema, so the model need not know where the catalog lay.
            reading: Reading { catalog: None, ..reading },
            columns: inputs,
            predictors: self.data.predictors.iter().enumerate().map(predictor).collect(),
            calibration: None,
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
}

/// The learners within a saved model, the heaviest first.
pub(super) fn members(saved: &SavedModel) -> Vec<SavedMember> {
    let Trained::Calibrated(calibrated) = &saved.trained else { return Vec::new() };
    let record = |member: &TrainedMember| SavedMember {
        task: saved.task.clone(),
        model: saved.model.clone(),
        member: member.name.clone(),
        weight: member.weight,
        settings: serde_json::json!(member.settings).to_string(),
    };
    let mut members: Vec<_> = calibrated.members.iter().map(record).collect();
    members.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    members
}

pub(super) fn threshold(saved: &SavedModel) -> Option<SavedThreshold> {
    Some(SavedThreshold {
        task: saved.task.clone(),
        model: saved.model.clone(),
        threshold: saved.trained.threshold()?,
    })
}
