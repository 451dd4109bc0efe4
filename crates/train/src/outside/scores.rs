//! What an outside model answered: its predicted classes, its scores, or both.

use error::{Result, suggestion};

use super::file::{Cells, PREDICTED, Submission, find_class, place_of};

const PREFIX: &str = "score_";
/// Probabilities that were rounded to two decimals are each off by at most this.
const ROUNDING: f64 = 0.005;

/// What a model's scores are, from the least telling to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ScoreKind {
    Absent,
    Margins,
    Probabilities,
}

/// The columns in which a submission answers.
pub(super) struct Answers<'a> {
    submission: &'a Submission<'a>,
    predicted: Cells<'a>,
    /// Each class's scores. Of two classes, one may have none.
    scores: Vec<Option<Cells<'a>>>,
    pub kind: ScoreKind,
}

impl<'a> Answers<'a> {
    /// Finds the columns, and refuses scores with a gap.
    pub fn of(submission: &'a Submission<'a>) -> Result<Self> {
        let scores = score_columns(submission)?;
        let given: Vec<Cells> = scores.iter().flatten().copied().collect();
        let are_probabilities = |&line: &usize| {
            let values = || given.iter().filter_map(|cells| cells.number(line));
            let sums_to_one = (values().sum::<f64>() - 1.0).abs() <= ROUNDING * given.len() as f64;
            values().all(|value| (0.0..=1.0).contains(&value)) && (given.len() == 1 || sums_to_one)
        };
        let kind = if given.is_empty() {
            submission.file.require(PREDICTED).map_err(|cause| submission.refuse(cause))?;
            ScoreKind::Absent
        } else if submission.lines.iter().all(are_probabilities) {
            ScoreKind::Probabilities
        } else {
            ScoreKind::Margins
        };
        Ok(Self { submission, predicted: submission.file.cells(PREDICTED), scores, kind })
    }

    /// The predicted class of each line, and each class's scores. Without a `predicted`, the highest score decides.
    pub fn on(&self, lines: &[usize]) -> Result<(Vec<u32>, Vec<Vec<f64>>)> {
        let classes = 0..self.scores.len();
        let scores: Vec<Vec<f64>> =
            classes.map(|class| lines.iter().map(|&line| self.score(class, line)).collect()).collect();
        let predicted = |(index, &line): (usize, &usize)| match self.predicted.text(line) {
            Some(label) => self.submission.class(label, line),
            None if self.kind == ScoreKind::Absent => Err(self
                .submission
                .refuse(format!("{} has no class and no scores; fill them in", place_of(line)))),
            None => Ok(learn::argmax(&scores.iter().map(|scores| scores[index]).collect::<Vec<_>>()) as u32),
        };
        Ok((lines.iter().enumerate().map(predicted).collect::<Result<_>>()?, scores))
    }

    /// Where only one of two classes has a score, the other's is its complement, or for a margin its negative.
    fn score(&self, class: usize, line: usize) -> f64 {
        let given = |class: usize| self.scores[class].and_then(|cells| cells.number(line));
        let score = match self.kind {
            ScoreKind::Absent => None,
            ScoreKind::Margins => given(class).or_else(|| Some(-given(1 - class)?)),
            ScoreKind::Probabilities => given(class).or_else(|| Some(1.0 - given(1 - class)?)),
        };
        score.unwrap_or(f64::NAN)
    }
}

/// Each class's column of scores. A column that is empty on all these lines belongs to another model or task.
fn score_columns<'a>(submission: &Submission<'a>) -> Result<Vec<Option<Cells<'a>>>> {
    let (task, lines) = (&submission.setup.task, &submission.lines);
    let mut scores = vec![None; task.classes.len()];
    for name in submission.file.table.names() {
        let cells = submission.file.cells(name);
        let is_used = |_: &&str| lines.iter().any(|&line| cells.number(line).is_some());
        let Some(label) = name.strip_prefix(PREFIX).filter(is_used) else { continue };
        let class = find_class(task, label).ok_or_else(|| {
            let hint = suggestion(label, task.classes.iter().map(String::as_str));
            submission.refuse(format!("column `{name}` is for the unknown class `{label}`; {hint}"))
        })?;
        if let Some(&line) = lines.iter().find(|&&line| cells.number(line).is_none()) {
            let place = place_of(line);
            return Err(submission.refuse(format!("{place} has no finite number in `{name}`; fill it in")));
        }
        scores[class as usize] = Some(cells);
    }
    match scores.iter().position(Option::is_none) {
        Some(class) if scores.len() > 2 && scores.iter().any(Option::is_some) => {
            Err(submission.refuse(format!(
                "there is no `{PREFIX}{}`; give a score for every class, or for none",
                task.classes[class]
            )))
        }
        _ => Ok(scores),
    }
}
