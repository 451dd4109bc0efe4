//! What report writes, beside the page, its tables and its figures.

use crate::cell::record;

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
}
