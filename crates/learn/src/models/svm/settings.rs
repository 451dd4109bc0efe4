//! The settings of a support vector machine.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::kernel::SvmKernel;
use crate::error::{require, require_positive};
use crate::models::common::multiclass::MulticlassCoding;
use crate::{Result, TrainingSet};

/// A support vector machine. Its scores are margins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Svm {
    /// The kernel: how alike two rows are taken to be.
    pub kernel: SvmKernel,
    /// The power of the polynomial kernel.
    pub degree: u32,
    /// The penalty on a row on the wrong side of the margin. A larger one fits the training rows more
    /// closely.
    pub c: f64,
    /// The s that rows are divided by: a number, or the name of a rule. scikit-learn's gamma is 1 / s².
    pub scale: KernelScale,
    /// Whether numbers are first brought to mean 0 and standard deviation 1.
    pub standardise: bool,
    /// How more than two classes are told apart.
    pub coding: MulticlassCoding,
    /// The most steps for one machine. If unset, a million, or 200 for each row if that is more.
    pub max_iterations: Option<usize>,
}

/// The kernel scale s, which rows are divided by.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "scale must be a number, or one of auto, fine, medium, coarse and variance")]
pub enum KernelScale {
    /// This number.
    Fixed(f64),
    /// A number that follows from the training rows.
    Rule(ScaleRule),
}

/// A scale that follows from the training rows, which have P predictors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ScaleRule {
    /// 1 for the linear kernel, and √P for the others.
    Auto,
    /// √P / 4.
    Fine,
    /// √P.
    Medium,
    /// 4√P.
    Coarse,
    /// s² is the number of columns times the variance of all values: scikit-learn's gamma = "scale".
    Variance,
}

impl Default for Svm {
    fn default() -> Self {
        Self {
            kernel: SvmKernel::Gaussian,
            degree: 3,
            c: 1.0,
            scale: KernelScale::Rule(ScaleRule::Auto),
            standardise: true,
            coding: MulticlassCoding::OneVsOne,
            max_iterations: None,
        }
    }
}

impl Svm {
    /// Refuses a setting that is out of range.
    pub(super) fn check_ranges(&self) -> Result<()> {
        require_positive("c", self.c)?;
        require((1..=10).contains(&self.degree), "degree must be from 1 to 10")?;
        require(self.max_iterations != Some(0), "max_iterations must be at least 1")?;
        match self.scale {
            KernelScale::Fixed(scale) => require_positive("scale", scale),
            KernelScale::Rule(_) => Ok(()),
        }
    }

    /// Returns the kernel scale for these training rows.
    pub(super) fn scale_for(&self, train: &TrainingSet) -> f64 {
        let root = (train.predictors() as f64).sqrt();
        match self.scale {
            KernelScale::Fixed(scale) => scale,
            KernelScale::Rule(ScaleRule::Auto) if self.kernel == SvmKernel::Linear => 1.0,
            KernelScale::Rule(ScaleRule::Fine) => root / 4.0,
            KernelScale::Rule(ScaleRule::Auto | ScaleRule::Medium) => root,
            KernelScale::Rule(ScaleRule::Coarse) => 4.0 * root,
            KernelScale::Rule(ScaleRule::Variance) => {
                let x = if self.standardise { train.standardised() } else { train.x() };
                let mean = x.values().iter().sum::<f64>() / x.values().len() as f64;
                let squares: f64 = x.values().iter().map(|value| (value - mean) * (value - mean)).sum();
                if squares > 0.0 { (squares / x.rows() as f64).sqrt() } else { 1.0 }
            }
        }
    }
}
