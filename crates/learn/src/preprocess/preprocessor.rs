//! The fitted steps of preprocessing, in order.

use numeric::Matrix;
use seed::Seed;
use serde::{Deserialize, Serialize};

use super::impute::Imputer;
use super::levels::LevelEncoder;
use super::pca::Pca;
use super::rescale::Rescaler;
use super::selection;
use super::settings::{CategoryCoding, Preprocess};
use super::text::TextScorer;
use crate::{Features, Inputs, Resampling, Scaler, Sequences, Term};

/// Preprocessing that has been fitted to some training rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preprocessor {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    texts: Vec<TextScorer>,
    /// For each column of the features, the codes of its levels. Unset for a number.
    levels: Vec<Option<LevelEncoder>>,
    #[serde(default, skip_serializing_if = "Rescaler::is_identity")]
    rescaler: Rescaler,
    imputer: Imputer,
    /// The selected columns of the features, ascending.
    pub(super) selected: Vec<usize>,
    one_hot: bool,
    scaler: Option<Scaler>,
    pca: Option<Pca>,
    /// For the channels of the sequences.
    #[serde(default, skip_serializing_if = "Rescaler::is_identity")]
    step_rescaler: Rescaler,
    /// For the channels of the sequences. Set only for a model that reads them.
    #[serde(rename = "steps")]
    step_imputer: Option<Imputer>,
}

/// What a column of [`Inputs::dense`] is, in terms of the features.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// A number, or the integer code of a category.
    Value {
        /// The column of the features.
        column: usize,
    },
    /// The 0/1 indicator of a category's level.
    Level {
        /// The column of the features.
        column: usize,
        /// Unset for the indicator that all rare levels share.
        level: Option<u32>,
    },
    /// A score that was learned from free text.
    TextScore {
        /// The column of the features that holds the text.
        column: usize,
    },
    /// A principal component, numbered from 0.
    Component(usize),
}

impl Preprocessor {
    /// Fits each step to the training rows, and returns those rows as learners will see them.
    pub(crate) fn fit(
        settings: &Preprocess,
        mut features: Features,
        labels: &[u32],
        resampling: &Resampling,
        seed: Seed,
    ) -> (Self, Inputs) {
        let mut selected = candidate_columns(settings, &features);
        let own_columns = features.values.columns();
        features.texts.retain(|text| selected.contains(&text.column));
        let texts = TextScorer::fit_all(&mut features, labels, resampling, seed);
        selected.extend(own_columns..features.values.columns());
        let Features { mut values, categorical, mut sequences, .. } = features;

        let fit_levels =
            |j: usize| categorical[j].then(|| LevelEncoder::fit(values.column(j), settings.rare));
        let levels: Vec<_> = (0..values.columns()).map(fit_levels).collect();
        recode(&levels, &mut values);
        let rescaler = Rescaler::fit(&values);
        rescaler.apply(&mut values);
        let imputer = Imputer::fit(settings, &values, &categorical);

        if let Some(top) = settings.top.filter(|&top| top < selected.len()) {
            let x = imputer.filled(&values).as_ref().unwrap_or(&values).take_columns(&selected);
            let categorical: Vec<bool> = selected.iter().map(|&j| categorical[j]).collect();
            let best = selection::select(settings.ranking, top, &x, &categorical, labels, seed);
            selected = best.into_iter().map(|index| selected[index]).collect();
        }

        // Each of the remaining steps is fitted to what those before it give.
        let mut fitted = Self {
            texts,
            levels,
            rescaler,
            imputer,
            selected,
            one_hot: settings.coding == CategoryCoding::OneHot,
            scaler: None,
            pca: None,
            step_rescaler: Rescaler::default(),
            step_imputer: None,
        };
        let mut inputs = fitted.impute_and_select(values);
        if settings.standardise {
            fitted.scaler = Some(Scaler::fit(&inputs.dense, &fitted.selected_terms()));
            inputs = fitted.standardise(inputs);
        }
        if let Some(amount) = settings.pca {
            let numbers = fitted.selected_terms().into_iter().filter(|term| term.level.is_none());
            fitted.pca = Pca::fit(&inputs.dense, numbers.map(|term| term.predictor).collect(), amount);
        }
        let inputs = fitted.one_hot_encode(fitted.project(inputs));
        if let Some(sequences) = &mut sequences {
            fitted.fit_steps(sequences.steps_mut());
        }
        (fitted, Inputs { sequences, ..inputs })
    }

    /// Preprocesses new rows.
    pub fn apply(&self, mut features: Features) -> Inputs {
        TextScorer::apply_all(&self.texts, &mut features);
        let mut values = features.values;
        recode(&self.levels, &mut values);
        self.rescaler.apply(&mut values);
        let inputs = self.standardise(self.impute_and_select(values));
        let inputs = self.one_hot_encode(self.project(inputs));
        Inputs { sequences: self.apply_to_sequences(features.sequences), ..inputs }
    }

    /// Lists the columns of the features that a learner gets to see, ascending.
    pub fn selected_columns(&self) -> Vec<usize> {
        let columns = self.selected.iter().map(|&column| self.text_behind(column).unwrap_or(column));
        columns.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// The column of text whose score this column is, if it is one.
    fn text_behind(&self, column: usize) -> Option<usize> {
        let mut added_from_last =
            self.texts.iter().rev().flat_map(|text| std::iter::repeat_n(text.column, text.scores() - 1));
        let own = || self.texts.iter().map(|text| text.column).find(|&own| own == column);
        added_from_last.nth(self.levels.len() - 1 - column).or_else(own)
    }

    /// Says what each column of [`Inputs::dense`] is.
    pub fn meanings(&self) -> Vec<Meaning> {
        let sources = self.source_columns();
        let first_component = sources.iter().flatten().count();
        let meaning = |term: Term| match (sources[term.predictor], term.level) {
            (None, _) => Meaning::Component(term.predictor - first_component),
            (Some(column), None) => match self.text_behind(column) {
                Some(column) => Meaning::TextScore { column },
                None => Meaning::Value { column },
            },
            (Some(column), Some(code)) => Meaning::Level {
                column,
                level: self.levels[column].as_ref().and_then(|levels| levels.original(code)),
            },
        };
        self.terms().into_iter().map(meaning).collect()
    }

    /// Returns the power of two by which a column of extreme magnitude was divided, and 1 for any other.
    /// Unless the settings standardise, a tree's threshold times this, or a coefficient over it, is in the
    /// user's units.
    pub fn unit(&self, meaning: Meaning) -> f64 {
        match meaning {
            Meaning::Value { column } => self.rescaler.unit(column),
            Meaning::Level { .. } | Meaning::TextScore { .. } | Meaning::Component(_) => 1.0,
        }
    }

    /// Lists what each column of [`Inputs::dense`] stands for.
    pub(crate) fn terms(&self) -> Vec<Term> {
        let mut terms = Vec::new();
        for (predictor, levels) in self.levels().into_iter().enumerate() {
            match levels {
                None => terms.push(Term { predictor, level: None }),
                Some(levels) => terms.extend((0..levels).map(|level| Term { predictor, level: Some(level) })),
            }
        }
        terms
    }

    /// Lists how many levels each predictor has. It is unset for one that learners take as a number.
    pub(crate) fn levels(&self) -> Vec<Option<u32>> {
        self.source_columns().into_iter().map(|column| self.level_count(column?)).collect()
    }

    fn level_count(&self, column: usize) -> Option<u32> {
        self.levels[column].as_ref().filter(|_| self.one_hot).map(LevelEncoder::count)
    }

    /// Lists each predictor's column in the features. It is unset for a principal component.
    fn source_columns(&self) -> Vec<Option<usize>> {
        match &self.pca {
            None => self.selected.iter().copied().map(Some).collect(),
            Some(pca) => {
                let untouched =
                    pca.untouched_columns(self.selected.len()).into_iter().map(|j| Some(self.selected[j]));
                untouched.chain(std::iter::repeat_n(None, pca.components())).collect()
            }
        }
    }

    /// Lists a term for each selected column. A category's has a level, so that the scaler and PCA leave it
    /// alone.
    fn selected_terms(&self) -> Vec<Term> {
        let term = |(predictor, &column)| Term { predictor, level: self.level_count(column) };
        self.selected.iter().enumerate().map(term).collect()
    }

    fn impute_and_select(&self, values: Matrix) -> Inputs {
        let select =
            |x: Matrix| if self.selected.len() < x.columns() { x.take_columns(&self.selected) } else { x };
        match self.imputer.filled(&values) {
            None => select(values).into(),
            Some(filled) => Inputs { dense: select(filled), native: Some(select(values)), sequences: None },
        }
    }

    fn standardise(&self, mut inputs: Inputs) -> Inputs {
        if let Some(scaler) = &self.scaler {
            inputs.dense = scaler.apply(&inputs.dense);
            inputs.native = inputs.native.map(|native| scaler.apply(&native));
        }
        inputs
    }

    /// Replaces the numbers by their principal components. Those need every value of a row, so from here on
    /// no learner sees a missing value.
    fn project(&self, mut inputs: Inputs) -> Inputs {
        if let Some(pca) = &self.pca {
            inputs.dense = pca.apply(&inputs.dense);
            inputs.native = None;
        }
        inputs
    }

    /// Replaces each category in the dense form by its indicators. The native form keeps the codes.
    fn one_hot_encode(&self, mut inputs: Inputs) -> Inputs {
        if self.levels().iter().all(Option::is_none) {
            return inputs;
        }
        let terms = self.terms();
        let with_indicators = Matrix::from_fn(inputs.rows(), terms.len(), |i, j| {
            let value = inputs.dense.row(i)[terms[j].predictor];
            terms[j].level.map_or(value, |level| f64::from(value == f64::from(level)))
        });
        let with_codes = std::mem::replace(&mut inputs.dense, with_indicators);
        inputs.native.get_or_insert(with_codes);
        inputs
    }

    /// Fits the rescaling and the imputation of the sequences' steps, and applies them.
    fn fit_steps(&mut self, steps: &mut Matrix) {
        recode(&vec![None; steps.columns()], steps);
        self.step_rescaler = Rescaler::fit(steps);
        self.step_rescaler.apply(steps);
        let imputer = Imputer::fit(&Preprocess::default(), steps, &vec![false; steps.columns()]);
        imputer.fill(steps);
        self.step_imputer = Some(imputer);
    }

    /// Preprocesses the sequences, or drops them for a model that does not read them.
    fn apply_to_sequences(&self, sequences: Option<Sequences>) -> Option<Sequences> {
        let (imputer, mut sequences) = self.step_imputer.as_ref().zip(sequences)?;
        let steps = sequences.steps_mut();
        recode(&vec![None; steps.columns()], steps);
        self.step_rescaler.apply(steps);
        imputer.fill(steps);
        Some(sequences)
    }
}

/// Lists the columns that the settings let a learner use, before any are selected on the data.
fn candidate_columns(settings: &Preprocess, features: &Features) -> Vec<usize> {
    // A model that reads the sequences does not get their summaries too.
    let takes_summaries = settings.summaries && features.sequences.is_none();
    let is_candidate = |column: &usize| {
        (takes_summaries || !features.summaries.contains(column))
            && settings.subset.as_ref().is_none_or(|subset| subset.contains(column))
    };
    (0..features.values.columns()).filter(is_candidate).collect()
}

/// Replaces the levels of categories by their codes, and infinite numbers by missing values.
fn recode(levels: &[Option<LevelEncoder>], values: &mut Matrix) {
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
