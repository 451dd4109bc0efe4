//! Several tasks at a glance.

use artifact::records::{MeanRank, Model, Standing, Task};
use error::Result;

use super::Detail;
use crate::document::{Cell, Figure, Section, Table, Tone};
use crate::figure::{self, Heatmap, Square};
use crate::results::{Results, TaskResults};
use crate::words::{Style, counted, level, listed};
use frame::groups::{distinct, grouped};

/// The task's name, which says if its data are synthetic.
pub fn name(task: &Task) -> String {
    if task.synthetic { format!("{} (synthetic)", task.task) } else { task.task.clone() }
}

pub fn verdicts(results: &Results) -> Result<Section> {
    let with_ceiling = |task| Ok((TaskResults::ceiling(&task)?, task));
    let rows = results.each_task().map(with_ceiling).collect::<Result<Vec<_>>>()?;
    let labels = distinct(results.verdicts.iter().map(|verdict| results.label(&verdict.metric)));
    let is_mixed = results.tasks.iter().any(|task| !task.synthetic);
    let style = |task: &TaskResults| results.style(task.metric());
    let caption = format!(
        "The leading model of each {} and its {} on new rows, corrected for its having been picked.",
        if is_mixed { "task" } else { "synthetic task" },
        listed(&labels)
    );
    let table = Table::of("verdicts", caption, &rows)
        .marking(|(_, task)| task.verdict.is_some_and(|verdict| verdict.beats_chance))
        .column("Task", |(_, task)| if is_mixed { name(task.task) } else { task.task.task.clone() })
        .column("Leader", |(_, task)| match task.verdict {
            Some(verdict) => Cell::from(&*verdict.best),
            None => Cell::from("none scored").toned(Tone::Muted, true),
        })
        .column("Metric", |(_, task)| (labels.len() > 1).then(|| Cell::from(results.label(task.metric()))))
        .column("Estimate", |(_, task)| task.verdict.map(|verdict| Cell::number(verdict.estimate, style(task))))
        .column(&results.interval(), |(_, task)| {
            task.verdict.map(|verdict| Cell::interval(verdict.estimate, verdict.low, verdict.high, style(task)))
        })
        .column("Ceiling", |(ceiling, _)| Cell::number(*ceiling, Style::Percent))
        .column("Guessing", |(_, task)| task.verdict.map(|verdict| Cell::number(verdict.chance, style(task))))
        .column("Beats it", |(_, task)| task.verdict.map(|verdict| verdict.beats_chance))
        .column("Tied", |(_, task)| task.verdict.map(|verdict| verdict.tied.len().saturating_sub(1)))
        .marked_rows("beat always guessing").notes(["Tied counts the models that cannot be told apart from the leader."])
        .notes(rows.iter().any(|row| row.0.is_some()).then_some(
            "The ceiling is the best accuracy that any classifier can expect. A score passes it only by sampling noise.",
        ));
    // A long table is folded, so that what the tasks show together stays near the top.
    Ok(match results.detail < Detail::Brief {
        true => Section::new("Verdicts")
            .with(Section::new(format!("The verdicts of all {} tasks", rows.len())).with(table)),
        false => Section::new("Verdicts").with(table),
    })
}

/// Each model's score on each task, shaded.
pub fn scores(results: &Results) -> Result<Section> {
    let section = Section::new("Scores");
    let metrics = distinct(results.verdicts.iter().map(|verdict| &*verdict.metric));
    let ([metric], 0..=24) = (metrics.as_slice(), results.tasks.len()) else { return Ok(section) };
    let models = results.run.read::<Model>()?;
    let mut cells = Vec::new();
    for (column, task) in results.each_task().enumerate() {
        let place =
            |row: &Standing| Some((models.iter().position(|m| m.model == row.model)?, column, row.value?));
        cells.extend(task.read::<Standing>()?.iter().filter_map(place));
    }
    let (least, greatest) = figure::extent(cells.iter().map(|cell| cell.2));
    let rises = results.metric(metric).is_none_or(|metric| metric.higher_is_better);
    let style = results.style(metric);
    let square = |(row, column, value): (usize, usize, f64)| Square {
        row,
        column,
        shade: if rises { value - least } else { greatest - value }
            / (greatest - least).max(f64::MIN_POSITIVE),
        text: style.show(value).replace('%', ""),
    };
    let matrix = Heatmap {
        rows: models.iter().map(|model| &*model.model).collect(),
        columns: results.tasks.iter().map(|task| &*task.task).collect(),
        titles: None,
        squares: cells.into_iter().map(square).collect(),
    };
    let unit = if style == Style::Percent { ", in percent" } else { "" };
    let caption = format!("Each model's {} on held-out rows{unit}. Darker is better.", results.label(metric));
    Ok(section.with(Figure::new("scores", caption, matrix.draw())))
}

pub fn ranks(results: &Results) -> Result<Section> {
    let mut section = Section::new("Ranks");
    let mut ranks = results.run.read::<MeanRank>()?;
    ranks.sort_by(|a, b| a.rank.total_cmp(&b.rank));
    for (metric, ranks) in grouped(&ranks, |rank| &*rank.metric) {
        let MeanRank { tasks, critical_difference, .. } = *ranks[0];
        let named: Vec<_> = ranks.iter().map(|rank| (&*rank.model, rank.rank)).collect();
        let caption = format!(
            "Mean ranks by {} over {}; 1 is best. A bar joins models that Nemenyi's test cannot tell apart \
             at the {} level.",
            results.label(metric),
            counted(tasks, "task"),
            level(results.run.settings.evaluate.alpha)
        );
        let drawing = figure::critical_difference(&named, critical_difference);
        section.add(Figure::new(format!("critical-difference-{metric}"), caption, drawing));
    }
    Ok(section)
}
