//! What evaluate writes about the study itself: who was in it, whether they were enough, and what each predictor
//! or set of predictors adds.

use crate::Record;
use crate::record::{record, words};

/// Where evaluate writes the records of a type that are about the external table.
pub fn external_path<R: Record>() -> String {
    R::PATH.replacen("evaluate/", "evaluate/external/", 1)
}

words! {
    /// Where the R² of a sample-size calculation comes from.
    RSquaredSource {
        /// 15% of the greatest that the outcome's prevalence allows.
        Assumed = "assumed",
        /// The least log loss of any model on held-out rows.
        HeldOut = "held-out",
    }
}

record! {
    /// The leading model among those that saw one set of predictors. An existing score is a set of its own.
    SetScore in "evaluate/feature_set_scores.parquet" {
        task: String,
        set: String,
        /// How many predictors it has. Null for an existing score.
        predictors: Option<usize>,
        model: String,
        metric: String,
        value: Option<f64>,
        low: Option<f64>,
        high: Option<f64>,
    }

    /// The score with the set of predictors `a`, less that with `b`, on the same rows.
    SetDifference in "evaluate/feature_sets.parquet" {
        task: String,
        a: String,
        b: String,
        metric: String,
        difference: f64,
        /// The interval and p allow for choosing the best model within each set.
        low: f64,
        high: f64,
        p: f64,
        /// Holm's, over the task's pairs of sets.
        p_adjusted: f64,
    }

    /// The winner's score on the rows of one subject or site, who goes unnamed. They are in order of `value`.
    SubjectScore in "evaluate/subject_scores.parquet" {
        task: String,
        model: String,
        /// The column that names the subjects.
        column: String,
        metric: String,
        value: f64,
    }

    /// A cell of the table that describes the rows: a summary of a column, or the count of one of its levels.
    /// Cells that could point to a person are left out.
    Characteristic in "evaluate/characteristics.parquet" {
        task: String,
        /// Null for the count of the rows themselves.
        column: Option<String>,
        level: Option<String>,
        /// The class whose rows are described. Null for all rows.
        class: Option<String>,
        /// The rows that have a value, or that have this level.
        n: usize,
        /// The share of this level among the rows that have a value.
        share: Option<f64>,
        missing: usize,
        mean: Option<f64>,
        sd: Option<f64>,
        q1: Option<f64>,
        median: Option<f64>,
        q3: Option<f64>,
        /// For the external table: its mean or share less the task's own, in pooled standard deviations.
        standardised_difference: Option<f64>,
    }

    /// A term of an unpenalised logistic regression of the positive class on the predictors.
    OddsRatio in "evaluate/odds_ratios.parquet" {
        task: String,
        column: String,
        /// Null for a number, whose ratio is for one unit more.
        level: Option<String>,
        /// Whether the other levels of its column are compared with this one.
        reference: bool,
        /// Null for a reference level, and where the rows allow no finite estimate.
        ratio: Option<f64>,
        low: Option<f64>,
        high: Option<f64>,
        p: Option<f64>,
        /// The rows of the fit, which are those with no missing value.
        rows: usize,
    }

    /// The rows that a regression model of two classes needs, by the criteria of Riley et al. (2019).
    SampleSize in "evaluate/sample_sizes.parquet" {
        task: String,
        source: RSquaredSource,
        /// Cox and Snell's.
        r_squared: f64,
        /// One for each number, and for each level of a category beyond its first.
        parameters: usize,
        prevalence: f64,
        /// For coefficients that need shrinking by at most 10%.
        for_shrinkage: usize,
        /// For an apparent Nagelkerke's R² within 0.05 of the true one.
        for_optimism: usize,
        /// For the overall risk to within 0.05.
        for_overall_risk: usize,
        /// The greatest of the three.
        needed: usize,
    }

    /// A leading model's score on held-out rows, after training on some number of rows.
    LearningPoint in "evaluate/learning_curve.parquet" {
        task: String,
        model: String,
        metric: String,
        /// The share of each fold's training rows that it trained on.
        share: f64,
        /// About how many rows that is.
        rows: usize,
        value: f64,
        low: Option<f64>,
        high: Option<f64>,
    }
}
