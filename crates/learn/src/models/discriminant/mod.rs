//! Discriminant analysis: each class is a normal distribution, and Bayes' rule chooses among them.

mod covariance;

use crate::search_space::Dimension;
use crate::{DefaultSearch, FamilyFacts, FamilyRole};
use covariance::Covariance;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::models::common::moments::Moments;
use crate::models::common::subspace;
use crate::models::common::varying::Varying;
use crate::models::linear::solver::Linear;
use crate::{Cache, Classifier, Inputs, Learner, LearnerScores, Preset, Result, Shape, TrainingSet};
use numeric::Matrix;
use numeric::linalg;

/// Linear and quadratic discriminant analysis.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Discriminant {
    /// Which covariances the classes have.
    pub form: CovarianceForm,
    /// Average this many linear discriminants, each on a random subset of the predictors.
    pub learners: Option<usize>,
    /// How many predictors each of those learners sees. Half of them if unset.
    pub predictors: Option<usize>,
}

/// Which covariances a discriminant estimates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CovarianceForm {
    /// One covariance for all classes.
    #[default]
    Linear,
    /// A covariance for each class.
    Quadratic,
    /// One set of variances for all classes, and no correlations.
    DiagonalLinear,
    /// Variances for each class, and no correlations.
    DiagonalQuadratic,
}

/// A fitted [`Discriminant`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiscriminantFit {
    varying: Varying,
    rule: DecisionRule,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum DecisionRule {
    /// Linear scores for each learner, whose probabilities are averaged. A plain discriminant has one
    /// learner.
    Linear(Vec<Linear>),
    /// A normal distribution for each class.
    Quadratic(Vec<ClassNormal>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct ClassNormal {
    prior: f64,
    mean: Vec<f64>,
    covariance: Covariance,
}

impl Learner for Discriminant {
    type Fitted = DiscriminantFit;

    const FACTS: FamilyFacts = FamilyFacts {
        role: FamilyRole::Classifier,
        transparency: "class means and covariances",
        incremental: true,
        parameters: "none to speak of",
        attributes: FamilyFacts::NUMBERS,
    };

    const SEARCH: Option<DefaultSearch<Self>> =
        Some(DefaultSearch { start: "discriminant-linear", space: Self::search_space });

    fn presets() -> Vec<Preset<Self>> {
        vec![
            Preset {
                name: "discriminant-linear",
                description: "normal classes that share one covariance",
                matlab: Some("Linear Discriminant"),
                complexity: 11,
                settings: Self::default(),
            },
            Preset {
                name: "discriminant-quadratic",
                description: "normal classes, each with its own covariance",
                matlab: Some("Quadratic Discriminant"),
                complexity: 30,
                settings: Self { form: CovarianceForm::Quadratic, ..Self::default() },
            },
            Preset {
                name: "subspace-discriminant",
                description: "30 linear discriminants, each on a random half of the predictors",
                matlab: Some("Subspace Discriminant"),
                complexity: 60,
                settings: Self { learners: Some(30), ..Self::default() },
            },
        ]
    }

    fn check(&self) -> Result<()> {
        require(self.learners != Some(0), "learners must be at least 1")?;
        require(self.predictors != Some(0), "predictors must be at least 1")?;
        require(self.learners.is_some() || self.predictors.is_none(), "predictors needs learners to be set")?;
        require(
            self.learners.is_none() || self.form == CovarianceForm::Linear,
            "learners needs form = \"linear\"",
        )
    }

    fn gives_probabilities(&self) -> bool {
        true
    }

    fn reads_sequences(&self) -> bool {
        false
    }

    fn cost(&self, shape: Shape) -> f64 {
        let [n, p, k] = [shape.rows, shape.columns, shape.classes].map(|size| size as f64);
        let (rank, learners) = (n.min(p), self.learners.unwrap_or(1) as f64);
        let products = match self.form {
            CovarianceForm::Linear => n * p * rank + learners * (p * rank * rank / 4.0 + n * k * (p + 50.0)),
            CovarianceForm::Quadratic => n * p * (rank + k * rank.min(n / k)),
            CovarianceForm::DiagonalLinear | CovarianceForm::DiagonalQuadratic => 5.0 * n * p * k,
        };
        1e-8 * n * p + 5e-11 * products
    }

    fn memory(&self, shape: Shape) -> f64 {
        let [n, p, k] = [shape.rows, shape.columns, shape.classes].map(|size| size as f64);
        let covariances = match self.form {
            CovarianceForm::Linear => 3.0 * n.min(p) * n.min(p),
            CovarianceForm::Quadratic => (k + 2.0) * p * p.min(n / k),
            CovarianceForm::DiagonalLinear | CovarianceForm::DiagonalQuadratic => k * p,
        };
        // Each learner has its list of columns, a weight for each class and column, and some bookkeeping.
        let per_learner = (k + 1.0) * (p + 1.0) + 20.0;
        shape.bytes() + 8.0 * (covariances + self.learners.unwrap_or(1) as f64 * per_learner)
    }

    fn fit(&self, train: &TrainingSet) -> Result<DiscriminantFit> {
        let (varying, z) = Varying::fit(train, true);
        Ok(self.fit_moments(train, varying, &Moments::new(&z, train)))
    }

    /// All forms share the class means and the scatter about them.
    fn fit_and_score(
        models: &[&Self],
        train: &TrainingSet,
        test: &Inputs,
        _: &Cache,
    ) -> Vec<Result<LearnerScores>> {
        let (varying, z) = Varying::fit(train, true);
        let moments = Moments::new(&z, train);
        let fits = models.iter().map(|model| model.fit_moments(train, varying.clone(), &moments));
        fits.map(|fit| Ok(LearnerScores::of(&fit, test))).collect()
    }
}

impl Discriminant {
    fn search_space(&self, _: Shape) -> Vec<Dimension> {
        use CovarianceForm::{DiagonalLinear, DiagonalQuadratic, Linear, Quadratic};
        vec![Dimension::choice("form", [Linear, Quadratic, DiagonalLinear, DiagonalQuadratic])]
    }

    fn fit_moments(&self, train: &TrainingSet, varying: Varying, moments: &Moments) -> DiscriminantFit {
        let priors = train.priors();
        let rule = match self.form {
            CovarianceForm::Linear => {
                let subspaces = self.subspaces(train, &varying);
                DecisionRule::Linear(
                    subspaces.iter().map(|columns| pooled_linear(moments, &priors, columns)).collect(),
                )
            }
            CovarianceForm::DiagonalLinear => DecisionRule::Linear(vec![diagonal_linear(moments, &priors)]),
            CovarianceForm::Quadratic => {
                quadratic(moments, &priors, |class| class_covariance(moments, class))
            }
            CovarianceForm::DiagonalQuadratic => {
                let squares = moments.squares();
                quadratic(moments, &priors, |class| {
                    Covariance::diagonal(squares.row(class), moments.counts[class] - 1)
                })
            }
        };
        DiscriminantFit { varying, rule }
    }

    /// Lists each learner's columns, numbered among those that vary. A plain discriminant has one learner
    /// with all.
    fn subspaces(&self, train: &TrainingSet, varying: &Varying) -> Vec<Vec<usize>> {
        let Some(learners) = self.learners else { return vec![(0..varying.columns.len()).collect()] };
        let renumber = |columns: Vec<usize>| {
            columns.iter().filter_map(|j| varying.columns.binary_search(j).ok()).collect()
        };
        subspace::draw(train, learners, self.predictors).into_iter().map(renumber).collect()
    }
}

/// Fits a linear discriminant to some columns. Every subspace takes its covariance from the one scatter
/// matrix.
fn pooled_linear(moments: &Moments, priors: &[f64], columns: &[usize]) -> Linear {
    let degrees_of_freedom = moments.degrees_of_freedom();
    linear_scores(moments, priors, columns, |means| {
        if degrees_of_freedom < columns.len() {
            return Covariance::solve_wide(
                moments.residuals.take_columns(columns).view(),
                degrees_of_freedom,
                means,
            );
        }
        let scatter = Matrix::from_fn(columns.len(), columns.len(), |i, j| {
            moments.scatter().row(columns[i])[columns[j]]
        });
        Covariance::full(scatter, degrees_of_freedom).solve(means)
    })
}

/// Fits a linear discriminant with pooled variances and no correlations.
fn diagonal_linear(moments: &Moments, priors: &[f64]) -> Linear {
    let by_class = moments.squares();
    let columns: Vec<usize> = (0..by_class.columns()).collect();
    let squares: Vec<f64> = columns.iter().map(|&j| by_class.column(j).sum()).collect();
    let covariance = Covariance::diagonal(&squares, moments.degrees_of_freedom());
    linear_scores(moments, priors, &columns, |means| covariance.solve(means))
}

/// Returns the scores xᵀΣ⁻¹μₖ − ½μₖᵀΣ⁻¹μₖ + ln πₖ of the classes k, on some columns. The other columns get no
/// weight. `solve` multiplies each of its rows by Σ⁻¹.
fn linear_scores(
    moments: &Moments,
    priors: &[f64],
    columns: &[usize],
    solve: impl Fn(&Matrix) -> Matrix,
) -> Linear {
    let means = moments.means.take_columns(columns);
    let solved = solve(&means);
    let mut weights = Matrix::zeros(priors.len(), moments.means.columns());
    for (weights, solved) in weights.iter_rows_mut().zip(solved.iter_rows()) {
        columns.iter().zip(solved).for_each(|(&j, &weight)| weights[j] = weight);
    }
    let intercept = |k: usize| libm::log(priors[k]) - 0.5 * linalg::dot(means.row(k), solved.row(k));
    Linear { weights, intercepts: (0..priors.len()).map(intercept).collect() }
}

/// Gives each class a normal distribution, with the covariance that `covariance_of` estimates for it.
fn quadratic(moments: &Moments, priors: &[f64], covariance_of: impl Fn(usize) -> Covariance) -> DecisionRule {
    let normal = |class: usize| ClassNormal {
        prior: priors[class],
        mean: moments.means.row(class).to_vec(),
        covariance: covariance_of(class),
    };
    DecisionRule::Quadratic((0..priors.len()).map(normal).collect())
}

/// Estimates the full covariance of one class.
fn class_covariance(moments: &Moments, class: usize) -> Covariance {
    let residuals = moments.residuals_of(class);
    let degrees_of_freedom = moments.counts[class] - 1;
    if degrees_of_freedom < residuals.ncols() {
        Covariance::wide(residuals, degrees_of_freedom)
    } else {
        Covariance::full(linalg::gram(residuals.transpose()), degrees_of_freedom)
    }
}

impl Classifier for DiscriminantFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        let z = self.varying.apply(&inputs.dense);
        match &self.rule {
            DecisionRule::Linear(learners) => {
                let mut mean = Matrix::zeros(z.rows(), learners[0].intercepts.len());
                for learner in learners {
                    linalg::add_scaled(mean.values_mut(), 1.0, learner.probabilities(&z).values());
                }
                mean.divide_by(learners.len() as f64);
                mean
            }
            DecisionRule::Quadratic(classes) => {
                let joint: Vec<Vec<f64>> = classes.iter().map(|class| class.log_joint(&z)).collect();
                let mut scores = Matrix::from_fn(z.rows(), classes.len(), |i, k| joint[k][i]);
                scores.softmax_rows();
                scores
            }
        }
    }
}

impl ClassNormal {
    /// Returns ln π − ½ ln det Σ − ½(x − μ)ᵀΣ⁻¹(x − μ) for each row x.
    fn log_joint(&self, z: &Matrix) -> Vec<f64> {
        let mut centred = z.clone();
        for row in centred.iter_rows_mut() {
            row.iter_mut().zip(&self.mean).for_each(|(x, mean)| *x -= mean);
        }
        let at_mean = libm::log(self.prior) - 0.5 * self.covariance.log_determinant;
        self.covariance
            .squared_distances(&centred)
            .into_iter()
            .map(|distance| at_mean - 0.5 * distance)
            .collect()
    }
}
