//! Feature selection: choosing the predictors that say most about the class.

use numeric::{Matrix, argmax};
use rand::seq::index;
use rayon::prelude::*;
use seed::Seed;
use stats::Tested;

use super::nearest::{RowDistance, keep_nearest};
use super::settings::FeatureRanking;
use crate::grouping::{id_count, split_by_id};

/// Chi-square and mutual information cut a number into this many bins of equal counts.
const BINS: usize = 10;
/// ReliefF's k: how many neighbours of each class a row is compared with.
const RELIEF_NEIGHBOURS: usize = 10;
/// ReliefF's m: how many rows have their neighbours looked up, among all the rows.
const RELIEF_SAMPLE: usize = 2000;

/// Returns the `top` best columns of `x`, ascending. A tie goes to the earlier column.
pub(super) fn select(
    ranking: FeatureRanking,
    top: usize,
    x: &Matrix,
    categorical: &[bool],
    labels: &[u32],
    seed: Seed,
) -> Vec<usize> {
    let columns = LabelledColumns { x, categorical, labels, classes: id_count(labels) };
    let mut chosen = match ranking {
        FeatureRanking::Anova => highest(top, &columns.significance(Some(stats::anova))),
        FeatureRanking::KruskalWallis => highest(top, &columns.significance(Some(stats::kruskal_wallis))),
        FeatureRanking::ChiSquare => highest(top, &columns.significance(None)),
        FeatureRanking::Mrmr => columns.mrmr(top),
        FeatureRanking::Relieff => highest(top, &Relief::new(&columns).scores(seed.child("relieff"))),
    };
    chosen.sort_unstable();
    chosen
}

/// Returns the indices of the `top` highest scores.
fn highest(top: usize, scores: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..scores.len()).collect();
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    order.truncate(top);
    order
}

/// A test of whether some groups of numbers differ.
type GroupTest = fn(&[Vec<f64>]) -> Tested;

/// The columns to choose from, with each row's class.
struct LabelledColumns<'a> {
    x: &'a Matrix,
    categorical: &'a [bool],
    labels: &'a [u32],
    classes: usize,
}

impl LabelledColumns<'_> {
    /// Returns each column's −ln p, or −1 where no test is defined.
    fn significance(&self, test: Option<GroupTest>) -> Vec<f64> {
        let score = |j: usize| self.test_column(j, test).map_or(-1.0, |outcome| -outcome.p.ln());
        (0..self.x.columns()).into_par_iter().map(score).collect()
    }

    /// Tests a column against the class. A category has no order, so it gets the chi-square test, as does
    /// every column when there is no `test`.
    fn test_column(&self, j: usize, test: Option<GroupTest>) -> Tested {
        let chi_square = || stats::chi_square(&contingency_table(&self.bins(j), self.labels));
        match test.filter(|_| !self.categorical[j]) {
            // A column that is constant within each class leaves ANOVA undefined, yet may give the class
            // away.
            Some(test) => {
                test(&split_by_id(self.x.column(j), self.labels, self.classes)).or_else(|_| chi_square())
            }
            None => chi_square(),
        }
    }

    /// Chooses columns one by one, by their relevance over their redundancy with those already chosen, both
    /// as mutual information (Ding and Peng 2005).
    fn mrmr(&self, top: usize) -> Vec<usize> {
        let bins: Vec<_> = (0..self.x.columns()).into_par_iter().map(|j| self.bins(j)).collect();
        let information_about = |other: &[u32]| {
            bins.par_iter().map(|column| mutual_information(column, other)).collect::<Vec<_>>()
        };
        let relevance = information_about(self.labels);
        let mut redundancy = vec![f64::EPSILON; bins.len()];
        let mut chosen = Vec::new();
        while chosen.len() < top {
            let mut scores: Vec<f64> = (0..bins.len()).map(|j| relevance[j] / redundancy[j]).collect();
            chosen.iter().for_each(|&j| scores[j] = f64::NEG_INFINITY);
            let next = argmax(&scores);
            for (sum, information) in redundancy.iter_mut().zip(information_about(&bins[next])) {
                *sum += information;
            }
            chosen.push(next);
        }
        chosen
    }

    /// Returns each row's bin in column `j`. A category, or a number with few distinct values, has a bin for
    /// each.
    fn bins(&self, j: usize) -> Vec<u32> {
        let sorted = stats::describe::sorted(self.x.column(j).collect());
        let mut edges = sorted.clone();
        edges.dedup();
        if edges.len() > BINS && !self.categorical[j] {
            edges = (1..BINS).map(|bin| sorted[bin * sorted.len() / BINS]).collect();
            edges.dedup();
        }
        self.x.column(j).map(|value| edges.partition_point(|&edge| edge < value) as u32).collect()
    }
}

/// ReliefF (Kononenko 1994): a column gains by differing between a row and its nearest rows of other classes,
/// and loses by differing between it and the nearest of its own.
struct Relief<'a> {
    columns: &'a LabelledColumns<'a>,
    /// Each column's highest value minus its lowest.
    ranges: Vec<f64>,
    rows_by_class: Vec<Vec<usize>>,
}

impl<'a> Relief<'a> {
    fn new(columns: &'a LabelledColumns<'a>) -> Self {
        let x = columns.x;
        let range = |j: usize| {
            let [lowest, highest] = [f64::min, f64::max].map(|pick| x.column(j).reduce(pick).unwrap_or(0.0));
            (highest - lowest).max(f64::MIN_POSITIVE)
        };
        let rows_by_class = split_by_id(0..x.rows(), columns.labels, columns.classes);
        Self { columns, ranges: (0..x.columns()).map(range).collect(), rows_by_class }
    }

    /// Returns each column's score, summed over a sample of the rows.
    fn scores(&self, seed: Seed) -> Vec<f64> {
        let rows = self.columns.x.rows();
        let sample = index::sample(&mut seed.rng(), rows, rows.min(RELIEF_SAMPLE)).into_vec();
        let by_row: Vec<_> = sample.into_par_iter().map(|row| self.scores_at(row)).collect();
        (0..self.ranges.len()).map(|j| by_row.iter().map(|scores| scores[j]).sum()).collect()
    }

    /// Returns what one row adds to each column's score. Other classes count in proportion to their sizes.
    fn scores_at(&self, row: usize) -> Vec<f64> {
        let own_class = self.columns.labels[row] as usize;
        let rows_of_other_classes = self.columns.x.rows() - self.rows_by_class[own_class].len();
        let mut scores = vec![0.0; self.ranges.len()];
        for (class, members) in self.rows_by_class.iter().enumerate() {
            let measure =
                |&other: &usize| RowDistance { row: other, distance: self.differences(row, other).sum() };
            let mut nearest: Vec<_> = members.iter().filter(|&&other| other != row).map(measure).collect();
            keep_nearest(&mut nearest, RELIEF_NEIGHBOURS);
            let weight =
                if class == own_class { -1.0 } else { members.len() as f64 / rows_of_other_classes as f64 };
            for neighbour in &nearest {
                for (score, difference) in scores.iter_mut().zip(self.differences(row, neighbour.row)) {
                    *score += weight * difference / nearest.len() as f64;
                }
            }
        }
        scores
    }

    /// Iterates over how much two rows differ in each column, from 0 to 1.
    fn differences(&self, a: usize, b: usize) -> impl Iterator<Item = f64> {
        let LabelledColumns { x, categorical, .. } = *self.columns;
        let cells = x.row(a).iter().zip(x.row(b)).zip(self.ranges.iter().zip(categorical));
        cells.map(
            |((a, b), (range, &is_category))| {
                if is_category { f64::from(a != b) } else { (a - b).abs() / range }
            },
        )
    }
}

/// Counts the rows with each pair of codes.
fn contingency_table(a: &[u32], b: &[u32]) -> Vec<Vec<usize>> {
    let mut counts = vec![vec![0; id_count(b)]; id_count(a)];
    a.iter().zip(b).for_each(|(&a, &b)| counts[a as usize][b as usize] += 1);
    counts
}

/// Returns the mutual information H(a) + H(b) − H(a, b) of two lists of codes, in nats.
fn mutual_information(a: &[u32], b: &[u32]) -> f64 {
    let counts = contingency_table(a, b);
    let entropy_term = |count: usize| {
        let p = count as f64 / a.len() as f64;
        if count == 0 { 0.0 } else { -p * libm::log(p) }
    };
    let entropy_a: f64 = counts.iter().map(|row| entropy_term(row.iter().sum())).sum();
    let entropy_b: f64 =
        (0..counts[0].len()).map(|j| entropy_term(counts.iter().map(|row| row[j]).sum())).sum();
    let joint_entropy: f64 = counts.iter().flatten().copied().map(entropy_term).sum();
    (entropy_a + entropy_b - joint_entropy).max(0.0)
}
