//! The training rows as learners see them, and the work that learners share.

use std::sync::OnceLock;

use numeric::Matrix;
use seed::Seed;

use crate::data::ranks::RankedRows;
use crate::grouping::{count_by_id, id_count};
use crate::{Inputs, Resampling, Scaler, Shape, Term};

/// Preprocessed training rows. Every class has at least one, and there are at least two classes and one
/// column.
///
/// Work that several families need, such as the standardised rows, is made once, on first use. Such work must
/// not use rayon: a thread that waits for it could be handed a job that waits for it too.
pub struct TrainingSet {
    /// The predictors.
    pub inputs: Inputs,
    /// Each row's class, from 0.
    pub labels: Vec<u32>,
    /// The number of classes.
    pub classes: usize,
    /// The weight of each row of a class. They average 1 over the rows.
    pub class_weights: Vec<f64>,
    /// The source of any split that a learner makes for itself, as for early stopping.
    pub resampling: Resampling,
    /// What each column of [`Self::x`] stands for.
    pub terms: Vec<Term>,
    /// For each predictor, how many levels it has. Unset for a number.
    pub levels: Vec<Option<u32>>,
    /// The source of all randomness. Learners derive their streams from it by the name of the work, never by
    /// a model's name, so that models that share work get what they would get alone.
    pub seed: Seed,
    /// The bytes that one job may spend on caches and buffers. It never changes a result.
    pub memory: usize,
    standardised: OnceLock<Standardised>,
    ranks: OnceLock<RankedRows>,
}

struct Standardised {
    scaler: Scaler,
    rows: Matrix,
}

impl TrainingSet {
    /// Makes a training set of finite numbers, with equal weights and no subjects.
    pub fn new(x: impl Into<Inputs>, labels: Vec<u32>, seed: Seed) -> Self {
        let inputs = x.into();
        assert_eq!(inputs.rows(), labels.len(), "each row has a label");
        let columns = inputs.dense.columns();
        let classes = id_count(&labels);
        Self {
            inputs,
            labels,
            classes,
            class_weights: vec![1.0; classes],
            resampling: Resampling::default(),
            terms: Term::numbers(columns),
            levels: vec![None; columns],
            seed,
            memory: 1 << 30,
            standardised: OnceLock::new(),
            ranks: OnceLock::new(),
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.labels.len()
    }

    /// The rows as finite numbers: [`Inputs::dense`].
    pub fn x(&self) -> &Matrix {
        &self.inputs.dense
    }

    /// The number of predictors, P in the presets' formulas. A category counts once, however many indicators
    /// it has.
    pub fn predictors(&self) -> usize {
        self.levels.len()
    }

    /// The size of [`Self::x`], and the number of classes.
    pub fn shape(&self) -> Shape {
        Shape { rows: self.rows(), columns: self.x().columns(), classes: self.classes }
    }

    /// Counts the rows of each class.
    pub fn class_counts(&self) -> Vec<usize> {
        count_by_id(&self.labels, self.classes)
    }

    /// Returns each class's share of the total weight.
    pub fn priors(&self) -> Vec<f64> {
        let counts = self.class_counts().into_iter().zip(&self.class_weights);
        counts.map(|(count, weight)| count as f64 * weight / self.rows() as f64).collect()
    }

    /// The means and standard deviations of the columns of [`Self::x`].
    pub fn scaler(&self) -> &Scaler {
        &self.standardise_once().scaler
    }

    /// The rows after [`Self::scaler`].
    pub fn standardised(&self) -> &Matrix {
        &self.standardise_once().rows
    }

    /// The distinct rows with each value replaced by its rank, for trees.
    pub(crate) fn ranks(&self) -> &RankedRows {
        self.ranks.get_or_init(|| RankedRows::new(self.x(), &self.labels))
    }

    fn standardise_once(&self) -> &Standardised {
        self.standardised.get_or_init(|| {
            let scaler = Scaler::fit(self.x(), &self.terms);
            Standardised { rows: scaler.apply(self.x()), scaler }
        })
    }
}
