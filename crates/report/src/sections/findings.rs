//! What the audit and the evaluation noticed.

use std::collections::HashSet;

use artifact::records::{Finding, ScoreFinding};
use error::Result;

use crate::document::{Block, Section};
use crate::results::{Results, TaskResults};
use crate::words::{capitalised, clipped, count, counted, listed, stopped};
use frame::groups::grouped;

/// Up to this many findings are all shown. Of more, only the first of each kind is, and the rest are folded.
const FEW: usize = 8;
const MAX_FOLDED: usize = 200;

/// The kinds of finding that could make a score wrong, from the gravest down. What the scores show comes after the
/// first two, and all other kinds last.
const GRAVE: [&str; 14] = [
    Finding::GIVES_LABEL,
    Finding::DEFINES_LABEL,
    "external-overlap",
    "ungrouped",
    "missingness",
    "follow-up",
    "interpolated",
    "possible-group",
    "group",
    "time",
    "blocks",
    "missing-code",
    "rare-class",
    "external-range",
];

#[derive(Clone, PartialEq, Eq, Hash)]
struct Notice {
    /// The gravest has 0.
    urgency: usize,
    kind: String,
    message: String,
}

pub fn of_task(task: &TaskResults) -> Result<Section> {
    Ok(section(notices(task)?))
}

/// A finding that several tasks share is said once.
pub fn of_run(results: &Results) -> Result<Section> {
    let mut found = Vec::new();
    for task in results.each_task() {
        found.extend(notices(&task)?.into_iter().map(|notice| (notice, &task.task.task)));
    }
    let shared = grouped(&found, |(notice, _)| notice).into_iter().map(|(notice, places)| {
        let tasks: Vec<_> = places.iter().map(|(_, task)| task).collect();
        let tasks = if tasks.len() > 4 { counted(tasks.len(), "task") } else { listed(&tasks) };
        Notice { message: format!("{tasks}: {}", notice.message), ..notice.clone() }
    });
    Ok(section(shared.collect()))
}

fn notices(task: &TaskResults) -> Result<Vec<Notice>> {
    let notice = |urgency, kind: &str, message: &str| Notice {
        urgency,
        kind: kind.into(),
        message: clipped(message, 800),
    };
    let (audit, scores) = (task.read::<Finding>()?, task.read::<ScoreFinding>()?);
    let audit = audit.iter().map(|found| {
        let gravity = GRAVE.iter().position(|kind| *kind == found.kind).unwrap_or(GRAVE.len());
        notice(gravity, &found.kind, &capitalised(&without_flags(&found.message)))
    });
    Ok(audit.chain(scores.iter().map(|found| notice(1, &found.kind, &found.message))).collect())
}

/// A message without its advice on flags, which is for whoever runs the command and not for a reader. Such advice
/// stands in a closing bracket, or in a clause of its own.
fn without_flags(message: &str) -> String {
    let is_outside_names = |at: &usize| message[..*at].matches('`').count().is_multiple_of(2);
    let flags = message.match_indices("--").map(|(at, _)| at);
    let Some(flag) = flags.filter(is_outside_names).find(|&at| message[..at].ends_with([' ', '('])) else {
        return message.into();
    };
    let starts =
        [" (", "; "].into_iter().flat_map(|start| message[..flag].match_indices(start)).map(|(at, _)| at);
    message[..starts.filter(is_outside_names).max().unwrap_or(message.len())].into()
}

fn section(mut notices: Vec<Notice>) -> Section {
    notices.sort_by_key(|notice| notice.urgency);
    let mut kinds = HashSet::new();
    let (open, rest): (Vec<_>, Vec<_>) =
        notices.iter().partition(|notice| notices.len() <= FEW || kinds.insert(&notice.kind));
    let sentences = |notices: &[&Notice]| {
        Block::Notices(notices.iter().take(MAX_FOLDED).map(|notice| stopped(&notice.message)).collect())
    };
    let mut fold = Section::new(format!("{} of these kinds", counted(rest.len(), "more finding")))
        .with(sentences(&rest));
    if rest.len() > MAX_FOLDED {
        fold.add(Block::Note(format!(
            "The run's findings.parquet files hold {} more.",
            count(rest.len() - MAX_FOLDED)
        )));
    }
    Section::new("Findings").with(sentences(&open)).with(fold)
}

#[cfg(test)]
mod tests {
    use super::without_flags;

    #[test]
    fn advice_on_flags_is_left_off_and_names_stay_whole() {
        assert_eq!(
            without_flags("dropped `id`: an identifier (--keep id keeps it)"),
            "dropped `id`: an identifier"
        );
        assert_eq!(without_flags("`x` is a class; if not, --missing=x leaves it out"), "`x` is a class");
        assert_eq!(without_flags("`a (--b)` is rare (3 rows)"), "`a (--b)` is rare (3 rows)");
    }
}
