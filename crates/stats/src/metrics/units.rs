//! The independent units that a score is a mean over, whatever the kind of task: rows, subjects or queries.
//!
//! A cross-validated score varies for two reasons. Other *test* units would score differently, which their spread
//! shows. And each unit also helps to *train* the fits that predict the others, which ties their errors together
//! (Bengio and Grandvalet 2004). [`Units::training_variance`] estimates that second part.

/// With fewer predictions of each row than this, repeats say too little about the training variance.
const MIN_REPEATS: f64 = 1.5;

/// Which unit each prediction belongs to. A row that is tested in several repeats is one unit.
#[derive(Clone, Debug)]
pub struct Units {
    /// The unit of each prediction, numbered from 0.
    pub of_prediction: Vec<u32>,
    /// How many predictions each unit has.
    pub sizes: Vec<u32>,
    /// Whether a unit's outcome is mostly the same on all its rows, as that of a subject with one diagnosis is.
    pub are_pure: bool,
    /// How many tested rows a fit trains on for each row that it tests: K − 1 for K folds. It is 0 where no test
    /// row trains a fit, as with a single test set.
    pub train_to_test: f64,
    /// The row of each prediction, numbered from 0.
    row_of_prediction: Vec<u32>,
    /// How many predictions each row has.
    row_sizes: Vec<u32>,
    /// Where each repeat's predictions end.
    repeat_ends: Vec<usize>,
}

/// A metric's value on some predictions, and how far it can be trusted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// The metric's value.
    pub value: f64,
    /// Its variance over draws of the test units, with the fits held fixed.
    pub variance: f64,
    /// The variance that comes from the units' training one another's fits.
    pub training_variance: f64,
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
    /// `deviations[repeat][unit]`: how far a unit's influence in one repeat is from its mean over the repeats.
    /// Empty without repeats.
    pub deviations: Vec<Vec<f64>>,
}

impl Units {
    /// Units of one prediction each, such as the queries of a collection.
    pub fn independent(count: usize) -> Self {
        Self::new(&(0..count as u32).collect::<Vec<_>>(), None, vec![count])
    }

    /// Finds the units from each prediction's row and, where rows share subjects, its subject.
    pub(super) fn new(rows: &[u32], subjects: Option<&[u32]>, repeat_ends: Vec<usize>) -> Self {
        let (row_of_prediction, row_sizes) = renumber(rows);
        let (of_prediction, sizes) =
            subjects.map_or_else(|| (row_of_prediction.clone(), row_sizes.clone()), renumber);
        Self {
            of_prediction,
            sizes,
            are_pure: true,
            train_to_test: 0.0,
            row_of_prediction,
            row_sizes,
            repeat_ends,
        }
    }

    /// The number of units.
    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    /// The number of predictions.
    pub fn predictions(&self) -> usize {
        self.of_prediction.len()
    }

    /// How many rows were predicted, however often.
    pub fn distinct_rows(&self) -> usize {
        self.row_sizes.len()
    }

    /// Whether some unit has more than one prediction.
    pub fn are_clustered(&self) -> bool {
        self.count() < self.predictions()
    }

    /// Scores the mean of a value for each prediction.
    pub fn mean(&self, values: &[f64]) -> Linearised {
        let total = values.len() as f64;
        let mean = values.iter().sum::<f64>() / total;
        self.linearised(mean, values.iter().map(|value| (value - mean) / total).collect(), total)
    }

    /// Makes a score from each prediction's influence on it, and the number of predictions that it rests on.
    pub(super) fn linearised(&self, value: f64, by_prediction: Vec<f64>, supporting: f64) -> Linearised {
        if !self.are_clustered() {
            let score = self.score(value, sum_of_squares(&by_prediction), supporting);
            return Linearised { score, influences: by_prediction, deviations: Vec::new() };
        }
        let influences = sums_by(&self.of_prediction, self.count(), &by_prediction);
        let by_row = sums_by(&self.row_of_prediction, self.distinct_rows(), &by_prediction);
        let deviations = self.deviations(&by_prediction, &by_row);
        // A few subjects can agree by luck, and they never tell more than as many independent rows would.
        let variance = self.test_variance(sum_of_squares(&influences)).max(sum_of_squares(&by_row));
        let within = deviations.iter().map(|repeat| sum_of_squares(repeat)).sum();
        let training_variance = self.training_variance(variance, within);
        let support = supporting / self.predictions() as f64;
        Linearised { score: Score { value, variance, training_variance, support }, influences, deviations }
    }

    /// Makes a score from the sum of the squared influences of units that have one prediction each.
    pub(super) fn score(&self, value: f64, squares: f64, supporting: f64) -> Score {
        let variance = self.test_variance(squares);
        let training_variance = self.training_variance(variance, 0.0);
        Score { value, variance, training_variance, support: supporting / self.predictions() as f64 }
    }

    /// The standard error of a score of one repeat, from each unit's influence on it. It allows for training.
    pub fn standard_error(&self, influences: &[f64]) -> f64 {
        let variance = self.test_variance(sum_of_squares(influences));
        (variance + self.training_variance(variance, 0.0)).sqrt()
    }

    /// The variance over draws of the test units, from the sum of their squared influences.
    pub(crate) fn test_variance(&self, squares: f64) -> f64 {
        let units = self.count() as f64;
        squares * units / (units - 1.0).max(1.0)
    }

    /// The variance that training adds to `test_variance`, given the sum of the squared
    /// [`deviations`](Linearised::deviations).
    ///
    /// Let W be the variance of a single repeat's score that is due to which other rows trained each fit. Each
    /// repeat replaces only a share of those rows, and if row j moves the loss of row i as much as i moves that of
    /// j, training adds W × `train_to_test`. It cannot add more than the variance of a row's mean loss over all
    /// training sets, which is `test_variance` − W / repeats, since then each pair of rows already counts twice.
    /// Without repeats W is unknown, and the largest value that those two bounds allow is taken.
    pub(crate) fn training_variance(&self, test_variance: f64, squared_deviations: f64) -> f64 {
        let (ratio, repeats) = (self.train_to_test, self.repeats());
        if repeats < MIN_REPEATS {
            return test_variance * ratio / (ratio + 1.0);
        }
        let within = squared_deviations * repeats * repeats / (repeats - 1.0);
        (ratio * within).min(test_variance - within / repeats).max(0.0)
    }

    /// How often a row is predicted, on average.
    fn repeats(&self) -> f64 {
        self.predictions() as f64 / self.distinct_rows().max(1) as f64
    }

    fn deviations(&self, by_prediction: &[f64], by_row: &[f64]) -> Vec<Vec<f64>> {
        if self.repeats() < MIN_REPEATS {
            return Vec::new();
        }
        let row_means: Vec<f64> =
            by_row.iter().zip(&self.row_sizes).map(|(sum, &size)| sum / f64::from(size)).collect();
        let starts = std::iter::once(0).chain(self.repeat_ends.iter().copied());
        let of_repeat = |(start, &end): (usize, &usize)| {
            let mut sums = vec![0.0; self.count()];
            for i in start..end {
                sums[self.of_prediction[i] as usize] +=
                    by_prediction[i] - row_means[self.row_of_prediction[i] as usize];
            }
            sums
        };
        starts.zip(&self.repeat_ends).map(of_repeat).collect()
    }
}

fn sums_by(keys: &[u32], count: usize, values: &[f64]) -> Vec<f64> {
    let mut sums = vec![0.0; count];
    for (&key, value) in keys.iter().zip(values) {
        sums[key as usize] += value;
    }
    sums
}

fn sum_of_squares(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum()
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
