//! Each row's sequence, from the steps that gen wrote.

use std::collections::HashMap;

use crate::Run;
use artifact::records::{Task, sequences_path};
use error::{Error, Result};
use frame::sequences::SequenceLayout;
use frame::transform::name_in_run;
use frame::{Table, Values};
use learn::{Matrix, Sequences};
use pipeline::TaskPlan;

pub(crate) struct Steps {
    pub layout: SequenceLayout,
    pub sequences: Sequences,
    pub hash: String,
}

/// None for a task without sequences. `features` names each row's sequence.
pub(crate) fn load(run: &Run, task: &Task, features: &Table) -> Result<Option<Steps>> {
    let plan = run.settings.tasks.iter().find(|plan| plan.name == task.task).cloned();
    let Some(TaskPlan { sequence: Some(columns), tables, test, .. }) = plan else { return Ok(None) };
    let names = tables.into_iter().map(|table| table.name).chain(test);
    let tables = names.map(|name| run.read_table(&sequences_path(&name))).collect::<Result<Vec<_>>>()?;
    let layout = SequenceLayout::of_steps(&tables[0], &columns);
    let damaged =
        || Error::damaged(&run.path(&task.features_path()), "its rows do not match their sequences");
    let sequences = join(&tables, features, task, &layout).ok_or_else(damaged)?;
    Ok(Some(Steps {
        layout,
        sequences,
        hash: artifact::hash(&tables.iter().map(artifact::table_hash).collect::<Vec<_>>()),
    }))
}

/// The task's own rows are looked up in the first table, and the external ones in the second.
fn join(tables: &[Table], features: &Table, task: &Task, layout: &SequenceLayout) -> Option<Sequences> {
    let Values::Text { levels, codes } = &features.column(name_in_run(&layout.columns.id))?.values else {
        return None;
    };
    let (own, external) = codes.split_at(task.rows);
    let (mut cells, mut lengths) = (Vec::new(), Vec::new());
    for (table, codes) in tables.iter().zip([own, external]) {
        let channels = layout
            .channels
            .iter()
            .map(|name| table.column(name)?.values.numbers())
            .collect::<Option<Vec<_>>>()?;
        let mut steps = HashMap::<u32, Vec<usize>>::new();
        table.columns[0]
            .values
            .codes_in(levels)?
            .into_iter()
            .enumerate()
            .for_each(|(step, code)| steps.entry(code).or_default().push(step));
        for code in codes {
            let steps = steps.get(code)?;
            cells.extend(steps.iter().flat_map(|&step| channels.iter().map(move |channel| channel[step])));
            lengths.push(steps.len());
        }
    }
    Some(Sequences::new(Matrix::new(lengths.iter().sum(), layout.channels.len(), cells), lengths))
}
