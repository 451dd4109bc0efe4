//! The rule by which a model calls a row positive, and how often that call is right.

use artifact::records::{Fit, Model, SavedThreshold};
use artifact::{EXTERNAL, MAIN, NONE};
use error::Result;
use pipeline::ThresholdSetting;

use super::methods::decides_by_costs;
use crate::document::{Block, Section, Table};
use crate::figure::extent;
use crate::results::{Results, TaskResults, TestRows};
use crate::words::{Interval, Style, level};

/// A sentence on how a model's scores became classes.
pub fn rule(task: &TaskResults, model: &str, tested: TestRows) -> Result<String> {
    let scheme = if tested == TestRows::External { EXTERNAL } else { MAIN };
    let fits = task.read::<Fit>()?;
    let fits = fits.iter().filter(|fit| fit.model == model && fit.scheme == scheme && fit.variant == NONE);
    let thresholds: Vec<f64> = fits.filter_map(|fit| fit.threshold).collect();
    let (least, greatest) = extent(thresholds.iter().copied());
    let models = task.results.run.read::<Model>()?;
    let model = models.iter().find(|other| other.model == model);
    let threshold =
        |size: String, class: &str| format!("Threshold: a probability of {size} for the class {class}");
    Ok(match &task.task.positive {
        Some(class) if !thresholds.is_empty() => {
            let size = if least == greatest {
                shown(least)
            } else {
                format!("{} to {}, by split,", shown(least), shown(greatest))
            };
            let aim = aim(task.results).map(|aim| format!(", chosen within the training rows {aim}"));
            format!("{}{}.", threshold(size, class), aim.unwrap_or_default())
        }
        _ if model.is_some_and(decides_by_costs) => {
            "Threshold: that of least expected cost, given the run's costs and class weights.".into()
        }
        Some(class) if model.is_some_and(|model| model.probabilities) => threshold(shown(0.5), class) + ".",
        _ => "Each row gets the class with the highest score.".into(),
    })
}

/// With three significant digits.
fn shown(threshold: f64) -> String {
    Style::General.show(format!("{threshold:.2e}").parse().unwrap_or(threshold))
}

/// What the run's threshold was chosen for. None where it was fixed.
pub fn aim(results: &Results) -> Option<String> {
    let ThresholdSetting::Rule(rule) = results.run.settings.train.threshold.as_ref()? else { return None };
    match rule.split_once('=') {
        Some((rate, target)) => {
            Some(format!("for a {} of {}", rate.trim().to_lowercase(), level(target.trim().parse().ok()?)))
        }
        None => rule.parse::<f64>().is_err().then(|| "for the greatest Youden's index".into()),
    }
}

/// The saved model's threshold, and its sensitivity and specificity, where the run sets a threshold.
pub fn summary(task: &TaskResults) -> Result<Option<String>> {
    let saved = task.read::<SavedThreshold>()?;
    let Some(SavedThreshold { model, threshold, .. }) = saved.first() else { return Ok(None) };
    let mut text = format!(
        "The saved model, {model}, calls a row positive from a probability of {}.",
        shown(*threshold)
    );
    for rows in [TestRows::HeldOut, TestRows::External] {
        let rate = |metric| -> Result<Option<String>> {
            let Interval { value, low, high } = task.score(rows, model, metric)?;
            let range = low.zip(high).map(|(low, high)| format!(" ({})", Style::Percent.range(low, high)));
            Ok(value.map(|value| Style::Percent.show(value) + &range.unwrap_or_default()))
        };
        if let Some((sensitivity, specificity)) = rate("sensitivity")?.zip(rate("specificity")?) {
            text +=
                &format!(" On {}, sensitivity is {sensitivity} and specificity {specificity}.", rows.name());
        }
    }
    Ok(Some(text))
}

/// The leader's scores with their intervals, on held-out rows and on any external table.
pub fn section(task: &TaskResults) -> Result<Section> {
    let (results, section) = (task.results, Section::new("Performance"));
    let (Some(verdict), Some(positive)) = (task.verdict, &task.task.positive) else { return Ok(section) };
    let (model, mut rows) = (&verdict.best, Vec::new());
    for metric in ["auc", "sensitivity", "specificity", "ppv", "npv", "accuracy", "brier"] {
        rows.push((
            metric,
            task.score(TestRows::HeldOut, model, metric)?,
            task.score(TestRows::External, model, metric)?,
        ));
    }
    rows.retain(|(_, own, external)| own.value.or(external.value).is_some());
    let table = Table::of("performance", format!("{model}, with {positive} as the positive class."), &rows)
        .column("Metric", |row| results.heading(row.0))
        .estimates("Held-out rows", &results.interval(), |row| results.style(row.0), |row| row.1)
        .estimates("External table", &results.interval(), |row| results.style(row.0), |row| row.2)
        .notes([rule(task, model, TestRows::HeldOut)?])
        .notes(["The held-out scores are not corrected for the model's having been picked; the verdict's estimate is."]);
    Ok(section.with(Block::Paragraph(summary(task)?.unwrap_or_default())).with(table))
}
