//! Penalised linear models that are solved for their coefficients, in time linear in the rows.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::coding::Coding;
use crate::linear::{self, Loss, Machines, Penalty, Solver};
use crate::varying::Varying;
use crate::{Classifier, Inputs, Learner, Matrix, Preset, Result, Shape, Train};

/// A linear SVM or logistic regression with a ridge or lasso penalty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Efficient {
    /// What a wrong or unsure answer costs.
    pub loss: Loss,
    /// What large coefficients cost.
    pub penalty: Penalty,
    /// The strength of the penalty, beside the mean loss. 1/n if unset.
    pub lambda: Option<f64>,
    /// How more than two classes are told apart.
    pub coding: Coding,
    /// Whether numbers are first brought to mean 0 and standard deviation 1.
    pub standardise: bool,
    /// The most steps that the solver may take.
    pub max_iterations: usize,
}

impl Default for Efficient {
    fn default() -> Self {
        Self {
            loss: Loss::Hinge,
            penalty: Penalty::Ridge,
            lambda: None,
            coding: Coding::OneVsOne,
            standardise: true,
            max_iterations: 1000,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EfficientFit {
    varying: Varying,
    machines: Machines,
}

impl Learner for Efficient {
    type Fit = EfficientFit;

    fn presets() -> Vec<Preset<Self>> {
        let with = |loss, penalty| Self { loss, penalty, ..Self::default() };
        vec![
            Preset {
                name: "efficient-svm",
                description: "a linear SVM for many rows, with a ridge penalty",
                matlab: Some("Efficient Linear SVM"),
                complexity: 15,
                settings: with(Loss::Hinge, Penalty::Ridge),
            },
            Preset {
                name: "efficient-logistic",
                description: "logistic regression on standardised numbers, with a ridge penalty",
                matlab: Some("Efficient Logistic Regression"),
                complexity: 13,
                settings: with(Loss::Logistic, Penalty::Ridge),
            },
            Preset {
                name: "efficient-svm-lasso",
                description: "a linear SVM whose lasso penalty drops weak predictors",
                matlab: None,
                complexity: 15,
                settings: with(Loss::Hinge, Penalty::Lasso),
            },
            Preset {
                name: "efficient-logistic-lasso",
                description: "logistic regression whose lasso penalty drops weak predictors",
                matlab: None,
                complexity: 13,
                settings: with(Loss::Logistic, Penalty::Lasso),
            },
        ]
    }

    fn check(&self) -> Result<()> {
        self.solver().check()
    }

    fn gives_probabilities(&self) -> bool {
        self.loss == Loss::Logistic
    }

    fn cost(&self, shape: Shape) -> f64 {
        self.solver().cost(shape)
    }

    fn fit(&self, train: &Train) -> Result<EfficientFit> {
        let (varying, z) = Varying::fit(train, self.standardise);
        Ok(EfficientFit { machines: Machines::fit(&z, train, self.solver(), self.coding), varying })
    }
}

impl Efficient {
    fn solver(&self) -> Solver {
        let Self { loss, penalty, lambda, max_iterations, .. } = *self;
        Solver { loss, penalty, lambda, max_iterations }
    }
}

impl Classifier for EfficientFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        self.machines.scores(&self.varying.apply(&inputs.dense))
    }

    fn unconverged(&self) -> Option<String> {
        self.machines.unconverged.map(linear::stopped_early)
    }
}
