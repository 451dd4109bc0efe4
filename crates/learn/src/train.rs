//! The training rows as learners see them, and the work that learners share.

use std::sync::OnceLock;

use seed::Seed;

use crate::ranks::Ranks;
use crate::{Matrix, Scaler, Sequences, Shape};

/// Rows after preprocessing, in the two forms that learners take.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inputs {
    /// Finite numbers: missing values are filled in and categories coded. [`Train::terms`] says
    /// what each column is.
    pub dense: Matrix,
    /// Unset where it would equal `dense`.
    pub(crate) native: Option<Matrix>,
    /// A sequence for each row, for learners that read them whole.
    pub sequences: Option<Sequences>,
}

impl Inputs {
    /// One column for each predictor, for learners that take missing values (NaN) and categories
    /// (0, 1, … up to [`Train::levels`]) as they are.
    pub fn native(&self) -> &Matrix {
        self.native.as_ref().unwrap_or(&self.dense)
    }

    pub fn rows(&self) -> usize {
        self.dense.rows()
    }

    pub fn take_rows(&self, rows: &[u32]) -> Self {
        Self {
            dense: self.dense.take_rows(rows),
            native: self.native.as_ref().map(|native| native.take_rows(rows)),
            sequences: self.sequences.as_ref().map(|sequences| sequences.take_rows(rows)),
        }
    }
}

impl From<Matrix> for Inputs {
    fn from(dense: Matrix) -> Self {
        Self { dense, native: None, sequences: None }
    }
}

/// What a column of [`Inputs::dense`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    /// Its column of [`Inputs::native`].
    pub predictor: usize,
    /// Set when the column is the 0/1 indicator of this level.
    pub level: Option<u32>,
}

/// Training rows. Every class has at least one, and there are at least two classes and one column.
///
/// Work that several families need is made once, on first use. Such work must not use rayon: a
/// thread that waits for it could be handed a job that waits for it too.
pub struct Train {
    pub inputs: Inputs,
    /// Each row's class, from 0.
    pub labels: Vec<u32>,
    pub classes: usize,
    /// The weight of each row of a class. They average 1 over the rows.
    pub class_weights: Vec<f64>,
    /// Each row's subject. Rows that a learner holds out for itself must be whole subjects.
    pub groups: Option<Vec<u32>>,
    pub terms: Vec<Term>,
    /// For each predictor, how many levels it has; unset for a number.
    pub levels: Vec<Option<u32>>,
    /// Learners derive their streams from this by name, never from a model's name, so that models
    /// that share work get what they would get alone.
    pub seed: Seed,
    /// Bytes that one job may spend on caches and buffers. It never changes a result.
    pub memory: usize,
    standardised: OnceLock<(Scaler, Matrix)>,
    ranks: OnceLock<Ranks>,
}

impl Train {
    /// Rows of finite numbers, in the order given, with equal weights.
    pub fn new(x: impl Into<Inputs>, labels: Vec<u32>, seed: Seed) -> Self {
        let inputs = x.into();
        let x = &inputs.dense;
        assert_eq!(x.rows(), labels.len(), "each row has a label");
        let classes = labels.iter().max().map_or(0, |&last| last as usize + 1);
        Self {
            terms: (0..x.columns()).map(|predictor| Term { predictor, level: None }).collect(),
            levels: vec![None; x.columns()],
            inputs,
            labels,
            classes,
            class_weights: vec![1.0; classes],
            groups: None,
            seed,
            memory: 1 << 30,
            standardised: OnceLock::new(),
            ranks: OnceLock::new(),
        }
    }

    pub fn rows(&self) -> usize {
        self.labels.len()
    }

    /// The rows as finite numbers.
    pub fn x(&self) -> &Matrix {
        &self.inputs.dense
    }

    /// The P of the presets' formulas: a category counts once, however many indicators it has.
    pub fn predictors(&self) -> usize {
        self.levels.len()
    }

    pub fn shape(&self) -> Shape {
        Shape { rows: self.rows(), columns: self.x().columns(), classes: self.classes }
    }

    pub fn class_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.classes];
        self.labels.iter().for_each(|&class| counts[class as usize] += 1);
        counts
    }

    /// Each class's share of the total weight.
    pub fn priors(&self) -> Vec<f64> {
        let counts = self.class_counts().into_iter().zip(&self.class_weights);
        counts.map(|(count, weight)| count as f64 * weight / self.rows() as f64).collect()
    }

    pub fn scaler(&self) -> &Scaler {
        &self.scaled().0
    }

    /// The rows after [`Self::scaler`].
    pub fn standardised(&self) -> &Matrix {
        &self.scaled().1
    }

    /// The distinct rows, coded by rank, for trees.
    pub(crate) fn ranks(&self) -> &Ranks {
        self.ranks.get_or_init(|| Ranks::new(self.x(), &self.labels))
    }

    fn scaled(&self) -> &(Scaler, Matrix) {
        self.standardised.get_or_init(|| {
            let scaler = Scaler::fit(self.x(), &self.terms);
            let z = scaler.apply(self.x());
            (scaler, z)
        })
    }
}
