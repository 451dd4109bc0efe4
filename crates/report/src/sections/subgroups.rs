//! The leading models' scores within the rows that share a value of a column.

use artifact::records::Subgroup;
use error::Result;

use crate::document::{Cell, Section, Table};
use crate::results::TaskResults;
use crate::words::counted;
use artifact::MIN_GROUP_ROWS;
use frame::groups::grouped;

pub fn section(task: &TaskResults) -> Result<Section> {
    let (results, subgroups, ranking) = (task.results, task.read::<Subgroup>()?, task.ranking()?);
    let mut section = Section::new("Subgroups");
    let Some(best) = ranking.first() else { return Ok(section) };
    let (label, style) = (results.heading(task.metric()), results.style(task.metric()));
    let scores = subgroups.iter().filter(|row| row.metric == task.metric());
    for (column, scores) in grouped(scores, |row| &*row.column) {
        let (levels, small): (Vec<&Subgroup>, Vec<_>) =
            scores.iter().filter(|row| row.model == *best).partition(|row| row.rows >= MIN_GROUP_ROWS);
        let hidden = format!(
            "Left out, with fewer than {MIN_GROUP_ROWS} rows each: {}.",
            counted(small.len(), "subgroup")
        );
        let mut table = Table::of(format!("subgroups-{column}"), format!("{label} by {column}."), &levels)
            .column(column, |row| Cell::from(&*row.level))
            .column("Rows", |row| row.rows)
            .column(best, |row| Cell::number(row.value, style))
            .column(&results.interval(), |row| Cell::interval(row.value, row.low, row.high, style))
            .notes((!small.is_empty()).then_some(&hidden));
        for model in ranking.iter().take(results.detail.leaders()).skip(1) {
            let score = |level: &str| scores.iter().find(|row| row.model == *model && row.level == level);
            table =
                table.column(model, |row| score(&row.level).map(|score| Cell::number(score.value, style)));
        }
        section.add(table);
    }
    Ok(section)
}
