//! Tables and assertions that the tests of several families share.

use numeric::simd::{self, InstructionSet};
use numeric::{Matrix, argmax};
use rand::RngExt;

use crate::{Inputs, Seed, TrainingSet};

/// One of the example tables, whose last column is the class.
pub(crate) struct ExampleTable {
    x: Matrix,
    names: Vec<String>,
}

/// Reads one of the example tables in data/tables.
pub(crate) fn table(name: &str) -> ExampleTable {
    let text =
        std::fs::read_to_string(format!("{}/../../data/tables/{name}.csv", env!("CARGO_MANIFEST_DIR")));
    let parse = |line: &str| {
        let (values, class) = line.rsplit_once(',').unwrap();
        (values.split(',').map(|value| value.parse().unwrap()).collect::<Vec<f64>>(), class.to_owned())
    };
    let (rows, names): (Vec<_>, Vec<_>) = text.unwrap().lines().skip(1).map(parse).unzip();
    ExampleTable { x: Matrix::from_rows(&rows), names }
}

impl ExampleTable {
    /// Makes a training set of the given rows, with their classes numbered in sorted order.
    pub fn train(&self, rows: impl Iterator<Item = u32>) -> TrainingSet {
        let rows: Vec<u32> = rows.collect();
        let names = || rows.iter().map(|&row| &self.names[row as usize]);
        let classes: std::collections::BTreeSet<_> = names().collect();
        let labels = names().map(|name| classes.iter().position(|&class| class == name).unwrap() as u32);
        TrainingSet::new(self.x.take_rows(&rows), labels.collect(), Seed::new(1))
    }

    /// Returns the even rows to train on, the odd rows to test on, and the classes of those.
    pub fn halves(&self) -> (TrainingSet, Inputs, Vec<u32>) {
        let [train, test] = [0, 1].map(|first| self.train((first..self.x.rows() as u32).step_by(2)));
        (train, test.inputs, test.labels)
    }
}

/// Makes a table full of ties: its columns are 0/1, small counts, sparse or continuous, and its rows repeat.
pub(crate) fn tied(seed: u64, rows: usize, columns: usize, classes: u32) -> TrainingSet {
    let mut rng = Seed::new(seed).rng();
    let mut x = Matrix::from_fn(rows, columns, |_, column| match column % 5 {
        0 => f64::from(rng.random_range(-2..3)),
        1 => f64::from(rng.random_range(0..2)),
        2 => f64::from(rng.random_range(-60..40).max(0)),
        3 => f64::from(rng.random_range(0..40)),
        _ => rng.random(),
    });
    x = x.take_rows(&(0..rows).map(|_| rng.random_range(0..rows as u32)).collect::<Vec<_>>());
    let mut label = |row: usize| match row as u32 {
        first if first < classes => first,
        _ if rng.random_bool(0.5) => rng.random_range(0..classes),
        _ => (x.row(row).iter().sum::<f64>().abs() / 7.0) as u32 % classes,
    };
    let labels = (0..rows).map(&mut label).collect();
    TrainingSet::new(x, labels, Seed::new(seed))
}

/// Looks up what scikit-learn gave scripts/fixtures/trees.py.
pub(crate) fn reference(name: &str) -> Vec<f64> {
    let all: serde_json::Value = serde_json::from_str(include_str!("../tests/fixtures/trees.json")).unwrap();
    serde_json::from_value(all[name].clone()).unwrap()
}

pub(crate) fn accuracy(scores: &Matrix, truth: &[u32]) -> f64 {
    let right = scores.iter_rows().zip(truth).filter(|&(scores, &class)| argmax(scores) == class as usize);
    right.count() as f64 / truth.len() as f64
}

#[track_caller]
pub(crate) fn assert_close(ours: &[f64], expected: &[f64], tolerance: f64) {
    let close =
        ours.len() == expected.len() && ours.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(close, "{ours:?} is not {expected:?}");
}

/// Asserts that `work` gives one answer with every instruction set that this CPU has, on one to three
/// threads.
pub(crate) fn assert_same_at_every_level<T: PartialEq + Send>(work: impl Fn() -> T + Sync) {
    let levels = [(InstructionSet::Portable, 1), (InstructionSet::Avx2, 2), (InstructionSet::Best, 3)];
    let [portable, avx2, best] = levels.map(|(limit, threads)| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
        pool.start_handler(move |_| simd::limit_this_thread(limit)).build().unwrap().install(&work)
    });
    assert!(portable == avx2, "AVX2 differs from the portable path");
    assert!(portable == best, "the best level differs from the portable path");
}
