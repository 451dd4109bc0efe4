//! Kernel models for many rows: random features of a Gaussian kernel, then a linear model with a ridge.

mod fastfood;

use crate::search_space::Dimension;
use crate::{DefaultSearch, FamilyFacts, FamilyRole};
use fastfood::Fastfood;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{require, require_positive};
use crate::models::common::multiclass::MulticlassCoding;
use crate::models::common::varying::Varying;
use crate::models::linear::solver::{self, BinaryModels, Loss, Penalty, Solver};
use crate::{Classifier, Error, Inputs, Learner, Preset, Result, Shape, TrainingSet};
use numeric::Matrix;

/// The most random features.
const MAX_DIMENSIONS: usize = 1 << 15;
/// The most rows times features. The features of all training rows are held twice, so this many take 4 GiB.
const MAX_FEATURE_CELLS: usize = 1 << 28;
/// New rows are expanded this many at a time.
const BATCH_ROWS: usize = 1024;

/// An SVM or logistic regression on random features of a Gaussian kernel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RandomKernel {
    /// The loss that is minimised.
    pub loss: Loss,
    /// How many random features there are. If unset, 32P rounded up to a power of two, for P predictors.
    pub dimensions: Option<usize>,
    /// The s of the kernel exp(−‖x − z‖² / s²). √P if unset.
    pub scale: Option<f64>,
    /// The strength of the ridge penalty, beside the mean loss. 1/n if unset.
    pub lambda: Option<f64>,
    /// How more than two classes are told apart.
    pub coding: MulticlassCoding,
    /// Whether numbers are first brought to mean 0 and standard deviation 1.
    pub standardise: bool,
    /// The most steps that the solver may take.
    pub max_iterations: usize,
}

impl Default for RandomKernel {
    fn default() -> Self {
        Self {
            loss: Loss::Hinge,
            dimensions: None,
            scale: None,
            lambda: None,
            coding: MulticlassCoding::OneVsOne,
            standardise: true,
            max_iterations: 1000,
        }
    }
}

/// A fitted [`RandomKernel`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RandomKernelFit {
    varying: Varying,
    features: Fastfood,
    #[serde(rename = "machines")]
    models: BinaryModels,
}

impl Learner for RandomKernel {
    type Fitted = RandomKernelFit;

    const FACTS: FamilyFacts = FamilyFacts {
        role: FamilyRole::Classifier,
        transparency: "opaque: random features",
        incremental: true,
        parameters: "very sensitive to the scale",
        attributes: FamilyFacts::NUMBERS,
    };

    const SEARCH: Option<DefaultSearch<Self>> =
        Some(DefaultSearch { start: "kernel-svm", space: Self::search_space });

    fn presets() -> Vec<Preset<Self>> {
        vec![
            Preset {
                name: "kernel-svm",
                description: "a linear SVM on random features of a Gaussian kernel",
                matlab: Some("SVM Kernel"),
                complexity: 57,
                settings: Self::default(),
            },
            Preset {
                name: "kernel-logistic",
                description: "logistic regression on random features of a Gaussian kernel",
                matlab: Some("Logistic Regression Kernel"),
                complexity: 56,
                settings: Self { loss: Loss::Logistic, ..Self::default() },
            },
        ]
    }

    fn check(&self) -> Result<()> {
        let in_range = self.dimensions.is_none_or(|dimensions| (1..=MAX_DIMENSIONS).contains(&dimensions));
        require(in_range, &format!("dimensions must be from 1 to {MAX_DIMENSIONS}"))?;
        self.scale.map_or(Ok(()), |scale| require_positive("scale", scale))?;
        self.solver().check()
    }

    fn gives_probabilities(&self) -> bool {
        self.loss == Loss::Logistic
    }

    fn reads_sequences(&self) -> bool {
        false
    }

    fn cost(&self, shape: Shape) -> f64 {
        let dimensions = self.dimensions(shape.columns);
        let solving = self.solver().cost(Shape { columns: dimensions.min(2 * shape.rows), ..shape });
        2e-8 * shape.rows as f64 * dimensions as f64 + solving
    }

    fn memory(&self, shape: Shape) -> f64 {
        let features = Shape { columns: self.dimensions(shape.columns), ..shape };
        features.bytes() + BinaryModels::memory(features, self.coding)
    }

    fn fit(&self, train: &TrainingSet) -> Result<RandomKernelFit> {
        let (rows, dimensions) = (train.rows(), self.dimensions(train.predictors()));
        if rows * dimensions > MAX_FEATURE_CELLS {
            return Err(Error::Unfit(format!(
                "{dimensions} random features of {rows} rows would take over 4 GiB; set dimensions to {} or fewer",
                MAX_FEATURE_CELLS / rows
            )));
        }
        let (varying, z) = Varying::fit(train, self.standardise);
        let scale = self.scale.unwrap_or((train.predictors() as f64).sqrt());
        let features =
            Fastfood::draw(z.columns(), dimensions, scale, &mut train.seed.child("fastfood").rng());
        let models = BinaryModels::fit(&features.apply(&z), train, self.solver(), self.coding);
        Ok(RandomKernelFit { varying, features, models })
    }
}

impl RandomKernel {
    fn search_space(&self, shape: Shape) -> Vec<Dimension> {
        let predictors = shape.columns as f64;
        let mut space = vec![
            Dimension::choice("loss", [Loss::Hinge, Loss::Logistic]),
            Dimension::log_integer("dimensions", 100.0, 10_000.0).starting_at(32.0 * predictors),
            Dimension::lambda(shape.rows, 1e3),
            Dimension::log_real("scale", 1e-3, 1e3).starting_at(predictors.sqrt()),
            Dimension::flag("standardise"),
        ];
        space.extend(MulticlassCoding::dimension(shape));
        space
    }

    /// The number of random features for a table with so many predictors.
    fn dimensions(&self, predictors: usize) -> usize {
        self.dimensions.unwrap_or((32 * predictors).next_power_of_two().min(MAX_DIMENSIONS))
    }

    fn solver(&self) -> Solver {
        let Self { loss, lambda, max_iterations, .. } = *self;
        Solver { loss, penalty: Penalty::Ridge, lambda, max_iterations }
    }
}

impl Classifier for RandomKernelFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        let z = self.varying.apply(&inputs.dense);
        let mut scores = Vec::new();
        for rows in z.values().chunks(BATCH_ROWS * z.columns()) {
            let batch = Matrix::new(rows.len() / z.columns(), z.columns(), rows.to_vec());
            scores.extend_from_slice(self.models.scores(&self.features.apply(&batch)).values());
        }
        Matrix::new(z.rows(), self.models.classes, scores)
    }

    fn unconverged(&self) -> Option<String> {
        self.models.unconverged.map(solver::iteration_limit_message)
    }
}
