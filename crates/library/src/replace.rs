//! Keeping a finished run from being replaced by a run on something else.
//!
//! New settings, or a corrected table, continue a run. Another target, or another table that merely has the
//! same name, would cost the user a report and a saved model that nothing can bring back.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use artifact::records::table_path;
use artifact::{Options, Run};
use error::{Error, Result};
use frame::{Table, Values, find_name};
use pipeline::{Pipeline, Stage, TaskPlan};

/// What a run folder's finished run was about.
pub(crate) struct FinishedRun {
    /// Each task's target, and its rows. The rows are left unread where the files have not changed.
    tasks: Vec<(String, Option<Table>)>,
}

impl FinishedRun {
    /// The finished run on the user's tables that gen is about to replace, if there is one.
    pub fn at_risk(run: &Run) -> Option<Self> {
        if run.options.force || run.is_finished(Stage::Gen) {
            return None;
        }
        let earlier = Run::open(run.root(), Options::default())
            .ok()
            .filter(|earlier| earlier.is_finished(Stage::Refit))?;
        let has_same_inputs = run.has_same_inputs();
        let rows = |task: &TaskPlan| earlier.read_table(&table_path(&task.tables[0].name)).ok();
        let describe =
            |task: TaskPlan| (task.target.clone(), if has_same_inputs { None } else { rows(&task) });
        let tasks: Vec<_> = users_tasks(&earlier.pipeline).map(describe).collect();
        (!tasks.is_empty()).then_some(Self { tasks })
    }

    /// Refuses a run whose gen stage has just finished, unless one of its tasks continues one of these.
    pub fn require_continued_by(&self, run: &Run) -> Result<()> {
        let mut difference = format!("another target, `{}`", self.tasks[0].0);
        for task in users_tasks(&run.pipeline) {
            let same_target =
                self.tasks.iter().filter(|(target, _)| find_name(target, [&*task.target]).is_some());
            for (_, earlier_rows) in same_target {
                let Some(earlier_rows) = earlier_rows else { return Ok(()) };
                if share_most_rows(earlier_rows, &run.read_table(&table_path(&task.tables[0].name))?) {
                    return Ok(());
                }
                difference = "another table".into();
            }
        }
        Err(Error::input(format!(
            "{} holds a finished run for {difference}; choose another folder with --out, or replace its report and \
             its saved model with --force",
            run.root().display()
        )))
    }
}

/// The tasks that come from the user's own tables. A simulated one can always be made again.
fn users_tasks(pipeline: &Pipeline) -> impl Iterator<Item = TaskPlan> {
    let tables = pipeline.table.iter().map(|source| source.name());
    let names: HashSet<String> = tables.chain(pipeline.differ.iter().map(|source| source.name())).collect();
    pipeline.tasks().into_iter().filter(move |task| names.contains(&task.name))
}

/// Whether half of the smaller table's rows are in the other, going by the columns that both have.
fn share_most_rows(a: &Table, b: &Table) -> bool {
    let is_shared = |name: &&str| {
        let [a, b] =
            [a, b].map(|table| table.column(name).map(|column| std::mem::discriminant(&column.values)));
        a == b
    };
    let shared: Vec<&str> = a.names().filter(is_shared).collect();
    let [rows_of_a, rows_of_b] = [a, b].map(|table| row_hashes(table, &shared));
    let has_most_columns = 2 * shared.len() > a.columns.len().min(b.columns.len());
    has_most_columns && 2 * rows_of_a.intersection(&rows_of_b).count() >= rows_of_a.len().min(rows_of_b.len())
}

fn row_hashes(table: &Table, columns: &[&str]) -> HashSet<u64> {
    let columns: Vec<_> = columns.iter().filter_map(|name| table.column(name)).collect();
    let hash_of = |row: usize| {
        let mut hasher = DefaultHasher::new();
        for column in &columns {
            match &column.values {
                Values::Text { levels, codes } => levels.get(codes[row] as usize).hash(&mut hasher),
                numbers => numbers.numbers().map(|numbers| numbers[row].to_bits()).hash(&mut hasher),
            }
        }
        hasher.finish()
    };
    (0..table.rows()).map(hash_of).collect()
}
