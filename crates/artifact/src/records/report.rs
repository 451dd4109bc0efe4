//! What report writes, beside the page, its tables and its figures.

use crate::record::record;

record! {
    /// The headline of one task, as the page shows it.
    Summary in "report/summary.parquet" {
        task: String,
        metric: String,
        best: String,
        estimate: Option<f64>,
        low: Option<f64>,
        high: Option<f64>,
        beats_chance: bool,
        text: String,
    }

    /// A point of the sweep: a model's mean score over the tasks of a series that share a value.
    SweepPoint in "report/sweep.parquet" {
        /// Empty where the pipeline names no series.
        series: String,
        /// Null for the ceiling.
        model: Option<String>,
        /// The value of the swept quantity.
        at: f64,
        score: f64,
        /// The accuracy on the training rows, where the run diagnosed its models and ranks by accuracy.
        training: Option<f64>,
        tasks: usize,
    }
}
