//! The families of learners.
//!
//! # Adding a family
//!
//! Write a module here with a settings type that implements [`Learner`], and give it a line in `families!`
//! below. The command line, pipelines, the schema, tuning, saved models and the laws in `tests/laws.rs` then
//! know it. [`baseline`] is the shortest example.

pub mod baseline;
pub mod bayes;
#[cfg(test)]
mod cache_tests;
mod common;
pub mod discriminant;
pub mod linear;
pub mod linfa;
pub mod neighbours;
pub mod neural;
#[cfg(test)]
mod parametric_tests;
pub mod ranking;
pub mod svm;
pub mod trees;

pub use common::multiclass::MulticlassCoding;
use numeric::Matrix;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::grouping::map_groups;
use crate::search_space::Dimension;
use crate::{
    Cache, Classifier, FamilyFacts, Inputs, Learner, LearnerScores, Preset, Result, Shape, TrainingSet,
};

/// Makes the enums of all families' settings and fits, and hands each call on to the family.
macro_rules! families {
    ($($name:literal => $variant:ident($learner:ty),)+) => {
        /// The settings of a learner of any family.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(tag = "family")]
        pub enum LearnerSettings {
            $(
                #[doc = concat!("A model of the family `", $name, "`.")]
                #[serde(rename = $name)]
                $variant($learner),
            )+
        }

        /// A fitted learner of any family.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[allow(clippy::large_enum_variant, reason = "only a few fits are alive at a time")]
        pub enum LearnerFit {
            $(
                #[doc = concat!("A fit of the family `", $name, "`.")]
                #[serde(rename = $name)]
                $variant(<$learner as Learner>::Fitted),
            )+
        }

        impl LearnerSettings {
            /// Lists the presets of all families. [`crate::catalogue`] chooses among them.
            pub fn presets() -> Vec<Preset<Self>> {
                let mut presets = Vec::new();
                $(presets.extend(<$learner>::presets().into_iter().map(|preset| preset.map(Self::$variant)));)+
                presets
            }

            /// The name of the family.
            pub fn family(&self) -> &'static str {
                match self { $(Self::$variant(_) => $name,)+ }
            }

            /// The family's [`Learner::FACTS`].
            pub fn facts(&self) -> FamilyFacts {
                match self { $(Self::$variant(_) => <$learner>::FACTS,)+ }
            }

            /// The name of the preset that the family's own search starts from, if it has one.
            pub fn search_start(&self) -> Option<&'static str> {
                match self { $(Self::$variant(_) => <$learner>::SEARCH.map(|search| search.start),)+ }
            }

            /// The family's own search space around these settings, if it has one.
            pub fn search_space(&self, shape: Shape) -> Option<Vec<Dimension>> {
                match self {
                    $(Self::$variant(model) => <$learner>::SEARCH.map(|search| (search.space)(model, shape)),)+
                }
            }

            /// Refuses a setting that is out of range.
            pub fn check(&self) -> Result<()> {
                match self { $(Self::$variant(model) => model.check(),)+ }
            }

            /// Whether the scores are probabilities. Otherwise they are margins.
            pub fn gives_probabilities(&self) -> bool {
                match self { $(Self::$variant(model) => model.gives_probabilities(),)+ }
            }

            /// Whether the model reads each row's sequence.
            pub fn reads_sequences(&self) -> bool {
                match self { $(Self::$variant(model) => model.reads_sequences(),)+ }
            }

            /// Estimates the seconds of one fit, as [`Learner::cost`] defines them.
            pub fn cost(&self, shape: Shape) -> f64 {
                match self { $(Self::$variant(model) => model.cost(shape),)+ }
            }

            /// Estimates the bytes of one fit, as [`Learner::memory`] defines them.
            pub fn memory(&self, shape: Shape) -> f64 {
                match self { $(Self::$variant(model) => model.memory(shape),)+ }
            }

            /// Fits the learner to the training rows.
            pub fn fit(&self, train: &TrainingSet) -> Result<LearnerFit> {
                match self { $(Self::$variant(model) => model.fit(train).map(LearnerFit::$variant),)+ }
            }

            /// Fits models of any families and scores `test` with each. Those of one family share their work,
            /// as [`Learner::fit_and_score`] describes.
            pub fn fit_and_score(
                models: &[&Self],
                train: &TrainingSet,
                test: &Inputs,
                cache: &Cache,
            ) -> Vec<Result<LearnerScores>> {
                map_groups(models, Self::family, |_, group| match group[0] {
                    $(Self::$variant(_) => {
                        let members = group.iter().filter_map(|model| {
                            if let Self::$variant(member) = model { Some(member) } else { None }
                        });
                        <$learner>::fit_and_score(&members.collect::<Vec<_>>(), train, test, cache)
                    })+
                })
            }
        }

        impl Classifier for LearnerFit {
            fn scores(&self, inputs: &Inputs) -> Matrix {
                match self { $(Self::$variant(fit) => fit.scores(inputs),)+ }
            }

            fn unconverged(&self) -> Option<String> {
                match self { $(Self::$variant(fit) => fit.unconverged(),)+ }
            }
        }
    };
}

// The names are written into pipelines and saved models, so they never change.
families! {
    "majority" => Majority(baseline::Majority),
    "discriminant" => Discriminant(discriminant::Discriminant),
    "logistic" => Logistic(linear::Logistic),
    "bayes" => Bayes(bayes::Bayes),
    "efficient" => Efficient(linear::Efficient),
    "kernel" => Kernel(linear::RandomKernel),
    "network" => Network(neural::Network),
    "linfa" => Linfa(linfa::Linfa),
    "tree" => Tree(trees::DecisionTree),
    "boost" => Boost(trees::Boost),
    "bag" => Bag(trees::Bagging),
    "extra-trees" => ExtraTrees(trees::ExtraTrees),
    "symmetric-boosting" => SymmetricBoosting(trees::SymmetricBoosting),
    "gradient-boosting" => GradientBoosting(trees::GradientBoosting),
    "svm" => Svm(svm::Svm),
    "knn" => Knn(neighbours::Knn),
    "subspace-knn" => SubspaceKnn(neighbours::SubspaceKnn),
    "column" => Column(ranking::ByColumn),
    "ranking-svm" => RankingSvm(ranking::RankingSvm),
}
