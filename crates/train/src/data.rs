//! A task's features file as a learner's dataset.

use crate::Run;
use artifact::records::{ColumnRole, Task};
use error::{Error, Result};
use frame::sequences::SequenceLayout;
use frame::{MISSING, Table, Values};
use learn::{Dataset, Features, Matrix, Resampling};
use pipeline::{Candidate, TaskKind};

use crate::sequences::{self, Steps};

pub struct TaskData {
    /// The task's rows, then those of its external test table.
    pub dataset: Dataset,
    /// The name of each column of the features.
    pub predictors: Vec<String>,
    /// Each category's levels, sorted; a value is its index here. Unset for a number.
    pub levels: Vec<Option<Vec<String>>>,
    /// Set where each row has a sequence.
    pub layout: Option<SequenceLayout>,
    /// Of everything above.
    pub hash: String,
    /// A collection's rows that may train.
    pub sampled: Option<Vec<u32>>,
}

impl TaskData {
    /// `roles` may list the columns of other tasks too.
    pub fn load(run: &Run, task: &Task, roles: &[ColumnRole]) -> Result<Self> {
        let is_predictor = |role: &&ColumnRole| role.task == task.task && role.is_predictor();
        let predictors: Vec<String> =
            roles.iter().filter(is_predictor).map(|role| role.column.clone()).collect();
        let path = task.features_path();
        let table = run.read_table(&path)?;
        let steps = sequences::load(run, task, &table)?;
        let marks = match run.settings.kind {
            TaskKind::Classification => None,
            TaskKind::Ranking => table.column(Candidate::SAMPLED),
        };
        let marked =
            |marks: &[f64]| (0..).zip(marks).filter(|(_, mark)| **mark == 1.0).map(|(row, _)| row).collect();
        let sampled = marks.and_then(|column| column.values.numbers()).map(marked);
        Self::from_table(table, task, predictors, steps)
            .map(|data| Self { sampled, ..data })
            .ok_or_else(|| Error::damaged(&run.path(&path), "it lacks a column of its task"))
    }

    fn from_table(table: Table, task: &Task, predictors: Vec<String>, steps: Option<Steps>) -> Option<Self> {
        let hash = artifact::hash(&(
            artifact::table_hash(&table),
            steps.as_ref().map(|steps| &steps.hash),
            &task.target,
            &task.classes,
            &task.positive,
            &task.group,
            &predictors,
        ));
        let rows = table.rows();
        let mut columns: std::collections::HashMap<_, _> =
            table.columns.into_iter().map(|column| (column.name, column.values)).collect();
        let labels =
            columns.get(&task.target)?.codes_in(&task.classes).filter(|labels| !labels.contains(&MISSING))?;
        let positive = task.classes.iter().position(|class| task.positive.as_ref() == Some(class));
        let groups = match &task.group {
            Some(group) => Some(sorted_codes(columns.get(group)?)?.1),
            None => None,
        };
        let resampling = Resampling { groups, ..Resampling::default() };
        let (levels, numbers): (Vec<_>, Vec<_>) =
            predictors.iter().map(|name| columns.remove(name).map(as_numbers)).collect::<Option<_>>()?;
        let (layout, sequences) = steps.map(|steps| (steps.layout, steps.sequences)).unzip();
        let features = Features {
            sequences,
            summaries: layout.as_ref().map(|layout| layout.summaries_among(&predictors)).unwrap_or_default(),
            categorical: levels.iter().map(Option::is_some).collect(),
            ..Matrix::from_fn(rows, numbers.len(), |i, j| numbers[j][i]).into()
        };
        Some(Self {
            dataset: Dataset { features, labels, classes: task.classes.clone(), positive, resampling },
            predictors,
            levels,
            layout,
            hash,
            sampled: None,
        })
    }
}

fn as_numbers(values: Values) -> (Option<Vec<String>>, Vec<f64>) {
    match values {
        Values::Number(numbers) | Values::Date(numbers) => (None, numbers),
        text => {
            let (levels, codes) = sorted_codes(&text).unwrap_or_default();
            (
                Some(levels),
                codes.into_iter().map(|code| if code == MISSING { f64::NAN } else { code.into() }).collect(),
            )
        }
    }
}

/// In sorted order, no row can change how the levels of other rows compare.
fn sorted_codes(values: &Values) -> Option<(Vec<String>, Vec<u32>)> {
    let Values::Text { levels, .. } = values else { return None };
    let mut levels = levels.clone();
    // Levels that are numbers go by size, so that integer coding puts 2 before 10.
    let size = |level: &str| level.parse::<f64>().unwrap_or(f64::INFINITY);
    levels.sort_by(|a, b| size(a).total_cmp(&size(b)).then_with(|| a.cmp(b)));
    let codes = values.codes_in(&levels)?;
    Some((levels, codes))
}
