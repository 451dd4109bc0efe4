//! The contract that every family of models keeps.

use numeric::Matrix;

use crate::search_space::Dimension;
use crate::{Cache, Inputs, Result, Shape, TrainingSet};

/// The settings of one family of models, which can be fitted to training rows.
///
/// Everything that the rest of bakeoff knows of a family, it learns through this trait. Only
/// [`Self::fit_and_score`], which is a shortcut, has a default, so a family that leaves out a fact does not
/// compile.
pub trait Learner: Sized {
    /// What [`Self::fit`] returns.
    type Fitted: Classifier;

    /// What is true of the family on any table.
    const FACTS: FamilyFacts;

    /// How the family is tuned when the user gives no space. None if it has no search of its own.
    const SEARCH: Option<DefaultSearch<Self>>;

    /// Lists the family's named models.
    fn presets() -> Vec<Preset<Self>>;

    /// Refuses a setting that is out of range.
    fn check(&self) -> Result<()>;

    /// Whether each row's scores are probabilities. Otherwise they are margins.
    fn gives_probabilities(&self) -> bool;

    /// Whether the model reads [`Inputs::sequences`]. The others get summaries of the sequences as columns.
    fn reads_sequences(&self) -> bool;

    /// Estimates the seconds on one core to fit a table of this shape and score a quarter as many rows. It
    /// orders the jobs and spots those that would take hours, so a factor of a few does not matter.
    fn cost(&self, shape: Shape) -> f64;

    /// Estimates the bytes that one fit holds at its peak, the fitted model included. It leaves out the
    /// [`TrainingSet`] itself, and the caches that [`TrainingSet::memory`] bounds.
    fn memory(&self, shape: Shape) -> f64;

    /// Fits the model to the training rows.
    fn fit(&self, train: &TrainingSet) -> Result<Self::Fitted>;

    /// Fits several models of the family and scores `test` with each.
    ///
    /// A family overrides this to share work between the models and, through the cache, with later calls.
    /// Each model must get exactly what [`Self::fit`] and [`Classifier::scores`] give it alone.
    fn fit_and_score(
        models: &[&Self],
        train: &TrainingSet,
        test: &Inputs,
        _cache: &Cache,
    ) -> Vec<Result<LearnerScores>> {
        models.iter().map(|model| Ok(LearnerScores::of(&model.fit(train)?, test))).collect()
    }
}

/// A fitted learner.
pub trait Classifier {
    /// Returns a finite score for each row and class, of which the highest wins. A row's scores do not depend
    /// on the rows that come with it.
    fn scores(&self, inputs: &Inputs) -> Matrix;

    /// Says how far from a solution the solver was, if it stopped at its iteration limit.
    fn unconverged(&self) -> Option<String> {
        None
    }
}

/// A fitted learner's answer for some rows.
#[derive(Clone, Debug, PartialEq)]
pub struct LearnerScores {
    /// See [`Classifier::scores`].
    pub scores: Matrix,
    /// See [`Classifier::unconverged`].
    pub unconverged: Option<String>,
}

impl LearnerScores {
    /// Scores `inputs` with `fit`.
    pub fn of(fit: &impl Classifier, inputs: &Inputs) -> Self {
        Self { scores: fit.scores(inputs), unconverged: fit.unconverged() }
    }
}

impl From<Matrix> for LearnerScores {
    fn from(scores: Matrix) -> Self {
        Self { scores, unconverged: None }
    }
}

/// What is true of a family on any table. The phrases are for the reader of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FamilyFacts {
    /// What the family's models are for.
    pub role: FamilyRole,
    /// What a reader can see in a fit.
    pub transparency: &'static str,
    /// Whether the method could take in new rows without starting again. Our fits always start again.
    pub incremental: bool,
    /// How much its settings matter.
    pub parameters: &'static str,
    /// How it takes categories and missing values.
    pub attributes: &'static str,
}

impl FamilyFacts {
    /// The [`Self::attributes`] of a family that reads [`Inputs::dense`].
    pub(crate) const NUMBERS: &str = "numbers; categories are coded and missing values filled";
    /// The same for a family that uses only the order of the values.
    pub(crate) const NUMBERS_ON_ANY_SCALE: &str =
        "numbers on any scale; categories are coded and missing values filled";
}

/// What a family's models are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FamilyRole {
    /// It ignores the predictors, and so shows what guessing scores.
    Baseline,
    /// It learns any number of classes.
    Classifier,
    /// It learns to order the rows of a group, such as the documents for a query. It takes two classes.
    Ranker,
    /// It orders rows by a column as it is, so preprocessing must leave the columns where they are.
    UnlearnedRanker,
}

impl FamilyRole {
    /// Whether the family is for ranking tasks only.
    pub fn is_ranker(self) -> bool {
        match self {
            Self::Baseline | Self::Classifier => false,
            Self::Ranker | Self::UnlearnedRanker => true,
        }
    }
}

/// A family's own hyperparameter search. Where MATLAB's Classification Learner has a space, it is that one.
pub struct DefaultSearch<L> {
    /// The name of the preset that the search starts from.
    pub start: &'static str,
    /// Lists the settings to vary, for a search that starts from these settings on a table of this shape.
    pub space: fn(&L, Shape) -> Vec<Dimension>,
}

/// A named model.
#[derive(Clone, Debug, PartialEq)]
pub struct Preset<S> {
    /// The name that users write.
    pub name: &'static str,
    /// One line for a reader.
    pub description: &'static str,
    /// Its name in MATLAB's Classification Learner.
    pub matlab: Option<&'static str>,
    /// How hard a fit is to read and explain: 0 for the baseline, 10s for linear models and tiny trees, 20s
    /// for naive Bayes and larger trees, 30s for quadratic models, 40s for neighbours, 50s for kernels, 60s
    /// for ensembles, 70s for networks.
    pub complexity: usize,
    /// The learner's settings.
    pub settings: S,
}

impl<S> Preset<S> {
    /// Returns the same preset with its settings converted.
    pub(crate) fn map<T>(self, convert: impl FnOnce(S) -> T) -> Preset<T> {
        let Self { name, description, matlab, complexity, settings } = self;
        Preset { name, description, matlab, complexity, settings: convert(settings) }
    }
}
