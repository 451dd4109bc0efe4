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
        /// How many rows it predicted.
        test_rows: usize,
        /// A hash of the data, the split and the settings. A fit with this key is not made again.
        key: String,
    }
}

impl Fit {
    pub const OK: &str = "ok";
    pub const UNCONVERGED: &str = "unconverged";
    pub const FAILED: &str = "failed";
    pub const SKIPPED: &str = "skipped";

    pub fn has_predictions(&self) -> bool {
        self.test_rows > 0
    }

    /// What tells it from the other fits of its task.
    pub fn address(&self) -> (&str, &str, &str, usize, usize) {
        (&self.scheme, &self.variant, &self.model, self.repeat, self.fold)
    }
}
