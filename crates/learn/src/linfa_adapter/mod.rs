//! linfa's classifiers as models of ours. linfa trains one for each pair of classes, and what it learned
//! is copied out into plain fields, which can be saved and which score the same on every run.

mod svm;
mod tree;

use ndarray::ArrayView2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::coding::{self, Coding, Contest, Sample};
use crate::error::require;
use crate::varying::Varying;
use crate::{Classifier, Inputs, Learner, Matrix, Preset, Result, Shape, Train};

/// A classifier that the linfa library trains.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Linfa {
    /// Which of linfa's classifiers to train.
    pub algorithm: Algorithm,
    /// For a tree: the most questions on the way to a leaf.
    pub max_depth: usize,
    /// For an SVM: the price of a row on the wrong side of the margin.
    pub c: f64,
    /// For an SVM: the s of the kernel exp(−‖x − z‖² / s²). √P if unset, for P predictors.
    pub scale: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Algorithm {
    /// A decision tree, split by Gini's index.
    Tree,
    /// A support vector machine with a Gaussian kernel, on standardised numbers.
    Svm,
}

impl Default for Linfa {
    fn default() -> Self {
        Self { algorithm: Algorithm::Tree, max_depth: 100, c: 1.0, scale: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinfaFit {
    classes: usize,
    varying: Varying,
    contests: Vec<Contest>,
    learners: Learners,
}

/// One for each contest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Learners {
    Trees(Vec<tree::Tree>),
    Machines(Vec<svm::Machine>),
}

impl Learner for Linfa {
    type Fit = LinfaFit;

    fn presets() -> Vec<Preset<Self>> {
        vec![
            Preset {
                name: "linfa-tree",
                description: "linfa's decision tree, grown in full for each pair of classes",
                matlab: None,
                complexity: 29,
                settings: Self::default(),
            },
            Preset {
                name: "linfa-svm",
                description: "linfa's SVM with a Gaussian kernel",
                matlab: None,
                complexity: 58,
                settings: Self { algorithm: Algorithm::Svm, ..Self::default() },
            },
        ]
    }

    fn check(&self) -> Result<()> {
        // linfa grows a tree by recursion, so the stack limits its depth.
        require((1..=500).contains(&self.max_depth), "max_depth must be from 1 to 500")?;
        require(self.c.is_finite() && self.c > 0.0, "c must be a number above 0")?;
        require(self.scale.is_none_or(|s| s.is_finite() && s > 0.0), "scale must be a number above 0")
    }

    fn gives_probabilities(&self) -> bool {
        self.algorithm == Algorithm::Tree
    }

    fn cost(&self, shape: Shape) -> f64 {
        let [n, p] = [shape.rows, shape.columns].map(|size| size as f64);
        match self.algorithm {
            Algorithm::Tree => n * p * (6e-7 * (shape.classes - 1) as f64 + 2e-10 * n),
            Algorithm::Svm => n * n * (3e-8 + 1.5e-9 * p),
        }
    }

    fn fit(&self, train: &Train) -> Result<LinfaFit> {
        let (varying, z) = Varying::fit(train, self.algorithm == Algorithm::Svm);
        let contests = Coding::OneVsOne.contests(train.classes);
        let samples = contests.iter().map(|&contest| Sample::of_contest(train, contest));
        let learners = match self.algorithm {
            Algorithm::Tree => Learners::Trees(
                samples.map(|sample| tree::fit(&z, &sample, self.max_depth)).collect::<Result<_>>()?,
            ),
            Algorithm::Svm => {
                svm::check_size(train)?;
                let scale = self.scale.unwrap_or((train.predictors() as f64).sqrt());
                Learners::Machines(
                    samples.map(|sample| svm::fit(&z, &sample, self.c, scale)).collect::<Result<_>>()?,
                )
            }
        };
        Ok(LinfaFit { classes: train.classes, varying, contests, learners })
    }
}

impl Classifier for LinfaFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        let z = self.varying.apply(&inputs.dense);
        let mut scores = Matrix::zeros(z.rows(), self.classes);
        for (scores, row) in scores.iter_rows_mut().zip(z.iter_rows()) {
            match &self.learners {
                // Each contest has an equal share of the probability to divide between its two classes.
                Learners::Trees(trees) => {
                    for (class, lead) in
                        coding::sides(&self.contests, trees.iter().map(|tree| tree.lead(row)))
                    {
                        scores[class] += (1.0 + lead) / (2 * trees.len()) as f64;
                    }
                }
                Learners::Machines(machines) => {
                    let margins: Vec<f64> = machines.iter().map(|machine| machine.margin(row)).collect();
                    coding::vote(&self.contests, &margins, scores);
                }
            }
        }
        scores
    }

    fn unconverged(&self) -> Option<String> {
        let Learners::Machines(machines) = &self.learners else { return None };
        let stopped = machines.iter().any(|machine| !machine.converged);
        stopped.then(|| "stopped at linfa's iteration limit; lower c".into())
    }
}

/// The same values as linfa sees them.
pub(crate) fn records(x: &Matrix) -> ArrayView2<'_, f64> {
    ArrayView2::from_shape((x.rows(), x.columns()), x.values()).expect("the values fill the matrix")
}

fn refusal(error: impl std::fmt::Display) -> crate::Error {
    crate::Error::Unfit(format!("linfa could not fit these rows: {error}"))
}
