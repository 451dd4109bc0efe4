//! What is said only of a collection.

use artifact::records::{ColumnRole, SchemeScore, Standing, Task};
use error::Result;
use pipeline::{Candidate, CollectionSource};

use crate::document::{Block, Cell, Section, Table, Tone};
use crate::results::TaskResults;
use crate::words::{Style, count, counted};

const ACCURACY: &str = "Here each model only says whether a pair of a query and a document is relevant. It trained \
    on 80% of the queries and is tested on the rest, in both cases on the relevant candidates and the sampled \
    irrelevant ones. Accuracy depends on that sampling, and ignores the order in which a reader meets the \
    documents, so read it against the baseline.";

const RANKING: &str = "Each model puts a test query's candidates in order, and ties fall at random, so the baseline \
    is a random order. An unjudged document is irrelevant, and a relevant one that is not a candidate counts against \
    every model. evaluate/runs holds each model's TREC run file, and evaluate/queries its scores on each query.";

pub fn accuracy(task: &TaskResults) -> Result<Section> {
    let (standings, scores) = (task.standings()?, task.read::<SchemeScore>()?);
    let score = |row: &Standing, metric: &str| {
        let is_wanted = |score: &&SchemeScore| score.model == row.model && score.metric == metric;
        scores.iter().filter(|score| score.scheme == Candidate::EIGHTY_TWENTY).find(is_wanted)
    };
    let interval = |score: &SchemeScore| Cell::interval(score.value, score.low, score.high, Style::Percent);
    let table = Table::of("accuracy", "Accuracy on an 80:20 split of the queries.", &standings)
        .marking(|row| row.is_baseline())
        .column("Model", |row| Cell::from(&*row.model).toned(Tone::Strong, row.is_baseline()))
        .column("Accuracy", |row| {
            score(row, "accuracy").map(|score| Cell::number(score.value, Style::Percent))
        })
        .column(&task.results.interval(), |row| score(row, "accuracy").map(interval))
        .column("Cohen's kappa", |row| {
            score(row, "kappa").map(|score| Cell::number(score.value, Style::Decimals(3)))
        })
        .notes(["The order is that of the leaderboard. The shaded row always guesses the commoner class."]);
    Ok(Section::new("Accuracy on an 80:20 split").with(table).introduced(ACCURACY))
}

pub fn section(task: &TaskResults) -> Result<Section> {
    let columns = task.read::<ColumnRole>()?;
    let predictors: Vec<_> = columns.iter().filter(|column| column.is_predictor()).collect();
    let features = Table::of("features", "The features of a query and a candidate.", &predictors)
        .column("Feature", |row| Cell::from(&*row.column))
        .column("Meaning", |row| Cell::from(&*row.reason));
    let queries = count(task.task.groups.unwrap_or(0));
    let size = format!(
        "The collection has {queries} judged queries, with {} in all.",
        counted(task.task.rows, "candidate")
    );
    Ok(Section::new("The collection")
        .with(Block::Paragraph(format!("{size} {RANKING}")))
        .with(Section::new("The features").with(features)))
}

/// For the methods.
pub fn method((source, task): (&CollectionSource, &Task)) -> String {
    let candidates = match source.has_text() {
        true => format!("BM25's best {}", counted(source.depth, "document")),
        false => "the documents that the file lists".into(),
    };
    format!(
        "For each of the {} judged queries of {}{}, we ranked {candidates} by {}. Models trained on the relevant \
         candidates and up to {} irrelevant ones for each query, drawn at random.",
        count(task.groups.unwrap_or(0)),
        if task.synthetic { "the synthetic collection " } else { "" },
        task.task,
        counted(task.predictors, "feature"),
        count(source.negatives)
    )
}
