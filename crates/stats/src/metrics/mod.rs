//! Classification metrics, each with the variance that gives its interval.
//!
//! A metric is linearised around its value: every unit (a row with all its repeats, or a subject) gets
//! an *influence*, its share of the metric's error. The squares of the influences sum to the variance
//! that a bootstrap over units would find, at the price of one pass.
//!
//! ```
//! use stats::metrics::{Design, Metric, Predicted, Scorer};
//!
//! let design = Design::single(2, Some(1), vec![0, 0, 0, 1, 1]);
//! let predicted = Predicted { labels: vec![0, 0, 1, 1, 1], ..Predicted::default() };
//! let score = Scorer::new(&design, &predicted).score(Metric::ACCURACY)?;
//! assert_eq!(score.value, 0.8);
//!
//! let [low, high] = design.confidence(0.05).interval(Metric::ACCURACY, score).unwrap();
//! assert!(low < 0.5 && high > 0.95);
//! # Ok::<(), stats::metrics::Undefined>(())
//! ```

mod confusion;
mod design;
mod interval;
mod losses;
pub(crate) mod ranking;
mod retrieval;
mod scorer;

pub use confusion::Confusion;
use confusion::{Average, Margins, Rate};
pub use design::{Design, Fold, Predicted};
pub use interval::Confidence;
pub use retrieval::Retrieved;
pub use scorer::{Score, Scorer};

/// A way to score predictions.
#[derive(Clone, Copy, Debug)]
pub struct Metric {
    pub name: &'static str,
    /// Its name in a sentence.
    pub label: &'static str,
    /// Whether it reads best as a percentage.
    pub percent: bool,
    formula: Formula,
}

#[derive(Clone, Copy, Debug)]
enum Formula {
    /// A rate of one class against the rest, and how the classes are combined.
    Rate(Rate, Average),
    /// A function of the whole confusion matrix, and the least value that it can take.
    Agreement(fn(&Margins) -> Result<f64, Undefined>, f64),
    Auc,
    AveragePrecision,
    /// The mean of a loss, which is given the predictions, an index into them and the true class.
    Loss(fn(&Predicted, usize, usize) -> f64),
    /// The mean over queries of a value from 0 to 1.
    OfQuery(fn(&Retrieved) -> f64),
}

/// Why a metric has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Undefined {
    #[error("the rows do not hold enough of the classes")]
    ClassAbsent,
    #[error("the model never predicts one of the classes")]
    NeverPredicted,
    #[error("the model gives margins, not probabilities")]
    NoProbabilities,
    #[error("the model gives no scores")]
    NoScores,
}

impl Metric {
    pub const ACCURACY: Self =
        Self::percent("accuracy", "accuracy", Formula::Agreement(confusion::accuracy, 0.0));
    pub const AUC: Self = Self::plain("auc", "AUC", Formula::Auc);
    pub const KAPPA: Self = Self::plain("kappa", "Cohen's kappa", Formula::Agreement(confusion::kappa, -1.0));

    /// Every metric. A line here adds one to the scores, to `--metric` and to the report.
    #[rustfmt::skip]
    pub const ALL: &[Self] = {
        use Average::{Macro, Positive, Weighted};
        use confusion::{f1, npv, precision, recall, specificity};
        &[
            Self::ACCURACY,
            Self::percent("balanced-accuracy", "balanced accuracy", Formula::Rate(recall, Macro)),
            Self::AUC,
            Self::plain("average-precision", "average precision", Formula::AveragePrecision),
            Self::percent("precision", "precision", Formula::Rate(precision, Positive)),
            Self::percent("recall", "recall", Formula::Rate(recall, Positive)),
            Self::percent("f1", "F1", Formula::Rate(f1, Positive)),
            Self::percent("precision-macro", "macro precision", Formula::Rate(precision, Macro)),
            Self::percent("recall-macro", "macro recall", Formula::Rate(recall, Macro)),
            Self::percent("f1-macro", "macro F1", Formula::Rate(f1, Macro)),
            Self::percent("precision-weighted", "weighted precision", Formula::Rate(precision, Weighted)),
            Self::percent("recall-weighted", "weighted recall", Formula::Rate(recall, Weighted)),
            Self::percent("f1-weighted", "weighted F1", Formula::Rate(f1, Weighted)),
            Self::KAPPA,
            Self::plain("mcc", "Matthews correlation", Formula::Agreement(confusion::mcc, -1.0)),
            Self::percent("sensitivity", "sensitivity", Formula::Rate(recall, Positive)),
            Self::percent("specificity", "specificity", Formula::Rate(specificity, Positive)),
            Self::percent("ppv", "positive predictive value", Formula::Rate(precision, Positive)),
            Self::percent("npv", "negative predictive value", Formula::Rate(npv, Positive)),
            Self::plain("log-loss", "log loss", Formula::Loss(losses::log_loss)),
            Self::plain("brier", "Brier score", Formula::Loss(losses::brier)),
        ]
    };

    pub const MAP: Self = Self::plain("map", "MAP", Formula::OfQuery(|query| query.average_precision()));

    /// The metrics of rankings. To be scored by them, a design has a row for each query, and a model's
    /// `scores` hold what [`Self::of_query`] gave: a list for each metric, in this order.
    pub const OF_QUERIES: &[Self] = &[
        Self::MAP,
        Self::plain("ndcg@10", "nDCG@10", Formula::OfQuery(|query| query.ndcg(10))),
        Self::plain("p@10", "P@10", Formula::OfQuery(|query| query.precision(10))),
        Self::plain("recall@100", "recall@100", Formula::OfQuery(|query| query.recall(100))),
        Self::plain("recall", "recall", Formula::OfQuery(|query| query.recall(usize::MAX))),
        Self::plain("mrr", "MRR", Formula::OfQuery(|query| query.reciprocal_rank())),
    ];

    /// One query's value of each metric of rankings.
    pub fn of_query(query: &Retrieved) -> impl Iterator<Item = f64> {
        Self::OF_QUERIES.iter().filter_map(|metric| match metric.formula {
            Formula::OfQuery(value) => Some(value(query)),
            _ => None,
        })
    }

    pub fn is_of_queries(self) -> bool {
        matches!(self.formula, Formula::OfQuery(_))
    }

    /// A metric of rankings' value on each query.
    pub fn by_query(self, predicted: &Predicted) -> &[f64] {
        let place = Self::OF_QUERIES.iter().position(|&metric| metric == self);
        &predicted.scores[place.expect("it is a metric of rankings")]
    }

    const fn percent(name: &'static str, label: &'static str, formula: Formula) -> Self {
        Self { name, label, percent: true, formula }
    }

    const fn plain(name: &'static str, label: &'static str, formula: Formula) -> Self {
        Self { name, label, percent: false, formula }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|metric| metric.name == name)
    }

    pub fn higher_is_better(self) -> bool {
        !matches!(self.formula, Formula::Loss(_))
    }

    /// A value, or a difference of values, signed so that more is better. Applied twice it changes nothing.
    pub fn merit(self, value: f64) -> f64 {
        if self.higher_is_better() { value } else { -value }
    }

    /// Whether it looks only at the predicted labels, and not at the scores.
    pub fn uses_labels(self) -> bool {
        matches!(self.formula, Formula::Rate(..) | Formula::Agreement(..))
    }

    /// Whether it also has a value for one class against the rest.
    pub fn is_of_class(self) -> bool {
        matches!(self.formula, Formula::Rate(_, Average::Positive) | Formula::Auc | Formula::AveragePrecision)
    }

    /// The least and the greatest value that it can take.
    pub fn range(self) -> [f64; 2] {
        match self.formula {
            Formula::Agreement(_, least) => [least, 1.0],
            Formula::Loss(_) => [0.0, f64::INFINITY],
            _ => [0.0, 1.0],
        }
    }
}

impl PartialEq for Metric {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
