//! The baseline: every row gets the training rows' class shares.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Classifier, Inputs, Learner, Matrix, Preset, Result, Shape, Train};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Majority {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MajorityFit {
    pub(crate) priors: Vec<f64>,
}

impl Learner for Majority {
    type Fit = MajorityFit;

    fn presets() -> Vec<Preset<Self>> {
        vec![Preset {
            name: "majority",
            description: "always guesses the commonest class",
            matlab: None,
            complexity: 0,
            settings: Self {},
        }]
    }

    fn gives_probabilities(&self) -> bool {
        true
    }

    fn cost(&self, shape: Shape) -> f64 {
        1e-8 * shape.rows as f64
    }

    fn fit(&self, train: &Train) -> Result<MajorityFit> {
        Ok(MajorityFit { priors: train.priors() })
    }
}

impl Classifier for MajorityFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        Matrix::new(inputs.rows(), self.priors.len(), self.priors.repeat(inputs.rows()))
    }
}
