//! A table as a task: its rows are audited, written as features, and split.

use artifact::Output;
use artifact::records::{self, ImportedColumn, Task, table_path};
use error::Result;
use learn::RowOrder;
use pipeline::TaskPlan;

use crate::audit::{self, Audited};
use crate::findings::Findings;
use crate::splits::alternatives::{self, Alternatives};
use crate::splits::{Splitter, best_of};
use crate::{Featurized, Run, external, features, stack};

/// Writes a task's features file, and returns the rest of what is known about it.
pub(crate) fn featurize(
    run: &Run,
    output: &Output,
    plan: &TaskPlan,
    imported: &[&ImportedColumn],
) -> Result<Featurized> {
    // The task's name stays out of the seed: renaming a file must not change a score.
    let seed = run.seed().child("featurize");
    let mut findings = Findings::new(&plan.name);
    let rows = stack::rows(run, plan, &mut findings)?;
    let unlabelled_rows = rows.unlabelled;
    let filled_keys: Vec<String> = rows.filled.names().map(String::from).collect();
    let mut audited = audit::run(rows, plan, imported, &run.settings.splits, &mut findings)?;
    let design = Splitter::new(&run.settings, plan, &audited, seed, &mut findings)?;
    alternatives::report(&audited.doubts, &mut findings);

    let sequence_id = plan.sequence.iter().map(|sequence| &sequence.id);
    let carried: Vec<_> = run.settings.by.iter().chain(sequence_id).cloned().collect();
    let mut features = features::own(std::mem::take(&mut audited.table), &audited, &carried)?;
    if let Some(name) = &plan.test {
        let table = run.read_table(&table_path(name))?;
        external::append(&mut features, table, plan, &audited, &filled_keys, &mut findings)?;
    }
    let task = Task {
        external_rows: features.rows() - audited.labels.codes.len(),
        unlabelled_rows,
        design: design.to_string(),
        ..task_record(plan, &audited)
    };
    output.write_table(&task.features_path(), &features::numbered(features))?;

    let mut splits = design.splits(&task);
    if let Some(protocol) = run.settings.splits.best_of {
        splits.extend(best_of::splits(&task, protocol, seed)?);
    }
    let alternatives = Alternatives::of(&audited.doubts, &design, &task, &audited.roles);
    splits.extend(alternatives.splits);
    Ok(Featurized {
        columns: audited.roles.records(&plan.name),
        findings: findings.into_records(),
        transforms: audited.transforms,
        alternatives: alternatives.records,
        variants: alternatives.variants,
        splits,
        task,
    })
}

fn task_record(plan: &TaskPlan, audited: &Audited) -> Task {
    let Audited { labels, roles, group, .. } = audited;
    let (order, gap) = match audited.order.rows {
        RowOrder::Random => (records::Order::Random, 0),
        RowOrder::Time { .. } => (records::Order::Time, 0),
        RowOrder::Blocks { gap, .. } => (records::Order::Blocks, gap as usize),
    };
    Task {
        task: plan.name.clone(),
        target: labels.column.clone(),
        classes: labels.classes.clone(),
        positive: labels.positive.clone(),
        group: group.as_ref().map(|group| group.column.name.clone()),
        groups: group.as_ref().map(|group| group.count),
        order,
        time: audited.order.column.clone().filter(|_| order == records::Order::Time),
        gap,
        rows: labels.codes.len(),
        interpolated_rows: audited.interpolated_rows,
        predictors: roles.predictors().count(),
        synthetic: plan.synthetic,
        credit: plan.credit.clone(),
        ..Task::default()
    }
}
