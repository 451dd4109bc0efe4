//! What train writes, beside the predictions.

use crate::record::{record, words};

words! {
    /// What a model is in a run for.
    ModelRole {
        /// It is trained here, and can be saved.
        Contestant = "contestant",
        /// It ignores the predictors, and so shows what guessing scores. Every run has one.
        Baseline = "baseline",
        /// Its predictions were made elsewhere, so it cannot be fitted again or saved.
        Outside = "outside",
        /// An existing score in a column of the table. It competes, and cannot be saved.
        Score = "score",
    }

    /// How a fit ended, from the best end to the worst.
    Status {
        Ok = "ok",
        /// The solver stopped at its iteration limit. The fit still predicts.
        Unconverged = "unconverged",
        Skipped = "skipped",
        Failed = "failed",
    }
}

record! {
    /// A model of the run, in the order of the catalogue.
    Model in "train/models.parquet" upgraded by Model::set_role {
        model: String,
        role: ModelRole,
        family: String,
        /// One line for a reader.
        description: String,
        /// The settings, as JSON.
        settings: String,
        /// Whether the scores are probabilities. Otherwise they are margins, good only for ranking.
        probabilities: bool,
        /// Whether those probabilities are meant to be taken at their word, as those of the default set are.
        calibrated: bool,
        /// Whether it gives predicted classes alone. Its scores are then NaN.
        labels_only: bool,
        /// Lower is simpler to read and to explain.
        complexity: usize,
        /// What a reader can see in a fit of its family.
        transparency: String,
        /// Whether its family could take in new rows without starting again. bakeoff always refits.
        incremental: bool,
        /// How much its family's settings matter.
        parameters: String,
        /// How its family takes categories and missing values.
        attributes: String,
    }

    /// One model trained on one split.
    Fit in "train/fits" {
        task: String,
        scheme: String,
        variant: String,
        model: String,
        repeat: usize,
        fold: usize,
        status: Status,
        reason: Option<String>,
        /// Wall time of fitting and predicting. Models that share work share its time equally.
        seconds: f64,
        /// Set for a diagnosed fit, which shares no work: the part of `seconds` spent predicting.
        predict_seconds: Option<f64>,
        /// Set for a diagnosed fit.
        training_accuracy: Option<f64>,
        /// Its score on this split by the task's default metric: accuracy, or the AUC where a class is rare.
        score: Option<f64>,
        /// Set where its scores are probabilities.
        log_loss: Option<f64>,
        /// The probability from which it called a row positive, where the run sets a threshold.
        threshold: Option<f64>,
        /// How many rows it predicted.
        test_rows: usize,
        /// A hash of the data, the split and the settings. A fit with this key is not made again.
        key: String,
    }

    /// One step of tuning a model within the training rows of a split.
    Trial in "train/trials" {
        task: String,
        scheme: String,
        variant: String,
        model: String,
        repeat: usize,
        fold: usize,
        /// From 1. The first step has the model's own settings.
        step: usize,
        /// As JSON.
        settings: String,
        /// The predictors in use, where the search is over subsets.
        predictors: Option<Vec<String>>,
        /// 1 − the metric, or the loss, on the inner folds. Null if the fit failed.
        error: Option<f64>,
        /// The least error up to this step.
        least_error: Option<f64>,
        /// A Bayesian search's estimate of the error at its best point so far.
        estimated_error: Option<f64>,
        /// Whether this step's settings predicted the test rows: in a Bayesian search, the best point.
        chosen: bool,
        /// Whether this is the first step with the least error of all: the minimum-error point.
        minimum: bool,
    }
}

impl ModelRole {
    /// Format 1 knows its baseline by name.
    pub(super) fn in_format_1(self, model: &str) -> Self {
        if model == "majority" { Self::Baseline } else { self }
    }
}

impl Model {
    pub fn is_baseline(&self) -> bool {
        self.role == ModelRole::Baseline
    }

    /// Whether it was made elsewhere, as an existing score was too, so that it cannot be saved.
    pub fn is_outside(&self) -> bool {
        matches!(self.role, ModelRole::Outside | ModelRole::Score)
    }

    pub fn is_ensemble(&self) -> bool {
        self.family == "ensemble"
    }

    fn set_role(&mut self) {
        self.role = self.role.in_format_1(&self.model);
    }
}

impl Fit {
    /// Whether it is timed alone and scored on its training rows, given the scheme that the run diagnoses.
    pub fn is_diagnosed(&self, scheme: Option<&str>) -> bool {
        Some(&*self.scheme) == scheme && self.variant == crate::NONE && self.repeat == 0
    }

    pub fn has_predictions(&self) -> bool {
        self.test_rows > 0
    }

    /// What tells it from the other fits of its task.
    pub fn address(&self) -> (&str, &str, &str, usize, usize) {
        (&self.scheme, &self.variant, &self.model, self.repeat, self.fold)
    }
}
