//! Naive Bayes: within a class the predictors are taken to be independent, so their log-likelihoods add.

mod density;
mod gaussian;

use numeric::Matrix;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::density::Density;
pub use self::density::DensityKernel;
use self::gaussian::Gaussians;
use crate::grouping::split_by_id;
use crate::models::common::normal::log_prior_rows;
use crate::models::common::varying::varies;
use crate::search_space::Dimension;
use crate::{
    Classifier, DefaultSearch, FamilyFacts, FamilyRole, Inputs, Learner, Preset, Result, Shape, TrainingSet,
};

/// Naive Bayes. Categories are multinomial, whatever the settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Bayes {
    /// Estimate each number's density with this kernel. If unset, each number is normal.
    pub kernel: Option<DensityKernel>,
    /// Sets the spread of a number that is constant within a class. If true, it follows that number's own
    /// spread. Otherwise a normal gets a billionth of the largest variance, and a kernel gets a bandwidth of
    /// 1.
    pub standardise: bool,
}

/// A fitted [`Bayes`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BayesFit {
    priors: Vec<f64>,
    /// The levels of the categories.
    indicators: Vec<Indicator>,
    /// The numbers, if they are taken to be normal.
    gaussians: Option<Gaussians>,
    /// The numbers, if their densities are estimated with a kernel.
    #[serde(rename = "smoothed")]
    kernel_columns: Vec<KernelColumn>,
}

/// One level of a category.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Indicator {
    column: usize,
    /// The level's log probability in each class, with Laplace's smoothing:
    /// ln((count + 1) / (rows + levels)).
    #[serde(rename = "log_shares")]
    log_probabilities: Vec<f64>,
}

/// One number, with its density in each class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct KernelColumn {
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
        let per_cell = match self.kernel {
            None => 1e-8 + 1e-9 * k,
            Some(DensityKernel::Gaussian) => 4e-8 + 2e-9 * k,
            Some(_) => 6e-8 + 5e-11 * n,
        };
        n * p * per_cell
    }

    fn memory(&self, shape: Shape) -> f64 {
        2.0 * shape.bytes()
    }

    fn fit(&self, train: &TrainingSet) -> Result<BayesFit> {
        let (numbers, levels): (Vec<usize>, Vec<usize>) =
            (0..train.terms.len()).partition(|&j| train.terms[j].level.is_none());
        let numbers: Vec<usize> = numbers.into_iter().filter(|&j| varies(train, j)).collect();
        let indicators = Indicator::fit(train, &levels);
        let mut fit =
            BayesFit { priors: train.priors(), indicators, gaussians: None, kernel_columns: Vec::new() };
        match self.kernel {
            _ if numbers.is_empty() => {}
            None => fit.gaussians = Some(Gaussians::fit(train, numbers, self.standardise)),
            Some(kernel) => {
                fit.kernel_columns =
                    numbers.par_iter().map(|&column| self.fit_kernel_column(train, column, kernel)).collect();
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

    fn fit_kernel_column(&self, train: &TrainingSet, column: usize, kernel: DensityKernel) -> KernelColumn {
        let by_class = split_by_id(train.x().column(column), &train.labels, train.classes);
        let default_bandwidth = if self.standardise { train.scaler().deviations[column] } else { 1.0 };
        let densities = by_class.into_iter().map(|values| Density::fit(values, kernel, default_bandwidth));
        KernelColumn { column, densities: densities.collect() }
    }
}

impl Indicator {
    /// Counts the rows of each class that have each of these indicator columns set.
    fn fit(train: &TrainingSet, columns: &[usize]) -> Vec<Self> {
        let mut counts = Matrix::zeros(train.classes, columns.len());
        for (row, &class) in train.x().iter_rows().zip(&train.labels) {
            counts.row_mut(class as usize).iter_mut().zip(columns).for_each(|(count, &j)| *count += row[j]);
        }
        let class_counts = train.class_counts();
        let indicator = |(index, &column): (usize, &usize)| {
            let levels = train.levels[train.terms[column].predictor].map_or(0.0, f64::from);
            let log_probability =
                |(count, &rows): (f64, &usize)| libm::log((count + 1.0) / (rows as f64 + levels));
            Self {
                column,
                log_probabilities: counts.column(index).zip(&class_counts).map(log_probability).collect(),
            }
        };
        columns.iter().enumerate().map(indicator).collect()
    }
}

impl Classifier for BayesFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        let x = &inputs.dense;
        let mut log_joint = log_prior_rows(&self.priors, x.rows());
        for (log_joint, row) in log_joint.iter_rows_mut().zip(x.iter_rows()) {
            // A level that was never seen sets no indicator, and so says nothing.
            for indicator in self.indicators.iter().filter(|indicator| row[indicator.column] != 0.0) {
                add_to(log_joint, &indicator.log_probabilities);
            }
        }
        if let Some(gaussians) = &self.gaussians {
            gaussians.add_log_likelihoods(x, &mut log_joint);
        }
        for column in &self.kernel_columns {
            column.add_log_likelihoods(x, &mut log_joint);
        }
        log_joint.softmax_rows();
        log_joint
    }
}

impl KernelColumn {
    /// Adds each row's log density under each class to `log_joint`. Each is evaluated once for each distinct
    /// value.
    fn add_log_likelihoods(&self, x: &Matrix, log_joint: &mut Matrix) {
        let values: Vec<f64> = x.column(self.column).collect();
        let mut rows: Vec<usize> = (0..values.len()).collect();
        rows.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
        let equal_rows = rows.chunk_by(|&a, &b| values[a] == values[b]);
        let points: Vec<f64> = equal_rows.clone().map(|rows| values[rows[0]]).collect();
        let by_class: Vec<Vec<f64>> =
            self.densities.iter().map(|density| density.log_densities(&points)).collect();

        let mut relative = vec![0.0; by_class.len()];
        for (point, rows) in equal_rows.enumerate() {
            // Only differences between classes count, and at an outlier their common part would swamp the
            // other columns.
            let highest = by_class.iter().map(|logs| logs[point]).fold(f64::MIN, f64::max);
            relative.iter_mut().zip(&by_class).for_each(|(relative, logs)| *relative = logs[point] - highest);
            rows.iter().for_each(|&row| add_to(log_joint.row_mut(row), &relative));
        }
    }
}

fn add_to(sums: &mut [f64], terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}
