//! Unpenalised logistic regression with Wald's intervals. It is for inference; the classifiers are in `learn`.

use crate::P;
use crate::describe::dot;
use crate::distribution::{normal_critical, normal_tail, t_critical, t_tail};

const MAX_ITERATIONS: usize = 25;

/// A term is aliased if the earlier terms explain all but this share of its information.
const ALIASED: f64 = 1e-9;

/// Outcomes, and the terms that may explain them.
#[derive(Clone, Copy)]
pub struct Regression<'a> {
    /// `terms[term][row]`. An intercept is a term of ones.
    pub terms: &'a [Vec<f64>],
    /// Whether each row is an event.
    pub outcomes: &'a [bool],
    /// Each row's cluster, numbered from 0, where rows are not independent.
    pub clusters: Option<&'a [u32]>,
}

/// A coefficient and its standard error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wald {
    /// The estimate, in log-odds.
    pub value: f64,
    /// Its standard error.
    pub error: f64,
    /// One less than the number of clusters, where there are clusters.
    df: Option<f64>,
}

impl Wald {
    /// The interval that misses with probability `alpha`.
    pub fn interval(self, alpha: f64) -> [f64; 2] {
        let critical = self.df.map_or_else(|| normal_critical(alpha), |df| t_critical(alpha, df));
        [-1.0, 1.0].map(|side| self.value + side * critical * self.error)
    }

    /// The two-sided p of a true value of zero.
    pub fn p(self) -> P {
        let t = (self.value / self.error).abs();
        self.df.map_or_else(|| normal_tail(t), |df| t_tail(t, df)).doubled()
    }
}

impl Regression<'_> {
    /// Maximises the likelihood by Newton's method. A term has no estimate if the earlier terms determine it, or if
    /// its coefficient runs off to infinity, as when all the rows of a level have one outcome.
    pub fn fit(&self) -> Vec<Option<Wald>> {
        let mut coefficients = vec![0.0; self.terms.len()];
        let mut has_settled = vec![false; self.terms.len()];
        let largest: Vec<f64> = self
            .terms
            .iter()
            .map(|term| term.iter().fold(0.0, |largest: f64, x| largest.max(x.abs())))
            .collect();
        for _ in 0..MAX_ITERATIONS {
            let risks = self.risks(&coefficients);
            let residuals = self.residuals(&risks);
            let gradient: Vec<f64> = self.terms.iter().map(|term| dot(term, &residuals)).collect();
            for (term, row) in self.inverse_information(&risks).iter().enumerate() {
                let step = dot(row, &gradient);
                coefficients[term] += step;
                has_settled[term] = (step * largest[term]).abs() < 1e-6;
            }
            if has_settled.iter().all(|&settled| settled) {
                break;
            }
        }
        let estimates = self.at(&coefficients, &self.risks(&coefficients));
        estimates.into_iter().zip(has_settled).map(|(wald, settled)| wald.filter(|_| settled)).collect()
    }

    /// Gives standard errors to coefficients that maximise the likelihood, from the risks that they imply. With
    /// clusters they are the sandwich's, times G / (G − 1) · (N − 1) / (N − K) in variance, as in Stata.
    pub fn at(&self, coefficients: &[f64], risks: &[f64]) -> Vec<Option<Wald>> {
        let (inverse, residuals) = (self.inverse_information(risks), self.residuals(risks));
        let cluster_count =
            self.clusters.and_then(|clusters| clusters.iter().max()).map(|&last| last as usize + 1);
        let cluster_scores = self.clusters.zip(cluster_count).map(|(clusters, count)| {
            let mut scores = vec![vec![0.0; self.terms.len()]; count];
            for (row, (&cluster, residual)) in clusters.iter().zip(&residuals).enumerate() {
                for (score, term) in scores[cluster as usize].iter_mut().zip(self.terms) {
                    *score += term[row] * residual;
                }
            }
            scores
        });
        let (rows, terms) = (self.outcomes.len() as f64, self.terms.len() as f64);
        let wald = |(term, &value): (usize, &f64)| {
            let variance = cluster_scores.as_ref().map_or(inverse[term][term], |scores| {
                let clusters = scores.len() as f64;
                let squares: f64 = scores.iter().map(|score| dot(&inverse[term], score).powi(2)).sum();
                squares * clusters / (clusters - 1.0) * (rows - 1.0) / (rows - terms)
            });
            let df = cluster_count.map(|count| count as f64 - 1.0);
            (variance > 0.0 && variance.is_finite()).then(|| Wald { value, error: variance.sqrt(), df })
        };
        coefficients.iter().enumerate().map(wald).collect()
    }

    fn risks(&self, coefficients: &[f64]) -> Vec<f64> {
        let mut log_odds = vec![0.0; self.outcomes.len()];
        for (term, coefficient) in self.terms.iter().zip(coefficients) {
            log_odds.iter_mut().zip(term).for_each(|(sum, x)| *sum += coefficient * x);
        }
        log_odds.into_iter().map(expit).collect()
    }

    fn residuals(&self, risks: &[f64]) -> Vec<f64> {
        self.outcomes.iter().zip(risks).map(|(&outcome, risk)| f64::from(outcome) - risk).collect()
    }

    /// (XᵀWX)⁻¹, where W holds each row's risk × (1 − risk).
    fn inverse_information(&self, risks: &[f64]) -> Vec<Vec<f64>> {
        let mut information = vec![vec![0.0; self.terms.len()]; self.terms.len()];
        for (a, term) in self.terms.iter().enumerate() {
            let weighted: Vec<f64> =
                term.iter().zip(risks).map(|(x, risk)| x * risk * (1.0 - risk)).collect();
            for (b, other) in self.terms[..=a].iter().enumerate() {
                information[a][b] = dot(&weighted, other);
                information[b][a] = information[a][b];
            }
        }
        inverse_without_aliases(information)
    }
}

/// The probability that has these log-odds.
pub(crate) fn expit(log_odds: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-log_odds))
}

/// Inverts a symmetric matrix by Gauss-Jordan elimination in the order of its rows. An aliased row and its column
/// become zero, which leaves its term out of the model.
fn inverse_without_aliases(mut matrix: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    let diagonal: Vec<f64> = (0..matrix.len()).map(|term| matrix[term][term]).collect();
    for (term, whole) in diagonal.into_iter().enumerate() {
        let pivot = std::mem::replace(&mut matrix[term][term], 1.0);
        let scale = if pivot > ALIASED * whole { 1.0 / pivot } else { 0.0 };
        let pivot_row: Vec<f64> = matrix[term].iter().map(|cell| cell * scale).collect();
        for row in &mut matrix {
            let factor = std::mem::take(&mut row[term]);
            row.iter_mut().zip(&pivot_row).for_each(|(cell, above)| *cell -= factor * above);
        }
        matrix[term] = pivot_row;
    }
    matrix
}
