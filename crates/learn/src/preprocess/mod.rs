//! What is learned from the training rows before a learner sees them. In order: the levels of
//! categories, imputation, selection, standardising, principal components, and one-hot coding.

mod impute;
mod levels;
pub(crate) mod patterns;
mod pca;
mod ranking;
mod settings;

use impute::Imputer;
use levels::Levels;
pub use levels::MOST_LEVELS;
use pca::Pca;
use seed::Seed;
use serde::{Deserialize, Serialize};
pub use settings::{ClassWeights, Coding, Impute, Preprocess, Ranking};

use crate::{Features, Inputs, Matrix, Scaler, Sequences, Term};

/// Fitted preprocessing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preprocessor {
    /// For each column of the features; unset for a number.
    levels: Vec<Option<Levels>>,
    imputer: Imputer,
    /// The selected columns, ascending.
    selected: Vec<usize>,
    one_hot: bool,
    scaler: Option<Scaler>,
    pca: Option<Pca>,
    /// Set for a model that reads sequences: it fills the gaps in their steps.
    steps: Option<Imputer>,
}

/// What a column of [`Inputs::dense`] is, in terms of the features.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// A column's number, or its category's integer code.
    Value { column: usize },
    /// Whether a column has this level; without one, whether it has any rare level.
    Level { column: usize, level: Option<u32> },
    /// A principal component, from 0.
    Component(usize),
}

impl Preprocessor {
    /// Fits each step on the training rows, and returns those rows as learners will see them.
    pub(crate) fn fit(
        settings: &Preprocess,
        features: Features,
        labels: &[u32],
        seed: Seed,
    ) -> (Self, Inputs) {
        let Features { mut values, categorical, sequences, summaries } = features;
        let unused = if settings.summaries && sequences.is_none() { Vec::new() } else { summaries };
        let steps = sequences
            .as_ref()
            .map(Sequences::steps)
            .map(|steps| Imputer::fit(&Preprocess::default(), steps, &vec![false; steps.columns()]));
        let fit_levels = |j: usize| categorical[j].then(|| Levels::fit(values.column(j), settings.rare));
        let levels: Vec<_> = (0..values.columns()).map(fit_levels).collect();
        recode(&levels, &mut values);
        let imputer = Imputer::fit(settings, &values, &categorical);
        let is_offered = |j: &usize| {
            !unused.contains(j) && settings.subset.as_ref().is_none_or(|subset| subset.contains(j))
        };
        let mut selected: Vec<usize> = (0..values.columns()).filter(is_offered).collect();
        if let Some(top) = settings.top.filter(|&top| top < selected.len()) {
            let x = imputer.filled(&values).as_ref().unwrap_or(&values).take_columns(&selected);
            let categorical: Vec<bool> = selected.iter().map(|&j| categorical[j]).collect();
            let best = ranking::select(settings.ranking, top, &x, &categorical, labels, seed);
            selected = best.into_iter().map(|place| selected[place]).collect();
        }
        let one_hot = settings.coding == Coding::OneHot;
        let mut fitted = Self { levels, imputer, selected, one_hot, scaler: None, pca: None, steps };
        let mut inputs = fitted.fill_and_select(values);
        if settings.standardise {
            fitted.scaler = Some(Scaler::fit(&inputs.dense, &fitted.selected_terms()));
            inputs = fitted.standardise(inputs);
        }
        if let Some(amount) = settings.pca {
            let numbers = fitted.selected_terms().into_iter().filter(|term| term.level.is_none());
            fitted.pca = Pca::fit(&inputs.dense, numbers.map(|term| term.predictor).collect(), amount);
        }
        let inputs =
            Inputs { sequences: fitted.fill_steps(sequences), ..fitted.encode(fitted.project(inputs)) };
        (fitted, inputs)
    }

    pub fn apply(&self, features: Features) -> Inputs {
        let mut values = features.values;
        recode(&self.levels, &mut values);
        let inputs = self.encode(self.project(self.standardise(self.fill_and_select(values))));
        Inputs { sequences: self.fill_steps(features.sequences), ..inputs }
    }

    fn fill_steps(&self, sequences: Option<Sequences>) -> Option<Sequences> {
        let (imputer, mut sequences) = self.steps.as_ref().zip(sequences)?;
        let steps = sequences.steps_mut();
        recode(&vec![None; steps.columns()], steps);
        if let Some(filled) = imputer.filled(steps) {
            *steps = filled;
        }
        Some(sequences)
    }

    /// What each column of [`Inputs::dense`] is.
    pub fn meanings(&self) -> Vec<Meaning> {
        let columns = self.columns();
        let first_component = columns.iter().flatten().count();
        let meaning = |term: Term| match (columns[term.predictor], term.level) {
            (None, _) => Meaning::Component(term.predictor - first_component),
            (Some(column), None) => Meaning::Value { column },
            (Some(column), Some(level)) => Meaning::Level {
                column,
                level: self.levels[column].as_ref().and_then(|levels| levels.original(level)),
            },
        };
        self.terms().into_iter().map(meaning).collect()
    }

    /// Whether numbers reach the learner in the units of the features.
    pub fn keeps_units(&self) -> bool {
        self.scaler.is_none() && self.pca.is_none()
    }

    pub(crate) fn terms(&self) -> Vec<Term> {
        let terms = self.levels().into_iter().enumerate().flat_map(|(predictor, levels)| {
            (0..levels.unwrap_or(1)).map(move |level| Term { predictor, level: levels.map(|_| level) })
        });
        terms.collect()
    }

    /// How many levels each predictor has; unset for one that learners take as a number.
    pub(crate) fn levels(&self) -> Vec<Option<u32>> {
        self.columns().into_iter().map(|column| self.level_count(column?)).collect()
    }

    fn level_count(&self, column: usize) -> Option<u32> {
        self.levels[column].as_ref().filter(|_| self.one_hot).map(Levels::count)
    }

    /// Each predictor's column in the features; unset for a principal component.
    fn columns(&self) -> Vec<Option<usize>> {
        match &self.pca {
            None => self.selected.iter().copied().map(Some).collect(),
            Some(pca) => {
                let passed = pca.passed(self.selected.len()).into_iter().map(|j| Some(self.selected[j]));
                passed.chain(std::iter::repeat_n(None, pca.components())).collect()
            }
        }
    }

    /// The selected columns, with the categories marked so that scaling and rotation pass them by.
    fn selected_terms(&self) -> Vec<Term> {
        let term = |(predictor, &column)| Term { predictor, level: self.level_count(column) };
        self.selected.iter().enumerate().map(term).collect()
    }

    fn fill_and_select(&self, values: Matrix) -> Inputs {
        let select =
            |x: Matrix| if self.selected.len() < x.columns() { x.take_columns(&self.selected) } else { x };
        let Some(filled) = self.imputer.filled(&values) else { return select(values).into() };
        let mut inputs = Inputs::from(select(filled));
        inputs.native = Some(select(values));
        inputs
    }

    fn standardise(&self, mut inputs: Inputs) -> Inputs {
        if let Some(scaler) = &self.scaler {
            inputs.dense = scaler.apply(&inputs.dense);
            inputs.native = inputs.native.map(|native| scaler.apply(&native));
        }
        inputs
    }

    /// A component needs every value of its row, so from here on nothing is missing.
    fn project(&self, mut inputs: Inputs) -> Inputs {
        if let Some(pca) = &self.pca {
            (inputs.dense, inputs.native) = (pca.apply(&inputs.dense), None);
        }
        inputs
    }

    fn encode(&self, mut inputs: Inputs) -> Inputs {
        if self.levels().iter().all(Option::is_none) {
            return inputs;
        }
        let terms = self.terms();
        let dense = Matrix::from_fn(inputs.rows(), terms.len(), |i, j| {
            let value = inputs.dense.row(i)[terms[j].predictor];
            terms[j].level.map_or(value, |level| f64::from(value == f64::from(level)))
        });
        let coded = std::mem::replace(&mut inputs.dense, dense);
        inputs.native.get_or_insert(coded);
        inputs
    }
}

/// Gives categories the codes of the training rows' levels. An infinite number counts as missing.
fn recode(levels: &[Option<Levels>], values: &mut Matrix) {
    for row in values.iter_rows_mut() {
        for (value, levels) in row.iter_mut().zip(levels) {
            *value = match levels {
                _ if !value.is_finite() => f64::NAN,
                Some(levels) => levels.code(*value as u32).map_or(f64::NAN, f64::from),
                None => *value,
            };
        }
    }
}

/// Keeps the k pairs of a distance and a row that are nearest. Equal distances go to the earlier row.
fn keep_nearest(pairs: &mut Vec<(f64, usize)>, k: usize) {
    if pairs.len() > k {
        pairs.select_nth_unstable_by(k, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        pairs.truncate(k);
    }
}

#[cfg(test)]
mod tests;
