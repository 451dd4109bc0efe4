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
use crate::{Cache, Classifier, Inputs, Learner, Preset, Result, Scored, Shape, TrainingSet};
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiscriminantFit {
    varying: Varying,
    rule: DecisionRule,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum DecisionRule {
    /// The learners' probabilities are averaged. A plain discriminant has one.
    Linear(Vec<Linear>),
    /// One for each class.
    Quadratic(Vec<Normal>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Normal {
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

    fn fit_and_score(models: &[&Self], train: &TrainingSet, test: &Inputs, _: &Cache) -> Vec<Result<Scored>> {
        let (varying, z) = Varying::fit(train, true);
        let moments = Moments::new(&z, train);
        let fits = models.iter().map(|model| model.fit_moments(train, varying.clone(), &moments));
        fits.map(|fit| Ok(Scored::of(&fit, test))).collect()
    }
}

impl Discriminant {
    fn search_space(&self, _: Shape) -> Vec<Dimension> {
        use CovarianceForm::{DiagonalLinear, DiagonalQuadratic, Linear, Quadratic};
        vec![Dimension::choice("form", [Linear, Quadratic, DiagonalLinear, DiagonalQuadratic])]
    }

    fn fit_moments(&self, train: &TrainingSet, varying: Varying, moments: &Moments) -> DiscriminantFit {
        let priors = train.priors();
        let all: Vec<usize> = (0..varying.columns.len()).collect();
        let rule = match self.form {
            CovarianceForm::Linear => {
                let learner = |columns: &Vec<usize>| {
                    linear(moments, &priors, columns, |means| solve_pooled(moments, columns, means))
                };
                DecisionRule::Linear(
                    self.subspaces(train, &varying).unwrap_or(vec![all]).iter().map(learner).collect(),
                )
            }
            CovarianceForm::DiagonalLinear => {
                let by_class = moments.squares();
                let squares: Vec<f64> = all.iter().map(|&j| by_class.column(j).sum()).collect();
                let covariance = Covariance::diagonal(&squares, moments.degrees());
                DecisionRule::Linear(vec![linear(moments, &priors, &all, |means| covariance.solve(means))])
            }
            CovarianceForm::Quadratic => quadratic(moments, &priors, |class, degrees| {
                let residuals = moments.residuals_of(class);
                if degrees < all.len() {
                    Covariance::wide(residuals, degrees)
                } else {
                    Covariance::full(linalg::gram(residuals.transpose()), degrees)
                }
            }),
            CovarianceForm::DiagonalQuadratic => {
                let squares = moments.squares();
                quadratic(moments, &priors, |class, degrees| {
                    Covariance::diagonal(squares.row(class), degrees)
                })
            }
        };
        DiscriminantFit { varying, rule }
    }

    /// Each learner's columns, numbered among those that vary.
    fn subspaces(&self, train: &TrainingSet, varying: &Varying) -> Option<Vec<Vec<usize>>> {
        let renumber = |columns: Vec<usize>| {
            columns.iter().filter_map(|j| varying.columns.binary_search(j).ok()).collect()
        };
        Some(subspace::draw(train, self.learners?, self.predictors).into_iter().map(renumber).collect())
    }
}

/// Σ⁻¹x, with Σ the within-class covariance of some columns. Every subspace cuts its own from one scatter matrix.
fn solve_pooled(moments: &Moments, columns: &[usize], x: &Matrix) -> Matrix {
    if moments.degrees() < columns.len() {
        return Covariance::solve_wide(moments.residuals.take_columns(columns).view(), moments.degrees(), x);
    }
    let cell = |i: usize, j: usize| moments.scatter().row(columns[i])[columns[j]];
    Covariance::full(Matrix::from_fn(columns.len(), columns.len(), cell), moments.degrees()).solve(x)
}

/// The score of class k is xᵀΣ⁻¹μₖ − ½μₖᵀΣ⁻¹μₖ + ln πₖ. Other columns get no weight.
fn linear(moments: &Moments, priors: &[f64], columns: &[usize], solve: impl Fn(&Matrix) -> Matrix) -> Linear {
    let means = moments.means.take_columns(columns);
    let solved = solve(&means);
    let mut weights = Matrix::zeros(priors.len(), moments.means.columns());
    for (weights, solved) in weights.iter_rows_mut().zip(solved.iter_rows()) {
        columns.iter().zip(solved).for_each(|(&j, &weight)| weights[j] = weight);
    }
    let intercept = |k: usize| libm::log(priors[k]) - 0.5 * linalg::dot(means.row(k), solved.row(k));
    Linear { weights, intercepts: (0..priors.len()).map(intercept).collect() }
}

/// `covariance` takes a class and its degrees of freedom.
fn quadratic(
    moments: &Moments,
    priors: &[f64],
    covariance: impl Fn(usize, usize) -> Covariance,
) -> DecisionRule {
    let normal = |class: usize| Normal {
        prior: priors[class],
        mean: moments.means.row(class).to_vec(),
        covariance: covariance(class, moments.counts[class] - 1),
    };
    DecisionRule::Quadratic((0..priors.len()).map(normal).collect())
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
                mean.values_mut().iter_mut().for_each(|sum| *sum /= learners.len() as f64);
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

impl Normal {
    /// ln π − ½ ln det Σ − ½(x − μ)ᵀΣ⁻¹(x − μ) for each row x.
    fn log_joint(&self, z: &Matrix) -> Vec<f64> {
        let mut centred = z.clone();
        for row in centred.iter_rows_mut() {
            row.iter_mut().zip(&self.mean).for_each(|(x, mean)| *x -= mean);
        }
        let peak = libm::log(self.prior) - 0.5 * self.covariance.log_determinant;
        self.covariance.distances(&centred).into_iter().map(|distance| peak - 0.5 * distance).collect()
    }
}
