//! The independent units that a score is a mean over, whatever the kind of task: rows, subjects or queries.

/// Which unit each prediction belongs to. A row that is tested in several repeats is one unit.
#[derive(Clone, Debug)]
pub struct Units {
    /// The unit of each prediction, numbered from 0.
    pub of_prediction: Vec<u32>,
    /// How many predictions each unit has.
    pub sizes: Vec<u32>,
    /// How many rows were predicted, however often.
    pub distinct_rows: usize,
    /// Whether most units have a single outcome, as rows do, and subjects with one diagnosis.
    pub are_pure: bool,
    /// Whether the fits that predicted some units were trained on the others.
    pub train_one_another: bool,
}

/// A metric's value on some predictions, and how far it can be trusted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// The metric's value.
    pub value: f64,
    /// Its variance over draws of the test units, with the fits held fixed.
    pub variance: f64,
    /// The share of the predictions that it rests on: for sensitivity, the positives' share.
    pub support: f64,
}

/// A score, and each unit's share of its error.
#[derive(Clone, Debug, PartialEq)]
pub struct Linearised {
    /// The score itself.
    pub score: Score,
    /// How far each unit moves the score. They sum to zero, and their squares to about its variance.
    pub influences: Vec<f64>,
}

impl Units {
    /// Units of one prediction each, such as the queries of a collection.
    pub fn independent(count: usize) -> Self {
        Self::new(&(0..count as u32).collect::<Vec<_>>(), None)
    }

    /// Finds the units from each prediction's row and, where rows share subjects, its subject.
    pub(super) fn new(rows: &[u32], subjects: Option<&[u32]>) -> Self {
        let (numbered_rows, row_sizes) = renumber(rows);
        let distinct_rows = row_sizes.len();
        let (of_prediction, sizes) = subjects.map_or((numbered_rows, row_sizes), renumber);
        Self { of_prediction, sizes, distinct_rows, are_pure: true, train_one_another: false }
    }

    /// The number of units.
    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    /// The number of predictions.
    pub fn predictions(&self) -> usize {
        self.of_prediction.len()
    }

    /// Whether some unit has more than one prediction.
    pub fn are_clustered(&self) -> bool {
        self.count() < self.predictions()
    }

    /// Scores the mean of a value for each prediction.
    pub fn mean(&self, values: &[f64]) -> Linearised {
        let total = values.len() as f64;
        let mean = values.iter().sum::<f64>() / total;
        self.linearised(mean, self.sums(values.iter().map(|value| (value - mean) / total)), total)
    }

    /// Sums a value for each prediction by unit.
    pub(super) fn sums(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        if !self.are_clustered() {
            return values.collect();
        }
        let mut sums = vec![0.0; self.count()];
        for (&unit, value) in self.of_prediction.iter().zip(values) {
            sums[unit as usize] += value;
        }
        sums
    }

    /// A score from the units' influences, and the number of predictions that it rests on.
    pub(super) fn linearised(&self, value: f64, influences: Vec<f64>, supporting: f64) -> Linearised {
        let squares = influences.iter().map(|influence| influence * influence).sum();
        Linearised { score: self.score(value, squares, supporting), influences }
    }

    /// A score from the sum of the units' squared influences.
    pub(super) fn score(&self, value: f64, squares: f64, supporting: f64) -> Score {
        let units = self.count() as f64;
        let variance = squares * units / (units - 1.0).max(1.0);
        Score { value, variance, support: supporting / self.predictions() as f64 }
    }
}

/// Numbers the distinct ids from 0 in order of appearance, and counts each.
fn renumber(ids: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let mut numbers = vec![None; ids.iter().max().map_or(0, |&last| last as usize + 1)];
    let mut sizes = Vec::new();
    let renumbered = ids.iter().map(|&id| {
        let number = *numbers[id as usize].get_or_insert_with(|| {
            sizes.push(0);
            sizes.len() as u32 - 1
        });
        sizes[number as usize] += 1;
        number
    });
    (renumbered.collect(), sizes)
}
