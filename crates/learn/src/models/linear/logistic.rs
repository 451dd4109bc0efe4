//! Logistic regression: the log-odds are linear in the predictors. More than two classes are multinomial.

use crate::search_space::Dimension;
use crate::{DefaultSearch, FamilyFacts, FamilyRole};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{require, require_positive};
use crate::models::common::multiclass::Sample;
use crate::models::common::varying::Varying;
use crate::models::linear::solver::{self, Linear, Loss, Penalty, Solution, Solver};
use crate::{Classifier, Inputs, Learner, Preset, Result, Shape, TrainingSet};
use numeric::Matrix;
use numeric::linalg;

/// The C that stands for no penalty. Where the classes separate, or columns are collinear, the likelihood has
/// no single maximum. This trace of a ridge picks one, and elsewhere moves a coefficient by about a
/// millionth.
const UNPENALISED_C: f64 = 1e6;

/// Logistic regression.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Logistic {
    /// The inverse strength of a ridge penalty, as in scikit-learn. There is no penalty if it is unset.
    pub c: Option<f64>,
    /// Whether the penalty is on the coefficients of standardised numbers, so that units do not matter.
    pub standardise: bool,
    /// The most steps that the solver may take.
    pub max_iterations: usize,
}

impl Default for Logistic {
    fn default() -> Self {
        Self { c: None, standardise: true, max_iterations: 1000 }
    }
}

/// A fitted [`Logistic`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogisticFit {
    /// How many columns the training rows had.
    columns: usize,
    varying: Varying,
    linear: Linear,
    /// The gradient's largest entry, if the iterations ran out.
    unconverged: Option<f64>,
}

impl Learner for Logistic {
    type Fitted = LogisticFit;

    const FACTS: FamilyFacts = FamilyFacts {
        role: FamilyRole::Classifier,
        transparency: "a weight for each column",
        incremental: true,
        parameters: "one penalty",
        attributes: FamilyFacts::NUMBERS,
    };

    const SEARCH: Option<DefaultSearch<Self>> =
        Some(DefaultSearch { start: "logistic-l2", space: Self::search_space });

    fn presets() -> Vec<Preset<Self>> {
        vec![
            Preset {
                name: "logistic",
                description: "log-odds that are linear in the predictors, with no penalty",
                matlab: Some("Logistic Regression"),
                complexity: 10,
                settings: Self::default(),
            },
            Preset {
                name: "logistic-l2",
                description: "scikit-learn's default logistic regression: a ridge penalty, not standardised",
                matlab: None,
                complexity: 10,
                settings: Self { c: Some(1.0), standardise: false, ..Self::default() },
            },
            Preset {
                name: "logistic-ridge",
                description: "logistic regression with a ridge penalty on standardised predictors",
                matlab: None,
                complexity: 11,
                settings: Self { c: Some(1.0), ..Self::default() },
            },
        ]
    }

    fn check(&self) -> Result<()> {
        self.c.map_or(Ok(()), |c| require_positive("c", c))?;
        require(self.max_iterations > 0, "max_iterations must be at least 1")
    }

    fn gives_probabilities(&self) -> bool {
        true
    }

    fn reads_sequences(&self) -> bool {
        false
    }

    fn cost(&self, shape: Shape) -> f64 {
        let (n, p) = (shape.rows as f64, shape.columns as f64);
        let outputs = shape.outputs() as f64;
        1e-8 * n * p + 8e-9 * n * (p.min(2.0 * n) + 15.0) * (outputs + 2.0)
    }

    fn memory(&self, shape: Shape) -> f64 {
        Solver::memory(shape)
    }

    fn fit(&self, train: &TrainingSet) -> Result<LogisticFit> {
        let (varying, z) = Varying::fit(train, self.standardise || self.c.is_none());
        let solver = Solver {
            loss: Loss::Logistic,
            penalty: Penalty::Ridge,
            lambda: Some(1.0 / (self.c.unwrap_or(UNPENALISED_C) * train.rows() as f64)),
            max_iterations: self.max_iterations,
        };
        let Solution { linear, unconverged } = solver.solve(&z, &Sample::all(train));
        Ok(LogisticFit { columns: train.x().columns(), varying, linear, unconverged })
    }
}

impl Logistic {
    fn search_space(&self, _: Shape) -> Vec<Dimension> {
        vec![Dimension::log_real("c", 1e-4, 1e4).starting_at(1e4), Dimension::flag("standardise")]
    }
}

impl LogisticFit {
    /// Returns the coefficients of the columns of [`Inputs::dense`], in those columns' own units. Two classes
    /// have one row, the log-odds of the second. More have a row each, and their differences are log-odds.
    pub fn coefficients(&self) -> Linear {
        let Varying { columns, scaler } = &self.varying;
        let mut weights = Matrix::zeros(self.linear.intercepts.len(), self.columns);
        let mut intercepts = self.linear.intercepts.clone();
        for (k, scaled) in self.linear.weights.iter_rows().enumerate() {
            let unscaled: Vec<f64> = scaled.iter().zip(&scaler.deviations).map(|(w, sd)| w / sd).collect();
            intercepts[k] -= linalg::dot(&unscaled, &scaler.means);
            columns.iter().zip(unscaled).for_each(|(&j, weight)| weights.row_mut(k)[j] = weight);
        }
        Linear { weights, intercepts }
    }
}

impl Classifier for LogisticFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        self.linear.probabilities(&self.varying.apply(&inputs.dense))
    }

    fn unconverged(&self) -> Option<String> {
        self.unconverged.map(solver::iteration_limit_message)
    }
}
