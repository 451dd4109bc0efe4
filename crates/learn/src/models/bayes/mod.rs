//! Naive Bayes: within a class the predictors are taken to be independent, so their log-likelihoods add.

mod density;
mod gaussian;

use crate::search_space::Dimension;
use crate::{DefaultSearch, FamilyFacts, FamilyRole};
use density::Density;
use gaussian::Gaussians;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::models::common::varying::varies;
use crate::{Classifier, Inputs, Learner, Preset, Result, Shape, TrainingSet};
use numeric::Matrix;

/// Naive Bayes. Categories are multinomial, whatever the settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Bayes {
    /// Estimate each number's density with this kernel. If unset, each number is normal.
    pub kernel: Option<DensityKernel>,
    /// Whether the spread given to a number that is constant in a class follows that number's own spread.
    /// Otherwise a normal gets a billionth of the largest variance, and a kernel gets a width of 1.
    pub standardise: bool,
}

/// The shape that is put on each training value. All have the same variance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DensityKernel {
    /// A bell, which never quite reaches zero.
    Gaussian,
    /// Flat.
    Box,
    /// A parabola.
    Epanechnikov,
    /// A tent.
    Triangle,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BayesFit {
    priors: Vec<f64>,
    indicators: Vec<Indicator>,
    /// Numbers are in one of these two.
    gaussians: Option<Gaussians>,
    smoothed: Vec<Smoothed>,
}

/// One level of a category.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Indicator {
    column: usize,
    /// For each class, ln((count + 1) / (rows + levels)).
    log_shares: Vec<f64>,
}

/// One number, with its density in each class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Smoothed {
    column: usize,
    densities: Vec<Density>,
}

impl Learner for Bayes {
    type Fitted = BayesFit;

    const FACTS: FamilyFacts = FamilyFacts {
        role: FamilyRole::Classifier,
        transparency: "a density for each column",
        incremental: true,
        parameters: "none to speak of",
        attributes: "numbers and categories; missing values are filled",
    };

    const SEARCH: Option<DefaultSearch<Self>> =
        Some(DefaultSearch { start: "bayes-gaussian", space: Self::search_space });

    fn presets() -> Vec<Preset<Self>> {
        vec![
            Preset {
                name: "bayes-gaussian",
                description: "independent predictors, each normal within a class",
                matlab: Some("Gaussian Naive Bayes"),
                complexity: 20,
                settings: Self::default(),
            },
            Preset {
                name: "bayes-kernel",
                description: "independent predictors, each with a smoothed histogram for a class",
                matlab: Some("Kernel Naive Bayes"),
                complexity: 24,
                settings: Self { kernel: Some(DensityKernel::Gaussian), ..Self::default() },
            },
        ]
    }

    fn check(&self) -> Result<()> {
        Ok(())
    }

    fn gives_probabilities(&self) -> bool {
        true
    }

    fn reads_sequences(&self) -> bool {
        false
    }

    fn cost(&self, shape: Shape) -> f64 {
        let [n, p, k] = [shape.rows, shape.columns, shape.classes].map(|size| size as f64);
        let for_each_value = match self.kernel {
            None => 1e-8 + 1e-9 * k,
            Some(DensityKernel::Gaussian) => 4e-8 + 2e-9 * k,
            Some(_) => 6e-8 + 5e-11 * n,
        };
        n * p * for_each_value
    }

    fn memory(&self, shape: Shape) -> f64 {
        2.0 * shape.bytes()
    }

    fn fit(&self, train: &TrainingSet) -> Result<BayesFit> {
        let (numbers, levels): (Vec<usize>, Vec<usize>) =
            (0..train.terms.len()).partition(|&j| train.terms[j].level.is_none());
        let numbers: Vec<usize> = numbers.into_iter().filter(|&j| varies(train, j)).collect();
        let indicators = Indicator::fit(train, &levels);
        let mut fit = BayesFit { priors: train.priors(), indicators, gaussians: None, smoothed: Vec::new() };
        match self.kernel {
            _ if numbers.is_empty() => {}
            None => fit.gaussians = Some(Gaussians::fit(train, numbers, self.standardise)),
            Some(kernel) => {
                fit.smoothed = numbers.par_iter().map(|&column| self.smooth(train, column, kernel)).collect();
            }
        }
        Ok(fit)
    }
}

impl Bayes {
    fn search_space(&self, _: Shape) -> Vec<Dimension> {
        use DensityKernel::{Box, Epanechnikov, Gaussian, Triangle};
        vec![Dimension::choice(
            "kernel",
            [None, Some(Gaussian), Some(Box), Some(Epanechnikov), Some(Triangle)],
        )]
    }

    fn smooth(&self, train: &TrainingSet, column: usize, kernel: DensityKernel) -> Smoothed {
        let mut by_class = vec![Vec::new(); train.classes];
        train.x().column(column).zip(&train.labels).for_each(|(x, &class)| by_class[class as usize].push(x));
        let unit = if self.standardise { train.scaler().deviations[column] } else { 1.0 };
        Smoothed {
            column,
            densities: by_class.into_iter().map(|values| Density::fit(values, kernel, unit)).collect(),
        }
    }
}

impl Indicator {
    fn fit(train: &TrainingSet, columns: &[usize]) -> Vec<Self> {
        let mut counts = Matrix::zeros(train.classes, columns.len());
        for (row, &class) in train.x().iter_rows().zip(&train.labels) {
            counts.row_mut(class as usize).iter_mut().zip(columns).for_each(|(count, &j)| *count += row[j]);
        }
        let class_counts = train.class_counts();
        let indicator = |(place, &column): (usize, &usize)| {
            let levels = train.levels[train.terms[column].predictor].map_or(0.0, f64::from);
            let log_share = |(count, &rows): (f64, &usize)| libm::log((count + 1.0) / (rows as f64 + levels));
            Self { column, log_shares: counts.column(place).zip(&class_counts).map(log_share).collect() }
        };
        columns.iter().enumerate().map(indicator).collect()
    }
}

impl Classifier for BayesFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        let x = &inputs.dense;
        let log_priors: Vec<f64> = self.priors.iter().copied().map(libm::log).collect();
        let mut joint = Matrix::new(x.rows(), log_priors.len(), log_priors.repeat(x.rows()));
        for (joint, row) in joint.iter_rows_mut().zip(x.iter_rows()) {
            // A level that was never seen sets no indicator, and so says nothing.
            for indicator in self.indicators.iter().filter(|indicator| row[indicator.column] != 0.0) {
                add(joint, &indicator.log_shares);
            }
        }
        self.gaussians.iter().for_each(|gaussians| gaussians.add_log_likelihoods(x, &mut joint));
        self.smoothed.iter().for_each(|smoothed| smoothed.add_log_likelihoods(x, &mut joint));
        joint.softmax_rows();
        joint
    }
}

impl Smoothed {
    /// Each density is evaluated once for each distinct value.
    fn add_log_likelihoods(&self, x: &Matrix, joint: &mut Matrix) {
        let mut sorted: Vec<(f64, usize)> = x.column(self.column).zip(0..).collect();
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let groups = sorted.chunk_by(|a, b| a.0 == b.0);
        let points: Vec<f64> = groups.clone().map(|group| group[0].0).collect();
        let logs: Vec<Vec<f64>> = self.densities.iter().map(|density| density.logs(&points)).collect();
        let mut of_point = vec![0.0; logs.len()];
        for (point, group) in groups.enumerate() {
            // Only differences between classes count, and a wild value's common part would swamp the rest.
            let best = logs.iter().map(|logs| logs[point]).fold(f64::MIN, f64::max);
            of_point.iter_mut().zip(&logs).for_each(|(log, logs)| *log = logs[point] - best);
            group.iter().for_each(|&(_, row)| add(joint.row_mut(row), &of_point));
        }
    }
}

fn add(sums: &mut [f64], terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}
