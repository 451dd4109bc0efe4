//! The space that each family is tuned over. Where MATLAB's Classification Learner has one, it is that.

use serde::Serialize;
use serde_json::json;

use super::{Dimension, Domain};
use crate::{Preset, Settings, Shape, catalogue};

/// Each family with a space, and the model that its search starts from.
pub const TUNABLE: &[(&str, &str)] = &[
    ("discriminant", "discriminant-linear"),
    ("logistic", "logistic-l2"),
    ("bayes", "bayes-gaussian"),
    ("efficient", "efficient-svm"),
    ("kernel", "kernel-svm"),
    ("network", "network-medium"),
    ("tree", "tree-fine"),
    ("boost", "boosted-trees"),
    ("bag", "bagged-trees"),
    ("gradient-boosting", "gradient-boosting"),
    ("svm", "svm-gaussian-medium"),
    ("knn", "knn-medium"),
];

/// The model that a family's search starts from.
pub fn tuned(family: &str) -> Option<Preset<Settings>> {
    catalogue::preset(TUNABLE.iter().find(|(name, _)| *name == family)?.1)
}

pub(super) fn of(settings: &Settings, shape: Shape) -> Option<Vec<Dimension>> {
    use Domain::{Integer, LogInteger, LogReal};
    let (n, p) = (shape.rows as f64, shape.columns as f64);
    let standardise = || choice("standardise", [true, false]);
    let loss = || choice("loss", ["hinge", "logistic"]);
    let coding = || choice("coding", ["one-vs-one", "one-vs-all"]);
    let splits = || over("max_splits", LogInteger([1.0, (n - 1.0).max(2.0)])).own(n);
    let trees = || over("trees", LogInteger([10.0, 500.0]));
    let lambda = |reach: f64| over("lambda", LogReal([1.0 / reach / n, reach / n])).own(1.0 / n);
    let scale = || over("scale", LogReal([1e-3, 1e3])).own(p.sqrt());
    let mut dimensions = match settings {
        Settings::Discriminant(_) => {
            vec![choice("form", ["linear", "quadratic", "diagonal-linear", "diagonal-quadratic"])]
        }
        Settings::Logistic(_) => vec![over("c", LogReal([1e-4, 1e4])).own(1e4), standardise()],
        Settings::Bayes(_) => vec![choice(
            "kernel",
            [None, Some("gaussian"), Some("box"), Some("epanechnikov"), Some("triangle")],
        )],
        Settings::Efficient(_) => vec![loss(), choice("penalty", ["ridge", "lasso"]), lambda(1e5), coding()],
        Settings::Kernel(_) => {
            let dimensions = over("dimensions", LogInteger([100.0, 10_000.0])).own(32.0 * p);
            vec![loss(), dimensions, lambda(1e3), scale(), standardise(), coding()]
        }
        Settings::Network(network) => {
            // The choice lays out the layers, and the three dimensions after it set their widths.
            let first = network.hidden.first().copied().unwrap_or(1);
            let depths = [vec![first], vec![first; 2], vec![first; 3]];
            let width = |layer: usize| {
                over(&format!("hidden.{layer}"), LogInteger([1.0, 300.0])).when("hidden", &depths[layer..])
            };
            let activation = choice("activation", ["relu", "tanh", "sigmoid", "none"]);
            vec![
                choice("hidden", &depths),
                width(0),
                width(1),
                width(2),
                activation,
                lambda(1e5),
                standardise(),
            ]
        }
        Settings::GradientBoosting(_) => vec![
            over("learning_rate", LogReal([0.02, 0.3])),
            over("max_leaves", LogInteger([2.0, 128.0])),
            over("min_leaf", LogInteger([1.0, 100.0])).own(20.0),
            over("l2", LogReal([1e-3, 100.0])),
        ],
        Settings::Tree(_) => vec![splits(), choice("criterion", ["gini", "deviance", "twoing"])],
        Settings::Boost(_) => {
            let methods = choice("method", ["adaboost", "rusboost", "gentleboost", "logitboost"]);
            vec![methods, trees(), over("learning_rate", LogReal([1e-3, 1.0])), splits()]
        }
        Settings::Bag(_) => {
            vec![trees(), splits(), over("columns_per_split", Integer([1.0, p.max(2.0)])).own(p.sqrt())]
        }
        Settings::Svm(_) => {
            let kernel = choice("kernel", ["gaussian", "linear", "polynomial"]);
            let degree = choice("degree", [2, 3]).when("kernel", ["polynomial"]);
            vec![
                kernel,
                degree,
                over("c", LogReal([1e-3, 1e3])),
                scale().when("kernel", ["gaussian"]),
                standardise(),
                coding(),
            ]
        }
        Settings::Knn(_) => {
            let metrics = [
                "euclidean",
                "city-block",
                "chebyshev",
                "cubic",
                "mahalanobis",
                "cosine",
                "correlation",
                "spearman",
                "hamming",
                "jaccard",
            ];
            let weighting = choice("weighting", ["equal", "inverse", "inverse-square"]);
            vec![
                over("k", LogInteger([1.0, (n / 2.0).round().max(2.0)])),
                choice("metric", metrics),
                weighting,
                standardise(),
            ]
        }
        _ => return None,
    };
    dimensions.retain(|dimension| dimension.key != "coding" || shape.classes > 2);
    Some(dimensions)
}

fn over(key: &str, over: Domain) -> Dimension {
    Dimension { key: key.into(), over, when: Default::default(), own: None }
}

fn choice(key: &str, choices: impl IntoIterator<Item = impl Serialize>) -> Dimension {
    over(key, Domain::Choices(choices.into_iter().map(|choice| json!(choice)).collect()))
}

impl Dimension {
    fn own(self, number: f64) -> Self {
        Self { own: Some(number), ..self }
    }

    fn when(mut self, key: &str, choices: impl IntoIterator<Item = impl Serialize>) -> Self {
        self.when.insert(key.into(), choices.into_iter().map(|choice| json!(choice)).collect());
        self
    }
}
