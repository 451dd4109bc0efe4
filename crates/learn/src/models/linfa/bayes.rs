//! linfa's Gaussian naive Bayes. Like scikit-learn's, it takes the indicators of a category as normal too.

use std::collections::BTreeMap;

use linfa::DatasetBase;
use linfa::traits::Fit;
use linfa_bayes::GaussianNb;
use ndarray::Array1;
use numeric::Matrix;
use serde::{Deserialize, Serialize};

use super::convert::{as_records, linfa_error};
use crate::models::common::normal::{add_normal_log_likelihoods, log_prior_rows};
use crate::{Result, TrainingSet};

/// What linfa learned, with a row for each class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct LinfaBayes {
    /// linfa's priors, times the class weights, which it does not take.
    priors: Vec<f64>,
    means: Matrix,
    deviations: Matrix,
}

/// The fields of linfa's `GaussianNb`. They are private, and can be read only through serde.
#[derive(Deserialize)]
struct GaussianNbFields {
    class_info: BTreeMap<usize, GaussianClassFields>,
}

#[derive(Deserialize)]
struct GaussianClassFields {
    prior: f64,
    /// The means.
    theta: Array1<f64>,
    /// The variances, with smoothing.
    sigma: Array1<f64>,
}

impl LinfaBayes {
    /// Has linfa fit `x`, which holds the rows of `train`.
    pub fn fit(x: &Matrix, train: &TrainingSet) -> Result<Self> {
        let labels: Array1<usize> = train.labels.iter().map(|&label| label as usize).collect();
        let model =
            GaussianNb::params().fit(&DatasetBase::new(as_records(x), labels)).map_err(linfa_error)?;
        let fields: GaussianNbFields =
            serde_json::to_value(&model).and_then(serde_json::from_value).map_err(linfa_error)?;
        let classes: Vec<GaussianClassFields> = fields.class_info.into_values().collect();

        // The smoothing is a share of the largest variance, so a variance is 0 only if no column varies.
        let deviation = |variance: f64| if variance > 0.0 { variance.sqrt() } else { 1.0 };
        Ok(Self {
            priors: classes
                .iter()
                .zip(&train.class_weights)
                .map(|(class, weight)| class.prior * weight)
                .collect(),
            means: Matrix::from_fn(classes.len(), x.columns(), |class, j| classes[class].theta[j]),
            deviations: Matrix::from_fn(classes.len(), x.columns(), |class, j| {
                deviation(classes[class].sigma[j])
            }),
        })
    }

    /// Returns each row's class probabilities. They are normalised in the logarithm, where linfa's own
    /// `predict_proba` overflows on an outlier.
    pub fn probabilities(&self, x: &Matrix) -> Matrix {
        let mut log_joint = log_prior_rows(&self.priors, x.rows());
        add_normal_log_likelihoods(x, &self.means, &self.deviations, &mut log_joint);
        log_joint.softmax_rows();
        log_joint
    }
}

#[cfg(test)]
mod tests {
    use linfa_bayes::NaiveBayes;

    use super::*;
    use crate::testing::{assert_close, table};

    #[test]
    fn the_copy_gives_the_probabilities_of_linfas_own_model() {
        let (train, test, _) = table("wine").halves();
        let labels: Array1<usize> = train.labels.iter().map(|&label| label as usize).collect();
        let original = GaussianNb::params().fit(&DatasetBase::new(as_records(train.x()), labels)).unwrap();
        let (expected, _) = original.predict_proba(as_records(&test.dense));
        let found = LinfaBayes::fit(train.x(), &train).unwrap().probabilities(&test.dense);
        assert_close(found.values(), &Vec::from_iter(expected), 1e-12);
    }
}
