//! The named models, and the words that choose several at once.

use crate::{LearnerSettings, Preset, default_set};

/// The 25 presets of MATLAB's Classification Learner, as Di Caprio and Santos-Arteaga (2021) list them.
pub const CLASSIC: [&str; 25] = [
    "tree-fine",
    "tree-medium",
    "tree-coarse",
    "discriminant-linear",
    "discriminant-quadratic",
    "logistic",
    "bayes-gaussian",
    "bayes-kernel",
    "svm-linear",
    "svm-quadratic",
    "svm-cubic",
    "svm-gaussian-fine",
    "svm-gaussian-medium",
    "svm-gaussian-coarse",
    "knn-fine",
    "knn-medium",
    "knn-coarse",
    "knn-cosine",
    "knn-cubic",
    "knn-weighted",
    "boosted-trees",
    "bagged-trees",
    "subspace-discriminant",
    "subspace-knn",
    "rusboosted-trees",
];

/// The names of the sets of models.
pub const SETS: [&str; 3] = ["default", "classic", "all"];

/// Lists the baseline and the classifiers, family by family.
pub fn presets() -> Vec<Preset<LearnerSettings>> {
    LearnerSettings::presets()
        .into_iter()
        .filter(|preset| !preset.settings.facts().role.is_ranker())
        .collect()
}

/// Lists the presets that are for ranking tasks only.
pub fn ranker_presets() -> Vec<Preset<LearnerSettings>> {
    LearnerSettings::presets().into_iter().filter(|preset| preset.settings.facts().role.is_ranker()).collect()
}

/// Finds one of [`presets`] by its name.
pub fn preset(name: &str) -> Option<Preset<LearnerSettings>> {
    presets().into_iter().find(|preset| preset.name == name)
}

/// Lists, for each family that has a search of its own, the preset that the search starts from.
pub fn search_starts() -> Vec<Preset<LearnerSettings>> {
    presets().into_iter().filter(|preset| preset.settings.search_start() == Some(preset.name)).collect()
}

/// Lists the models that a word stands for: a model's name, or else a set or a family. The list is empty for
/// an unknown word.
pub fn choose(word: &str) -> Vec<Preset<LearnerSettings>> {
    if let Some(preset) = preset(word) {
        return vec![preset];
    }
    let is_chosen = |preset: &Preset<LearnerSettings>| match word {
        "default" => default_set::find(preset.name).is_some(),
        "classic" => CLASSIC.contains(&preset.name),
        "all" => true,
        family => preset.settings.family() == family,
    };
    presets().into_iter().filter(is_chosen).collect()
}

/// Lists every word that [`choose`] knows: the sets, the families, then the models.
pub fn words() -> Vec<&'static str> {
    let presets = presets();
    let families = presets.iter().map(|preset| preset.settings.family());
    let names = presets.iter().map(|preset| preset.name);
    let mut words = SETS.to_vec();
    for word in families.chain(names) {
        if !words.contains(&word) {
            words.push(word);
        }
    }
    words
}
