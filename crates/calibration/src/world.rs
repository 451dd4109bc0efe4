//! Synthetic tables whose truth is known, and the splits that a default run would make of them.

use std::fmt;

use learn::{Dataset, Matrix, Resampling};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;
use seed::Seed;
use stats::folds;
use stats::metrics::{Design, Fold};

const FOLDS: usize = 5;
const VISITS: usize = 5;

/// The size and the make-up of a table of two classes.
#[derive(Clone, Copy)]
pub struct Case {
    pub rows: usize,
    /// The share of class 1.
    pub prevalence: f64,
    /// Whether each subject has one label and five rows, which share half their variance.
    pub subjects: bool,
}

impl Case {
    pub fn all() -> impl Iterator<Item = Self> {
        let sizes = [100, 500].into_iter().flat_map(|rows| [0.5, 0.15].map(|prevalence| (rows, prevalence)));
        sizes.flat_map(|(rows, prevalence)| [false, true].map(|subjects| Self { rows, prevalence, subjects }))
    }

    /// A table with exactly the stated share of each class. `shifts` says how many standard deviations
    /// apart the classes lie in each column.
    pub fn exact(self, shifts: &[f64], seed: Seed) -> Dataset {
        let positives = (self.units() as f64 * self.prevalence).round() as usize;
        let mut labels: Vec<_> = (0..self.units()).map(|unit| u32::from(unit < positives)).collect();
        labels.shuffle(&mut seed.child("labels").rng());
        self.table(&labels, shifts, seed)
    }

    /// A table whose labels are drawn at random, as in a cohort, until each class has two rows or subjects.
    pub fn drawn(self, shifts: &[f64], seed: Seed) -> Dataset {
        let mut rng = seed.child("labels").rng();
        loop {
            let labels: Vec<_> =
                (0..self.units()).map(|_| u32::from(rng.random_bool(self.prevalence))).collect();
            if (2..=labels.len() - 2).contains(&(labels.iter().sum::<u32>() as usize)) {
                return self.table(&labels, shifts, seed);
            }
        }
    }

    fn visits(self) -> usize {
        if self.subjects { VISITS } else { 1 }
    }

    fn units(self) -> usize {
        self.rows / self.visits()
    }

    fn table(self, unit_labels: &[u32], shifts: &[f64], seed: Seed) -> Dataset {
        let mut rng = seed.child("values").rng();
        let mut normal = || rng.sample::<f64, _>(StandardNormal);
        let traits = Matrix::from_fn(self.units(), shifts.len(), |_, _| normal());
        let unit = |row: usize| row / self.visits();
        let values = Matrix::from_fn(self.rows, shifts.len(), |row, column| {
            let own = traits.row(unit(row))[column];
            let noise = if self.subjects { (own + normal()) * 0.5_f64.sqrt() } else { own };
            noise + shifts[column] * f64::from(unit_labels[unit(row)])
        });
        Dataset {
            positive: None,
            features: values.into(),
            labels: (0..self.rows).map(|row| unit_labels[unit(row)]).collect(),
            classes: vec!["0".into(), "1".into()],
            resampling: Resampling {
                groups: self.subjects.then(|| (0..self.rows).map(|row| unit(row) as u32).collect()),
                ..Resampling::default()
            },
        }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rare = 100.0 * self.prevalence;
        write!(f, "{} rows, {:.0}:{rare:.0}", self.rows, 100.0 - rare)?;
        if self.subjects { write!(f, ", {} subjects", self.units()) } else { Ok(()) }
    }
}

/// Repeated, stratified folds that keep subjects whole.
pub fn design(data: &Dataset, seed: Seed) -> Design {
    let (labels, groups) = (&data.labels, data.resampling.groups.as_deref());
    let (mut rows, mut splits) = (Vec::new(), Vec::new());
    for repeat in 0..folds::default_repeats(labels.len()) {
        for test in folds::stratified(labels, groups, FOLDS, seed.child("folds").nth(repeat)) {
            let positives =
                labels.iter().sum::<u32>() - test.iter().map(|&row| labels[row as usize]).sum::<u32>();
            let prior = f64::from(positives) / (labels.len() - test.len()) as f64;
            splits.push(Fold {
                repeat,
                range: rows.len()..rows.len() + test.len(),
                priors: vec![1.0 - prior, prior],
            });
            rows.extend(test);
        }
    }
    Design::new(2, Some(1), rows.iter().map(|&row| labels[row as usize]).collect(), rows, groups, splits)
}
