//! What train writes, beside the predictions.

use crate::cell::record;

record! {
    /// A model of the run, in the order of the catalogue.
    Model in "train/models.parquet" {
        model: String,
        family: String,
        /// One line for a reader.
        description: String,
        /// The settings, as JSON.
        settings: String,
        /// Whether the scores are probabilities. Otherwise they are margins, good only for ranking.
        probabilities: bool,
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
        /// `ok`, `unconverged` (it still predicts), `failed` or `skipped`.
        status: String,
        reason: Option<String>,
        /// Wall time of fitting and predicting. Models that share work share its time equally.
        seconds: f64,
        /// Set for a diagnosed fit, which shares no work: the part of `seconds` spent predicting.
        predict_seconds: Option<f64>,
        /// Set for a diagnosed fit.
        training_accuracy: Option<f64>,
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

impl Fit {
    pub const OK: &str = "ok";
    pub const UNCONVERGED: &str = "unconverged";
    pub const FAILED: &str = "failed";
    pub const SKIPPED: &str = "skipped";

    /// Whether it is of the first repeat of `main`, on the data as they are.
    pub fn is_first_repeat(&self) -> bool {
        self.scheme == crate::MAIN && self.variant == crate::NONE && self.repeat == 0
    }

    /// Whether it is timed alone and scored on its training rows. A collection's accuracy is that of the
    /// 80:20 split, whose test rows are sampled as the training rows are.
    pub fn is_diagnosed(&self, pipeline: &pipeline::Pipeline) -> bool {
        let is_chosen = match pipeline.ranks() {
            true => self.scheme == pipeline::Candidate::EIGHTY_TWENTY,
            false => self.is_first_repeat(),
        };
        is_chosen && pipeline.diagnoses()
    }

    pub fn has_predictions(&self) -> bool {
        self.test_rows > 0
    }

    /// What tells it from the other fits of its task.
    pub fn address(&self) -> (&str, &str, &str, usize, usize) {
        (&self.scheme, &self.variant, &self.model, self.repeat, self.fold)
    }
}
