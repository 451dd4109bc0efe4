//! The best rule that reads one column: a class for each level of a category, or for each of a few
//! intervals of a number. Missing values are a level of their own.

use frame::{MISSING, Values};

use crate::levels::Levels;

/// The rows that a cut in a column of numbers must put right to be worth making.
const CUT_COST: usize = 3;

/// How well the best rule does.
pub struct Rule {
    pub accuracy: f64,
    /// The accuracy of always answering the largest class.
    pub baseline: f64,
    /// The logarithm of the number of rules as large as this one.
    pub log_choices: f64,
}

/// A rule for the levels so far.
#[derive(Clone, Copy, Default)]
struct Partial {
    right: usize,
    /// The rows answered rightly, less the cost of the cuts.
    penalised: usize,
    cuts: usize,
}

impl Rule {
    /// Finds the best rule by Viterbi's recurrence: `ending[c]` is the best rule so far whose last piece answers class c.
    pub fn fit(values: &Values, labels: &[u32]) -> Self {
        let classes = labels.iter().max().map_or(0, |&last| last as usize + 1);
        let (levels, is_ordered) = (Levels::of(values), values.numbers().is_some());
        let mut cells: Vec<_> =
            levels.codes.iter().zip(labels).map(|(&level, &label)| (level, label)).collect();
        cells.sort_unstable();
        let (mut ending, mut best) = (vec![Partial::default(); classes], Partial::default());
        let mut sizes = vec![0; classes];
        for level in cells.chunk_by(|a, b| a.0 == b.0) {
            let cost = if is_ordered && level[0].0 != MISSING { CUT_COST } else { 0 };
            let cut = Partial {
                right: best.right,
                penalised: best.penalised.saturating_sub(cost),
                cuts: best.cuts + 1,
            };
            for run in level.chunk_by(|a, b| a.1 == b.1) {
                let class = run[0].1 as usize;
                let before = if cut.penalised > ending[class].penalised { cut } else { ending[class] };
                ending[class] = Partial {
                    right: before.right + run.len(),
                    penalised: before.penalised + run.len(),
                    ..before
                };
                if ending[class].penalised > best.penalised {
                    best = ending[class];
                }
                sizes[class] += run.len();
            }
        }
        // A category's level of one row is always answered rightly, which says nothing about new rows.
        let unearned = if is_ordered { 0 } else { levels.present() - levels.repeated() };
        let (pieces, positions) =
            if is_ordered { (best.cuts + 1, levels.count() + 1) } else { (levels.count() + 1, 1) };
        let share = |rows: usize| rows as f64 / labels.len() as f64;
        Self {
            accuracy: share(best.right - unearned),
            baseline: share(sizes.into_iter().max().unwrap_or(0)),
            log_choices: pieces as f64 * (classes as f64).ln() + best.cuts as f64 * (positions as f64).ln(),
        }
    }

    /// The share of the baseline's errors that the rule removes.
    pub fn gain(&self) -> f64 {
        (self.accuracy - self.baseline) / (1.0 - self.baseline)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_finds_a_band_and_ignores_an_outlier() {
        let mut labels = [[0; 10], [1; 10], [0; 10]].concat();
        labels[4] = 1;
        let rule = Rule::fit(&Values::Number((0..30).map(f64::from).collect()), &labels);
        assert_eq!((rule.accuracy, rule.baseline), (29.0 / 30.0, 19.0 / 30.0));
    }

    #[test]
    fn a_level_of_one_row_earns_nothing() {
        let rule = Rule::fit(&Values::text(["a", "b", "c", "c"].map(Some)), &[0, 1, 1, 1]);
        assert_eq!(rule.accuracy, 0.5);
    }
}
