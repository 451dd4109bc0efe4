//! `bakeoff models`: the catalogue.

use bakeoff::catalogue::{self, FamilyInfo, ModelInfo};

use crate::text_table::TextTable;

const FOOTER: &str = "\
--models takes models, families and the sets `default`, `classic` and `all`; `majority` always runs.
--tune adds the tuned model of each family among them, and --models takes those names too.
A collection takes the rankers too; its `default` is all of them, logistic and gradient-boosting.
`incremental` is a fact about the method: bakeoff itself always fits anew.
A pipeline can define further models with any settings; `bakeoff schema` lists the settings.";

pub fn listing() -> String {
    let headings = ["model", "family", "sets", "scores", "MATLAB", "what it is"];
    let models = TextTable::new(headings, catalogue::models().iter().map(model));
    let headings = ["family", "tuned", "transparency", "incremental", "settings", "attributes"];
    let families = TextTable::new(headings, catalogue::families().iter().map(family));
    let ranker = |ranker: &ModelInfo| vec![ranker.name.into(), ranker.description.into()];
    let rankers = TextTable::new(["ranker", "what it is"], catalogue::rankers().iter().map(ranker));
    format!("{models}\n{families}\n{rankers}\n{FOOTER}")
}

fn model(model: &ModelInfo) -> Vec<String> {
    let scores = if model.probabilities { "probability" } else { "margin" };
    let cells = [
        model.name,
        model.family,
        &model.sets.join(","),
        scores,
        model.matlab.unwrap_or(""),
        model.description,
    ];
    cells.map(String::from).into()
}

fn family(FamilyInfo { name, tuned, facts }: &FamilyInfo) -> Vec<String> {
    let incremental = if facts.incremental { "yes" } else { "no" };
    let cells = [
        name,
        tuned.as_deref().unwrap_or(""),
        facts.transparency,
        incremental,
        facts.parameters,
        facts.attributes,
    ];
    cells.map(String::from).into()
}
