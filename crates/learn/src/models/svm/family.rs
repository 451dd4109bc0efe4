//! The SVM as a family of models: its presets, its estimates and the work that its models share.

use rayon::prelude::*;

use super::fit::SvmFit;
use super::kernel::SvmKernel;
use super::settings::{KernelScale, ScaleRule, Svm};
use super::training::{ScaledPoints, Scaling};
use crate::grouping::map_groups;
use crate::models::common::multiclass::MulticlassCoding;
use crate::search_space::Dimension;
use crate::{
    Cache, DefaultSearch, FamilyFacts, FamilyRole, Inputs, Learner, LearnerScores, Preset, Result, Shape,
    TrainingSet,
};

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
        let polynomial = |degree| Self { kernel: SvmKernel::Polynomial, degree, ..Self::default() };
        let gaussian = |rule| Self { scale: KernelScale::Rule(rule), ..Self::default() };
        vec![
            Preset {
                name: "svm-linear",
                description: "a flat boundary with the widest margin",
                matlab: Some("Linear SVM"),
                complexity: 14,
                settings: Self { kernel: SvmKernel::Linear, ..Self::default() },
            },
            Preset {
                name: "svm-quadratic",
                description: "an SVM with a polynomial kernel of degree 2",
                matlab: Some("Quadratic SVM"),
                complexity: 50,
                settings: polynomial(2),
            },
            Preset {
                name: "svm-cubic",
                description: "an SVM with a polynomial kernel of degree 3",
                matlab: Some("Cubic SVM"),
                complexity: 53,
                settings: polynomial(3),
            },
            Preset {
                name: "svm-gaussian-fine",
                description: "an SVM with a narrow Gaussian kernel",
                matlab: Some("Fine Gaussian SVM"),
                complexity: 55,
                settings: gaussian(ScaleRule::Fine),
            },
            Preset {
                name: "svm-gaussian-medium",
                description: "an SVM with a Gaussian kernel of middling width",
                matlab: Some("Medium Gaussian SVM"),
                complexity: 52,
                settings: gaussian(ScaleRule::Medium),
            },
            Preset {
                name: "svm-gaussian-coarse",
                description: "an SVM with a wide Gaussian kernel",
                matlab: Some("Coarse Gaussian SVM"),
                complexity: 51,
                settings: gaussian(ScaleRule::Coarse),
            },
            Preset {
                name: "svm-gaussian",
                description: "an SVM with a Gaussian kernel of middling width, and a harder margin",
                matlab: None,
                complexity: 52,
                settings: Self { c: 5.0, ..gaussian(ScaleRule::Medium) },
            },
            Preset {
                name: "svm-rbf",
                description: "scikit-learn's default SVM: a Gaussian kernel, not standardised",
                matlab: None,
                complexity: 54,
                settings: Self { standardise: false, ..gaussian(ScaleRule::Variance) },
            },
        ]
    }

    fn check(&self) -> Result<()> {
        self.check_ranges()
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
        // In how many machines each row takes part, and about in how many each pair of rows does.
        let (machines_per_row, machines_per_pair) = match self.coding {
            MulticlassCoding::OneVsAll if shape.classes > 2 => (classes, 0.5 * classes),
            _ => (classes - 1.0, 1.0),
        };
        let setting_up = rows * machines_per_row * (50.0 + columns) * 5e-9;
        let solving = match (self.kernel, self.scale) {
            (SvmKernel::Linear, _) => rows * (50.0 + columns) * 6e-8,
            (SvmKernel::Gaussian, KernelScale::Rule(ScaleRule::Fine)) => {
                rows * rows * (50.0 + columns) * 3e-11
            }
            _ => rows * rows * (50.0 + columns) * 1e-11,
        };
        setting_up + solving * machines_per_pair * self.c.max(1.0).sqrt()
    }

    /// Counts the rows in three forms, and a weight for each row in each machine that it takes part in.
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
    ) -> Vec<Result<LearnerScores>> {
        map_groups(models, Self::scaling, |scaling, group| {
            let points = cache.get_or_make(scaling, |_| true, || ScaledPoints::new(train, scaling));
            group.par_iter().map(|model| Ok(LearnerScores::of(&points.fit(model, train)?, test))).collect()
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

    /// How the rows are scaled before the kernel sees them.
    fn scaling(&self) -> Scaling {
        match self.kernel {
            _ if self.standardise => Scaling::Standardised,
            SvmKernel::Polynomial => Scaling::Uncentred,
            SvmKernel::Linear | SvmKernel::Gaussian => Scaling::Centred,
        }
    }
}
