//! The t-test of Di Caprio and Santos-Arteaga (2021): the cells of two classes, flattened and paired.

use artifact::records::{Comparison, Task};
use artifact::{Error, Result, Run};
use stats::Tested;
use stats::describe::{differences, variance};

pub(crate) struct Flattened {
    /// The positive class, then the other.
    pub classes: [String; 2],
    /// Of the first class's cells minus the second's.
    pub tested: Tested,
    /// Of the differences.
    pub sd: f64,
}

impl Flattened {
    pub fn comparison(&self, task: &Task) -> Comparison {
        let [a, b] = self.classes.clone().map(Some);
        let row = crate::comparisons::row(self.tested.clone());
        let (task, measure) = (Some(task.task.clone()), Some("flattened cells".into()));
        Comparison { task, test: "paired-t".into(), a, b, measure, p_adjusted: row.p, ..row }
    }
}

/// None unless the pipeline names columns to flatten.
pub(crate) fn test(run: &Run, task: &Task) -> Result<Option<Flattened>> {
    let Some(prefix) = &run.pipeline.evaluate.flatten else { return Ok(None) };
    let refuse = |why: &str| {
        Error::input(format!(
            "task `{}`: `flatten = \"{prefix}\"` needs {why}; change or remove it",
            task.task
        ))
    };
    let classes = match (&task.classes[..], &task.positive) {
        ([a, b], Some(positive)) => {
            if a == positive {
                [a.clone(), b.clone()]
            } else {
                [b.clone(), a.clone()]
            }
        }
        _ => return Err(refuse("two classes")),
    };
    let table =
        run.read_columns(&task.features_path(), |name| name == task.target || name.starts_with(prefix))?;
    let labels =
        table.column(&task.target).and_then(|column| column.values.codes_in(&classes)).unwrap_or_default();
    let columns = table.columns.iter().filter(|column| column.name != task.target);
    let columns: Vec<&[f64]> =
        columns.map(|column| column.values.numbers()).collect::<Option<_>>().unwrap_or_default();
    let [a, b] = [0, 1].map(|class| {
        let rows = labels.iter().take(task.rows).enumerate().filter(|(_, label)| **label == class);
        rows.flat_map(|(row, _)| columns.iter().map(move |column| column[row])).collect::<Vec<f64>>()
    });
    if columns.is_empty() || a.iter().chain(&b).any(|cell| !cell.is_finite()) {
        return Err(refuse("columns of numbers without gaps whose names start with that"));
    }
    if a.len() != b.len() {
        return Err(refuse("as many rows of one class as of the other"));
    }
    let tested = stats::paired_t(&a, &b, run.pipeline.evaluate.alpha);
    Ok(Some(Flattened { classes, tested, sd: variance(&differences(&a, &b)).sqrt() }))
}
