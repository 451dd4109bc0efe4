//! A file of outside predictions: its columns, and the lines that belong to each model and task.
//!
//! A *line* is a row of this file, counted from 0. A *row* is one of the task's, as the file's column `row` names it.

use std::fmt::Display;
use std::path::Path;

use artifact::records::Task;
use error::{Error, Result, suggestion};
use frame::groups::grouped;
use frame::{ROW, Table, Values};

use crate::tasks::TaskSetup;

pub(super) const MODEL: &str = "model";
pub(super) const SCHEME: &str = "scheme";
pub(super) const PREDICTED: &str = "predicted";
pub(super) const PLACE: [&str; 3] = ["repeat", "fold", ROW];
const TASK: &str = "task";
const TRUTH: &str = "truth";
const REASON: &str = "reason";
const DESCRIPTION: &str = "description";
const SECONDS: &str = "seconds";
/// The columns that stay as they were typed.
const TEXT_COLUMNS: [&str; 7] = [MODEL, TASK, SCHEME, PREDICTED, TRUTH, REASON, DESCRIPTION];
/// How R writes an empty cell.
const NOT_AVAILABLE: &str = "NA";

/// Reads a user's file that has a header, and leaves the named columns as they were typed. The caller of the stage
/// supplies it, so that train needs no reader of its own.
pub type ReadTable = fn(&Path, &[&str]) -> Result<Table>;

/// The contents of one file.
pub(super) struct PredictionsFile<'a> {
    pub path: &'a Path,
    pub table: Table,
}

/// What one file says of one model on one task.
pub(super) struct Submission<'a> {
    pub file: &'a PredictionsFile<'a>,
    pub model: &'a str,
    pub setup: &'a TaskSetup,
    pub lines: Vec<usize>,
}

/// One column. Where the file lacks it, every cell is empty.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a>(Option<&'a Values>);

impl<'a> Cells<'a> {
    /// The text of a cell, unless it is empty.
    pub fn text(self, line: usize) -> Option<&'a str> {
        let Values::Text { levels, codes } = self.0? else { return None };
        levels.get(codes[line] as usize).map(String::as_str).filter(|text| !text.is_empty())
    }

    /// The number in a cell, unless it has none that is finite.
    pub fn number(self, line: usize) -> Option<f64> {
        let number = match self.0?.numbers() {
            Some(numbers) => numbers[line],
            None => self.text(line)?.parse().ok()?,
        };
        number.is_finite().then_some(number)
    }
}

impl<'a> PredictionsFile<'a> {
    pub fn read(path: &'a Path, read_table: ReadTable) -> Result<Self> {
        Ok(Self { path, table: read_table(path, &TEXT_COLUMNS)? })
    }

    pub fn cells(&self, column: &str) -> Cells<'_> {
        Cells(self.table.column(column).map(|column| &column.values))
    }

    /// Divides the lines by model and task, in order of first appearance.
    pub fn submissions(&'a self, tasks: &'a [TaskSetup]) -> Result<Vec<Submission<'a>>> {
        let refuse = |cause: String| Error::input(format!("{}: {cause}", self.path.display()));
        self.require(MODEL).map_err(refuse)?;
        let (models, task_names) = (self.cells(MODEL), self.cells(TASK));
        let names = || tasks.iter().map(|setup| setup.task.task.as_str());
        let submission = |((model, task), lines): ((Option<&'a str>, Option<&str>), Vec<usize>)| {
            let place = place_of(lines[0]);
            let model = model.ok_or_else(|| refuse(format!("{place} names no model; fill in `{MODEL}`")))?;
            let setup = match (task, tasks) {
                (None, [only]) => only,
                (None, _) => {
                    let choices = suggestion("", names());
                    return Err(refuse(format!(
                        "{place} needs a `{TASK}`, as the run has several; {choices}"
                    )));
                }
                (Some(task), _) => tasks.iter().find(|setup| setup.task.task == task).ok_or_else(|| {
                    refuse(format!("{place}: the run has no task `{task}`; {}", suggestion(task, names())))
                })?,
            };
            Ok(Submission { file: self, model, setup, lines })
        };
        let by_model_and_task =
            grouped(0..self.table.rows(), |&line| (models.text(line), task_names.text(line)));
        by_model_and_task.into_iter().map(submission).collect()
    }

    /// Says what is wrong if the file lacks a column.
    pub fn require(&self, column: &str) -> Result<(), String> {
        self.table.column(column).map(drop).ok_or_else(|| {
            format!(
                "there is no column `{column}`; predictions need model, repeat, fold, row, and `{PREDICTED}` or a \
                 `score_<class>` for each class"
            )
        })
    }
}

impl Submission<'_> {
    /// An error that names the file, the model and the task.
    pub fn refuse(&self, cause: impl Display) -> Error {
        let (path, task) = (self.file.path.display(), &self.setup.task.task);
        Error::input(format!("{path}: model `{}` on {task}: {cause}", self.model))
    }

    /// Why the model could not be fitted, if any line says that it could not.
    pub fn failure(&self) -> Option<&str> {
        self.first_text(REASON)
    }

    pub fn description(&self) -> Option<&str> {
        self.first_text(DESCRIPTION)
    }

    /// The time that the fit behind a line took, or 0 if the file does not say.
    pub fn seconds(&self, line: usize) -> f64 {
        self.file.cells(SECONDS).number(line).map_or(0.0, |seconds| seconds.max(0.0))
    }

    /// The class that a cell names.
    pub fn class(&self, label: &str, line: usize) -> Result<u32> {
        let task = &self.setup.task;
        find_class(task, label).ok_or_else(|| {
            let hint = suggestion(label, task.classes.iter().map(String::as_str));
            self.refuse(format!("{} has the unknown class `{label}`; {hint}", place_of(line)))
        })
    }

    /// Where the file gives the true classes too, they show whether it numbers the rows as the run does.
    pub fn check_truth(&self, lines: &[usize], truth: &[u32]) -> Result<()> {
        let given = self.file.cells(TRUTH);
        for (&line, &class) in lines.iter().zip(truth) {
            if let Some(label) = given.text(line)
                && self.class(label, line)? != class
            {
                return Err(self.refuse(format!(
                    "{} has `{label}` as its {TRUTH}, but that row is `{}`; take the rows from {}",
                    place_of(line),
                    self.setup.task.classes[class as usize],
                    self.setup.task.features_path()
                )));
            }
        }
        Ok(())
    }

    fn first_text(&self, column: &str) -> Option<&str> {
        let cells = self.file.cells(column);
        self.lines.iter().find_map(|&line| cells.text(line).filter(|&text| text != NOT_AVAILABLE))
    }
}

/// The class with this label, allowing for `TRUE` in place of `true`, and `1.0` in place of `1`.
pub(super) fn find_class(task: &Task, label: &str) -> Option<u32> {
    let number = |text: &str| text.parse::<f64>().ok();
    let is_alike = |class: &String| {
        class.eq_ignore_ascii_case(label) || number(label).is_some_and(|value| number(class) == Some(value))
    };
    let exact = task.classes.iter().position(|class| class == label);
    exact.or_else(|| task.classes.iter().position(is_alike)).map(|class| class as u32)
}

/// A line as a message names it.
pub(super) fn place_of(line: usize) -> String {
    format!("prediction {}", line + 1)
}
