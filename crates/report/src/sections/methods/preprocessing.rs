//! The methods' sentences on what was learned from the training rows before a model saw them.

use artifact::records::{Model, ModelRole};
use frame::groups::grouped;
use serde_json::Value;

use super::Methods;
use super::models::settings_with;
use crate::words::{counted, level, listed};

impl Methods<'_> {
    /// It reads the models' own settings, in which train has filled in every default.
    pub(super) fn preprocessing(&self, models: &[Model]) -> Vec<String> {
        let learners = models.iter().filter(|model| model.role == ModelRole::Contestant);
        let described =
            learners.filter_map(|model| Some((steps(&settings_with(model, "impute")?), &model.model)));
        let mut alike = grouped(described, |(steps, _)| steps.clone());
        alike.sort_by_key(|(_, models)| std::cmp::Reverse(models.len()));
        let Some(((usual, _), others)) = alike.split_first() else { return Vec::new() };

        let mut sentences =
            vec![format!("Using each split's training rows alone, we {}.", usual.join("; we "))];
        for (steps, models) in others {
            let names = listed(&models.iter().map(|(_, name)| name).collect::<Vec<_>>());
            // What is the same goes unsaid, unless some step is left out.
            let keeps_all = usual.iter().all(|step| steps.contains(step));
            let own: Vec<_> =
                steps.iter().filter(|step| !keeps_all || !usual.contains(step)).map(String::as_str).collect();
            sentences.push(format!(
                "For {names}, we {} {}.",
                if keeps_all { "also" } else { "instead" },
                own.join("; we ")
            ));
        }
        sentences.push("Methods that depend on scale also standardised the numbers.".into());
        let exceptions = [
            ("gradient-boosting", "Gradient-boosted trees took missing values and categories as they were."),
            (
                "symmetric-boosting",
                "Symmetric boosted trees took missing values and categories as they were.",
            ),
            ("bayes", "Naive Bayes took categories as they were."),
        ];
        let applies = |(family, _): &(&str, &str)| models.iter().any(|model| model.family == *family);
        sentences.extend(exceptions.into_iter().filter(applies).map(|(_, sentence)| sentence.into()));
        sentences
    }
}

/// What some settings do, each after "we", in the order in which it is done.
fn steps(settings: &Value) -> Vec<String> {
    let (word, number) =
        (|key: &str| settings[key].as_str().unwrap_or_default(), |key: &str| settings[key].as_f64());
    let impute = match word("impute") {
        "knn" => format!("imputed missing values from the {} nearest rows", settings["neighbours"]),
        "mode" => "imputed missing values by the mode".into(),
        _ => "imputed missing numbers by the median and missing categories by the mode".into(),
    };
    let coding = match word("coding") {
        "integer" => "coded categories as integers in sorted order",
        _ => "coded categories as indicators",
    };
    let ranking = match word("ranking") {
        "anova" => "one-way ANOVA (chi-square for categories)",
        "kruskal-wallis" => "the Kruskal-Wallis test (chi-square for categories)",
        "chi-square" => "the chi-square test",
        "mrmr" => "minimum redundancy and maximum relevance",
        "relieff" => "ReliefF",
        other => other,
    };
    let components = |amount: f64| match amount < 1.0 {
        true => format!(
            "replaced the numbers by the principal components that hold {} of their variance",
            level(amount)
        ),
        false => {
            format!("replaced the numbers by their first {}", counted(amount as usize, "principal component"))
        }
    };
    let weights = match &settings["class_weights"] {
        Value::String(_) => Some("gave each class the same total weight".into()),
        Value::Object(weights) => {
            let each: Vec<_> =
                weights.iter().map(|(class, weight)| format!("{class} by {}", plain(weight))).collect();
            Some(format!("weighted rows of {}", listed(&each)))
        }
        _ => None,
    };
    let entries = |value: &Value| value.as_object().cloned().unwrap_or_default();
    let costs: Vec<_> = entries(&settings["costs"])
        .iter()
        .flat_map(|(truth, row)| {
            entries(row)
                .into_iter()
                .map(move |(predicted, cost)| format!("{} for calling {truth} {predicted}", plain(&cost)))
        })
        .collect();
    let steps = [
        Some(impute),
        settings["subset"]
            .as_array()
            .map(|kept| format!("kept a fixed subset of {}", counted(kept.len(), "predictor"))),
        number("top").map(|top| format!("kept the best {} by {ranking}", counted(top as usize, "predictor"))),
        (settings["standardise"] == true).then(|| "standardised the numbers".into()),
        number("pca").map(components),
        Some(format!("{coding}, pooling rare levels")),
        number("reduce").map(|share| format!("trained on {} of each class's rows", level(share))),
        number("noise").map(|sd| format!("added noise of {sd} standard deviations to the numbers")),
        weights,
        (!costs.is_empty())
            .then(|| format!("set a cost of {}, against 1 for other mistakes", listed(&costs))),
    ];
    steps.into_iter().flatten().collect()
}

/// `5`, where JSON has `5.0`.
fn plain(number: &Value) -> f64 {
    number.as_f64().unwrap_or(f64::NAN)
}
