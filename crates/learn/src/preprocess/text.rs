//! Free text as a predictor: TF-IDF, and a ridge regression that turns it into a score for each class.
//!
//! A text has thousands of sparse terms, which only a linear model handles well. So every learner gets that model's
//! scores in place of the text. The training rows' scores are out of fold, as those of new rows will be.

use numeric::Matrix;
use rand::seq::SliceRandom;
use rustc_hash::FxHashMap;
use seed::Seed;
use serde::{Deserialize, Serialize};

use crate::grouping::{count_by_id, id_count};
use crate::{Features, Resampling, RowOrder};

/// A term is kept if at least this many training rows have it.
const MIN_ROWS_OF_TERM: u32 = 2;
const FOLDS: usize = 5;
/// The ridge penalty, on rows of length 1. It is scikit-learn's default.
const PENALTY: f32 = 1.0;
/// Passes of coordinate descent over the rows.
const EPOCHS: usize = 5;

/// What was learned of one column of text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct TextScorer {
    /// The column of the features. Its first score replaces it, and any others follow the last column.
    pub column: usize,
    /// The hashes of the terms that are kept, ascending.
    terms: Vec<u64>,
    /// Each term's inverse document frequency, ln((1 + rows) / (1 + rows with the term)) + 1.
    idf: Vec<f32>,
    /// For each score, a weight for each term.
    weights: Vec<Vec<f32>>,
}

/// A text's TF-IDF vector: indices into [`TextScorer::terms`], with values.
type SparseRow = Vec<(u32, f32)>;

impl TextScorer {
    /// Fits each column of text, and replaces it by its out-of-fold scores.
    pub fn fit_all(
        features: &mut Features,
        labels: &[u32],
        resampling: &Resampling,
        seed: Seed,
    ) -> Vec<Self> {
        let columns = features.texts.iter().map(|text| text.column);
        let (scorers, scores): (Vec<_>, Vec<_>) =
            columns.map(|column| Self::fit(features, column, labels, resampling, seed.child("text"))).unzip();
        replace_texts(features, &scorers, &scores);
        scorers
    }

    /// Replaces each column of text of new rows by its scores.
    pub fn apply_all(scorers: &[Self], features: &mut Features) {
        let scores_of = |scorer: &Self| {
            let index_of = |term: u64| scorer.terms.binary_search(&term).ok().map(|index| index as u32);
            let rows = scorer.vectors(features, index_of);
            Matrix::from_fn(rows.len(), scorer.scores(), |i, output| {
                dot(&rows[i], &scorer.weights[output]).into()
            })
        };
        let scores: Vec<Matrix> = scorers.iter().map(scores_of).collect();
        replace_texts(features, scorers, &scores);
    }

    /// The number of scores: one for two classes, and else one for each.
    pub fn scores(&self) -> usize {
        self.weights.len()
    }

    fn fit(
        features: &Features,
        column: usize,
        labels: &[u32],
        resampling: &Resampling,
        seed: Seed,
    ) -> (Self, Matrix) {
        let mut rows_with: FxHashMap<u64, u32> = FxHashMap::default();
        for repeats in features.documents(column).flat_map(|terms| terms.chunk_by(u64::eq)) {
            *rows_with.entry(repeats[0]).or_default() += 1;
        }
        let mut kept: Vec<(u64, u32)> =
            rows_with.into_iter().filter(|&(_, rows)| rows >= MIN_ROWS_OF_TERM).collect();
        kept.sort_unstable();
        let idf = |rows: u32| 1.0 + libm::logf((1 + labels.len()) as f32 / (1 + rows) as f32);
        let (terms, idf): (Vec<u64>, _) = kept.into_iter().map(|(term, rows)| (term, idf(rows))).unzip();
        let index_of: FxHashMap<u64, u32> = terms.iter().copied().zip(0..).collect();
        let mut scorer = Self { column, terms, idf, weights: Vec::new() };
        let rows = scorer.vectors(features, |term| index_of.get(&term).copied());

        // Every training row needs a score, which folds by time would not give the earliest.
        let order = match &resampling.order {
            RowOrder::Time { .. } => RowOrder::Random,
            order => order.clone(),
        };
        let splits = Resampling { groups: resampling.groups.clone(), order }.folds(labels, FOLDS, seed);
        let classes = id_count(labels);
        let scored_classes = if classes > 2 { 0..classes } else { classes - 1..classes };
        let mut scores = Matrix::zeros(labels.len(), scored_classes.len());
        let counts = count_by_id(labels, classes);
        for (output, class) in scored_classes.enumerate() {
            let share = counts[class] as f32 / labels.len() as f32;
            let targets: Vec<f32> =
                labels.iter().map(|&label| f32::from(label as usize == class) - share).collect();
            let fit = |train: Vec<u32>| ridge(&rows, &targets, train, scorer.terms.len(), seed);
            for split in &splits {
                let weights = fit(split.train.clone());
                for &row in &split.test {
                    scores.row_mut(row as usize)[output] = dot(&rows[row as usize], &weights).into();
                }
            }
            scorer.weights.push(fit((0..labels.len() as u32).collect()));
        }
        (scorer, scores)
    }

    /// Weighs each term by (1 + ln count)·idf, and scales each row to length 1.
    fn vectors(&self, features: &Features, index_of: impl Fn(u64) -> Option<u32>) -> Vec<SparseRow> {
        let entry = |repeats: &[u64]| {
            let index = index_of(repeats[0])?;
            let frequency = if repeats.len() == 1 { 1.0 } else { 1.0 + libm::logf(repeats.len() as f32) };
            Some((index, frequency * self.idf[index as usize]))
        };
        let vector = |terms: &[u64]| {
            let mut row: SparseRow = terms.chunk_by(u64::eq).filter_map(entry).collect();
            let length = row.iter().map(|(_, value)| value * value).sum::<f32>().sqrt();
            row.iter_mut().for_each(|(_, value)| *value /= length);
            row
        };
        features.documents(self.column).map(vector).collect()
    }
}

fn dot(row: &SparseRow, weights: &[f32]) -> f32 {
    row.iter().map(|&(term, value)| value * weights[term as usize]).sum()
}

/// Minimises Σ (target − w·x)² + penalty·|w|² over the rows `train`, by coordinate descent on the dual, where
/// w = Σ α·x.
fn ridge(rows: &[SparseRow], targets: &[f32], mut train: Vec<u32>, terms: usize, seed: Seed) -> Vec<f32> {
    let (mut weights, mut alphas, mut rng) = (vec![0.0; terms], vec![0.0; rows.len()], seed.rng());
    for _ in 0..EPOCHS {
        progress::checkpoint();
        train.shuffle(&mut rng);
        for row in train.iter().map(|&row| row as usize) {
            let step = (targets[row] - dot(&rows[row], &weights) - PENALTY * alphas[row]) / (1.0 + PENALTY);
            alphas[row] += step;
            rows[row].iter().for_each(|&(term, value)| weights[term as usize] += step * value);
        }
    }
    weights
}

/// Puts each text's first score in its column, and its other scores after the last column.
fn replace_texts(features: &mut Features, scorers: &[TextScorer], scores: &[Matrix]) {
    if scorers.is_empty() {
        return;
    }
    let mut values = Vec::new();
    for (i, row) in features.values.iter_rows().enumerate() {
        let start = values.len();
        values.extend(row);
        for (scorer, scores) in scorers.iter().zip(scores) {
            values[start + scorer.column] = scores.row(i)[0];
            values.extend(&scores.row(i)[1..]);
        }
    }
    let columns = features.values.columns() + scorers.iter().map(|scorer| scorer.scores() - 1).sum::<usize>();
    features.values = Matrix::new(features.rows(), columns, values);
    features.categorical.resize(columns, false);
    scorers.iter().for_each(|scorer| features.categorical[scorer.column] = false);
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::TextColumn;

    /// Each row has 20 random words. With `signal`, three of them belong to its class.
    fn texts(rows: usize, classes: u32, signal: bool, seed: u64) -> (Features, Vec<u32>) {
        let mut rng = Seed::new(seed).rng();
        let labels: Vec<u32> = (0..rows as u32).map(|row| row % classes).collect();
        let document = |&label: &u32| {
            let own = |word: usize| if signal && word < 3 { 1000 * u64::from(label + 1) } else { 0 };
            let mut terms: Vec<u64> = (0..20)
                .map(|word| own(word) + rng.random_range(0..if own(word) > 0 { 10 } else { 900 }))
                .collect();
            terms.sort_unstable();
            terms
        };
        let text = TextColumn { column: 0, documents: labels.iter().map(document).collect() };
        (Features { texts: vec![text], ..Matrix::from_fn(rows, 1, |i, _| i as f64).into() }, labels)
    }

    fn share_right(features: &Features, labels: &[u32]) -> f64 {
        let rows = features.values.iter_rows().zip(labels);
        rows.filter(|(scores, label)| numeric::argmax(scores) == **label as usize).count() as f64
            / labels.len() as f64
    }

    #[test]
    fn words_that_tell_the_class_are_found_and_noise_is_not_learned_by_heart() {
        for (signal, expected) in [(true, 0.95..1.01), (false, 0.22..0.44)] {
            let ((mut train, labels), (mut test, truth)) =
                (texts(300, 3, signal, 1), texts(300, 3, signal, 2));
            let scorers = TextScorer::fit_all(&mut train, &labels, &Resampling::default(), Seed::new(1));
            TextScorer::apply_all(&scorers, &mut test);
            assert!(expected.contains(&share_right(&train, &labels)));
            assert!(expected.contains(&share_right(&test, &truth)));
        }
    }
}
