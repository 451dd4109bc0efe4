//! The models that only a collection has, and what the sets of models mean for one.

use learn::ranker::{ByColumn, RankingSvm};
use learn::{Learner, Preset, Settings, catalogue};
use pipeline::{Candidate, Pipeline};

/// The set of the rankers that learn nothing.
pub const UNLEARNED: &str = "unlearned";
/// The learners of the set `default`: quick, even on a million candidates.
const DEFAULT: [&str; 3] = ["logistic", "gradient-boosting", "ranking-svm"];

pub fn presets() -> Vec<Preset<Settings>> {
    let unlearned = Candidate::RANKERS.into_iter().enumerate().map(|(column, (name, description))| Preset {
        name,
        description,
        matlab: None,
        complexity: 1 + column,
        settings: Settings::Column(ByColumn { column }),
    });
    let pairwise = Preset {
        name: "ranking-svm",
        description: "a linear SVM that learns which of two candidates for a query comes first",
        matlab: None,
        complexity: 12,
        settings: Settings::RankingSvm(RankingSvm::default()),
    };
    unlearned.chain([pairwise]).collect()
}

pub(crate) fn is_unlearned(preset: &Preset<Settings>) -> bool {
    matches!(preset.settings, Settings::Column(_))
}

/// The collections that an unlearned ranker runs on. A LETOR file lacks the text that it needs.
pub(crate) fn tasks(preset: &Preset<Settings>, pipeline: &Pipeline) -> Vec<String> {
    pipeline
        .collection
        .iter()
        .filter(|source| source.suits(preset.name))
        .map(|source| source.name())
        .collect()
}

/// Every model that a pipeline can name.
pub(crate) fn available(pipeline: &Pipeline) -> Vec<Preset<Settings>> {
    let rankers = presets().into_iter().filter(|preset| {
        if is_unlearned(preset) { !tasks(preset, pipeline).is_empty() } else { pipeline.ranks() }
    });
    Settings::presets().into_iter().chain(rankers).collect()
}

/// [`catalogue::choose`], with the rankers where the pipeline has collections.
pub(crate) fn choose(word: &str, pipeline: &Pipeline) -> Vec<Preset<Settings>> {
    let classifiers = catalogue::choose(word);
    if !pipeline.ranks() {
        return classifiers;
    }
    let is_chosen = |preset: &Preset<Settings>| match word {
        "all" => true,
        "default" => is_unlearned(preset) || DEFAULT.contains(&preset.name),
        UNLEARNED => is_unlearned(preset),
        _ => preset.name == word || classifiers.contains(preset),
    };
    available(pipeline).into_iter().filter(is_chosen).collect()
}
