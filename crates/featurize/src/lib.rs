//! Stage 2 of bakeoff: column roles, the audit, row-wise features and splits.
//!
//! For each task, `stack` reads its rows, `labels` checks the target, `roles` decides what each
//! column is, `leaks` looks for scores that would be too good, `features` assembles the table that
//! the models see, and `splits` divides it. The external test table is read only after all decisions.
//! A `collection` has a path of its own to the same files.

mod best_of;
mod collection;
mod features;
mod findings;
mod labels;
mod leaks;
mod levels;
mod likeness;
mod roles;
mod rule;
mod splits;
mod stack;
mod strays;

use artifact::records::{ColumnRole, Finding, ImportedColumn, Task, TaskInput, Variant, table_path};
use artifact::{NONE, Output, Split};
use error::Result;
use pipeline::{FeaturizeSettings, TaskPlan};
use rayon::prelude::*;

pub use crate::collection::check;
use crate::findings::Findings;
use crate::labels::Labels;
use crate::roles::Roles;
pub use crate::roles::shared_subjects;

/// A study of more synthetic tasks than this keeps their findings for the report.
const TASKS_TOLD: usize = 4;

/// A run, as this stage sees it.
type Run<'a> = artifact::StageRun<'a, FeaturizeSettings>;

/// Runs the stage.
pub fn run(run: &Run, output: &Output) -> Result<()> {
    let plans = &run.settings.tasks;
    let imported: Vec<ImportedColumn> = run.read()?;
    let imported_for = |plan: &TaskPlan| -> Vec<_> {
        imported
            .iter()
            .filter(|column| plan.tables.first().is_some_and(|first| first.name == column.table))
            .collect()
    };
    let attempt = |plan: &TaskPlan| {
        let done = match run.settings.collection.iter().find(|source| source.name() == plan.name) {
            Some(source) => collection::featurize(run, output, source),
            None => featurize(run, output, plan, &imported_for(plan)),
        };
        done.map_err(|error| error.within(&plan.name))
    };
    // All are collected first, so that the error shown does not depend on the threads.
    let results: Vec<_> = plans.par_iter().map(attempt).collect();
    let (mut tasks, mut columns, mut findings, mut splits) = (vec![], vec![], vec![], vec![]);
    let mut inputs = Vec::new();
    for (plan, result) in plans.iter().zip(results) {
        let done = result?;
        inputs.extend(TaskInput::of_task(plan, &Vec::from_iter(&done.columns), &imported_for(plan)));
        note_findings(run, &done.task, &done.findings, plans.len());
        tasks.push(done.task);
        columns.extend(done.columns);
        findings.extend(done.findings);
        splits.extend(done.splits);
    }
    output.write(&tasks.iter().flat_map(|task| variants(task, &run.settings)).collect::<Vec<_>>())?;
    output.write(&tasks)?;
    output.write(&columns)?;
    output.write(&inputs)?;
    output.write(&findings)?;
    output.write_splits(&splits)
}

/// Says again what the stage said when it ran, so that a rerun hides no warning.
pub fn repeat_findings(run: &Run) -> Result<()> {
    let (tasks, findings) = (run.read::<Task>()?, run.read::<Finding>()?);
    tasks.iter().for_each(|task| note_findings(run, task, &findings, tasks.len()));
    Ok(())
}

/// One task's share of the stage's files.
struct Featurized {
    task: Task,
    columns: Vec<ColumnRole>,
    findings: Vec<Finding>,
    splits: Vec<Split>,
}

/// Writes a task's features file, and returns the rest of what is known about it.
fn featurize(
    run: &Run,
    output: &Output,
    plan: &TaskPlan,
    imported: &[&ImportedColumn],
) -> Result<Featurized> {
    // The task's name stays out of the seed: renaming a file must not change a score.
    let seed = run.seed().child("featurize");
    let mut findings = Findings::new(&plan.name);
    let stack::Rows { table, filled, unlabelled: unlabelled_rows } = stack::rows(run, plan, &mut findings)?;
    let labels = Labels::of(&table, plan, &mut findings)?;
    let roles = Roles::decide(&table, &filled, plan, imported, &labels, &mut findings)?;
    let design = splits::Design::new(&run.settings, &labels, roles.group.as_ref(), &mut findings)?;
    strays::report_missing_codes(&roles.predictors_in(&table), &labels, &mut findings);
    leaks::report(&table, plan, &labels, &roles, &mut findings);

    let sequence_id = plan.sequence.iter().map(|sequence| &sequence.id);
    let carried: Vec<_> = run.settings.by.iter().chain(sequence_id).cloned().collect();
    let mut features = features::own(table, &labels, &roles, &carried)?;
    if let Some(name) = &plan.test {
        let external = run.read_table(&table_path(name))?;
        features::append_external(&mut features, external, plan, &labels, &roles, &mut findings)?;
    }
    let task = Task {
        task: plan.name.clone(),
        target: labels.column.clone(),
        classes: labels.classes.clone(),
        positive: labels.positive.clone(),
        group: roles.group.as_ref().map(|group| group.column.name.clone()),
        groups: roles.group.as_ref().map(|group| group.count),
        rows: labels.codes.len(),
        external_rows: features.rows() - labels.codes.len(),
        unlabelled_rows,
        predictors: roles.predictors().count(),
        design: design.to_string(),
        synthetic: plan.synthetic,
        credit: plan.credit.clone(),
    };
    output.write_table(&task.features_path(), &features::numbered(features))?;
    let mut splits = design.splits(&task, seed);
    if let Some(protocol) = run.settings.splits.best_of {
        splits.extend(best_of::splits(&task, protocol, seed)?);
    }
    Ok(Featurized { columns: roles.records(plan), findings: findings.into_records(), splits, task })
}

fn variants(task: &Task, settings: &FeaturizeSettings) -> impl Iterator<Item = Variant> {
    let variant = |variant: String, kind: &str| Variant {
        task: task.task.clone(),
        variant,
        kind: kind.into(),
        strength: None,
    };
    let permuted = move |number| variant(format!("{}-{number}", Variant::PERMUTATION), Variant::PERMUTATION);
    let damaged =
        settings.damages.iter().map(|&(damage, strength)| Variant::of_damage(&task.task, damage, strength));
    std::iter::once(variant(NONE.into(), NONE))
        .chain((1..=settings.permutations).map(permuted))
        .chain(damaged)
}

/// Prints a task, which is one of `tasks`, and those of the findings that are about it.
fn note_findings(run: &Run, task: &Task, findings: &[Finding], tasks: usize) {
    if task.synthetic && tasks > TASKS_TOLD {
        return;
    }
    let Task { task, rows, predictors, classes, design, .. } = task;
    let predictors = findings::counted(*predictors, "predictor");
    run.note(format_args!("{task}: {rows} rows, {predictors}, {} classes; {design}", classes.len()));
    findings
        .iter()
        .filter(|finding| finding.task == *task)
        .for_each(|finding| run.note(format_args!("  {}", finding.message)));
}
