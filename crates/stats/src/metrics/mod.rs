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
//! let [low, high] = design.units.confidence(0.05).interval(Metric::ACCURACY, score).unwrap();
//! assert!(low < 0.5 && high > 0.95);
//! # Ok::<(), stats::metrics::Undefined>(())
//! ```

mod confusion;
pub mod curves;
mod design;
mod interval;
mod losses;
pub(crate) mod ranking;
mod recalibration;
mod retrieval;
mod scorer;
mod units;

pub use confusion::Confusion;
use confusion::{Average, Margins, Rate};
pub use design::{Design, Fold, Predicted};
pub use interval::Confidence;
pub use retrieval::Retrieved;
pub use scorer::Scorer;
pub use units::{Linearised, Score, Units};

/// A way to score predictions.
#[derive(Clone, Copy, Debug)]
pub struct Metric {
    /// Its name in flags and files.
    pub name: &'static str,
    /// Its name in a sentence.
    pub label: &'static str,
    /// Whether it reads best as a percentage.
    pub percent: bool,
    /// The least and the greatest value that it can take.
    pub range: [f64; 2],
    /// Whether a higher value is the better one.
    pub higher_is_better: bool,
    /// The scale on which its error is about normal.
    pub scale: Scale,
    /// About how far two models' values lie apart on a unit where they disagree.
    pub disagreement: f64,
    formula: Formula,
}

/// How a metric's interval is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// As for a proportion, whose variance shrinks towards both ends of its range.
    Proportion,
    /// On the logarithm of a positive value with no upper bound.
    Logarithmic,
}

#[derive(Clone, Copy, Debug)]
enum Formula {
    /// A rate of one class against the rest, and how the classes are combined.
    Rate(Rate, Average),
    /// A function of the whole confusion matrix.
    Agreement(fn(&Margins) -> Result<f64, Undefined>),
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
    /// The rows do not hold enough of the classes.
    #[error("the rows do not hold enough of the classes")]
    ClassAbsent,
    /// The model never predicts one of the classes.
    #[error("the model never predicts one of the classes")]
    NeverPredicted,
    /// The model gives margins, not probabilities.
    #[error("the model gives margins, not probabilities")]
    NoProbabilities,
    /// The model gives no scores.
    #[error("the model gives no scores")]
    NoScores,
    /// It scores rankings of documents, not classes.
    #[error("it scores rankings of documents, not classes")]
    NoQueries,
}

impl Metric {
    /// The share of the predictions that are right.
    pub const ACCURACY: Self = Self::percent("accuracy", "accuracy", Formula::Agreement(confusion::accuracy));
    /// The mean of the classes' recalls.
    pub const BALANCED_ACCURACY: Self = Self::percent(
        "balanced-accuracy",
        "balanced accuracy",
        Formula::Rate(confusion::recall, Average::Macro),
    );
    /// The mean of −ln p, where p is the probability that was given to the true class.
    pub const LOG_LOSS: Self = Self::loss("log-loss", "log loss", losses::log_loss);
    /// The area under the ROC curve, averaged over the classes where there are more than two.
    pub const AUC: Self = Self::plain("auc", "AUC", Formula::Auc);
    /// Agreement with the truth beyond that of a guess with the same class shares.
    pub const KAPPA: Self = Self::correlation("kappa", "Cohen's kappa", confusion::kappa);

    /// Every metric. A line here adds one to the scores, to `--metric` and to the report.
    #[rustfmt::skip]
    pub const ALL: &[Self] = {
        use Average::{Macro, Positive, Weighted};
        use confusion::{f1, npv, precision, recall, specificity};
        &[
            Self::ACCURACY,
            Self::BALANCED_ACCURACY,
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
            Self::correlation("mcc", "Matthews correlation", confusion::mcc),
            Self::percent("sensitivity", "sensitivity", Formula::Rate(recall, Positive)),
            Self::percent("specificity", "specificity", Formula::Rate(specificity, Positive)),
            Self::percent("ppv", "positive predictive value", Formula::Rate(precision, Positive)),
            Self::percent("npv", "negative predictive value", Formula::Rate(npv, Positive)),
            Self::LOG_LOSS,
            Self::loss("brier", "Brier score", losses::brier),
        ]
    };

    /// Mean average precision.
    pub const MAP: Self = Self::of_queries("map", "MAP", |query| query.average_precision());

    /// The metrics of rankings. Each is the mean over the queries of what [`Self::of_query`] gives.
    pub const OF_QUERIES: &[Self] = &[
        Self::MAP,
        Self::of_queries("ndcg@10", "nDCG@10", |query| query.ndcg(10)),
        Self::of_queries("p@10", "P@10", |query| query.precision(10)),
        Self::of_queries("recall@100", "recall@100", |query| query.recall(100)),
        Self::of_queries("recall", "recall", |query| query.recall(usize::MAX)),
        Self::of_queries("mrr", "MRR", |query| query.reciprocal_rank()),
    ];

    /// One query's value of each metric of rankings.
    pub fn of_query(query: &Retrieved) -> impl Iterator<Item = f64> {
        Self::OF_QUERIES.iter().filter_map(|metric| match metric.formula {
            Formula::OfQuery(value) => Some(value(query)),
            _ => None,
        })
    }

    const fn plain(name: &'static str, label: &'static str, formula: Formula) -> Self {
        let (range, scale) = ([0.0, 1.0], Scale::Proportion);
        Self { name, label, percent: false, range, higher_is_better: true, scale, disagreement: 1.0, formula }
    }

    const fn percent(name: &'static str, label: &'static str, formula: Formula) -> Self {
        Self { percent: true, ..Self::plain(name, label, formula) }
    }

    const fn correlation(
        name: &'static str,
        label: &'static str,
        of: fn(&Margins) -> Result<f64, Undefined>,
    ) -> Self {
        Self { range: [-1.0, 1.0], ..Self::plain(name, label, Formula::Agreement(of)) }
    }

    const fn loss(name: &'static str, label: &'static str, of: fn(&Predicted, usize, usize) -> f64) -> Self {
        let plain = Self::plain(name, label, Formula::Loss(of));
        Self { range: [0.0, f64::INFINITY], higher_is_better: false, scale: Scale::Logarithmic, ..plain }
    }

    /// Two rankers' scores on a query typically differ by a quarter of the range.
    const fn of_queries(name: &'static str, label: &'static str, of: fn(&Retrieved) -> f64) -> Self {
        Self { disagreement: 0.25, ..Self::plain(name, label, Formula::OfQuery(of)) }
    }

    /// The metric of classification that has this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|metric| metric.name == name)
    }

    /// Signs a value, or a difference of values, so that more is better. Applied twice it changes nothing.
    pub fn signed(self, value: f64) -> f64 {
        if self.higher_is_better { value } else { -value }
    }

    /// The metric that suits a table with this many rows in each class: accuracy, unless a class is rare. Then
    /// always guessing scores about as well as any model, so it is the AUC.
    pub fn default_for(class_sizes: &[usize]) -> Self {
        if rare_class(class_sizes).is_some() { Self::AUC } else { Self::ACCURACY }
    }

    /// The best value that it can take.
    pub fn perfect(self) -> f64 {
        self.range[usize::from(self.higher_is_better)]
    }

    /// Whether it is a share of rows, or of pairs of rows, and so varies about as a binomial proportion does.
    fn is_share_of_rows(self) -> bool {
        self.range == [0.0, 1.0] && !matches!(self.formula, Formula::OfQuery(_))
    }

    /// Whether it needs probabilities, and so has no value for margins.
    pub fn needs_probabilities(self) -> bool {
        matches!(self.formula, Formula::Loss(_))
    }

    /// Whether it looks only at the predicted labels, and not at the scores.
    pub fn uses_labels(self) -> bool {
        matches!(self.formula, Formula::Rate(..) | Formula::Agreement(..))
    }

    /// Whether it also has a value for one class against the rest.
    pub fn is_of_class(self) -> bool {
        matches!(self.formula, Formula::Rate(_, Average::Positive) | Formula::Auc | Formula::AveragePrecision)
    }
}

impl PartialEq for Metric {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// The rarest class, if it has under 40% of an equal share of the rows: of two classes, under a fifth. Among more
/// classes, one with fewer than ten rows is too small to be measured, and does not count.
pub fn rare_class(class_sizes: &[usize]) -> Option<usize> {
    let (classes, rows) = (class_sizes.len(), class_sizes.iter().sum::<usize>());
    let counts = |&class: &usize| class_sizes[class] >= if classes == 2 { 1 } else { 10 };
    let rarest = (0..classes).filter(counts).min_by_key(|&class| class_sizes[class])?;
    (5 * classes * class_sizes[rarest] < 2 * rows).then_some(rarest)
}
