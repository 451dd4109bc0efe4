//! The words in which the page speaks of each kind of task.

use pipeline::TaskKind;

/// What things are called for one kind of task.
pub struct Vocabulary {
    /// What a score is a mean over.
    pub units: &'static str,
    /// One of the things that are compared.
    pub model: &'static str,
    /// One of the things that they are compared on.
    pub task: &'static str,
    /// What the baseline does, as the subject of a sentence.
    pub guessing: &'static str,
    /// The same, after "a baseline that".
    pub baseline: &'static str,
    /// Where the models were timed and scored on their training rows.
    pub diagnosed_on: &'static str,
}

impl Vocabulary {
    pub fn of(kind: TaskKind) -> &'static Self {
        match kind {
            TaskKind::Classification => &Self {
                units: "rows",
                model: "classifier",
                task: "task",
                guessing: "always guessing",
                baseline: "always guesses the commonest class",
                diagnosed_on: "the folds of the first repeat",
            },
            TaskKind::Ranking => &Self {
                units: "queries",
                model: "ranker",
                task: "collection",
                guessing: "a random order",
                baseline: "puts the candidates in a random order",
                diagnosed_on: "the 80:20 split",
            },
        }
    }
}
