//! Runs featurize on tables made in memory.

use artifact::records::{Alternative, ColumnRole, Finding, Task, Variant, table_path};
use artifact::{Options, Run, Split};
use frame::{Column, Table, Values};
use pipeline::{Pipeline, TableSource};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;
use seed::{Rng, Seed};

/// A table whose target is `y`, and the settings to run it with.
pub struct Case {
    pub table: Table,
    pub external: Option<Table>,
    pub source: TableSource,
    pub pipeline: Pipeline,
}

#[derive(Debug, PartialEq)]
pub struct AuditResult {
    pub task: Task,
    pub columns: Vec<ColumnRole>,
    pub findings: Vec<Finding>,
    pub variants: Vec<Variant>,
    pub alternatives: Vec<Alternative>,
    pub splits: Vec<Split>,
    pub features: Table,
}

impl Case {
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Self {
        let table = Table { columns: columns.into_iter().collect() };
        let source = TableSource { target: "y".into(), name: Some("t".into()), ..TableSource::default() };
        Self { table, external: None, source, pipeline: Pipeline::default() }
    }

    /// Alternating labels and three columns of noise.
    pub fn plain(rows: usize) -> Self {
        let labels = text("y", (0..rows).map(|row| ["a", "b"][row % 2]));
        Self::new(noise(3, rows, &mut rng(0)).into_iter().chain([labels]))
    }

    /// Adds a column, in place of any of that name.
    pub fn with(mut self, column: Column) -> Self {
        self.table.columns.retain(|other| other.name != column.name);
        self.table.columns.push(column);
        self
    }

    pub fn set(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    pub fn shuffled(mut self, rng: &mut Rng) -> Self {
        self.table = self.table.take(&permutation(self.table.rows(), rng));
        self
    }

    pub fn run(self) -> AuditResult {
        self.attempt().unwrap()
    }

    pub fn refusal(self) -> String {
        let error = self.attempt().map(|outcome| outcome.task).unwrap_err();
        assert!(error.is_input(), "{error}");
        error.to_string()
    }

    fn attempt(mut self) -> error::Result<AuditResult> {
        let folder = tempfile::tempdir().unwrap();
        self.source.path = folder.path().join("unread.csv");
        std::fs::write(&self.source.path, "").unwrap();
        self.source.test = self.external.as_ref().map(|_| self.source.path.clone());
        self.pipeline.table = vec![self.source.clone()];
        let run = Run::create(&folder.path().join("run"), self.pipeline, Vec::new(), Options::default())?;
        run.execute::<pipeline::GenSettings>(|_, output| {
            output.write_table(&table_path("t"), &self.table)?;
            self.external
                .iter()
                .try_for_each(|table| output.write_table(&table_path(&self.source.test_name()), table))
        })?;
        run.execute(featurize::run)?;
        let task = run.read::<Task>()?.remove(0);
        let features = run.read_table(&task.features_path())?;
        Ok(AuditResult {
            task,
            columns: run.read()?,
            findings: run.read()?,
            variants: run.read()?,
            alternatives: run.read()?,
            splits: run.splits()?,
            features,
        })
    }
}

impl AuditResult {
    pub fn role(&self, column: &str) -> &str {
        self.columns.iter().find(|found| found.column == column).unwrap().role.word()
    }

    pub fn group(&self) -> Option<&str> {
        self.task.group.as_deref()
    }

    /// The messages of one kind, a line each.
    pub fn found(&self, kind: &str) -> String {
        self.findings
            .iter()
            .filter(|found| found.kind == kind)
            .map(|found| found.message.clone() + "\n")
            .collect()
    }

    pub fn scheme(&self, name: &str) -> Vec<&Split> {
        self.splits.iter().filter(|split| split.scheme == name).collect()
    }
}

#[track_caller]
pub fn assert_says(message: &str, expected: &str) {
    assert!(message.contains(expected), "`{expected}` is not in: {message}");
}

pub fn rng(seed: u64) -> Rng {
    Seed::new(seed).rng()
}

pub fn normal(rng: &mut Rng) -> f64 {
    rng.sample(StandardNormal)
}

pub fn permutation(count: usize, rng: &mut Rng) -> Vec<u32> {
    let mut order: Vec<_> = (0..count as u32).collect();
    order.shuffle(rng);
    order
}

pub fn numbers(name: &str, values: impl IntoIterator<Item = f64>) -> Column {
    Column::new(name, Values::Number(values.into_iter().collect()))
}

/// An empty cell is missing.
pub fn text(name: &str, cells: impl IntoIterator<Item = impl ToString>) -> Column {
    let cells: Vec<_> = cells.into_iter().map(|cell| cell.to_string()).collect();
    Column::new(
        name,
        Values::text(cells.iter().map(|cell| Some(cell.as_str()).filter(|cell| !cell.is_empty()))),
    )
}

/// Columns `x0`, `x1`, … of standard normal values.
pub fn noise(columns: usize, rows: usize, rng: &mut Rng) -> Vec<Column> {
    (0..columns).map(|j| numbers(&format!("x{j}"), (0..rows).map(|_| normal(rng)))).collect()
}

/// A different word for each number, with no digit in it.
pub fn word(number: usize) -> String {
    number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'k')).collect()
}
