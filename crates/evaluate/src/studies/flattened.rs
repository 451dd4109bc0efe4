//! The t-test of Di Caprio and Santos-Arteaga (2021): the cells of two classes, flattened and paired.

use crate::Run;
use artifact::records::{ColumnRole, Comparison, Task, Variant};
use error::{Error, Result};
use frame::damage::{self, Predictor};
use stats::Tested;
use stats::describe::{differences, variance};

pub(crate) struct Flattened {
    /// The positive class, then the other.
    classes: [String; 2],
    /// The variant whose misprints the cells have.
    variant: Option<String>,
    /// Of the first class's cells minus the second's.
    pub tested: Tested,
    /// Of the differences.
    pub sd: f64,
}

impl Flattened {
    pub fn comparison(&self, task: &Task) -> Comparison {
        let [a, b] = self.classes.clone().map(Some);
        let row = crate::comparisons::row(self.tested.clone());
        let (task, measure, stratum) =
            (Some(task.task.clone()), Some("flattened cells".into()), self.variant.clone());
        Comparison { task, test: "paired-t".into(), a, b, measure, stratum, p_adjusted: row.p, ..row }
    }
}

/// The test on the data as they are, then under each misprint that the models faced.
pub(crate) fn tests(run: &Run, task: &Task, roles: &[ColumnRole], prefix: &str) -> Result<Vec<Flattened>> {
    let evaluate = &run.settings.evaluate;
    let refuse = |why: &str| {
        Error::input(format!(
            "task `{}`: `flatten = \"{prefix}\"` needs {why}; change or remove it",
            task.task
        ))
    };
    let classes = match (&task.classes[..], &task.positive) {
        ([a, b], Some(positive)) if a == positive => [a.clone(), b.clone()],
        ([a, b], _) => [b.clone(), a.clone()],
        _ => return Err(refuse("two classes")),
    };
    let table = run.read_table(&task.features_path())?;
    let labels =
        table.column(&task.target).and_then(|column| column.values.codes_in(&classes)).unwrap_or_default();
    let rows_of =
        |class: u32| (0..task.rows).filter(|&row| labels.get(row) == Some(&class)).collect::<Vec<_>>();
    let rows = [rows_of(0), rows_of(1)];
    if rows[0].len() != rows[1].len() {
        return Err(refuse("as many rows of one class as of the other"));
    }
    let numbers =
        roles.iter().filter(|role| role.task == task.task && role.is_predictor()).filter_map(|role| {
            let values = table.column(&role.column)?.values.numbers()?.to_vec();
            Some((role.column.starts_with(prefix), Predictor { values, is_category: false }))
        });
    let (is_flattened, numbers): (Vec<bool>, Vec<Predictor>) = numbers.unzip();

    let test = |numbers: &[Predictor], variant| {
        let columns: Vec<_> = numbers
            .iter()
            .zip(&is_flattened)
            .filter(|(_, is)| **is)
            .map(|(column, _)| &column.values)
            .collect();
        let [a, b] = rows.each_ref().map(|rows| {
            rows.iter().flat_map(|&row| columns.iter().map(move |column| column[row])).collect::<Vec<_>>()
        });
        if columns.is_empty() || a.iter().chain(&b).any(|cell| !cell.is_finite()) {
            return Err(refuse("predictors without missing values whose names start with that"));
        }
        let (tested, sd) = (stats::paired_t(&a, &b, evaluate.alpha), variance(&differences(&a, &b)).sqrt());
        Ok(Flattened { classes: classes.clone(), variant, tested, sd })
    };
    let mut tests = vec![test(&numbers, None)?];
    for (damage, strength) in evaluate.damages().filter(|(damage, _)| damage.is_misprint()) {
        let mut misprinted = numbers.clone();
        damage::apply(&mut misprinted, damage, strength, run.seed());
        tests.push(test(&misprinted, Some(Variant::of_damage(&task.task, damage, strength).variant))?);
    }
    Ok(tests)
}
