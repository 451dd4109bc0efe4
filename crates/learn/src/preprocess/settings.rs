//! The settings of preprocessing, class weights and costs.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::{Error, Result, Shape};
use numeric::Matrix;

/// What is done to the rows before a learner sees them, and how much each class and each mistake counts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Preprocess {
    /// How missing values are filled in.
    pub impute: Impute,
    /// From how many of the nearest rows a missing value is filled in, when `impute` is "knn".
    pub neighbours: usize,
    /// How categories become numbers.
    pub coding: CategoryCoding,
    /// Beyond a category's ten commonest levels, those with fewer training rows than this are pooled.
    pub rare: usize,
    /// Keep only these predictors, by their indices from 0. A search over subsets sets it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subset: Option<Vec<usize>>,
    /// Keep only this many predictors, the best by `ranking`.
    pub top: Option<usize>,
    /// How predictors are ranked for `top`.
    pub ranking: FeatureRanking,
    /// Standardise the numbers for every model. The models that need it do so anyway.
    pub standardise: bool,
    /// Replace the numbers by principal components: a count of them, or below 1 the share of the
    /// variance to keep.
    pub pca: Option<f64>,
    /// Whether models that cannot read sequences get summaries of them.
    pub summaries: bool,
    /// Pattern reduction: train on this share of each class's rows.
    pub reduce: Option<f64>,
    /// Add noise of this many standard deviations to the training rows' numbers.
    pub noise: Option<f64>,
    /// "balanced", or the weight of a row of each named class; the others weigh 1.
    pub class_weights: Option<ClassWeights>,
    /// The cost of each mistake, as `costs.TRUTH.PREDICTED`; the others cost 1.
    pub costs: BTreeMap<String, BTreeMap<String, f64>>,
}

impl Default for Preprocess {
    fn default() -> Self {
        Self {
            impute: Impute::Median,
            neighbours: 5,
            coding: CategoryCoding::OneHot,
            rare: 5,
            subset: None,
            top: None,
            ranking: FeatureRanking::Anova,
            standardise: false,
            pca: None,
            summaries: true,
            reduce: None,
            noise: None,
            class_weights: None,
            costs: BTreeMap::new(),
        }
    }
}

/// What a missing value is replaced by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Impute {
    /// The median of a number, and the commonest level of a category.
    Median,
    /// The commonest value.
    Mode,
    /// The mean, or the commonest level, of the nearest rows that have the value.
    Knn,
}

/// How a category becomes numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CategoryCoding {
    /// A 0/1 column for each level.
    OneHot,
    /// One column that numbers the levels in sorted order.
    Integer,
}

/// How predictors are ranked, to keep the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FeatureRanking {
    /// The p-value of a one-way ANOVA, or of a chi-square test for a category.
    Anova,
    /// The p-value of a chi-square test, with numbers cut into ten bins.
    ChiSquare,
    /// The p-value of a Kruskal-Wallis test, or of a chi-square test for a category.
    KruskalWallis,
    /// Minimum redundancy, maximum relevance, by mutual information.
    Mrmr,
    /// ReliefF: how well a predictor tells a row from its nearest rows of other classes.
    Relieff,
}

/// How much a row of each class counts in training.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", expecting = "\"balanced\", or a table of classes and their weights")]
pub enum ClassWeights {
    /// Every class has the same total weight.
    Balanced,
    /// The weight of a row of each named class.
    #[serde(untagged)]
    Given(BTreeMap<String, f64>),
}

impl Preprocess {
    /// Refuses a setting that is out of range.
    pub fn check(&self) -> Result<()> {
        require(self.neighbours >= 1, "neighbours must be at least 1")?;
        require(self.top != Some(0), "top must be at least 1")?;
        let is_amount = |pca: f64| pca > 0.0 && (pca < 1.0 || pca.fract() == 0.0);
        require(
            self.pca.is_none_or(is_amount),
            "pca must be a share of the variance, such as 0.95, or a count",
        )?;
        require(
            self.reduce.is_none_or(|share| share > 0.0 && share <= 1.0),
            "reduce must be a share, such as 0.5",
        )?;
        require(
            self.noise.is_none_or(|sd| (0.0..=100.0).contains(&sd)),
            "noise must be from 0 to 100 standard deviations",
        )?;
        let is_positive = |x: &f64| x.is_finite() && *x > 0.0;
        require(
            self.given_weights().all(|(_, weight)| is_positive(weight)),
            "class weights must be above 0",
        )?;
        for (truth, row) in &self.costs {
            for (predicted, cost) in row {
                let is_valid = if truth == predicted { *cost == 0.0 } else { is_positive(cost) };
                require(is_valid, "a mistake must cost more than 0, and a right answer nothing")?;
            }
        }
        Ok(())
    }

    /// Estimates the seconds of the steps that compare rows with one another, taking half of the rows to lack a value.
    pub(crate) fn cost(&self, shape: Shape) -> f64 {
        let pairs = shape.rows as f64 * shape.rows as f64;
        if self.impute == Impute::Knn { 1e-9 * pairs * (shape.columns + 10) as f64 } else { 0.0 }
    }

    /// Refuses a weight or a cost for a class that is not among `classes`.
    pub fn check_classes(&self, classes: &[String]) -> Result<()> {
        let in_costs = self.costs.iter().flat_map(|(truth, row)| std::iter::once(truth).chain(row.keys()));
        let in_weights = self.given_weights().map(|(class, _)| class);
        match in_weights.chain(in_costs).find(|class| !classes.contains(class)) {
            Some(class) => Err(Error::Setting(format!(
                "a weight or cost names the class `{class}`; the classes are `{}`",
                classes.join("`, `")
            ))),
            None => Ok(()),
        }
    }

    /// Iterates over the classes that were given a weight, with their weights.
    fn given_weights(&self) -> impl Iterator<Item = (&String, &f64)> {
        let given = match &self.class_weights {
            Some(ClassWeights::Given(given)) => Some(given),
            Some(ClassWeights::Balanced) | None => None,
        };
        given.into_iter().flatten()
    }

    /// Returns the cost of predicting the column's class when the row's is true, or None if no cost is set.
    pub(crate) fn cost_matrix(&self, classes: &[String]) -> Result<Option<Matrix>> {
        self.check_classes(classes)?;
        let cost = |truth: usize, predicted: usize| {
            let given = self.costs.get(&classes[truth]).and_then(|row| row.get(&classes[predicted]));
            given.copied().unwrap_or(f64::from(truth != predicted))
        };
        Ok((!self.costs.is_empty()).then(|| Matrix::from_fn(classes.len(), classes.len(), cost)))
    }

    /// Returns the weight of a row of each of the `present` classes, which have `counts` rows. With `costs`,
    /// each is multiplied by the total cost of mistaking that class. They are scaled to average 1 over the
    /// rows.
    pub(crate) fn class_weights(
        &self,
        classes: &[String],
        present: &[u32],
        counts: &[usize],
        costs: Option<&Matrix>,
    ) -> Vec<f64> {
        let weight = |(&class, &count): (&u32, &usize)| {
            let chosen = match &self.class_weights {
                None => 1.0,
                Some(ClassWeights::Balanced) => 1.0 / count as f64,
                Some(ClassWeights::Given(given)) => {
                    given.get(&classes[class as usize]).copied().unwrap_or(1.0)
                }
            };
            chosen * costs.map_or(1.0, |costs| costs.row(class as usize).iter().sum())
        };
        let weights: Vec<f64> = present.iter().zip(counts).map(weight).collect();
        let total: f64 = weights.iter().zip(counts).map(|(weight, &count)| weight * count as f64).sum();
        let mean = total / counts.iter().sum::<usize>() as f64;
        weights.into_iter().map(|weight| weight / mean).collect()
    }
}
