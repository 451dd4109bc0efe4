//! The models that only a collection has, and what the sets of models mean for one.

use learn::models::ranking::ByColumn;
use learn::{FamilyRole, LearnerSettings, Preset, catalogue};
use pipeline::{Candidate, TaskKind, TrainSettings};

/// The set of the rankers that learn nothing.
pub const UNLEARNED: &str = "unlearned";
/// The learners of the set `default`: quick, even on a million candidates.
const DEFAULT: [&str; 3] = ["logistic", "gradient-boosting", "ranking-svm"];

pub fn presets() -> Vec<Preset<LearnerSettings>> {
    let unlearned = Candidate::RANKERS.into_iter().enumerate().map(|(column, (name, description))| Preset {
        name,
        description,
        matlab: None,
        complexity: 1 + column,
        settings: LearnerSettings::Column(ByColumn { column }),
    });
    unlearned.chain(catalogue::ranker_presets()).collect()
}

pub(crate) fn is_unlearned(preset: &Preset<LearnerSettings>) -> bool {
    preset.settings.facts().role == FamilyRole::UnlearnedRanker
}

/// The collections that an unlearned ranker runs on. A LETOR file lacks the text that it needs.
pub(crate) fn tasks(preset: &Preset<LearnerSettings>, stage: &TrainSettings) -> Vec<String> {
    stage.collection.iter().filter(|source| source.suits(preset.name)).map(|source| source.name()).collect()
}

/// Every model that a pipeline can name.
pub(crate) fn available(stage: &TrainSettings) -> Vec<Preset<LearnerSettings>> {
    let mut available = catalogue::presets();
    match stage.kind {
        TaskKind::Classification => {}
        TaskKind::Ranking => {
            let has_a_task =
                |preset: &Preset<LearnerSettings>| !is_unlearned(preset) || !tasks(preset, stage).is_empty();
            available.extend(presets().into_iter().filter(has_a_task));
        }
    }
    available
}

/// The metric that searches improve, where it is not their own default.
pub(crate) fn tuning_metric(stage: &TrainSettings) -> Option<&str> {
    match stage.kind {
        TaskKind::Classification => stage.tuning_metric.as_deref(),
        // Of the metrics of rows, average precision is the nearest to those of rankings.
        TaskKind::Ranking => Some("average-precision"),
    }
}

/// [`catalogue::choose`], with the rankers where the pipeline has collections.
pub(crate) fn choose(word: &str, stage: &TrainSettings) -> Vec<Preset<LearnerSettings>> {
    let classifiers = catalogue::choose(word);
    if stage.kind == TaskKind::Classification {
        return classifiers;
    }
    let is_chosen = |preset: &Preset<LearnerSettings>| match word {
        "all" => true,
        "default" => is_unlearned(preset) || DEFAULT.contains(&preset.name),
        UNLEARNED => is_unlearned(preset),
        _ => preset.name == word || classifiers.contains(preset),
    };
    available(stage).into_iter().filter(is_chosen).collect()
}
