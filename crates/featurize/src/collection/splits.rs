//! Splits by query. Only sampled rows train, and a test query keeps all its candidates.

use std::fmt;

use artifact::{MAIN, Split};
use pipeline::{Candidate, Splits};
use seed::Seed;
use stats::folds;

use super::Rows;

pub struct QuerySplitter<'a> {
    of_query: &'a [Vec<u32>],
    sampled: &'a [bool],
    holdout: Option<f64>,
    /// The test queries of each fold of `main`, and of the 80:20 split.
    main: Vec<Vec<u32>>,
    fifth: Vec<u32>,
}

impl<'a> QuerySplitter<'a> {
    /// The queries that have a relevant candidate are dealt out first, so that every fold has one.
    pub fn new(settings: &Splits, rows: &'a Rows, labels: &[u32], sampled: &'a [bool], seed: Seed) -> Self {
        let is_useful =
            |query: &u32| rows.of_query[*query as usize].iter().any(|&row| labels[row as usize] == 1);
        let (useful, others): (Vec<_>, Vec<_>) = (0..rows.of_query.len() as u32).partition(is_useful);
        let draw = |holdout: Option<f64>, count: usize| {
            let mut tests = vec![Vec::new(); holdout.map_or(count, |_| 1)];
            for queries in [&useful, &others].into_iter().filter(|queries| !queries.is_empty()) {
                let (alike, seed) = (vec![0; queries.len()], seed.child("queries"));
                let dealt = match holdout {
                    Some(share) => vec![folds::holdout(&alike, None, share, seed)],
                    None => folds::stratified(&alike, None, count, seed),
                };
                for (test, positions) in tests.iter_mut().zip(dealt) {
                    test.extend(positions.into_iter().map(|position| queries[position as usize]));
                }
            }
            tests
        };
        Self {
            of_query: &rows.of_query,
            sampled,
            holdout: settings.holdout,
            main: draw(settings.holdout, settings.folds.min(useful.len())),
            fifth: draw(Some(0.2), 1).remove(0),
        }
    }

    pub fn folds_of_queries(&self) -> Vec<Option<usize>> {
        let mut folds = vec![None; self.of_query.len()];
        for (fold, test) in self.main.iter().enumerate() {
            test.iter().for_each(|&query| folds[query as usize] = Some(fold));
        }
        folds
    }

    /// Accuracy means something only on rows like the training rows, so the 80:20 split tests on sampled ones.
    pub fn splits(&self, task: &str) -> Vec<Split> {
        let split = |scheme: &str, fold, queries: &[u32]| {
            let mut tests = vec![false; self.sampled.len()];
            for &row in queries.iter().flat_map(|&query| &self.of_query[query as usize]) {
                tests[row as usize] = scheme == MAIN || self.sampled[row as usize];
            }
            let rows = 0..tests.len() as u32;
            let test = rows.clone().filter(|&row| tests[row as usize]).collect();
            let unused = rows.filter(|&row| !tests[row as usize] && !self.sampled[row as usize]).collect();
            Split { task: task.into(), scheme: scheme.into(), repeat: 0, fold, test, unused }
        };
        let main = self.main.iter().enumerate().map(|(fold, queries)| split(MAIN, fold, queries));
        main.chain([split(Candidate::EIGHTY_TWENTY, 0, &self.fifth)]).collect()
    }
}

impl fmt::Display for QuerySplitter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.holdout {
            Some(share) => write!(f, "a hold-out of {}% of the queries", (share * 1000.0).round() / 10.0),
            None => write!(f, "{}-fold cross-validation by query", self.main.len()),
        }
    }
}
