//! The methods' sentences on the models, and on how they were trained.

use artifact::records::{Model, ModelRole, Standing, Trial};
use error::Result;
use frame::groups::{distinct, grouped};
use pipeline::TaskKind;
use serde_json::Value;

use super::Methods;
use crate::sections::{citations, decision};
use crate::words::{counted, listed};

/// With more models than this, only their methods are listed.
const MAX_NAMED: usize = 14;

/// A model's method, as a paper names it.
pub fn usual_name(model: &Model) -> &str {
    match (&*model.model, &*model.family) {
        _ if model.role == ModelRole::Score => "an existing score",
        ("random-forest", _) => "a random forest",
        ("logistic-ridge", _) => "ridge logistic regression",
        ("extra-trees", _) => "extremely randomised trees",
        ("discriminant-linear", _) => "linear discriminant analysis",
        ("discriminant-quadratic", _) => "quadratic discriminant analysis",
        ("efficient-logistic", _) => "ridge logistic regression",
        ("efficient-logistic-lasso", _) => "lasso logistic regression",
        (_, "ensemble") => "a weighted blend of the default models",
        (_, "discriminant") => "discriminant analysis",
        (_, "logistic") => "logistic regression",
        (_, "bayes") => "naive Bayes",
        (_, "efficient") => "penalised linear models",
        (_, "kernel") => "linear models on random Fourier features",
        (_, "linfa") => "learners of the linfa library",
        (_, "tree") => "decision trees",
        (_, "boost") => "boosted trees",
        (_, "bag") => "bagged trees",
        (_, "gradient-boosting") => "gradient-boosted trees",
        (_, "symmetric-boosting") => "gradient-boosted symmetric trees",
        (_, "svm") => "support vector machines",
        (_, "knn") => "k-nearest neighbours",
        (_, "subspace-knn") => "random-subspace nearest neighbours",
        (_, "network") => "neural networks",
        (_, "column") => "unlearned retrieval models",
        (_, "ranking-svm") => "a Ranking SVM",
        (_, other) => other,
    }
}

/// The part of a model's settings that has this key, however deep it lies.
pub(super) fn settings_with(model: &Model, key: &str) -> Option<Value> {
    fn find<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
        let fields = value.as_object()?;
        if fields.contains_key(key) {
            Some(value)
        } else {
            fields.values().find_map(|field| find(field, key))
        }
    }
    find(&serde_json::from_str(&model.settings).ok()?, key).cloned()
}

/// Whether costs or class weights move a model's decision away from the likeliest class.
pub fn decides_by_costs(model: &Model) -> bool {
    settings_with(model, "costs").is_some_and(|settings| {
        let has_costs = settings["costs"].as_object().is_some_and(|costs| !costs.is_empty());
        has_costs || (model.calibrated && !settings["class_weights"].is_null())
    })
}

/// Whether a model chooses its penalty or its size as it is fitted.
fn has_path(model: &Model) -> bool {
    let path = |settings: Value| Some(!settings["members"][0]["path"].as_array()?.is_empty());
    !model.is_ensemble() && settings_with(model, "members").and_then(path).unwrap_or(false)
}

impl Methods<'_> {
    pub(super) fn training(&mut self, models: &[Model]) -> Result<Vec<String>> {
        let results = self.results;
        let of_role = |role: ModelRole| models.iter().filter(move |model| model.role == role);
        let learners: Vec<_> = of_role(ModelRole::Contestant).collect();
        let method = |(method, alike): (&str, Vec<&&Model>)| match learners.len() {
            0..=MAX_NAMED => format!(
                "{method} ({})",
                alike.iter().map(|model| &*model.model).collect::<Vec<_>>().join(", ")
            ),
            _ => method.into(),
        };
        let methods: Vec<_> = grouped(&learners, |model| usual_name(model)).into_iter().map(method).collect();
        let mut sentences = vec![format!(
            "Using bakeoff {} with seed {}, we compared a baseline that {} with {}: {}.",
            env!("CARGO_PKG_VERSION"),
            results.run.settings.seed,
            results.words.baseline,
            counted(learners.len(), results.words.model),
            listed(&methods),
        )];
        let scores: Vec<_> = of_role(ModelRole::Score).map(|model| &model.model).collect();
        if !scores.is_empty() {
            sentences.push(format!(
                "The existing score {} was no predictor, and competed through a logistic regression on that score alone, \
                 which keeps its ranking of the rows; a missing score counted as the median.",
                listed(&scores)
            ));
        }
        let outside: Vec<_> = of_role(ModelRole::Outside).map(|model| &model.model).collect();
        if !outside.is_empty() {
            sentences.push(format!("We also entered {}, whose predictions were made outside bakeoff, which checked their folds but not their training.", listed(&outside)));
        }
        for (design, tasks) in grouped(&results.tasks, |task| &task.design) {
            sentences.push(format!(
                "The scores{} come from {design}, with the same splits for all models.",
                self.of(&tasks)
            ));
        }
        sentences.extend(self.tuning(models)?);
        sentences.extend(self.calibration(&learners));
        sentences.extend(self.threshold(&learners));

        let mut unscored = Vec::new();
        for task in results.each_task() {
            unscored.extend(
                task.read::<Standing>()?.iter().filter(|row| row.rank.is_none()).map(|row| row.model.clone()),
            );
        }
        if !unscored.is_empty() {
            let extent = if results.tasks.len() > 1 { "On at least one task, no" } else { "No" };
            sentences.push(format!("{extent} score was obtained for {}.", listed(&distinct(unscored))));
        }
        let external: Vec<_> = results.tasks.iter().filter(|task| task.external_rows > 0).collect();
        if !external.is_empty() {
            sentences.push(format!(
                "The models{} were also fitted on all rows and applied unchanged to an external table, which had no say in any choice.",
                self.of(&external)
            ));
        }
        Ok(sentences)
    }

    /// What the calibrated models learn from a cross-validation within their training rows.
    fn calibration(&mut self, learners: &[&Model]) -> Vec<String> {
        if self.results.run.settings.kind == TaskKind::Ranking {
            return Vec::new();
        }
        let (calibrated, plain): (Vec<&Model>, Vec<&Model>) =
            learners.iter().partition(|model| model.calibrated);
        let names = |models: &[&Model]| listed(&models.iter().map(|model| &model.model).collect::<Vec<_>>());
        let method = format!(
            "Platt scaling{}, or its softmax form for more than two classes",
            self.cite(citations::PLATT)
        );
        let mut sentences = Vec::new();
        if !calibrated.is_empty() {
            let whose = if plain.is_empty() {
                "Each model's probabilities".into()
            } else {
                format!("The probabilities of {}", names(&calibrated))
            };
            sentences
                .push(format!("{whose} were calibrated on folds within the training rows, by {method}."));
        }
        if !plain.is_empty() {
            let whose = if calibrated.is_empty() { "each model".into() } else { names(&plain) };
            sentences.push(format!(
                "For {whose}, only the probabilities of a final fit on all rows were calibrated, by {method}."
            ));
        }
        if learners.iter().any(|model| model.is_ensemble()) {
            let source = self.cite(citations::CARUANA);
            sentences.push(format!(
                "The ensemble's weights were chosen on the same inner folds, by greedy selection{source}."
            ));
        }
        sentences
    }

    fn threshold(&self, learners: &[&Model]) -> Option<String> {
        let results = self.results;
        let has_costs = learners.iter().any(|model| decides_by_costs(model));
        match (decision::aim(results), &results.run.settings.train.threshold) {
            (Some(aim), _) => Some(format!(
                "Each fit chose its threshold {aim}, from cross-validated probabilities within its own training rows."
            )),
            (None, Some(risk)) => {
                Some(format!("A row was called positive from a probability of {risk}, fixed in advance."))
            }
            (None, None) => (results.run.settings.kind == TaskKind::Classification).then(|| {
                format!(
                    "Each row was given the class with the {}.",
                    if has_costs { "least expected cost" } else { "highest probability or score" }
                )
            }),
        }
    }

    /// Each kind of search, with its budget.
    fn tuning(&mut self, models: &[Model]) -> Result<Vec<String>> {
        let trials = self.results.each_task().map(|task| task.read::<Trial>()).collect::<Result<Vec<_>>>()?;
        let search_of = |model: &Model| {
            let own =
                trials.iter().flat_map(|trials| trials.iter()).filter(|trial| trial.model == model.model);
            let (steps, settings) = (own.map(|trial| trial.step).max()?, settings_with(model, "search")?);
            let search = match settings["search"].as_str()? {
                "bayesian" => "Bayesian optimisation".into(),
                other => format!("a {other} search"),
            };
            Some(format!(
                "by {search} over up to {}, each scored by {} in {}-fold cross-validation within the split's training rows",
                counted(steps, "candidate")
                    + if settings["features"] == true {
                        " (settings and subsets of the predictors)"
                    } else {
                        ""
                    },
                self.results.label(settings["metric"].as_str()?),
                settings["folds"]
            ))
        };
        let searches: Vec<_> =
            models.iter().filter_map(|model| Some((search_of(model)?, &model.model))).collect();
        let mut sentences = Vec::new();
        for (search, tuned) in grouped(&searches, |(search, _)| search) {
            let names = listed(&tuned.iter().map(|(_, name)| name).collect::<Vec<_>>());
            sentences.push(format!("We tuned {names} {search}{}.", self.cite(citations::VARMA)));
        }
        let choosing: Vec<_> =
            models.iter().filter(|model| has_path(model)).map(|model| &model.model).collect();
        if !choosing.is_empty() {
            sentences.push(format!("For {}, the penalty or the number of trees was chosen by log loss on folds within the training rows.", listed(&choosing)));
        }
        let which = if sentences.is_empty() { "The models'" } else { "All other" };
        sentences.push(format!("{which} settings were fixed in advance."));
        Ok(sentences)
    }
}
