//! What was predicted, which all models share, and what one model said about it.

use std::ops::Range;

use super::Units;

/// The test rows of a set of splits, laid end to end. A row appears once for each repeat that tests it.
#[derive(Clone, Debug)]
pub struct Design {
    /// The number of classes.
    pub classes: usize,
    /// Set when there are two classes.
    pub positive: Option<usize>,
    /// The true class of each prediction.
    pub truth: Vec<u32>,
    /// The row of each prediction.
    pub rows: Vec<u32>,
    /// In order of repeat. They tile the predictions, and none is empty.
    pub folds: Vec<Fold>,
    /// The rows or subjects that count as independent.
    pub units: Units,
    /// How many predictions each class has.
    pub class_sizes: Vec<usize>,
    /// For each class, whether its rows and the others' mostly meet within a fold.
    pub(super) meets_rest: Vec<bool>,
}

/// The predictions of one split.
#[derive(Clone, Debug, PartialEq)]
pub struct Fold {
    /// The repeat that it belongs to, from 0.
    pub repeat: usize,
    /// Where its predictions lie among those of the design.
    pub range: Range<usize>,
    /// Each class's share of the training rows. It may be empty where there is only one fold.
    pub priors: Vec<f64>,
}

/// One model's predictions, in the order of a [`Design`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Predicted {
    /// The predicted classes.
    pub labels: Vec<u32>,
    /// `scores[class][i]`: higher means more likely. Empty where only the labels are known.
    pub scores: Vec<Vec<f64>>,
    /// Whether the scores are probabilities. Otherwise they are margins.
    pub probabilities: bool,
}

impl Design {
    /// One test set of independent rows.
    pub fn single(classes: usize, positive: Option<usize>, truth: Vec<u32>) -> Self {
        let fold = Fold { repeat: 0, range: 0..truth.len(), priors: Vec::new() };
        let rows = (0..truth.len() as u32).collect();
        Self::new(classes, positive, truth, rows, None, vec![fold])
    }

    /// `subjects` is indexed by row; `truth` and `rows` by prediction.
    pub fn new(
        classes: usize,
        positive: Option<usize>,
        truth: Vec<u32>,
        rows: Vec<u32>,
        subjects: Option<&[u32]>,
        folds: Vec<Fold>,
    ) -> Self {
        let units = subjects.map(|subjects| rows.iter().map(|&row| subjects[row as usize]).collect());
        Self::of_units(classes, positive, truth, rows, units, folds)
    }

    fn of_units(
        classes: usize,
        positive: Option<usize>,
        truth: Vec<u32>,
        rows: Vec<u32>,
        subjects: Option<Vec<u32>>,
        mut folds: Vec<Fold>,
    ) -> Self {
        assert_eq!(truth.len(), rows.len(), "each prediction has a row and a true class");
        folds.retain(|fold| !fold.range.is_empty());
        let repeat_ends =
            folds.chunk_by(|a, b| a.repeat == b.repeat).map(|repeat| span(repeat).end).collect();
        let mut units = Units::new(&rows, subjects.as_deref(), repeat_ends);
        let class_sizes = count(&truth, classes);
        units.are_pure = subjects.is_none() || are_pure(&units, &truth, &class_sizes);
        if folds.len() > 1 {
            let rows_in_a_fold = truth.len() as f64 / folds.len() as f64;
            units.train_to_test = units.distinct_rows() as f64 / rows_in_a_fold - 1.0;
        }
        let meets_rest = meets_rest(&truth, &class_sizes, &folds);
        Self { classes, positive, truth, rows, folds, units, class_sizes, meets_rest }
    }

    /// The predictions at these ascending indices.
    pub fn take(&self, indices: &[u32]) -> Self {
        let before = |end: usize| indices.partition_point(|&index| (index as usize) < end);
        let shrink =
            |fold: &Fold| Fold { range: before(fold.range.start)..before(fold.range.end), ..fold.clone() };
        let [truth, rows, units] =
            [&self.truth, &self.rows, &self.units.of_prediction].map(|values| take(values, indices));
        Self::of_units(
            self.classes,
            self.positive,
            truth,
            rows,
            Some(units),
            self.folds.iter().map(shrink).collect(),
        )
    }

    /// The number of predictions.
    pub fn len(&self) -> usize {
        self.truth.len()
    }

    /// Whether there are no predictions.
    pub fn is_empty(&self) -> bool {
        self.truth.is_empty()
    }

    /// The folds of each repeat.
    pub fn repeats(&self) -> impl Iterator<Item = &[Fold]> {
        self.folds.chunk_by(|a, b| a.repeat == b.repeat)
    }

    /// The predictions of the first repeat, where no row appears twice.
    pub fn first_repeat(&self) -> Range<usize> {
        self.repeats().next().map_or(0..0, span)
    }

    /// The classes whose scores make up a metric: the positive one, or else all that have rows.
    pub fn scored_classes(&self) -> Vec<usize> {
        let present = || (0..self.classes).filter(|&class| self.class_sizes[class] > 0).collect();
        self.positive.map_or_else(present, |positive| vec![positive])
    }

    /// False where folds hold one class each, as when one row is left out at a time.
    pub fn folds_mix_classes(&self) -> bool {
        self.scored_classes().into_iter().all(|class| self.meets_rest[class])
    }
}

impl Predicted {
    /// The predictions at these indices.
    pub fn take(&self, indices: &[u32]) -> Self {
        Self {
            labels: take(&self.labels, indices),
            scores: self.scores.iter().map(|scores| take(scores, indices)).collect(),
            probabilities: self.probabilities,
        }
    }
}

/// The predictions of consecutive folds.
pub(super) fn span(folds: &[Fold]) -> Range<usize> {
    folds[0].range.start..folds[folds.len() - 1].range.end
}

fn take<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    indices.iter().map(|&index| values[index as usize]).collect()
}

fn count(labels: &[u32], classes: usize) -> Vec<usize> {
    let mut counts = vec![0; classes];
    labels.iter().for_each(|&class| counts[class as usize] += 1);
    counts
}

/// Whether knowing a row's unit removes at least half of the Gini impurity of the classes.
fn are_pure(units: &Units, truth: &[u32], class_sizes: &[usize]) -> bool {
    let mut cells: Vec<(u32, u32)> = units.of_prediction.iter().copied().zip(truth.iter().copied()).collect();
    cells.sort_unstable();
    let total = truth.len() as f64;
    let share_of_its_unit =
        |cell: &[(u32, u32)]| cell.len() as f64 / f64::from(units.sizes[cell[0].0 as usize]);
    let agreeing: f64 =
        cells.chunk_by(|a, b| a == b).map(|cell| cell.len() as f64 * share_of_its_unit(cell)).sum();
    let within_units = 1.0 - agreeing / total;
    let overall = 1.0 - class_sizes.iter().map(|&size| (size as f64 / total).powi(2)).sum::<f64>();
    2.0 * within_units <= overall
}

/// A class meets the rest if at least half the rows of the rarer side share a fold with the other side.
fn meets_rest(truth: &[u32], class_sizes: &[usize], folds: &[Fold]) -> Vec<bool> {
    let is_rarer = |class: usize| 2 * class_sizes[class] <= truth.len();
    let mut met = vec![0; class_sizes.len()];
    for fold in folds {
        for (class, own) in count(&truth[fold.range.clone()], met.len()).into_iter().enumerate() {
            let rest = fold.range.len() - own;
            if own > 0 && rest > 0 {
                met[class] += if is_rarer(class) { own } else { rest };
            }
        }
    }
    met.iter().zip(class_sizes).map(|(&met, &own)| 2 * met >= own.min(truth.len() - own)).collect()
}
