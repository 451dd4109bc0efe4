//! Choosing a metric by name.

use artifact::records;
use error::{Error, Result, suggestion};
use stats::metrics::Metric;

use crate::{Evaluator, Run};

/// The metric that the user named, if any.
pub(crate) fn named_metric(run: &Run) -> Result<Option<Metric>> {
    let known = Evaluator::of(run.settings.kind).ranking_metrics;
    run.settings.evaluate.metric.as_deref().map(|name| among(known, Some(name))).transpose()
}

/// The metric that compares models over several tasks. Where a rare class made some tasks quote another metric than
/// the first, that one suits them all.
pub(crate) fn common_metric(run: &Run, verdicts: &[records::Verdict]) -> Result<Metric> {
    let known = Evaluator::of(run.settings.kind).ranking_metrics;
    among(known, verdicts.iter().map(|verdict| &*verdict.metric).find(|&metric| metric != known[0].name))
}

/// The metric with this name, or else the first.
pub(crate) fn among(metrics: &[Metric], name: Option<&str>) -> Result<Metric> {
    let Some(name) = name else { return Ok(metrics[0]) };
    metrics.iter().copied().find(|metric| metric.name == name).ok_or_else(|| {
        let hint = suggestion(name, metrics.iter().map(|metric| metric.name));
        Error::input(format!("there is no metric `{name}`; {hint}"))
    })
}

/// A metric's row of `evaluate/metrics.parquet`.
pub(crate) fn record(metric: &Metric) -> records::Metric {
    records::Metric {
        metric: metric.name.into(),
        label: metric.label.into(),
        higher_is_better: metric.higher_is_better,
        percent: metric.percent,
    }
}
