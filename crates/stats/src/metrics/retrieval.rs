//! The metrics of one query's ranking, as trec_eval defines them. A query with no relevant document scores 0.

/// The grades of some documents. A grade above 0 is relevant.
pub struct Retrieved<'a> {
    /// Of the retrieved documents, in order of rank.
    pub grades: &'a [usize],
    /// Of all the relevant documents, retrieved or not, from the highest down.
    pub ideal: &'a [usize],
}

impl Retrieved<'_> {
    pub(super) fn average_precision(&self) -> f64 {
        let precisions = self.hits().zip(1..).map(|(rank, found)| f64::from(found) / rank as f64);
        self.per_relevant(precisions.fold(0.0, |sum, precision| sum + precision))
    }

    /// The gain is the grade, discounted by log₂(1 + rank).
    pub(super) fn ndcg(&self, depth: usize) -> f64 {
        let gain = |grades: &[usize]| {
            let gains =
                grades.iter().take(depth).zip(2..).map(|(&grade, i)| grade as f64 / libm::log2(i.into()));
            gains.fold(0.0, |sum, gain| sum + gain)
        };
        if self.ideal.is_empty() { 0.0 } else { gain(self.grades) / gain(self.ideal) }
    }

    /// Ranks that a short list leaves empty count as irrelevant.
    pub(super) fn precision(&self, depth: usize) -> f64 {
        self.found(depth) / depth as f64
    }

    pub(super) fn recall(&self, depth: usize) -> f64 {
        self.per_relevant(self.found(depth))
    }

    pub(super) fn reciprocal_rank(&self) -> f64 {
        self.hits().next().map_or(0.0, |rank| 1.0 / rank as f64)
    }

    /// The ranks of the relevant documents, from 1.
    fn hits(&self) -> impl Iterator<Item = usize> {
        self.grades.iter().zip(1..).filter(|&(&grade, _)| grade > 0).map(|(_, rank)| rank)
    }

    fn found(&self, depth: usize) -> f64 {
        self.hits().take_while(|&rank| rank <= depth).count() as f64
    }

    fn per_relevant(&self, sum: f64) -> f64 {
        sum / self.ideal.len().max(1) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::Metric;

    fn scores(grades: &[usize], ideal: &[usize]) -> Vec<f64> {
        Metric::of_query(&Retrieved { grades, ideal }).collect()
    }

    #[test]
    fn a_relevant_document_that_was_never_retrieved_counts_against_a_ranking() {
        let ndcg = (1.0 / 3f64.log2() + 2.0 / 5f64.log2()) / (3.0 + 2.0 / 3f64.log2() + 0.5);
        let due = [(0.5 + 0.5) / 3.0, ndcg, 0.2, 2.0 / 3.0, 2.0 / 3.0, 0.5];
        for (found, due) in scores(&[0, 1, 0, 2], &[3, 2, 1]).into_iter().zip(due) {
            assert!((found - due).abs() < 1e-12);
        }
    }

    #[test]
    fn nothing_retrieved_or_nothing_relevant_scores_zero() {
        assert_eq!([scores(&[], &[1]), scores(&[0], &[])], [[0.0; 6]; 2]);
    }
}
