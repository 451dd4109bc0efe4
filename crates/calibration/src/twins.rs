//! Models whose true scores are known to be equal, or to differ by a known amount: one simple learner on
//! separate sets of columns. Nearest centroid is as stable as a learner can be, and 1-NN as unstable.

use std::ops::Range;

use learn::Dataset;
use stats::metrics::{Design, Predicted};

/// How many columns each model has to itself.
pub const COLUMNS: usize = 4;

type Point = [f64; COLUMNS];

#[derive(Clone, Copy, Debug)]
pub enum Learner {
    Centroid,
    Neighbour,
}

impl Learner {
    /// The out-of-fold predictions of one model for each set of columns.
    pub fn predict(self, data: &Dataset, design: &Design) -> Vec<Predicted> {
        let values = &data.features.values;
        let predict = |model: usize| {
            let points: Vec<Point> = values.iter_rows().map(|row| row.as_chunks().0[model]).collect();
            let margins = match self {
                Self::Centroid => nearest_centroid(&points, &data.labels, design),
                Self::Neighbour => nearest_neighbour(&points, &data.labels, design),
            };
            Predicted {
                labels: margins.iter().map(|&margin| u32::from(margin > 0.0)).collect(),
                scores: vec![margins.iter().map(|margin| -margin).collect(), margins],
                probabilities: false,
            }
        };
        (0..values.columns() / COLUMNS).map(predict).collect()
    }
}

fn nearest_centroid(points: &[Point], labels: &[u32], design: &Design) -> Vec<f64> {
    let totals = |rows: &[u32]| {
        let mut totals = [([0.0; COLUMNS], 0.0); 2];
        for &row in rows {
            let (sum, count) = &mut totals[labels[row as usize] as usize];
            sum.iter_mut().zip(points[row as usize]).for_each(|(sum, value)| *sum += value);
            *count += 1.0;
        }
        totals
    };
    let whole = totals(&design.rows[design.first_repeat()]);
    let margins = |range: Range<usize>| {
        let test = totals(&design.rows[range.clone()]);
        let centroid = |class: usize| -> Point {
            std::array::from_fn(|j| (whole[class].0[j] - test[class].0[j]) / (whole[class].1 - test[class].1))
        };
        let centroids = [centroid(0), centroid(1)];
        let margin = move |point| distance(point, &centroids[0]) - distance(point, &centroids[1]);
        design.rows[range].iter().map(move |&row| margin(&points[row as usize]))
    };
    design.folds.iter().flat_map(|fold| margins(fold.range.clone())).collect()
}

/// Each row's distances serve all the repeats, and only its closest few are searched where that is enough.
fn nearest_neighbour(points: &[Point], labels: &[u32], design: &Design) -> Vec<f64> {
    const STRETCHES: usize = 8;
    let by_distance = |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0);
    let distances = |row: usize| points.iter().map(move |other| distance(&points[row], other));
    let closest = |row: usize| -> Vec<_> {
        let all: Vec<_> = distances(row).collect();
        let least = |stretch: &[f64]| stretch.iter().fold(f64::INFINITY, |a, &b| if b < a { b } else { a });
        let reach = all.chunks(all.len().div_ceil(STRETCHES)).map(least).fold(0.0, f64::max);
        all.into_iter().zip(0..).filter(|&(distance, _)| distance <= reach).collect()
    };
    let closest: Vec<_> = (0..points.len()).map(closest).collect();
    let mut margins = Vec::with_capacity(design.len());
    for fold in &design.folds {
        let test = &design.rows[fold.range.clone()];
        let mut trains = vec![true; points.len()];
        test.iter().for_each(|&row| trains[row as usize] = false);
        margins.extend(test.iter().map(|&row| {
            let trains = |&(_, other): &(f64, usize)| trains[other];
            let near = closest[row as usize].iter().copied().filter(trains).min_by(by_distance);
            let far = || distances(row as usize).zip(0..).filter(trains).min_by(by_distance);
            let (_, neighbour) = near.or_else(far).expect("a fold has training rows");
            f64::from(labels[neighbour]) - 0.5
        }));
    }
    margins
}

fn distance(a: &Point, b: &Point) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}
