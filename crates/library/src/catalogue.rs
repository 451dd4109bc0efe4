//! The models that can be named.

use learn::{LearnerSettings, Preset, catalogue, default_set};

/// A named model.
#[derive(Clone, Debug)]
pub struct ModelInfo {
    /// Its name in `--models`.
    pub name: &'static str,
    /// The family that it shares its code with.
    pub family: &'static str,
    /// The sets that include it.
    pub sets: Vec<&'static str>,
    /// Whether its scores are probabilities. Otherwise they are margins.
    pub probabilities: bool,
    /// Its name in MATLAB's Classification Learner.
    pub matlab: Option<&'static str>,
    /// One line for a reader.
    pub description: &'static str,
}

/// A family of models.
#[derive(Clone, Debug)]
pub struct FamilyInfo {
    /// Its name in `--models`.
    pub name: &'static str,
    /// The name of its tuned model, if it has one.
    pub tuned: Option<String>,
    /// What is true of it on any table.
    pub facts: learn::FamilyFacts,
}

/// Every classifier.
pub fn models() -> Vec<ModelInfo> {
    let ensemble = ModelInfo {
        name: default_set::ENSEMBLE,
        family: default_set::ENSEMBLE,
        sets: vec!["default"],
        probabilities: true,
        matlab: None,
        description: default_set::ENSEMBLE_DESCRIPTION,
    };
    catalogue::presets().iter().map(describe).chain([ensemble]).collect()
}

/// The models that only a collection has.
pub fn rankers() -> Vec<ModelInfo> {
    train::rankers::presets().iter().map(describe).collect()
}

/// Every family of classifiers.
pub fn families() -> Vec<FamilyInfo> {
    let mut presets = catalogue::presets();
    presets.dedup_by_key(|preset| preset.settings.family());
    let describe = |preset: &Preset<LearnerSettings>| {
        let name = preset.settings.family();
        let tuned = preset.settings.search_start().map(|_| format!("{name}{}", pipeline::TUNED));
        FamilyInfo { name, tuned, facts: preset.settings.facts() }
    };
    presets.iter().map(describe).collect()
}

fn describe(preset: &Preset<LearnerSettings>) -> ModelInfo {
    let sets = [
        ("default", default_set::find(preset.name).is_some()),
        ("classic", catalogue::CLASSIC.contains(&preset.name)),
    ];
    ModelInfo {
        name: preset.name,
        family: preset.settings.family(),
        sets: sets.iter().filter(|(_, is_member)| *is_member).map(|(set, _)| *set).collect(),
        probabilities: preset.settings.gives_probabilities(),
        matlab: preset.matlab,
        description: preset.description,
    }
}
