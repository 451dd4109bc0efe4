//! Whether there were enough rows: the learning curve, and Riley's criteria.

use artifact::records::{LearningPoint, RSquaredSource, SampleSize};
use error::Result;

use crate::document::{Block, Cell, Figure, Section, Table};
use crate::figure::{Axis, Mark, Pen, Plot, Series};
use crate::results::TaskResults;
use crate::words::{Style, count, counted};

pub fn section(task: &TaskResults) -> Result<Section> {
    Ok(Section::new("Sample size")
        .with(learning_curve(task, &task.read::<LearningPoint>()?))
        .with(riley(task, &task.read::<SampleSize>()?)))
}

fn learning_curve(task: &TaskResults, points: &[LearningPoint]) -> Vec<Figure> {
    let Some(LearningPoint { model, metric, .. }) = points.first() else { return Vec::new() };
    let (heading, style) = (task.results.heading(metric), task.results.style(metric));
    let mut series = vec![Series::new(
        "",
        points.iter().map(|point| (point.rows as f64, point.value)),
        Pen::SERIES[0],
        Mark::DottedLine,
    )];
    let whisker = |point: &LearningPoint| {
        Some(Series::whisker(point.rows as f64, point.low?, point.high?, Pen::SERIES[0]))
    };
    series.extend(points.iter().filter_map(whisker));
    let x = Axis::over("Training rows", [0.0, task.task.rows as f64], Style::General);
    let y = Axis::over(&heading, series.iter().flat_map(|series| &series.points).map(|point| point.1), style)
        .rounded();
    let caption = format!(
        "The learning curve of {model}: its {} on the same held-out rows, with {}s, after training on a share of each \
         fold's training rows, in up to three repeats. If it is still improving, more rows would help.",
        task.results.label(metric),
        task.results.interval()
    );
    vec![Figure::new("learning-curve", caption, Plot { x, y, series }.draw())]
}

fn riley(task: &TaskResults, sizes: &[SampleSize]) -> Block {
    let caption = sizes.first().map(|first| {
        format!(
            "The rows that Riley's criteria ask for, with {} and {} of the rows positive. The table has {}.",
            counted(first.parameters, "parameter"),
            Style::Percent.show(first.prevalence),
            count(task.task.rows)
        )
    });
    let source = |row: &SampleSize| match row.source {
        RSquaredSource::Assumed => "assumed: 15% of the greatest",
        RSquaredSource::HeldOut => "as found on held-out rows",
    };
    let subjects = task.task.groups.map(|groups| {
        format!("They take rows as independent, and these fall into {}.", counted(groups, "group"))
    });
    Table::of("sample-size", caption.unwrap_or_default(), sizes)
        .column("Cox-Snell R²", source)
        .column("Value", |row| Cell::number(row.r_squared, Style::Decimals(3)))
        .column_under("Rows needed", "Shrinkage under 10%", |row| row.for_shrinkage)
        .column_under("Rows needed", "Optimism under 0.05", |row| row.for_optimism)
        .column_under("Rows needed", "Overall risk within 0.05", |row| row.for_overall_risk)
        .column_under("Rows needed", "All three", |row| row.needed)
        .column("Met", |row| task.task.rows >= row.needed)
        .notes([
            "The criteria are for regression models, and flexible models need more rows. They are meant for \
                 planning: an R² from earlier studies is better than either of these.",
        ])
        .notes(subjects)
        .into()
}
