//! The kinds of task, and the settings that each one takes.

use serde::Serialize;

use crate::{Candidate, Pipeline};

/// What the models of a run are asked to do. Each stage matches on it once, to choose its own way of working.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum TaskKind {
    /// Give each row of a table a class. The target is a column of labels, and scores are means over rows.
    Classification,
    /// Put each query's candidates in order. The target is a grade of relevance, and scores are means over queries.
    Ranking,
}

impl TaskKind {
    /// The scheme on which accuracy means something, so that models can be diagnosed on it. A collection's
    /// 80:20 split tests on rows that were sampled as its training rows were.
    pub(crate) fn diagnosed_scheme(self) -> &'static str {
        match self {
            Self::Classification => "main",
            Self::Ranking => Candidate::EIGHTY_TWENTY,
        }
    }

    /// Refuses the settings that mean nothing for this kind of task.
    pub(crate) fn check(self, pipeline: &Pipeline) -> Result<(), String> {
        match self {
            Self::Classification => Ok(()),
            Self::Ranking => check_ranking(pipeline),
        }
    }
}

fn check_ranking(pipeline: &Pipeline) -> Result<(), String> {
    if pipeline.tasks().len() > pipeline.collection.len() {
        return Err("collections are ranked and tables are classified; compare them in separate runs".into());
    }
    let Pipeline { splits, evaluate, .. } = pipeline;
    let settings = [
        ("repeats", splits.repeats.is_some_and(|repeats| repeats > 1)),
        ("leave_one_group_out", splits.leave_one_group_out),
        ("shuffle", !splits.shuffle),
        ("blocks", splits.blocks),
        ("predictions", !pipeline.train.predictions.is_empty()),
        ("permutations", evaluate.permutations > 0),
        ("by", !evaluate.by.is_empty()),
        ("features", !evaluate.features.is_empty()),
        ("flatten", evaluate.flatten.is_some()),
        ("analysis", !evaluate.analysis.is_empty()),
    ];
    match settings.into_iter().find(|&(_, is_set)| is_set) {
        Some((name, _)) => Err(format!("`{name}` is for tables, not collections; leave it out")),
        None => Ok(()),
    }
}
