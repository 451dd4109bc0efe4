//! Ranking a collection's documents for a new query.

use artifact::Run;
use artifact::records::{IndexedDocument, Verdict};
use error::{Error, Result};
use pipeline::Candidate;
use text::{Analyser, Candidates, Engine, Index};

use crate::model::{choose_model, choose_task};
use crate::{Bakeoff, ModelChoice};

/// A document that was found.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    /// Its id.
    pub document: String,
    /// Its title, or else its first words.
    pub heading: String,
    /// Higher is better.
    pub score: f64,
}

/// A document's index, and its score.
type Scored = (u32, f64);

impl Bakeoff {
    /// Finds documents in a run's collection, the best first. The default ranker is the winner.
    pub fn search(&self, ranker: &ModelChoice, query: &str) -> Result<Vec<Hit>> {
        self.work(|| search(&self.open(&ranker.source)?, ranker, query))
    }
}

fn search(run: &Run, ranker: &ModelChoice, query: &str) -> Result<Vec<Hit>> {
    let task = choose_task(run, ranker.task.as_deref())?;
    let source = run.pipeline.collection.iter().find(|source| source.name() == task && source.has_text());
    let source = source.ok_or_else(|| {
        Error::input(format!(
            "task `{task}` has no documents to search; run `bakeoff compare` on a BEIR or TREC folder"
        ))
    })?;
    let documents: Vec<IndexedDocument> = run.read_of(&task)?;
    let index = Index::from_terms(run.read_of(&task)?, documents.len()).ok_or_else(|| {
        Error::damaged(&run.path("featurize/index"), "its terms name documents that it lacks")
    })?;
    let engine = Engine::new(index, Analyser::new(source, &run.read_of(&task)?)?);

    let model = ranker.model.clone().map_or_else(|| winner(run, &task), Ok)?;
    if !source.suits(&model) {
        return Err(Error::input(format!("task `{task}` was indexed without LSI; set `dimensions` above 0")));
    }
    let hits: Vec<Scored> = match model.as_str() {
        "boolean" => {
            engine.satisfying(query).map_err(Error::input)?.into_iter().map(|found| (found, 1.0)).collect()
        }
        _ => ranked(run, &task, &model, engine.candidates(query, source.depth))?,
    };
    run.note(format_args!("documents found by {model}: {}", hits.len()));
    let hit = |(index, score): Scored| {
        let IndexedDocument { document, heading } = documents[index as usize].clone();
        Hit { document, heading, score }
    };
    Ok(hits.into_iter().map(hit).collect())
}

fn winner(run: &Run, task: &str) -> Result<String> {
    let verdict = run.read::<Verdict>()?.into_iter().find(|verdict| verdict.task == task);
    verdict.map(|verdict| verdict.best).ok_or_else(|| Error::input("the run has no winner; name a --model"))
}

/// The best first. A ranker that only matches words has nothing to say of a candidate that shares none.
fn ranked(
    run: &Run,
    task: &str,
    model: &str,
    Candidates { documents, features }: Candidates,
) -> Result<Vec<Scored>> {
    let column = |name: &str| Candidate::RANKERS.iter().position(|(ranker, _)| *ranker == name);
    let mut hits: Vec<Scored> = match column(model) {
        Some(own) => {
            let bm25 = column("bm25").expect("it is a ranker");
            let found = documents.into_iter().zip(features.iter_rows());
            found
                .filter(|(_, row)| model == "lsi" || row[bm25] > 0.0)
                .map(|(found, row)| (found, row[own]))
                .collect()
        }
        None => {
            let trained = choose_model(run, task, Some(model))?.trained;
            let scores = trained.predict(features.into()).map_err(Error::failed)?.scores;
            documents.into_iter().zip(scores.column(1)).collect()
        }
    };
    hits.sort_by(|a, b| b.1.total_cmp(&a.1));
    Ok(hits)
}
