//! The earlier stages' records. A file is read when a section first asks for it, and only once.

use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use crate::Run;
use artifact::Record;
use artifact::records::*;
use error::Result;

use crate::sections::Detail;
use crate::vocabulary::Vocabulary;
use crate::words::{Interval, Style, capitalised, level};

pub struct Results<'a> {
    pub run: &'a Run<'a>,
    pub words: &'static Vocabulary,
    /// The name of the model that only guesses.
    pub baseline: String,
    pub tasks: Vec<Task>,
    pub verdicts: Vec<Verdict>,
    pub metrics: Vec<Metric>,
    pub detail: Detail,
    /// For each record's path, its `ByTask`.
    files: RefCell<HashMap<String, Box<dyn Any>>>,
}

/// The results of one task.
pub struct TaskResults<'a> {
    pub results: &'a Results<'a>,
    pub task: &'a Task,
    /// None if no model could be scored.
    pub verdict: Option<&'a Verdict>,
}

/// The rows on which the models were scored.
#[derive(Clone, Copy, PartialEq)]
pub enum TestRows {
    /// The task's own, each while it was held out.
    HeldOut,
    /// Those of the external table.
    External,
}

impl TestRows {
    /// What they are called, after "on".
    pub fn name(self) -> &'static str {
        match self {
            Self::HeldOut => "held-out rows",
            Self::External => "the external table",
        }
    }
}

type ByTask<R> = HashMap<String, Rc<Vec<R>>>;

/// A record that belongs to a task. An empty name stands for the run as a whole.
pub trait OfTask: Record + 'static {
    fn task(&self) -> &str;
}

macro_rules! of_task {
    ($($record:ty),+ $(,)?) => {$(
        impl OfTask for $record {
            fn task(&self) -> &str {
                &self.task
            }
        }
    )+};
}

of_task! {
    ClassScore, Coefficient, ColumnRole, Confusion, CurvePoint, Dependence, Descriptive, Finding, Importance,
    Diagnosis, SchemeScore, Score, ScoreFinding, Standing, Stress, Subgroup, TreeNode, Trial, Truth,
    Characteristic, FeatureSet, LearningPoint, OddsRatio, SampleSize, SetDifference, SetScore, SubjectScore,
    ColumnSelection, Fit, SavedMember, SavedThreshold,
}

impl OfTask for Comparison {
    fn task(&self) -> &str {
        self.task.as_deref().unwrap_or_default()
    }
}

impl OfTask for ReadingNote {
    fn task(&self) -> &str {
        &self.table
    }
}

impl<'a> Results<'a> {
    pub fn read(run: &'a Run) -> Result<Self> {
        let tasks = run.read()?;
        let detail = Detail::for_tasks(tasks.len());
        Ok(Self {
            run,
            words: Vocabulary::of(run.settings.kind),
            baseline: run.read::<Model>()?.into_iter().find(Model::is_baseline).unwrap_or_default().model,
            tasks,
            verdicts: run.read()?,
            metrics: run.read()?,
            detail,
            files: RefCell::default(),
        })
    }

    pub fn each_task(&self) -> impl Iterator<Item = TaskResults<'_>> {
        let verdict = |task: &Task| self.verdicts.iter().find(|verdict| verdict.task == task.task);
        self.tasks.iter().map(move |task| TaskResults { results: self, task, verdict: verdict(task) })
    }

    /// One task's records of a type.
    pub fn of_task<R: OfTask>(&self, task: &str) -> Result<Rc<Vec<R>>> {
        self.of_task_in(R::PATH, task)
    }

    /// The same from a file that the run need not have.
    fn of_task_in<R: OfTask>(&self, path: &str, task: &str) -> Result<Rc<Vec<R>>> {
        let mut files = self.files.borrow_mut();
        if !files.contains_key(path) {
            let parts = self.run.files(path)?.into_iter().map(|part| self.run.read_from::<R>(&part));
            let rows = parts.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
            files.insert(path.into(), Box::new(by_task::<R>(rows)));
        }
        let tasks: &ByTask<R> = files[path].downcast_ref().expect("each record has a path of its own");
        Ok(tasks.get(task).cloned().unwrap_or_default())
    }

    pub fn metric(&self, name: &str) -> Option<&Metric> {
        self.metrics.iter().find(|metric| metric.metric == name)
    }

    /// A metric's name in a sentence.
    pub fn label<'b>(&'b self, metric: &'b str) -> &'b str {
        self.metric(metric).map_or(metric, |metric| &metric.label)
    }

    /// A metric's name over a column or along an axis.
    pub fn heading(&self, metric: &str) -> String {
        capitalised(self.label(metric))
    }

    pub fn style(&self, metric: &str) -> Style {
        if self.metric(metric).is_some_and(|metric| metric.percent) {
            Style::Percent
        } else {
            Style::Decimals(3)
        }
    }

    /// `95% interval`.
    pub fn interval(&self) -> String {
        format!("{} interval", level(1.0 - self.run.settings.evaluate.alpha))
    }
}

fn by_task<R: OfTask>(rows: Vec<R>) -> ByTask<R> {
    let mut tasks: HashMap<String, Vec<R>> = HashMap::new();
    for row in rows {
        match tasks.get_mut(row.task()) {
            Some(rows) => rows.push(row),
            None => drop(tasks.insert(row.task().into(), vec![row])),
        }
    }
    tasks.into_iter().map(|(task, rows)| (task, Rc::new(rows))).collect()
}

impl TaskResults<'_> {
    pub fn read<R: OfTask>(&self) -> Result<Rc<Vec<R>>> {
        self.results.of_task(&self.task.task)
    }

    /// The records that are about some test rows.
    pub fn read_on<R: OfTask>(&self, rows: TestRows) -> Result<Rc<Vec<R>>> {
        match rows {
            TestRows::HeldOut => self.read(),
            TestRows::External => self.results.of_task_in(&external_path::<R>(), &self.task.task),
        }
    }

    /// A model's score on some test rows, and the ends of its interval.
    pub fn score(&self, rows: TestRows, model: &str, metric: &str) -> Result<Interval> {
        let found = match rows {
            TestRows::HeldOut => self
                .read::<Score>()?
                .iter()
                .find(|row| row.model == model && row.metric == metric)
                .map(|row| Interval::new(row.value, row.low, row.high)),
            TestRows::External => self
                .read::<SchemeScore>()?
                .iter()
                .find(|row| row.scheme == artifact::EXTERNAL && row.model == model && row.metric == metric)
                .map(|row| Interval::new(row.value, row.low, row.high)),
        };
        Ok(found.unwrap_or_default())
    }

    /// The models whose matrices and curves are shown: the best few, and any existing score.
    pub fn featured(&self) -> Result<Vec<String>> {
        let standings = self.standings()?;
        let scores = standings.iter().filter(|row| row.role == ModelRole::Score && row.rank.is_some());
        let leaders = self.ranking()?.into_iter().take(self.results.detail.leaders());
        Ok(frame::groups::distinct(leaders.chain(scores.map(|row| row.model.clone()))))
    }

    /// The metric that ranks the models.
    pub fn metric(&self) -> &str {
        self.verdict.map_or("", |verdict| &verdict.metric)
    }

    /// The metric that chose the winner among the tied models, where that is another.
    pub fn criterion(&self) -> Option<&str> {
        self.verdict?.criterion.as_deref()
    }

    /// The leaderboard, from the best down to the models without a score.
    pub fn standings(&self) -> Result<Vec<Standing>> {
        let mut standings = self.read::<Standing>()?.to_vec();
        standings.sort_by_key(|standing| standing.rank.unwrap_or(usize::MAX));
        Ok(standings)
    }

    /// The models that have a score, the best first. Always guessing has nothing to show, and is left out.
    pub fn ranking(&self) -> Result<Vec<String>> {
        let counts = |row: &Standing| row.rank.is_some() && !row.is_baseline();
        Ok(self.standings()?.into_iter().filter(counts).map(|row| row.model).collect())
    }

    /// Something that the task's simulator knows.
    pub fn truth(&self, quantity: &str) -> Result<Option<f64>> {
        Ok(self.read::<Truth>()?.iter().find(|truth| truth.quantity == quantity).map(|truth| truth.value))
    }

    /// The best possible score, where it is known for the metric that ranks the models.
    pub fn ceiling(&self) -> Result<Option<f64>> {
        Ok(self.truth("ceiling")?.filter(|_| self.metric() == "accuracy"))
    }
}
