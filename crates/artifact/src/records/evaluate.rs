//! What evaluate writes.

use super::{ModelRole, Status};
use crate::record::record;

record! {
    /// One metric of one model, from the scheme `main` and the variant `none`.
    Score in "evaluate/scores.parquet" {
        task: String,
        model: String,
        metric: String,
        /// Null where the metric is undefined or the model failed; `reason` says which.
        value: Option<f64>,
        low: Option<f64>,
        high: Option<f64>,
        reason: Option<String>,
    }

    /// A metric that the run reports.
    Metric in "evaluate/metrics.parquet" {
        metric: String,
        /// Its name in a sentence: "balanced accuracy".
        label: String,
        higher_is_better: bool,
        /// Whether it reads best as a percentage.
        percent: bool,
    }

    /// A model's place in a task, by the verdict's metric.
    Standing in "evaluate/leaderboard.parquet" upgraded by Standing::set_role {
        task: String,
        model: String,
        role: ModelRole,
        /// From 1. Null for a model without a score.
        rank: Option<usize>,
        value: Option<f64>,
        low: Option<f64>,
        high: Option<f64>,
        /// How much worse than the winner it scores, and the ends of that gap's interval.
        gap: Option<f64>,
        gap_low: Option<f64>,
        gap_high: Option<f64>,
        /// Its score by the verdict's `criterion`, where that is another metric.
        criterion_value: Option<f64>,
        /// Whether it is in the verdict's `tied`.
        tied: bool,
        /// The worst status among its fits, and the reason for it.
        status: Status,
        reason: Option<String>,
        seconds: f64,
    }

    /// A metric of one class against the rest. Beside the run's metrics, the leading models that give
    /// probabilities have a `calibration-slope` and a `calibration-intercept`.
    ClassScore in "evaluate/classes.parquet" {
        task: String,
        model: String,
        class: String,
        metric: String,
        value: Option<f64>,
        /// Set for the calibration of two classes.
        low: Option<f64>,
        high: Option<f64>,
    }

    /// A metric on another scheme than `main`, such as an external test table.
    SchemeScore in "evaluate/schemes.parquet" {
        task: String,
        scheme: String,
        model: String,
        metric: String,
        value: Option<f64>,
        low: Option<f64>,
        high: Option<f64>,
    }

    /// One statistical test of `a` against `b`.
    Comparison in "evaluate/comparisons.parquet" {
        /// Null for a test over several tasks.
        task: Option<String>,
        test: String,
        /// Both are null for a test of all models at once.
        a: Option<String>,
        b: Option<String>,
        /// The column that was tested, or the metric that was compared.
        measure: Option<String>,
        /// The column whose levels were compared, for a test between groups.
        between: Option<String>,
        /// The subgroup that was tested: `sex = F`.
        stratum: Option<String>,
        n: usize,
        statistic: Option<f64>,
        df: Option<f64>,
        /// The denominator's degrees of freedom, for an F test.
        df2: Option<f64>,
        /// Never 0: a p below the smallest normal double is given as that bound.
        p: Option<f64>,
        /// Keeps the size of a p that a double cannot hold.
        log10_p: Option<f64>,
        p_adjusted: Option<f64>,
        effect_name: Option<String>,
        effect: Option<f64>,
        low: Option<f64>,
        high: Option<f64>,
        /// The Bayesian test has these three in place of a p. They sum to 1.
        p_a_greater: Option<f64>,
        p_equivalent: Option<f64>,
        p_b_greater: Option<f64>,
        /// Whether the test counted subjects, where it would otherwise count rows.
        clustered: bool,
        /// Whether the test paired rows only within folds, as DeLong's does on cross-validated scores.
        stratified: bool,
        /// Which form of the test was used, or why it has no result.
        method: String,
    }

    /// The answer for one task.
    Verdict in "evaluate/verdicts.parquet" {
        task: String,
        metric: String,
        /// The metric that chose the winner among the models that tie, where that is not `metric`.
        criterion: Option<String>,
        best: String,
        /// The score on new rows of the winner, fitted on all rows.
        estimate: Option<f64>,
        low: Option<f64>,
        high: Option<f64>,
        /// What the estimate takes off the winner's cross-validated score, for its having been selected.
        optimism: Option<f64>,
        /// What it adds, because the saved model trains on more rows than the folds did.
        size_gain: Option<f64>,
        beats_chance: bool,
        /// A confidence set for the best model, in the order of the leaderboard. It starts with `best`.
        tied: Vec<String>,
        /// The baseline's score.
        chance: Option<f64>,
        /// The least complex model whose gap to the winner is shown to be small, or else the winner.
        simplest: String,
        /// The best model that is not an ensemble.
        best_single: Option<String>,
        /// About how many rows, subjects or queries would decide the closest tie.
        units_needed: Option<usize>,
        /// Of the whole search against shuffled labels, where the run asked for permutations.
        permutation_p: Option<f64>,
        /// Set where the winner is an outside model: the best of bakeoff's own, which is saved in its place.
        saved: Option<String>,
        /// That model's score on new rows, and the ends of its interval.
        saved_estimate: Option<f64>,
        saved_low: Option<f64>,
        saved_high: Option<f64>,
        /// The verdict in plain sentences.
        text: String,
    }

    /// A cell of a confusion matrix. Cells that are empty in every repeat are left out.
    Confusion in "evaluate/confusion.parquet" upgraded by Confusion::set_mean {
        task: String,
        model: String,
        truth: String,
        predicted: String,
        /// In the first repeat.
        count: usize,
        /// The mean count over the repeats, from which the scores follow.
        mean: f64,
    }

    /// A point of a curve, in drawing order, over all repeats. With two classes every model has a
    /// ROC and a precision-recall curve for the positive one; all other curves are for the leading models.
    CurvePoint in "evaluate/curves.parquet" {
        task: String,
        model: String,
        /// `roc`, `precision-recall`, `calibration`, `decision` (net benefit against the threshold), or
        /// `decision-all` (the same for acting on every row).
        curve: String,
        class: String,
        x: f64,
        y: f64,
        /// The interval of `y`, for the calibration of two classes.
        low: Option<f64>,
        high: Option<f64>,
    }

    /// A metric of a leading model, or of the baseline, within the rows that share a value of a column.
    Subgroup in "evaluate/subgroups.parquet" upgraded by Subgroup::set_withheld {
        task: String,
        model: String,
        column: String,
        level: String,
        rows: usize,
        /// The rows of the positive class. Null where they, or the others, are too few to show.
        positives: Option<usize>,
        /// Whether the subgroup could point to a person, so that the report leaves it out.
        withheld: bool,
        metric: String,
        value: Option<f64>,
        low: Option<f64>,
        high: Option<f64>,
    }

    /// A summary of a column, or the count of one of its common levels.
    Descriptive in "evaluate/descriptives.parquet" {
        task: String,
        column: String,
        /// Null for all rows, or the rows described: `sex = F`.
        stratum: Option<String>,
        level: Option<String>,
        n: usize,
        missing: usize,
        mean: Option<f64>,
        sd: Option<f64>,
        q1: Option<f64>,
        median: Option<f64>,
        q3: Option<f64>,
    }

    /// A model's mean rank over several tasks, for the critical-difference diagram.
    MeanRank in "evaluate/ranks.parquet" {
        model: String,
        metric: String,
        rank: f64,
        tasks: usize,
        /// Nemenyi's: mean ranks that are closer than this cannot be told apart.
        critical_difference: f64,
    }

    /// A figure of a paper beside the run's own.
    Published in "evaluate/published.parquet" {
        /// The caption of the paper's table.
        table: String,
        task: String,
        model: Option<String>,
        /// A metric; `tp`, `fn`, `fp` or `tn`; `t`, `sd` or `p` of the flattened t-test; a model's
        /// `seconds`; the `inner-accuracy` of its first search; or a simulator's truth.
        quantity: String,
        published: Option<f64>,
        reproduced: Option<f64>,
        /// The best accuracy that any classifier can have.
        ceiling: Option<f64>,
        /// Why the two cannot be compared.
        note: Option<String>,
        /// How far apart they may lie and still agree.
        tolerance: Option<f64>,
        /// Whether they lie within the figure's tolerance, where it has one.
        agrees: Option<bool>,
    }

    /// The ranking metric on the first repeat, under one strength of one damage. Strength 0 is no damage.
    Stress in "evaluate/stress.parquet" {
        task: String,
        model: String,
        damage: String,
        strength: f64,
        metric: String,
        value: Option<f64>,
        low: Option<f64>,
        high: Option<f64>,
    }

    /// A model's speed and overfitting on the first repeat.
    Diagnosis in "evaluate/diagnoses.parquet" {
        task: String,
        model: String,
        /// For one fold.
        fit_seconds: f64,
        /// In predicting.
        rows_per_second: f64,
        training_accuracy: f64,
        test_accuracy: f64,
        /// Training minus test accuracy.
        gap: f64,
    }

    /// Something that the scores show.
    ScoreFinding in "evaluate/findings.parquet" {
        task: String,
        kind: String,
        column: Option<String>,
        message: String,
    }
}

impl Verdict {
    /// The model that refit saves and explains.
    pub fn model_to_save(&self) -> &str {
        self.saved.as_ref().unwrap_or(&self.best)
    }
}

impl Standing {
    pub fn is_baseline(&self) -> bool {
        self.role == ModelRole::Baseline
    }

    fn set_role(&mut self) {
        self.role = self.role.in_format_1(&self.model);
    }
}

impl Confusion {
    fn set_mean(&mut self) {
        if self.mean == 0.0 {
            self.mean = self.count as f64;
        }
    }
}

impl Subgroup {
    fn set_withheld(&mut self) {
        self.withheld |= self.rows < crate::privacy::MIN_PEOPLE;
    }
}
