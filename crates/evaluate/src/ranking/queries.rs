//! The test queries of a collection, and how a model ranks their candidates.

use std::collections::HashMap;
use std::fmt::Write;

use crate::Run;
use artifact::records::{JudgedQuery, Judgement, Task};
use error::{Error, Result};
use frame::Values;
use pipeline::Candidate;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use stats::metrics::{Design, Metric, Predicted, Retrieved};

use crate::out_of_fold::{OutOfFold, feature};

pub(super) struct Queries {
    tested: Vec<Query>,
    /// Each row's grade, and its place among `names`.
    grades: Vec<usize>,
    documents: Vec<u32>,
    names: Vec<String>,
}

struct Query {
    name: String,
    /// In a random order, which settles ties: neither BM25's order nor a file's may lend a model a better score.
    rows: Vec<u32>,
    /// The grades of all its relevant documents, from the highest down.
    ideal: Vec<usize>,
}

/// One model's value of each metric of rankings on each query.
pub(super) struct QueryValues {
    by_metric: Vec<Vec<f64>>,
}

impl QueryValues {
    pub fn of(&self, metric: Metric) -> &[f64] {
        let index = Metric::OF_QUERIES.iter().position(|&known| known == metric);
        &self.by_metric[index.expect("it is a metric of rankings")]
    }
}

impl Queries {
    pub fn read(run: &Run, task: &Task) -> Result<Self> {
        let (Values::Text { levels, codes }, Values::Text { levels: names, codes: documents }) =
            (feature(run, task, Candidate::QUERY)?, feature(run, task, Candidate::DOCUMENT)?)
        else {
            return Err(Error::damaged(&run.path(&task.features_path()), "its ids are not text"));
        };
        let judgements: Vec<Judgement> = run.read_of(&task.task)?;
        let mut relevant = HashMap::<&str, HashMap<&str, usize>>::new();
        for one in judgements.iter().filter(|one| one.grade > 0) {
            relevant.entry(&one.query).or_default().insert(&one.document, one.grade);
        }
        let (mut rows, mut grades) = (HashMap::<&str, Vec<u32>>::new(), Vec::new());
        for ((&query, &document), row) in codes.iter().zip(&documents).zip(0..) {
            let (query, document) = (&*levels[query as usize], &*names[document as usize]);
            rows.entry(query).or_default().push(row);
            grades.push(relevant.get(query).and_then(|grades| grades.get(document)).copied().unwrap_or(0));
        }
        let query = |JudgedQuery { query: name, .. }| {
            let mut rows = rows.remove(&*name).unwrap_or_default();
            rows.shuffle(&mut run.seed().child("ties").child(&name).rng());
            let mut ideal: Vec<_> =
                relevant.get(&*name).into_iter().flat_map(HashMap::values).copied().collect();
            ideal.sort_by(|a, b| b.cmp(a));
            Query { name, rows, ideal }
        };
        let judged = run.read_of::<JudgedQuery>(&task.task)?.into_iter();
        Ok(Self {
            tested: judged.filter(|query| query.fold.is_some()).map(query).collect(),
            grades,
            documents,
            names,
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.tested.iter().map(|query| query.name.as_str())
    }

    /// Scores each model's ranking of each query. None for a model without predictions.
    pub fn values(&self, set: &OutOfFold) -> Vec<Option<QueryValues>> {
        set.models
            .par_iter()
            .map(|model| Some(self.values_of(&set.design, model.predicted.as_ref()?)))
            .collect()
    }

    fn values_of(&self, design: &Design, predicted: &Predicted) -> QueryValues {
        let mut by_metric = vec![Vec::new(); Metric::OF_QUERIES.len()];
        for (query, ranking) in self.rankings(design, predicted) {
            let grades: Vec<_> = ranking.iter().map(|&(row, _)| self.grades[row]).collect();
            let retrieved = Retrieved { grades: &grades, ideal: &query.ideal };
            for (values, value) in by_metric.iter_mut().zip(Metric::of_query(&retrieved)) {
                values.push(value);
            }
        }
        QueryValues { by_metric }
    }

    /// TREC's `query Q0 document rank score model`. trec_eval ignores the ranks and sorts the scores in single
    /// precision, so a score that would tie there is written just below the one before.
    pub fn run_file(&self, model: &str, design: &Design, predicted: &Predicted) -> String {
        let word = |id: &str| id.replace(char::is_whitespace, "%20");
        let (mut text, model) = (String::new(), word(model));
        let names: Vec<_> = self.names.iter().map(|name| word(name)).collect();
        for (query, ranking) in self.rankings(design, predicted) {
            let (query, mut last) = (word(&query.name), f32::MAX);
            for ((row, score), rank) in ranking.into_iter().zip(1..) {
                last = (score as f32).min(last.next_down()).min(last - 1e-9);
                let document = &names[self.documents[row] as usize];
                writeln!(text, "{query} Q0 {document} {rank} {last} {model}")
                    .expect("a string takes any text");
            }
        }
        text
    }

    /// Each query's rows with their scores, the highest first.
    fn rankings(
        &self,
        design: &Design,
        predicted: &Predicted,
    ) -> impl Iterator<Item = (&Query, Vec<(usize, f64)>)> + use<'_> {
        let mut scores = vec![0.0; self.grades.len()];
        design.rows.iter().zip(&predicted.scores[1]).for_each(|(&row, &score)| scores[row as usize] = score);
        self.tested.iter().map(move |query| {
            let mut ranking: Vec<_> =
                query.rows.iter().map(|&row| (row as usize, scores[row as usize])).collect();
            ranking.sort_by(|a, b| b.1.total_cmp(&a.1));
            (query, ranking)
        })
    }
}
