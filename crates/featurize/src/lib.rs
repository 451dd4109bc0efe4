//! Stage 2 of bakeoff: column roles, the audit, row-wise features and splits.
//!
//! For a table, `classification` has `stack` read its rows and `labels` check the target. The `audit` decides what
//! each column is and which rows belong together, `features` assembles the table that the models see, and `splits`
//! divides it. The `external` test table is read only after all decisions. A `collection` has a path of its own to
//! the same files.

mod audit;
mod classification;
mod collection;
mod external;
mod feature_sets;
mod features;
mod findings;
mod labels;
mod levels;
mod splits;
mod stack;

use artifact::records::{
    AddedTransform, Alternative, ColumnRole, Finding, ImportedColumn, Task, TaskInput, Variant,
};
use artifact::{NONE, Output, Split};
use error::Result;
use frame::Transform;
use pipeline::{FeaturizeSettings, TaskPlan};
use rayon::prelude::*;

pub use crate::audit::subjects::shared_subjects;
pub use crate::collection::check;

/// A study of more synthetic tasks than this keeps their findings for the report.
const MAX_TASKS_PRINTED: usize = 4;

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
            None => classification::featurize(run, output, plan, &imported_for(plan)),
        };
        done.map_err(|error| error.within(&plan.name))
    };
    // All are collected first, so that the error shown does not depend on the threads.
    let results: Vec<_> = plans.par_iter().map(attempt).collect();
    let (mut tasks, mut columns, mut findings, mut splits) = (vec![], vec![], vec![], vec![]);
    let (mut inputs, mut transforms, mut alternatives, mut variants) = (vec![], vec![], vec![], vec![]);
    let mut sets = Vec::new();
    for (plan, result) in plans.iter().zip(results) {
        let done = result?;
        let plan = TaskPlan { transforms: [&plan.transforms[..], &done.transforms].concat(), ..plan.clone() };
        inputs.extend(TaskInput::of_task(&plan, &Vec::from_iter(&done.columns), &imported_for(&plan)));
        let own_sets = feature_sets::resolve(&plan.name, &run.settings.features, &done.columns)
            .map_err(|error| error.within(&plan.name))?;
        note_findings(run, &done.task, &done.findings, plans.len());
        variants.extend(asked_variants(&done.task, &run.settings).chain(done.variants));
        transforms.extend(done.transforms.iter().map(|transform| AddedTransform::new(&plan.name, transform)));
        variants.extend(own_sets.iter().filter_map(feature_sets::variant));
        sets.extend(own_sets);
        alternatives.extend(done.alternatives);
        tasks.push(done.task);
        columns.extend(done.columns);
        findings.extend(done.findings);
        splits.extend(done.splits);
    }
    output.write(&variants)?;
    output.write(&sets)?;
    output.write(&transforms)?;
    output.write(&alternatives)?;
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
#[derive(Default)]
struct Featurized {
    task: Task,
    columns: Vec<ColumnRole>,
    findings: Vec<Finding>,
    splits: Vec<Split>,
    /// Those that the audit added.
    transforms: Vec<Transform>,
    alternatives: Vec<Alternative>,
    /// Those that the audit asks for.
    variants: Vec<Variant>,
}

/// Lists the variants that the pipeline asks for.
fn asked_variants(task: &Task, settings: &FeaturizeSettings) -> impl Iterator<Item = Variant> {
    let variant = |variant: String, kind: &str| Variant {
        task: task.task.clone(),
        variant,
        kind: kind.into(),
        ..Variant::default()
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
    if task.synthetic && tasks > MAX_TASKS_PRINTED {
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
