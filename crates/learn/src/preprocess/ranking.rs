//! Choosing the predictors that say most about the class.

use rand::seq::index;
use rayon::prelude::*;
use seed::Seed;
use stats::Tested;

use super::Ranking;
use crate::{Matrix, argmax};

/// Chi-square and mutual information cut a number into this many bins of equal counts.
const BINS: usize = 10;
const RELIEF_NEIGHBOURS: usize = 10;
/// ReliefF's m: how many rows have their neighbours looked up, among all the rows.
const RELIEF_SAMPLE: usize = 2000;

/// The `top` best columns of `x`, ascending. A tie goes to the earlier column.
pub(super) fn select(
    ranking: Ranking,
    top: usize,
    x: &Matrix,
    categorical: &[bool],
    labels: &[u32],
    seed: Seed,
) -> Vec<usize> {
    let classes = labels.iter().max().map_or(0, |&last| last as usize + 1);
    let sample = Sample { x, categorical, labels, classes };
    let mut chosen = match ranking {
        Ranking::Anova => best(top, &sample.significance(Some(stats::anova))),
        Ranking::KruskalWallis => best(top, &sample.significance(Some(stats::kruskal_wallis))),
        Ranking::ChiSquare => best(top, &sample.significance(None)),
        Ranking::Mrmr => sample.mrmr(top),
        Ranking::Relieff => best(top, &sample.relieff(seed.child("relieff"))),
    };
    chosen.sort_unstable();
    chosen
}

fn best(top: usize, merits: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..merits.len()).collect();
    order.sort_by(|&a, &b| merits[b].total_cmp(&merits[a]));
    order.truncate(top);
    order
}

/// A test of whether some groups of numbers differ.
type GroupTest = fn(&[Vec<f64>]) -> Tested;

struct Sample<'a> {
    x: &'a Matrix,
    categorical: &'a [bool],
    labels: &'a [u32],
    classes: usize,
}

impl Sample<'_> {
    /// Each column's −ln p. A category has no order, so it gets the chi-square test, as does every
    /// column when there is no `test`.
    fn significance(&self, test: Option<GroupTest>) -> Vec<f64> {
        let merit = |j: usize| {
            let chi_square = || stats::chi_square(&cross_counts(&self.bins(j), self.labels));
            // A column that is constant within each class leaves ANOVA undefined, yet may give the class.
            let tested = match test.filter(|_| !self.categorical[j]) {
                Some(test) => test(&self.by_class(j)).or_else(|_| chi_square()),
                None => chi_square(),
            };
            tested.map_or(-1.0, |outcome| -outcome.p.ln())
        };
        (0..self.x.columns()).into_par_iter().map(merit).collect()
    }

    /// Adds columns one by one, by relevance ÷ mean redundancy with those chosen (Ding and Peng 2005).
    fn mrmr(&self, top: usize) -> Vec<usize> {
        let bins: Vec<_> = (0..self.x.columns()).into_par_iter().map(|j| self.bins(j)).collect();
        let information_about = |other: &[u32]| {
            bins.par_iter().map(|column| mutual_information(column, other)).collect::<Vec<_>>()
        };
        let relevance = information_about(self.labels);
        let mut redundancy = vec![f64::EPSILON; bins.len()];
        let mut chosen = Vec::new();
        while chosen.len() < top {
            let mut merits: Vec<f64> = relevance
                .iter()
                .zip(&redundancy)
                .map(|(relevance, redundancy)| relevance / redundancy)
                .collect();
            chosen.iter().for_each(|&j| merits[j] = f64::NEG_INFINITY);
            let next = argmax(&merits);
            redundancy
                .iter_mut()
                .zip(information_about(&bins[next]))
                .for_each(|(sum, shared)| *sum += shared);
            chosen.push(next);
        }
        chosen
    }

    /// A column gains by differing from a row's nearest rows of other classes, and loses by differing
    /// from the nearest of its own (Kononenko 1994).
    fn relieff(&self, seed: Seed) -> Vec<f64> {
        let (rows, columns) = (self.x.rows(), self.x.columns());
        let extreme = |j: usize, pick: fn(f64, f64) -> f64| self.x.column(j).reduce(pick).unwrap_or(0.0);
        let ranges: Vec<f64> = (0..columns)
            .map(|j| (extreme(j, f64::max) - extreme(j, f64::min)).max(f64::MIN_POSITIVE))
            .collect();
        let differences = |a: usize, b: usize| {
            let cells = self.x.row(a).iter().zip(self.x.row(b)).zip(ranges.iter().zip(self.categorical));
            cells.map(
                |((a, b), (range, &is_category))| {
                    if is_category { f64::from(a != b) } else { (a - b).abs() / range }
                },
            )
        };
        let mut members = vec![Vec::new(); self.classes];
        self.labels.iter().enumerate().for_each(|(row, &class)| members[class as usize].push(row));

        let merits_at = |row: usize| {
            let (mut merits, own) = (vec![0.0; columns], self.labels[row] as usize);
            for (class, others) in members.iter().enumerate() {
                let mut nearest: Vec<_> = others
                    .iter()
                    .filter(|&&other| other != row)
                    .map(|&other| (differences(row, other).sum(), other))
                    .collect();
                super::keep_nearest(&mut nearest, RELIEF_NEIGHBOURS);
                let weight = if class == own {
                    -1.0
                } else {
                    others.len() as f64 / (rows - members[own].len()) as f64
                };
                for &(_, other) in &nearest {
                    merits
                        .iter_mut()
                        .zip(differences(row, other))
                        .for_each(|(merit, difference)| *merit += weight * difference / nearest.len() as f64);
                }
            }
            merits
        };
        let sample = index::sample(&mut seed.rng(), rows, rows.min(RELIEF_SAMPLE)).into_vec();
        let merits: Vec<_> = sample.into_par_iter().map(merits_at).collect();
        (0..columns).map(|j| merits.iter().map(|merits| merits[j]).sum()).collect()
    }

    fn by_class(&self, j: usize) -> Vec<Vec<f64>> {
        let mut groups = vec![Vec::new(); self.classes];
        self.x.column(j).zip(self.labels).for_each(|(value, &class)| groups[class as usize].push(value));
        groups
    }

    /// Each row's level, or its bin. A number with few distinct values has a bin for each.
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

fn cross_counts(a: &[u32], b: &[u32]) -> Vec<Vec<usize>> {
    let size = |codes: &[u32]| codes.iter().max().map_or(0, |&last| last as usize + 1);
    let mut counts = vec![vec![0; size(b)]; size(a)];
    a.iter().zip(b).for_each(|(&a, &b)| counts[a as usize][b as usize] += 1);
    counts
}

/// H(a) + H(b) − H(a, b), in nats.
fn mutual_information(a: &[u32], b: &[u32]) -> f64 {
    let counts = cross_counts(a, b);
    let surprise = |count: usize| {
        let p = count as f64 / a.len() as f64;
        if count == 0 { 0.0 } else { -p * libm::log(p) }
    };
    let of_a: f64 = counts.iter().map(|row| surprise(row.iter().sum())).sum();
    let of_b: f64 = (0..counts[0].len()).map(|j| surprise(counts.iter().map(|row| row[j]).sum())).sum();
    let of_both: f64 = counts.iter().flatten().copied().map(surprise).sum();
    (of_a + of_b - of_both).max(0.0)
}
