//! What the audit and the evaluation noticed.

use artifact::Result;
use artifact::records::{Finding, ScoreFinding};

use crate::document::{Block, Section};
use crate::groups::grouped;
use crate::results::{Results, TaskResults};
use crate::words::{clipped, count, counted, listed};

pub fn of_task(task: &TaskResults) -> Result<Section> {
    Ok(section(messages(task)?.into_iter().map(|(_, message)| message).collect()))
}

/// A finding that several tasks share is said once.
pub fn of_run(results: &Results) -> Result<Section> {
    let mut found = Vec::new();
    for task in results.each_task() {
        found.extend(messages(&task)?.into_iter().map(|message| (message, &task.task.task)));
    }
    found.sort_by_key(|((urgency, _), _)| *urgency);
    let notices = grouped(&found, |((_, message), _)| message).into_iter().map(|(message, places)| {
        let tasks: Vec<_> = places.iter().map(|(_, task)| task).collect();
        let tasks = if tasks.len() > 4 { counted(tasks.len(), "task") } else { listed(&tasks) };
        format!("{tasks}: {message}")
    });
    Ok(section(notices.collect()))
}

/// Each message after its urgency: a column that gives the label away, then the scores, then the rest.
fn messages(task: &TaskResults) -> Result<Vec<(u8, String)>> {
    let (audit, scores) = (task.read::<Finding>()?, task.read::<ScoreFinding>()?);
    let audit =
        audit.iter().map(|found| (if found.kind == Finding::GIVES_LABEL { 0 } else { 2 }, &found.message));
    let all = audit.chain(scores.iter().map(|found| (1, &found.message)));
    let mut messages: Vec<_> = all.map(|(urgency, message)| (urgency, clipped(message, 800))).collect();
    messages.sort_by_key(|(urgency, _)| *urgency);
    Ok(messages)
}

fn section(mut notices: Vec<String>) -> Section {
    const OPEN: usize = 8;
    const FOLDED: usize = 200;
    let mut rest = notices.split_off(notices.len().min(OPEN));
    let fold = Section::new(counted(rest.len(), "more finding"));
    if rest.len() > FOLDED {
        let unlisted = count(rest.split_off(FOLDED).len());
        rest.push(format!("The run's findings.parquet files hold {unlisted} more."));
    }
    Section::new("Findings").with(Block::Notices(notices)).with(fold.with(Block::Notices(rest)))
}
