//! What each set of predictors adds to the others, and to an existing score.

use artifact::records::{FeatureSet, SetDifference, SetScore};
use error::Result;

use crate::document::{Block, Cell, Section, Table};
use crate::results::{TaskResults, TestRows};
use crate::words::{P, Style, listed};

pub fn section(task: &TaskResults) -> Result<Section> {
    on(task, TestRows::HeldOut)
}

pub fn on(task: &TaskResults, tested: TestRows) -> Result<Section> {
    let (results, sets) = (task.results, task.read::<FeatureSet>()?);
    let (scores, differences) = (task.read_on::<SetScore>(tested)?, task.read_on::<SetDifference>(tested)?);
    let section = Section::new("Added value");
    let Some(SetScore { metric, .. }) = scores.first() else { return Ok(section) };
    let (heading, style) = (results.heading(metric), results.style(metric));
    let members = |row: &SetScore| match sets.iter().find(|set| set.set == row.set) {
        Some(set) if set.variant == artifact::NONE => "all predictors".into(),
        Some(set) => listed(&set.predictors),
        None => "an existing score".into(),
    };
    let each = Table::of(
        "feature-sets",
        format!("The leading model with each set of predictors, on {}.", tested.name()),
        &scores,
    )
    .column("Set", |row| Cell::from(&*row.set))
    .column("Predictors", |row| row.predictors)
    .column("Model", |row| Cell::from(&*row.model))
    .column(&heading, |row| Cell::number(row.value, style))
    .column(&results.interval(), |row| Cell::interval(row.value, row.low, row.high, style))
    .column("Which", members);
    let method = match tested {
        TestRows::HeldOut => "The intervals and p-values allow for choosing the best model within each set.",
        TestRows::External => "Each set's model was chosen and fitted without the external table.",
    };
    let pairs = Table::of(
        "feature-set-differences",
        format!("Paired differences in {} on {}: A less B.", results.label(metric), tested.name()),
        &differences,
    )
    .marking(is_clear)
    .marked_rows("have an interval that excludes zero")
    .column("A", |row| Cell::from(&*row.a))
    .column("B", |row| Cell::from(&*row.b))
    .column("Difference", |row| Cell::number(row.difference, style))
    .column(&results.interval(), |row| {
        Cell::interval(Some(row.difference), Some(row.low), Some(row.high), style)
    })
    .column("p", |row| P::floored(row.p))
    .column("Holm's adjusted p", |row| (differences.len() > 1).then(|| P::floored(row.p_adjusted)))
    .notes([method]);
    Ok(section.with(Block::Paragraph(summary(task, tested)?.unwrap_or_default())).with(each).with(pairs))
}

fn is_clear(row: &SetDifference) -> bool {
    row.low > 0.0 || row.high < 0.0
}

/// A sentence for each comparison of all predictors with something less.
pub fn summary(task: &TaskResults, tested: TestRows) -> Result<Option<String>> {
    let differences = task.read_on::<SetDifference>(tested)?;
    let Some(SetDifference { a: all, metric, .. }) = differences.first() else { return Ok(None) };
    let (label, style) = (task.results.label(metric), task.results.style(metric));
    let rises = task.results.metric(metric).is_none_or(|metric| metric.higher_is_better);
    let sentence = |row: &SetDifference| {
        let finding = match (is_clear(row), (row.difference > 0.0) == rises) {
            (true, true) => "better than",
            (true, false) => "worse than",
            (false, _) => "not shown to differ from",
        };
        let [size, range] =
            [style.show(row.difference), style.range(row.low, row.high)].map(|text| text.replace('%', ""));
        let unit = if style == Style::Percent { " points" } else { "" };
        format!(
            "{finding} {} (difference in {label} {size}{unit}, {} {range})",
            row.b,
            task.results.interval()
        )
    };
    let findings: Vec<_> = differences.iter().filter(|row| row.a == *all).map(sentence).collect();
    Ok(Some(format!("On {}, the set of all predictors is {}.", tested.name(), findings.join("; "))))
}
