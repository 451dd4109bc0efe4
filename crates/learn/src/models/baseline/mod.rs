//! The baseline: every row gets the training rows' class shares.

use crate::{DefaultSearch, FamilyFacts, FamilyRole};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Classifier, Inputs, Learner, Preset, Result, Shape, TrainingSet};
use numeric::Matrix;

/// The baseline, which ignores the predictors and always guesses the commonest class.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Majority {}

/// A fitted [`Majority`]: the class shares.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MajorityFit {
    pub(crate) priors: Vec<f64>,
}

impl Learner for Majority {
    type Fitted = MajorityFit;

    const FACTS: FamilyFacts = FamilyFacts {
        role: FamilyRole::Baseline,
        transparency: "class shares",
        incremental: true,
        parameters: "none",
        attributes: "ignores them",
    };

    const SEARCH: Option<DefaultSearch<Self>> = None;

    fn presets() -> Vec<Preset<Self>> {
        vec![Preset {
            name: "majority",
            description: "always guesses the commonest class",
            matlab: None,
            complexity: 0,
            settings: Self {},
        }]
    }

    fn check(&self) -> Result<()> {
        Ok(())
    }

    fn gives_probabilities(&self) -> bool {
        true
    }

    fn reads_sequences(&self) -> bool {
        false
    }

    fn cost(&self, shape: Shape) -> f64 {
        1e-8 * shape.rows as f64
    }

    fn memory(&self, shape: Shape) -> f64 {
        8.0 * shape.classes as f64
    }

    fn fit(&self, train: &TrainingSet) -> Result<MajorityFit> {
        Ok(MajorityFit { priors: train.priors() })
    }
}

impl Classifier for MajorityFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        Matrix::new(inputs.rows(), self.priors.len(), self.priors.repeat(inputs.rows()))
    }
}
