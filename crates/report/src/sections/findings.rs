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
const MOST_FOLDED: usize = 200;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Notice {
    /// A column that gives the label away comes first, then what the scores show, then the rest.
    urgency: u8,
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
        notice(
            if found.kind == Finding::GIVES_LABEL { 0 } else { 2 },
            &found.kind,
            &capitalised(&found.message),
        )
    });
    Ok(audit.chain(scores.iter().map(|found| notice(1, &found.kind, &found.message))).collect())
}

fn section(mut notices: Vec<Notice>) -> Section {
    notices.sort_by_key(|notice| notice.urgency);
    let mut kinds = HashSet::new();
    let (open, rest): (Vec<_>, Vec<_>) =
        notices.iter().partition(|notice| notices.len() <= FEW || kinds.insert(&notice.kind));
    let sentences = |notices: &[&Notice]| {
        Block::Notices(notices.iter().take(MOST_FOLDED).map(|notice| stopped(&notice.message)).collect())
    };
    let mut fold = Section::new(format!("{} of these kinds", counted(rest.len(), "more finding")))
        .with(sentences(&rest));
    if rest.len() > MOST_FOLDED {
        fold.add(Block::Note(format!(
            "The run's findings.parquet files hold {} more.",
            count(rest.len() - MOST_FOLDED)
        )));
    }
    Section::new("Findings").with(sentences(&open)).with(fold)
}
