//! The methods' sentences on the rows and columns.

use artifact::records::{ColumnKind, ColumnRole, Role, Task};
use error::Result;
use frame::Transform;
use frame::groups::{distinct, grouped};
use pipeline::TaskKind;

use super::Methods;
use crate::sections::collection;
use crate::words::{Style, count, counted, listed, stopped};

impl Methods<'_> {
    pub(super) fn data(&self) -> Result<Vec<String>> {
        let tasks = &self.results.tasks;
        let mut sentences = Vec::new();
        if self.results.run.settings.kind == TaskKind::Ranking {
            sentences.extend(self.results.run.settings.collection.iter().zip(tasks).map(collection::method));
        } else if let [task] = tasks.as_slice() {
            sentences.extend(self.one_table(task)?);
        } else {
            let rows = || tasks.iter().map(|task| task.rows);
            let (fewest, most) = (count(rows().min().unwrap_or(0)), count(rows().max().unwrap_or(0)));
            let sizes = if fewest == most { most } else { format!("{fewest} to {most}") };
            sentences.push(format!(
                "We studied {} of {sizes} rows each.",
                counted(tasks.len(), "classification task")
            ));
            let synthetic: Vec<_> = tasks.iter().filter(|task| task.synthetic).collect();
            if !synthetic.is_empty() {
                sentences.push(format!("The data{} are synthetic.", self.of(&synthetic)));
            }
        }
        let unlabelled: usize = tasks.iter().map(|task| task.unlabelled_rows).sum();
        if unlabelled > 0 {
            sentences.push(format!("We left out {} without a label.", counted(unlabelled, "row")));
        }
        sentences.extend(self.transforms()?);
        for (credit, tasks) in grouped(tasks, |task| &task.credit) {
            sentences.extend(
                credit.iter().map(|credit| format!("Source{}: {}", self.of(&tasks), stopped(credit))),
            );
        }
        Ok(sentences)
    }

    fn one_table(&self, task: &Task) -> Result<Vec<String>> {
        let outcome = match &task.positive {
            Some(positive) => format!("two classes, with {positive} as the positive one"),
            None => counted(task.classes.len(), "class"),
        };
        let mut sentences = vec![format!(
            "We predicted {} ({outcome}) from {} in {}.",
            task.target,
            counted(task.predictors, "predictor"),
            counted(task.rows, if task.synthetic { "synthetic row" } else { "row" })
        )];
        let columns = self.results.of_task::<ColumnRole>(&task.task)?;
        let dropped: Vec<_> =
            columns.iter().filter(|row| row.role == Role::Dropped).map(|row| &row.column).collect();
        sentences.extend((!dropped.is_empty()).then(|| format!("We set aside {}.", listed(&dropped))));
        let is_text = |row: &&ColumnRole| row.is_predictor() && row.kind == ColumnKind::Text;
        let texts: Vec<_> = columns.iter().filter(is_text).map(|row| &row.column).collect();
        sentences.extend((!texts.is_empty()).then(|| format!("The free text of {} entered as the out-of-fold scores of a ridge regression on its TF-IDF terms.", listed(&texts))));
        sentences.extend((task.interpolated_rows > 0).then(|| {
            format!(
                "We left out {} that lay on the line between two others of their class.",
                counted(task.interpolated_rows, "row")
            )
        }));
        Ok(sentences)
    }

    /// The row-wise changes, both those that were asked for and those that the audit added.
    fn transforms(&self) -> Result<Vec<String>> {
        let (run, mut changes) = (self.results.run, Vec::new());
        for task in &self.results.tasks {
            let plan = run.settings.tasks.iter().filter(|plan| plan.name == task.task);
            let transforms =
                plan.flat_map(|plan| plan.transforms.clone()).chain(run.added_transforms(&task.task)?);
            changes.push((task, distinct(transforms.map(|transform| describe(&transform)))));
        }
        let shared =
            grouped(&changes, |(_, changes)| changes).into_iter().filter(|(changes, _)| !changes.is_empty());
        let sentence = |(changes, tasks): (&Vec<String>, Vec<&(&Task, _)>)| {
            let tasks: Vec<_> = tasks.iter().map(|(task, _)| *task).collect();
            format!("In each row{}, we {}.", self.of(&tasks), changes.join("; we "))
        };
        Ok(shared.map(sentence).collect())
    }
}

/// What a transform did, after "we".
fn describe(transform: &Transform) -> String {
    match transform {
        Transform::Pack(columns) => format!("moved the non-zero values of {} to the left", listed(columns)),
        Transform::Position(columns) => {
            format!("moved each non-zero value v of {} to the v-th of them", listed(columns))
        }
        Transform::Log(columns) => format!("added the natural logarithm of {}", listed(columns)),
        Transform::Ratio([above, below]) => format!("added the ratio of {above} to {below}"),
        Transform::Calendar { column, part } => {
            format!("added the {} of {column}", format!("{part:?}").to_lowercase())
        }
        Transform::Category(columns) => format!("took the numbers of {} as categories", listed(columns)),
        Transform::Missing { column, values } => {
            let codes: Vec<_> = values.iter().map(|&value| Style::General.show(value)).collect();
            format!("took {} in {column} as missing", listed(&codes))
        }
    }
}
