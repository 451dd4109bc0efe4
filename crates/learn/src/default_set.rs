//! The models that run when none are named. Which of them run, and how, follows the size of the table.

use crate::compose::{LearnerModel, Member};
use crate::models::linear::Logistic;
use crate::models::svm::Svm;
use crate::models::trees::SymmetricBoosting;
use crate::preprocess::Preprocess;
use crate::{FamilyFacts, FamilyRole, LearnerSettings, Shape, catalogue};

/// The name of the model that blends the others.
pub const ENSEMBLE: &str = "ensemble";
/// A line on the ensemble, for a reader.
pub const ENSEMBLE_DESCRIPTION: &str = "a weighted mean of the default models, with weights from inner folds";
/// What is true of the ensemble on any table.
pub const ENSEMBLE_FACTS: FamilyFacts = FamilyFacts {
    role: FamilyRole::Classifier,
    transparency: "opaque, but for its members' weights",
    incremental: false,
    parameters: "none",
    attributes: "as each member takes them",
};
/// The ensemble is harder to explain than any preset.
pub const ENSEMBLE_COMPLEXITY: usize = 90;

/// Only linear models gain from thousands of weak columns. In a table with more columns than this and than rows, the
/// others get this many: the best by ANOVA on the training rows.
const WIDE_COLUMNS: usize = 500;

/// Above this many rows, boosting takes half as many steps of twice the size.
const TALL_ROWS: usize = 100_000;

/// A preset as the default set uses it.
#[derive(Debug)]
pub struct DefaultModel {
    /// The preset's name.
    pub name: &'static str,
    /// The fewest rows of a table that it runs on.
    pub min_rows: usize,
    /// The most.
    pub max_rows: usize,
    /// What its path chooses, as words that go before "chosen on inner folds".
    pub chooses: Option<&'static str>,
}

const fn on_any_table(name: &'static str) -> DefaultModel {
    DefaultModel { name, min_rows: 0, max_rows: usize::MAX, chooses: None }
}

/// The default set, apart from its ensemble. A model is left out where it would take most of the run's time and
/// seldom add to the winner.
pub static MODELS: [DefaultModel; 11] = [
    on_any_table("discriminant-linear"),
    on_any_table("logistic"),
    DefaultModel { chooses: Some("its penalty is"), max_rows: 20_000, ..on_any_table("logistic-ridge") },
    on_any_table("bayes-gaussian"),
    DefaultModel { chooses: Some("its penalty is"), max_rows: 25_000, ..on_any_table("svm-gaussian") },
    DefaultModel { max_rows: 25_000, ..on_any_table("knn-weighted") },
    on_any_table("network-quick"),
    on_any_table("tree-medium"),
    DefaultModel { max_rows: 60_000, ..on_any_table("extra-trees") },
    DefaultModel { chooses: Some("their number is"), max_rows: 10_000, ..on_any_table("symmetric-boosting") },
    DefaultModel { min_rows: 2_000, ..on_any_table("gradient-boosting") },
];

/// Finds a model of the default set by its name.
pub fn find(name: &str) -> Option<&'static DefaultModel> {
    MODELS.iter().find(|model| model.name == name)
}

/// Lists the members of the ensemble on a table of this shape.
pub fn members(preprocess: &Preprocess, shape: Shape) -> Vec<Member> {
    let suited = MODELS.iter().filter(|model| (model.min_rows..=model.max_rows).contains(&shape.rows));
    suited.map(|model| model.member(preprocess, shape)).collect()
}

impl DefaultModel {
    /// The model as it is fitted on a table of this shape.
    pub fn member(&self, preprocess: &Preprocess, shape: Shape) -> Member {
        let mut settings = catalogue::preset(self.name).expect("the default set names presets").settings;
        scale_to_rows(&mut settings, shape.rows);
        let mut preprocess = preprocess.clone();
        let is_linear = matches!(settings, LearnerSettings::Logistic(_) | LearnerSettings::Discriminant(_));
        if !is_linear && shape.columns > shape.rows.max(WIDE_COLUMNS) && preprocess.pca.is_none() {
            preprocess.top.get_or_insert(WIDE_COLUMNS);
        }
        let path = if self.chooses.is_some() { path(&settings) } else { Vec::new() };
        Member { name: self.name.into(), learner: LearnerModel { settings, preprocess }, path, tuning: None }
    }
}

/// More rows need less caution, and allow larger steps.
fn scale_to_rows(settings: &mut LearnerSettings, rows: usize) {
    match settings {
        LearnerSettings::Network(network) => {
            network.lambda = network.lambda.min(2.0 / rows as f64);
            network.max_iterations = (2_000_000 / rows.max(1)).clamp(6, network.max_iterations);
            network.batch_size = (rows / 50).clamp(network.batch_size, 512);
        }
        LearnerSettings::GradientBoosting(booster) if rows > TALL_ROWS => {
            booster.learning_rate *= 2.0;
            booster.rounds /= 2;
        }
        _ => {}
    }
}

/// The settings to choose among, from the most cautious to the most flexible.
fn path(settings: &LearnerSettings) -> Vec<LearnerSettings> {
    match settings {
        LearnerSettings::Logistic(own) => [0.01, 0.1, 1.0, 10.0]
            .map(|c| LearnerSettings::Logistic(Logistic { c: Some(c), ..own.clone() }))
            .into(),
        LearnerSettings::Svm(own) => {
            [1.0, 5.0, 25.0].map(|c| LearnerSettings::Svm(Svm { c, ..own.clone() })).into()
        }
        LearnerSettings::SymmetricBoosting(own) => [20, 40, 80, 140, 240, 400]
            .map(|rounds| LearnerSettings::SymmetricBoosting(SymmetricBoosting { rounds, ..own.clone() }))
            .into(),
        _ => Vec::new(),
    }
}
