//! The whole validation on an external table.

use artifact::EXTERNAL;
use error::Result;

use super::{Detail, comparisons, confusion, curves, data, feature_sets, leaderboard, subgroups};
use crate::document::Section;
use crate::results::{TaskResults, TestRows};
use crate::words::counted;

type Part = fn(&TaskResults, TestRows) -> Result<Section>;

const PARTS: [Part; 5] = [feature_sets::on, confusion::on, curves::on, subgroups::on, comparisons::on];

pub fn section(task: &TaskResults) -> Result<Section> {
    let mut section = Section::new("External validation");
    if task.task.external_rows == 0 {
        return Ok(section);
    }
    section.add(leaderboard::under_scheme(task, EXTERNAL, "Scores on the external table.")?);
    if task.results.detail == Detail::Full {
        for part in PARTS {
            let mut part = part(task, TestRows::External)?;
            part.title += ", on the external table";
            section.absorb(part, "external-");
        }
        section
            .absorb(Section::new("The two tables side by side").with(data::both_tables(task)?), "external-");
    }
    Ok(section.introduced(format!(
        "Each model was fitted on all {} and applied unchanged to the external table's {}. That table had no say in \
         the choice of a model or of a threshold.",
        counted(task.task.rows, "labelled row"),
        counted(task.task.external_rows, "row")
    )))
}
