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
pub const DEFAULT: [&str; 10] = [
    "tree-medium",
    "discriminant-linear",
    "discriminant-quadratic",
    "logistic",
    "efficient-logistic",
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

/// What is true of a family on any table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts {
    /// What a reader can see in a fit.
    pub transparency: &'static str,
    /// Whether the method could take in new rows without starting again. Our fits always start again.
    pub incremental: bool,
    /// How much its settings matter.
    pub parameters: &'static str,
    /// How it takes categories and missing values.
    pub attributes: &'static str,
}

pub fn facts(settings: &Settings) -> Facts {
    const CODED: &str = "numbers; categories are coded and gaps filled";
    const ORDERED: &str = "numbers on any scale; categories are coded and gaps filled";
    let (transparency, incremental, parameters, attributes) = match settings.family() {
        "majority" => ("class shares", true, "none", "ignores them"),
        "column" => ("one predictor as it is", true, "none", CODED),
        "discriminant" => ("class means and covariances", true, "none to speak of", CODED),
        "logistic" | "efficient" | "ranking-svm" => ("a weight for each column", true, "one penalty", CODED),
        "bayes" => {
            ("a density for each column", true, "none to speak of", "numbers and categories; gaps are filled")
        }
        "tree" => ("readable rules", false, "the size matters", ORDERED),
        "boost" => ("opaque: many trees", false, "rate, size and count interact", ORDERED),
        "bag" => ("opaque: many trees", false, "the defaults mostly serve", ORDERED),
        "gradient-boosting" => (
            "opaque: many trees",
            false,
            "rate and size; it picks its own count",
            "numbers, categories and gaps as they are",
        ),
        "svm" => ("opaque, unless linear", false, "very sensitive to C and the scale", CODED),
        "kernel" => ("opaque: random features", true, "very sensitive to the scale", CODED),
        "knn" | "subspace-knn" => ("similar training rows", true, "k and the distance matter", CODED),
        "network" => ("opaque: layers of weights", true, "many, and they interact", CODED),
        _ => ("as the method that it wraps", false, "as the method that it wraps", CODED),
    };
    Facts { transparency, incremental, parameters, attributes }
}
