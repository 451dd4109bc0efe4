//! Which of a run's models are calibrated, and how the default set follows each task's size.

use artifact::records::{ModelRole, Task};
use learn::compose::{CalibratedModel, DecisionRule, Threshold};
use learn::default_set::{self, DefaultModel, ENSEMBLE, ENSEMBLE_COMPLEXITY, ENSEMBLE_DESCRIPTION};
use learn::preprocess::Preprocess;
use learn::{Model, Shape};
use pipeline::{TaskKind, TrainSettings};

use crate::Entry;

/// What a model is to the default set.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Membership {
    /// It was named, and is fitted as it is defined.
    #[default]
    Named,
    Default(&'static DefaultModel),
    Ensemble,
}

/// A shape at which to describe the default set before any table is known.
const ANY_SHAPE: Shape = Shape { rows: 5_000, columns: 1, classes: 2 };

/// Whether the run has the ensemble.
pub(crate) fn has_ensemble(stage: &TrainSettings) -> bool {
    stage.kind == TaskKind::Classification && stage.train.has_ensemble()
}

/// The ensemble, whose members have the run's preprocessing.
pub(crate) fn ensemble(preprocess: &Preprocess) -> Entry {
    let members = default_set::members(preprocess, ANY_SHAPE);
    Entry {
        name: ENSEMBLE.into(),
        role: ModelRole::Contestant,
        description: ENSEMBLE_DESCRIPTION.into(),
        complexity: ENSEMBLE_COMPLEXITY,
        model: Model::Calibrated(CalibratedModel { members, rule: DecisionRule::LeastCost }),
        final_model: None,
        membership: Membership::Ensemble,
        left_out: None,
        tasks: None,
    }
}

impl Entry {
    /// Makes a preset a model of the default set.
    pub(crate) fn join_default_set(&mut self, default: &'static DefaultModel) {
        let members = vec![default.member(&self.model.learners()[0].preprocess, ANY_SHAPE)];
        self.model = Model::Calibrated(CalibratedModel { members, rule: DecisionRule::LeastCost });
        self.membership = Membership::Default(default);
        if let Some(setting) = default.chooses {
            self.description += &format!("; {setting} chosen on inner folds");
        }
    }

    /// Applies the run's threshold, and calibrates the final fit of a model that is not calibrated in every fit. A
    /// ranker's probabilities mean nothing, so only its margins are.
    pub(crate) fn calibrate(&mut self, threshold: Option<Threshold>, kind: TaskKind) {
        let calibrated = |rule| Model::Calibrated(CalibratedModel::of(&self.model, &self.name, rule));
        let needs_calibration = match kind {
            TaskKind::Classification => self.model.as_calibrated().is_none(),
            TaskKind::Ranking => !self.model.gives_probabilities(),
        };
        match threshold {
            _ if self.role == ModelRole::Baseline => {}
            Some(threshold) => self.model = calibrated(DecisionRule::Threshold(threshold)),
            None => self.final_model = needs_calibration.then(|| calibrated(DecisionRule::OfLearner)),
        }
    }

    /// The model as it runs on a task, if it does.
    pub(crate) fn for_task(&self, task: &Task) -> Option<Self> {
        let mut entry = Some(self).filter(|entry| entry.runs_on(&task.task))?.clone();
        let Model::Calibrated(CalibratedModel { members, .. }) = &mut entry.model else { return Some(entry) };
        let shape = Shape { rows: task.rows, columns: task.predictors, classes: task.classes.len() };
        let preprocess = members[0].learner.preprocess.clone();
        match self.membership {
            Membership::Named => {}
            Membership::Ensemble => *members = default_set::members(&preprocess, shape),
            Membership::Default(default) if task.rows < default.min_rows => return None,
            Membership::Default(default) => {
                *members = vec![default.member(&preprocess, shape)];
                entry.left_out = (task.rows > default.max_rows).then(|| {
                    format!(
                        "the default set has it only up to {} rows; --models default,{} trains it",
                        default.max_rows, default.name
                    )
                });
            }
        }
        Some(entry)
    }

    /// The model of the final fit, which is saved and which an external table scores.
    pub(crate) fn final_model(&self) -> &Model {
        self.final_model.as_ref().unwrap_or(&self.model)
    }

    /// The model that is fitted on the splits of a scheme.
    pub(crate) fn model_in(&self, scheme: &str) -> &Model {
        if scheme == artifact::EXTERNAL { self.final_model() } else { &self.model }
    }
}
