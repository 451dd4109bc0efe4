//! The classifiers of the linfa crates, as models of ours.
//!
//! linfa does the training. What it learned is copied out into plain fields, which can be saved and which
//! score the same on every run. Its tree and its SVM are trained for each pair of classes.

mod bayes;
mod convert;
mod svm;
mod tree;

use numeric::Matrix;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::bayes::LinfaBayes;
use self::svm::LinfaSvm;
use self::tree::LinfaTree;
use crate::error::{require, require_positive};
use crate::models::common::multiclass::{self, BinaryProblem, MulticlassCoding, Sample};
use crate::models::common::varying::Varying;
use crate::{
    Classifier, DefaultSearch, FamilyFacts, FamilyRole, Inputs, Learner, Preset, Result, Shape, TrainingSet,
};

/// linfa grows a tree by recursion, so the stack limits its depth.
const MAX_DEPTH: usize = 500;

/// A classifier that the linfa library trains.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Linfa {
    /// Which of linfa's classifiers to train.
    pub algorithm: LinfaAlgorithm,
    /// For a tree: the most splits on the way to a leaf.
    pub max_depth: usize,
    /// For an SVM: the penalty on a row on the wrong side of the margin.
    pub c: f64,
    /// For an SVM: the s of the kernel exp(−‖x − z‖² / s²). √P if unset, for P predictors.
    pub scale: Option<f64>,
}

/// One of linfa's classifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum LinfaAlgorithm {
    /// A decision tree, split by Gini's impurity.
    Tree,
    /// A support vector machine with a Gaussian kernel, on standardised numbers.
    Svm,
    /// Gaussian naive Bayes.
    Bayes,
}

impl Default for Linfa {
    fn default() -> Self {
        Self { algorithm: LinfaAlgorithm::Tree, max_depth: 100, c: 1.0, scale: None }
    }
}

/// A fitted [`Linfa`] model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinfaFit {
    classes: usize,
    varying: Varying,
    /// The pairs of classes. Empty for naive Bayes, which takes all classes at once.
    #[serde(rename = "contests")]
    problems: Vec<BinaryProblem>,
    #[serde(rename = "learners")]
    models: LinfaModels,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum LinfaModels {
    /// One for each pair of classes.
    Trees(Vec<LinfaTree>),
    /// One for each pair of classes.
    #[serde(rename = "machines")]
    Svms(Vec<LinfaSvm>),
    Bayes(LinfaBayes),
}

impl Learner for Linfa {
    type Fitted = LinfaFit;

    const FACTS: FamilyFacts = FamilyFacts {
        role: FamilyRole::Classifier,
        transparency: "as the method that it wraps",
        incremental: false,
        parameters: "as the method that it wraps",
        attributes: FamilyFacts::NUMBERS,
    };

    const SEARCH: Option<DefaultSearch<Self>> = None;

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
                settings: Self { algorithm: LinfaAlgorithm::Svm, ..Self::default() },
            },
            Preset {
                name: "linfa-bayes",
                description: "linfa's Gaussian naive Bayes",
                matlab: None,
                complexity: 21,
                settings: Self { algorithm: LinfaAlgorithm::Bayes, ..Self::default() },
            },
        ]
    }

    fn check(&self) -> Result<()> {
        require(
            (1..=MAX_DEPTH).contains(&self.max_depth),
            &format!("max_depth must be from 1 to {MAX_DEPTH}"),
        )?;
        require_positive("c", self.c)?;
        self.scale.map_or(Ok(()), |scale| require_positive("scale", scale))
    }

    fn gives_probabilities(&self) -> bool {
        match self.algorithm {
            LinfaAlgorithm::Tree | LinfaAlgorithm::Bayes => true,
            LinfaAlgorithm::Svm => false,
        }
    }

    fn reads_sequences(&self) -> bool {
        false
    }

    fn cost(&self, shape: Shape) -> f64 {
        let [n, p] = [shape.rows, shape.columns].map(|size| size as f64);
        match self.algorithm {
            LinfaAlgorithm::Tree => n * p * (6e-7 * (shape.classes - 1) as f64 + 2e-10 * n),
            LinfaAlgorithm::Svm => n * n * (3e-8 + 1.5e-9 * p),
            LinfaAlgorithm::Bayes => n * p * (2e-8 + 1e-9 * shape.classes as f64),
        }
    }

    fn memory(&self, shape: Shape) -> f64 {
        match self.algorithm {
            LinfaAlgorithm::Tree => 4.0 * shape.bytes(),
            LinfaAlgorithm::Svm => 2.0 * shape.bytes() + 8.0 * (shape.rows.min(svm::MAX_ROWS) as f64).powi(2),
            LinfaAlgorithm::Bayes => 2.0 * shape.bytes(),
        }
    }

    fn fit(&self, train: &TrainingSet) -> Result<LinfaFit> {
        let (varying, z) = Varying::fit(train, self.algorithm == LinfaAlgorithm::Svm);
        let mut problems = MulticlassCoding::OneVsOne.problems(train.classes);
        let samples = problems.iter().map(|&problem| Sample::of_problem(train, problem));
        let models = match self.algorithm {
            LinfaAlgorithm::Tree => {
                let trees = samples.map(|sample| LinfaTree::fit(&z, &sample, self.max_depth));
                LinfaModels::Trees(trees.collect::<Result<_>>()?)
            }
            LinfaAlgorithm::Svm => {
                svm::check_size(train)?;
                let scale = self.scale.unwrap_or((train.predictors() as f64).sqrt());
                let svms = samples.map(|sample| LinfaSvm::fit(&z, &sample, self.c, scale));
                LinfaModels::Svms(svms.collect::<Result<_>>()?)
            }
            LinfaAlgorithm::Bayes => {
                problems.clear();
                LinfaModels::Bayes(LinfaBayes::fit(&z, train)?)
            }
        };
        Ok(LinfaFit { classes: train.classes, varying, problems, models })
    }
}

impl Classifier for LinfaFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        let z = self.varying.apply(&inputs.dense);
        match &self.models {
            LinfaModels::Trees(trees) => self.tree_probabilities(trees, &z),
            LinfaModels::Svms(svms) => self.svm_votes(svms, &z),
            LinfaModels::Bayes(bayes) => bayes.probabilities(&z),
        }
    }

    fn unconverged(&self) -> Option<String> {
        let LinfaModels::Svms(svms) = &self.models else { return None };
        svms.iter().any(|svm| !svm.converged).then(|| "stopped at linfa's iteration limit; lower c".into())
    }
}

impl LinfaFit {
    /// Gives each pair of classes an equal share of the probability, which its tree divides between the two.
    fn tree_probabilities(&self, trees: &[LinfaTree], z: &Matrix) -> Matrix {
        let mut probabilities = Matrix::zeros(z.rows(), self.classes);
        for (probabilities, row) in probabilities.iter_rows_mut().zip(z.iter_rows()) {
            let margins = trees.iter().map(|tree| tree.margin(row));
            for (class, margin) in multiclass::margins_by_class(&self.problems, margins) {
                probabilities[class] += (1.0 + margin) / (2 * trees.len()) as f64;
            }
        }
        probabilities
    }

    fn svm_votes(&self, svms: &[LinfaSvm], z: &Matrix) -> Matrix {
        let mut scores = Matrix::zeros(z.rows(), self.classes);
        for (scores, row) in scores.iter_rows_mut().zip(z.iter_rows()) {
            let margins: Vec<f64> = svms.iter().map(|svm| svm.margin(row)).collect();
            multiclass::vote(&self.problems, &margins, scores);
        }
        scores
    }
}
