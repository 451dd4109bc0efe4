//! `bakeoff search`: a query against a run's index, ranked by one of its models.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use artifact::Run;
use artifact::records::{IndexedDocument, Verdict};
use error::{Error, Result};
use pipeline::Candidate;
use text::{Analyser, Candidates, Engine, Index};

use crate::flags::MachineFlags;
use crate::listing::{grid, number};
use crate::predict::{choose_model, choose_task};

const EXAMPLES: &str = "\
Examples:
  bakeoff search runs/cranfield \"heat transfer in a boundary layer\"
  bakeoff search runs/cranfield \"wing AND (flutter OR buffet) AND NOT supersonic\" --model boolean";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The run folder of a collection
    run: PathBuf,
    /// Plain words, or for the model `boolean` words with AND, OR, NOT and brackets
    query: String,
    /// The ranker; one that was not saved is fitted on the run's queries [default: the winner]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// How many documents to show
    #[arg(long, value_name = "N", default_value = "10")]
    top: NonZeroUsize,
    /// The collection, where the run has several
    #[arg(long, value_name = "NAME")]
    task: Option<String>,
    #[command(flatten)]
    machine: MachineFlags,
}

/// A document's place in the index, and its score.
type Hit = (u32, f64);

pub fn run(args: Args) -> Result<()> {
    let run = Run::open(&args.run, args.machine.start()?)?;
    let task = choose_task(&run.read()?, args.task.as_deref())?;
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

    let model = args.model.map_or_else(|| winner(&run, &task), Ok)?;
    if !source.suits(&model) {
        return Err(Error::input(format!("task `{task}` was indexed without LSI; set `dimensions` above 0")));
    }
    let hits: Vec<Hit> = match model.as_str() {
        "boolean" => engine
            .satisfying(&args.query)
            .map_err(Error::input)?
            .into_iter()
            .map(|found| (found, 1.0))
            .collect(),
        _ => ranked(&run, &task, &model, engine.candidates(&args.query, source.depth))?,
    };
    run.say(format_args!("documents found by {model}: {}", hits.len()));
    let row = |(&(place, score), rank): (&Hit, usize)| {
        let IndexedDocument { document, heading } = documents[place as usize].clone();
        [rank.to_string(), document, number(Some(score)), heading]
    };
    let rows: Vec<_> = hits.iter().zip(1..=args.top.get()).map(row).collect();
    if rows.is_empty() { Ok(()) } else { crate::print(&grid(["rank", "document", "score", "title"], rows)) }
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
) -> Result<Vec<Hit>> {
    let column = |name: &str| Candidate::RANKERS.iter().position(|(ranker, _)| *ranker == name);
    let mut hits: Vec<Hit> = match column(model) {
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
