//! The named models, and the words that choose several at once.

use crate::{Learner, Preset, Settings};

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

/// What runs when no models are named: diverse, strong and quick.
pub const DEFAULT: [&str; 8] = [
    "tree-medium",
    "discriminant-linear",
    "logistic",
    "bayes-gaussian",
    "svm-gaussian-medium",
    "knn-weighted",
    "bagged-trees",
    "gradient-boosting",
];

pub const SETS: [&str; 3] = ["default", "classic", "all"];

pub fn preset(name: &str) -> Option<Preset<Settings>> {
    Settings::presets().into_iter().find(|preset| preset.name == name)
}

/// The models that a word stands for: a model's name, or else a set or a family. None for an unknown word.
pub fn choose(word: &str) -> Vec<Preset<Settings>> {
    if let Some(preset) = preset(word) {
        return vec![preset];
    }
    let is_chosen = |preset: &Preset<Settings>| match word {
        "default" => DEFAULT.contains(&preset.name),
        "classic" => CLASSIC.contains(&preset.name),
        "all" => true,
        family => preset.settings.family() == family,
    };
    Settings::presets().into_iter().filter(is_chosen).collect()
}

/// Every word that [`choose`] knows.
pub fn words() -> Vec<&'static str> {
    let presets = Settings::presets();
    let mut words = SETS.to_vec();
    for word in
        presets.iter().map(|preset| preset.settings.family()).chain(presets.iter().map(|preset| preset.name))
    {
        if !words.contains(&word) {
            words.push(word);
        }
    }
    words
}
