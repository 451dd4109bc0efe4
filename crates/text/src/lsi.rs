//! Latent semantic indexing (Deerwester et al. 1990): documents and queries are compared along the leading
//! right singular vectors of the matrix of unit TF-IDF vectors.

use std::cmp::Reverse;

use artifact::records::IndexedTerm;
use numeric::Matrix;
use numeric::linalg::{add_scaled, gram, product, symmetric_eigen};
use rand::RngExt;
use rayon::prelude::*;
use seed::Seed;

use crate::Index;
use crate::index::postings;

/// The space is found from a sample of this many documents at most. The others are folded into it.
pub const MAX_DOCUMENTS: usize = 20_000;
/// It spans only this many terms, the commonest.
pub const MAX_TERMS: usize = 50_000;
/// The subspace iteration carries spare directions, which hasten the last wanted ones.
const SPARE: usize = 20;
const ITERATIONS: usize = 5;

/// A sparse matrix: for each row, its columns and their values.
type Sparse = Vec<Vec<(u32, f32)>>;

/// Gives the index's terms their places in a space of at most `dimensions`.
pub(crate) fn fit(index: &mut Index, dimensions: usize, seed: Seed) {
    if dimensions == 0 {
        return;
    }
    let mut chosen: Vec<_> = (0..index.terms.len()).collect();
    chosen.sort_by_key(|&term| Reverse(index.terms[term].documents.len()));
    chosen.truncate(MAX_TERMS);
    let mut rows = weights(index, chosen.iter().map(|&term| &index.terms[term]));
    let mut rng = seed.rng();
    while rows.len() > MAX_DOCUMENTS {
        rows.swap_remove(rng.random_range(0..rows.len()));
    }
    let vectors = right_singular_vectors(&rows, chosen.len(), dimensions, &mut rng);
    for (row, term) in chosen.into_iter().enumerate() {
        index.terms[term].latent = vectors.row(row).iter().map(|&value| value as f32).collect();
    }
}

/// Each document's direction in the space. It is empty for a document with none of the space's terms.
pub(crate) fn fold_in(index: &Index) -> Vec<Vec<f32>> {
    let terms: Vec<_> = index.terms.iter().filter(|term| !term.latent.is_empty()).collect();
    let fold =
        |row: Vec<(u32, f32)>| direction(row.iter().map(|&(term, weight)| (terms[term as usize], weight)));
    weights(index, terms.iter().copied()).into_par_iter().map(fold).collect()
}

/// The unit vector along a weighted sum of terms.
pub(crate) fn direction<'a>(terms: impl Iterator<Item = (&'a IndexedTerm, f32)>) -> Vec<f32> {
    let mut sum = Vec::new();
    for (term, weight) in terms {
        sum.resize(sum.len().max(term.latent.len()), 0.0);
        sum.iter_mut().zip(&term.latent).for_each(|(sum, value)| *sum += weight * value);
    }
    // A sum that is only rounding error has no direction.
    let length = cosine(&sum, &sum).sqrt() as f32;
    if length > 1e-5 { sum.into_iter().map(|value| value / length).collect() } else { Vec::new() }
}

/// Of two unit vectors; 0 if either is empty. The sums run in fixed lanes, which the compiler can vectorise.
pub(crate) fn cosine(a: &[f32], b: &[f32]) -> f64 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
    sums.into_iter().chain(rest).sum::<f32>().into()
}

/// A row for each document, and a column for each of these terms.
fn weights<'a>(index: &Index, terms: impl Iterator<Item = &'a IndexedTerm>) -> Sparse {
    let (norms, mut rows) = (index.norms(), vec![Vec::new(); index.documents()]);
    for (term, column) in terms.zip(0..) {
        let weight = index.weigher(term);
        for (document, count) in postings(term) {
            rows[document].push((column, (weight(count) / norms[document]) as f32));
        }
    }
    rows
}

/// Randomised subspace iteration (Halko, Martinsson and Tropp 2011). The vectors are the result's columns;
/// there are fewer than `count` where the matrix has a lower rank.
pub(crate) fn right_singular_vectors(
    a: &Sparse,
    columns: usize,
    count: usize,
    rng: &mut seed::Rng,
) -> Matrix {
    let mut transposed = vec![Vec::new(); columns];
    for (cells, row) in a.iter().zip(0..) {
        cells.iter().for_each(|&(column, value)| transposed[column as usize].push((row, value)));
    }
    let width = (count + SPARE).min(a.len()).min(columns);
    let mut left = Matrix::from_fn(a.len(), width, |_, _| rng.random::<f64>() - 0.5);
    for _ in 0..ITERATIONS {
        left = principal_directions(&times(a, &times(&transposed, &left)), width);
    }
    principal_directions(&times(&transposed, &left), count)
}

fn times(sparse: &Sparse, dense: &Matrix) -> Matrix {
    let mut result = Matrix::zeros(sparse.len(), dense.columns());
    result.values_mut().par_chunks_mut(dense.columns().max(1)).zip(sparse).for_each(|(sum, cells)| {
        cells.iter().for_each(|&(row, value)| add_scaled(sum, value.into(), dense.row(row as usize)));
    });
    result
}

/// The leading left singular vectors of a tall matrix Y: with YᵀY = WΛWᵀ, the columns of YWΛ^(−1/2).
fn principal_directions(y: &Matrix, most: usize) -> Matrix {
    if y.columns() == 0 {
        return y.clone();
    }
    let (values, vectors) = symmetric_eigen(&gram(y.view().transpose()));
    let rank = values.iter().take(most).take_while(|&&value| value > 1e-12 * values[0]).count();
    let rotation = Matrix::from_fn(y.columns(), rank, |i, j| vectors.row(j)[i] / values[j].sqrt());
    product(y.view(), rotation.view())
}
