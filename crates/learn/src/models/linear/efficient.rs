//! Penalised linear classifiers, MATLAB's "efficient" models. They are solved for their coefficients, in time
//! linear in the rows.

use crate::search_space::Dimension;
use crate::{DefaultSearch, FamilyFacts, FamilyRole};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::models::common::multiclass::MulticlassCoding;
use crate::models::common::varying::Varying;
use crate::models::linear::solver::{self, BinaryModels, Loss, Penalty, Solver};
use crate::{Classifier, Inputs, Learner, Preset, Result, Shape, TrainingSet};
use numeric::Matrix;

/// A linear SVM or logistic regression with a ridge or lasso penalty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Efficient {
    /// The loss that is minimised.
    pub loss: Loss,
    /// The penalty on the coefficients.
    pub penalty: Penalty,
    /// The strength of the penalty, beside the mean loss. 1/n if unset.
    pub lambda: Option<f64>,
    /// How more than two classes are told apart.
    pub coding: MulticlassCoding,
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
            coding: MulticlassCoding::OneVsOne,
            standardise: true,
            max_iterations: 1000,
        }
    }
}

/// A fitted [`Efficient`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EfficientFit {
    varying: Varying,
    #[serde(rename = "machines")]
    models: BinaryModels,
}

impl Learner for Efficient {
    type Fitted = EfficientFit;

    const FACTS: FamilyFacts = FamilyFacts {
        role: FamilyRole::Classifier,
        transparency: "a weight for each column",
        incremental: true,
        parameters: "one penalty",
        attributes: FamilyFacts::NUMBERS,
    };

    const SEARCH: Option<DefaultSearch<Self>> =
        Some(DefaultSearch { start: "efficient-svm", space: Self::search_space });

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

    fn reads_sequences(&self) -> bool {
        false
    }

    fn cost(&self, shape: Shape) -> f64 {
        self.solver().cost(shape)
    }

    fn memory(&self, shape: Shape) -> f64 {
        BinaryModels::memory(shape, self.coding)
    }

    fn fit(&self, train: &TrainingSet) -> Result<EfficientFit> {
        let (varying, z) = Varying::fit(train, self.standardise);
        Ok(EfficientFit { models: BinaryModels::fit(&z, train, self.solver(), self.coding), varying })
    }
}

impl Efficient {
    fn search_space(&self, shape: Shape) -> Vec<Dimension> {
        let mut space = vec![
            Dimension::choice("loss", [Loss::Hinge, Loss::Logistic]),
            Dimension::choice("penalty", [Penalty::Ridge, Penalty::Lasso]),
            Dimension::lambda(shape.rows, 1e5),
        ];
        space.extend(MulticlassCoding::dimension(shape));
        space
    }

    fn solver(&self) -> Solver {
        let Self { loss, penalty, lambda, max_iterations, .. } = *self;
        Solver { loss, penalty, lambda, max_iterations }
    }
}

impl Classifier for EfficientFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        self.models.scores(&self.varying.apply(&inputs.dense))
    }

    fn unconverged(&self) -> Option<String> {
        self.models.unconverged.map(solver::iteration_limit_message)
    }
}
