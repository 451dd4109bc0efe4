//! Support vector machines with a soft margin (Cortes and Vapnik 1995).

mod dual;
mod fit;
mod kernel;
mod points;
mod smo;
#[cfg(test)]
mod tests;
mod training;

use crate::search_space::Dimension;
use crate::{DefaultSearch, FamilyFacts, FamilyRole};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::fit::SvmFit;
use self::training::{ScaledPoints, Scaling};
use crate::error::require;
use crate::grouping::map_groups;
use crate::models::common::multiclass::MulticlassCoding;
use crate::{Cache, Inputs, Learner, Preset, Result, Scored, Shape, TrainingSet};

/// The KKT gap at which a solver stops, as in LIBSVM and MATLAB.
const TOLERANCE: f64 = 1e-3;

/// A support vector machine. Its scores are margins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Svm {
    /// How alike two rows are taken to be.
    pub kernel: SvmKernel,
    /// The power of the polynomial kernel.
    pub degree: u32,
    /// The price of a row on the wrong side of the margin. A larger one fits the training rows more closely.
    pub c: f64,
    /// The s that rows are divided by: a number, or the name of a rule. scikit-learn's gamma is 1 / s².
    pub scale: Scale,
    /// Whether numbers are first brought to mean 0 and standard deviation 1.
    pub standardise: bool,
    /// How more than two classes are told apart.
    pub coding: MulticlassCoding,
    /// The most steps for one machine. If unset, a million, or 200 for each row if that is more.
    pub max_iterations: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SvmKernel {
    /// x·z / s².
    Linear,
    /// (1 + x·z / s²) to the power of `degree`.
    Polynomial,
    /// exp(−‖x − z‖² / s²).
    Gaussian,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "scale must be a number, or one of auto, fine, medium, coarse and variance")]
pub enum Scale {
    Fixed(f64),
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
            scale: Scale::Rule(ScaleRule::Auto),
            standardise: true,
            coding: MulticlassCoding::OneVsOne,
            max_iterations: None,
        }
    }
}

impl Learner for Svm {
    type Fitted = SvmFit;

    const FACTS: FamilyFacts = FamilyFacts {
        role: FamilyRole::Classifier,
        transparency: "opaque, unless linear",
        incremental: false,
        parameters: "very sensitive to C and the scale",
        attributes: FamilyFacts::NUMBERS,
    };

    const SEARCH: Option<DefaultSearch<Self>> =
        Some(DefaultSearch { start: "svm-gaussian-medium", space: Self::search_space });

    fn presets() -> Vec<Preset<Self>> {
        let linear = Self { kernel: SvmKernel::Linear, ..Self::default() };
        let polynomial = |degree| Self { kernel: SvmKernel::Polynomial, degree, ..Self::default() };
        let gaussian = |rule| Self { scale: Scale::Rule(rule), ..Self::default() };
        let rbf = Self { standardise: false, ..gaussian(ScaleRule::Variance) };
        #[rustfmt::skip]
        let presets = [
            ("svm-linear", "a flat boundary with the widest margin", Some("Linear SVM"), 14, linear),
            ("svm-quadratic", "an SVM with a polynomial kernel of degree 2", Some("Quadratic SVM"), 50, polynomial(2)),
            ("svm-cubic", "an SVM with a polynomial kernel of degree 3", Some("Cubic SVM"), 53, polynomial(3)),
            ("svm-gaussian-fine", "an SVM with a narrow Gaussian kernel", Some("Fine Gaussian SVM"), 55, gaussian(ScaleRule::Fine)),
            ("svm-gaussian-medium", "an SVM with a Gaussian kernel of middling width", Some("Medium Gaussian SVM"), 52, gaussian(ScaleRule::Medium)),
            ("svm-gaussian-coarse", "an SVM with a wide Gaussian kernel", Some("Coarse Gaussian SVM"), 51, gaussian(ScaleRule::Coarse)),
            ("svm-rbf", "scikit-learn's default SVM: a Gaussian kernel, not standardised", None, 54, rbf),
        ];
        presets
            .map(|(name, description, matlab, complexity, settings)| Preset {
                name,
                description,
                matlab,
                complexity,
                settings,
            })
            .into()
    }

    fn check(&self) -> Result<()> {
        let is_positive = |value: f64| value.is_finite() && value > 0.0;
        require(is_positive(self.c), "c must be a number above 0")?;
        require((1..=10).contains(&self.degree), "degree must be from 1 to 10")?;
        require(self.max_iterations != Some(0), "max_iterations must be at least 1")?;
        match self.scale {
            Scale::Fixed(scale) => require(is_positive(scale), "scale must be a number above 0"),
            Scale::Rule(_) => Ok(()),
        }
    }

    fn gives_probabilities(&self) -> bool {
        false
    }

    fn reads_sequences(&self) -> bool {
        false
    }

    fn cost(&self, shape: Shape) -> f64 {
        let (rows, columns) = (shape.rows as f64, shape.columns as f64);
        let classes = shape.classes as f64;
        // How often each row takes part, and each pair of rows.
        let (turns, meetings) = match self.coding {
            MulticlassCoding::OneVsAll if shape.classes > 2 => (classes, 0.5 * classes),
            _ => (classes - 1.0, 1.0),
        };
        let setting_up = rows * turns * (50.0 + columns) * 5e-9;
        let solving = match (self.kernel, self.scale) {
            (SvmKernel::Linear, _) => rows * (50.0 + columns) * 6e-8,
            (SvmKernel::Gaussian, Scale::Rule(ScaleRule::Fine)) => rows * rows * (50.0 + columns) * 3e-11,
            _ => rows * rows * (50.0 + columns) * 1e-11,
        };
        setting_up + solving * meetings * self.c.max(1.0).sqrt()
    }

    /// The rows in three forms, and a weight for each row in each machine that it takes part in.
    fn memory(&self, shape: Shape) -> f64 {
        3.0 * shape.bytes() + 16.0 * shape.rows as f64 * shape.outputs() as f64
    }

    fn fit(&self, train: &TrainingSet) -> Result<SvmFit> {
        ScaledPoints::new(train, self.scaling()).fit(self, train)
    }

    /// Models that scale their rows alike share them, and their Gram matrix where one is kept.
    fn fit_and_score(
        models: &[&Self],
        train: &TrainingSet,
        test: &Inputs,
        cache: &Cache,
    ) -> Vec<Result<Scored>> {
        map_groups(models, Self::scaling, |scaling, relatives| {
            let prepared = cache.get_or_make(scaling, |_| true, || ScaledPoints::new(train, scaling));
            relatives.par_iter().map(|model| Ok(Scored::of(&prepared.fit(model, train)?, test))).collect()
        })
    }
}

impl Svm {
    fn search_space(&self, shape: Shape) -> Vec<Dimension> {
        use SvmKernel::{Gaussian, Linear, Polynomial};
        let scale = Dimension::log_real("scale", 1e-3, 1e3).starting_at((shape.columns as f64).sqrt());
        let mut space = vec![
            Dimension::choice("kernel", [Gaussian, Linear, Polynomial]),
            Dimension::choice("degree", [2, 3]).only_when("kernel", [Polynomial]),
            Dimension::log_real("c", 1e-3, 1e3),
            scale.only_when("kernel", [Gaussian]),
            Dimension::flag("standardise"),
        ];
        space.extend(MulticlassCoding::dimension(shape));
        space
    }

    fn scaling(&self) -> Scaling {
        match self.kernel {
            _ if self.standardise => Scaling::Standardised,
            SvmKernel::Polynomial => Scaling::Uncentred,
            SvmKernel::Linear | SvmKernel::Gaussian => Scaling::Centred,
        }
    }

    fn scale_for(&self, train: &TrainingSet) -> f64 {
        let root = (train.predictors() as f64).sqrt();
        match self.scale {
            Scale::Fixed(scale) => scale,
            Scale::Rule(ScaleRule::Auto) if self.kernel == SvmKernel::Linear => 1.0,
            Scale::Rule(ScaleRule::Fine) => root / 4.0,
            Scale::Rule(ScaleRule::Auto | ScaleRule::Medium) => root,
            Scale::Rule(ScaleRule::Coarse) => 4.0 * root,
            Scale::Rule(ScaleRule::Variance) => {
                let x = if self.standardise { train.standardised() } else { train.x() };
                let mean = x.values().iter().sum::<f64>() / x.values().len() as f64;
                let squares: f64 = x.values().iter().map(|value| (value - mean) * (value - mean)).sum();
                if squares > 0.0 { (squares / x.rows() as f64).sqrt() } else { 1.0 }
            }
        }
    }
}
