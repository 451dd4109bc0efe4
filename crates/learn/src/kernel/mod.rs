//! Kernel models for many rows: random features of a Gaussian kernel, then a linear model with a ridge.

mod fastfood;

use fastfood::Fastfood;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::coding::Coding;
use crate::error::require;
use crate::linear::{self, Loss, Machines, Penalty, Solver};
use crate::varying::Varying;
use crate::{Classifier, Error, Inputs, Learner, Matrix, Preset, Result, Shape, Train};

const MOST_DIMENSIONS: usize = 1 << 15;
/// The features of all training rows are held twice; this many take 4 GiB.
const MOST_FEATURES: usize = 1 << 28;
/// New rows are expanded this many at a time.
const BATCH: usize = 1024;

/// An SVM or logistic regression on random features of a Gaussian kernel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RandomKernel {
    /// What a wrong or unsure answer costs.
    pub loss: Loss,
    /// How many random features there are. If unset, 32P rounded up to a power of two, for P predictors.
    pub dimensions: Option<usize>,
    /// The s of the kernel exp(−‖x − z‖² / s²). √P if unset.
    pub scale: Option<f64>,
    /// The strength of the ridge penalty, beside the mean loss. 1/n if unset.
    pub lambda: Option<f64>,
    /// How more than two classes are told apart.
    pub coding: Coding,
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
            coding: Coding::OneVsOne,
            standardise: true,
            max_iterations: 1000,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RandomKernelFit {
    varying: Varying,
    features: Fastfood,
    machines: Machines,
}

impl Learner for RandomKernel {
    type Fit = RandomKernelFit;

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
        let in_range = self.dimensions.is_none_or(|dimensions| (1..=MOST_DIMENSIONS).contains(&dimensions));
        require(in_range, &format!("dimensions must be from 1 to {MOST_DIMENSIONS}"))?;
        require(self.scale.is_none_or(|s| s.is_finite() && s > 0.0), "scale must be a number above 0")?;
        self.solver().check()
    }

    fn gives_probabilities(&self) -> bool {
        self.loss == Loss::Logistic
    }

    fn cost(&self, shape: Shape) -> f64 {
        let dimensions = self.dimensions(shape.columns);
        let solving = self.solver().cost(Shape { columns: dimensions.min(2 * shape.rows), ..shape });
        2e-8 * shape.rows as f64 * dimensions as f64 + solving
    }

    fn fit(&self, train: &Train) -> Result<RandomKernelFit> {
        let (rows, dimensions) = (train.rows(), self.dimensions(train.predictors()));
        if rows * dimensions > MOST_FEATURES {
            return Err(Error::Unfit(format!(
                "{dimensions} random features of {rows} rows would take over 4 GiB; set dimensions to {} or fewer",
                MOST_FEATURES / rows
            )));
        }
        let (varying, z) = Varying::fit(train, self.standardise);
        let scale = self.scale.unwrap_or((train.predictors() as f64).sqrt());
        let features =
            Fastfood::draw(z.columns(), dimensions, scale, &mut train.seed.child("fastfood").rng());
        let machines = Machines::fit(&features.apply(&z), train, self.solver(), self.coding);
        Ok(RandomKernelFit { varying, features, machines })
    }
}

impl RandomKernel {
    fn dimensions(&self, predictors: usize) -> usize {
        self.dimensions.unwrap_or((32 * predictors).next_power_of_two().min(MOST_DIMENSIONS))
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
        for rows in z.values().chunks(BATCH * z.columns()) {
            let batch = Matrix::new(rows.len() / z.columns(), z.columns(), rows.to_vec());
            scores.extend_from_slice(self.machines.scores(&self.features.apply(&batch)).values());
        }
        Matrix::new(z.rows(), self.machines.classes, scores)
    }

    fn unconverged(&self) -> Option<String> {
        self.machines.unconverged.map(linear::stopped_early)
    }
}
