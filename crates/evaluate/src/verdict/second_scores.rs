//! The sentences that answer the audit's doubts with a second score.

use artifact::records::{Alternative, Question, Task};
use error::Result;
use stats::metrics::Scorer;
use stats::selection::{Contestant, Selection};

use super::{Judgement, wording};
use crate::out_of_fold::{OutOfFold, Reader};
use crate::scores::Scoreboard;

/// Makes a contestant of each model that has a score, as the first verdict did.
pub(crate) type Enter = fn(&Selection, &OutOfFold, &[Option<Scorer>]) -> Vec<Option<Contestant>>;

impl Judgement<'_> {
    /// One sentence for each of the task's alternatives on which a model has a score.
    pub fn second_scores(&self, reader: &Reader, enter: Enter) -> Result<Vec<String>> {
        let mut sentences = Vec::new();
        for alternative in reader.run.read::<Alternative>()? {
            if alternative.task == self.board.task.task {
                let sets = reader
                    .read(|fit| fit.scheme == alternative.scheme && fit.variant == alternative.variant)?;
                sentences.extend(sets.first().and_then(|set| self.second_score(&alternative, set, enter)));
            }
        }
        Ok(sentences)
    }

    /// New levels ask how the winner will fare elsewhere, so it alone is scored. The other questions describe another
    /// study, which has a winner of its own, with its own correction for having been chosen.
    fn second_score(&self, alternative: &Alternative, set: &OutOfFold, enter: Enter) -> Option<String> {
        let selection = Selection { units: &set.design.units, ..self.selection };
        let metrics = [selection.metric];
        let scorers = set.scorers();
        let mut contestants = enter(&selection, set, &scorers);
        if alternative.question == Question::NewLevels {
            // An outside winner may have no predictions on these splits, and the doubt must still be answered.
            let is_in_set = |name: &&str| (0..set.models.len()).any(|model| set.name(model) == *name);
            let scored = self.order().map(|model| self.board.name(model)).find(is_in_set)?;
            for (model, contestant) in contestants.iter_mut().enumerate() {
                contestant.take_if(|_| set.name(model) != scored);
            }
        }
        let board = Scoreboard::of_rows(set, &scorers, &metrics);
        let second = Judgement::new(&board, selection, &contestants).ok()?;
        let estimate = second.estimate(second.winner(), None);
        let figure = wording::figure(selection.metric, estimate.value, estimate.interval);
        let verb = if alternative.question == Question::NewLevels { "expect" } else { "the score would be" };
        Some(format!("{}, {verb} {figure}.", circumstance(alternative)))
    }
}

/// What a second score is of, as the start of a sentence.
fn circumstance(Alternative { question, columns, .. }: &Alternative) -> String {
    let names: Vec<String> =
        columns.iter().map(|name| format!("`{}`", frame::transform::name_in_file(name))).collect();
    let Some((last, others)) = names.split_last() else { return "Otherwise".into() };
    match question {
        Question::NewLevels => format!("On rows from a new {last}"),
        Question::KnownSubjects if columns[0] == Task::CLUMP => "On near copies of these rows".into(),
        Question::KnownSubjects => format!("On new rows from a {last} that is already in the table"),
        Question::WithoutColumns if others.is_empty() => {
            format!("Without {last}, which all but gives the label")
        }
        Question::WithoutColumns => {
            format!("Without {} and {last}, which together define the label", others.join(", "))
        }
    }
}
