//! `bakeoff models`: the catalogue.

use learn::{LearnerSettings, Preset, catalogue};

const FOOTER: &str = "\
--models takes models, families and the sets `default`, `classic` and `all`; `majority` always runs.
--tune adds the tuned model of each family among them, and --models takes those names too.
A collection takes the rankers too; its `default` is all of them, logistic and gradient-boosting.
`incremental` is a fact about the method: bakeoff itself always fits anew.
A pipeline can define further models with any settings; `bakeoff schema` lists the settings.";

pub fn listing() -> String {
    let mut presets = catalogue::presets();
    let models =
        aligned(["model", "family", "sets", "scores", "MATLAB", "what it is"], presets.iter().map(model));
    presets.dedup_by_key(|preset| preset.settings.family());
    let families = aligned(
        ["family", "tuned", "transparency", "incremental", "settings", "attributes"],
        presets.iter().map(family),
    );
    let ranker = |preset: Preset<LearnerSettings>| [preset.name, preset.description].map(String::from);
    let rankers = aligned(["ranker", "what it is"], train::rankers::presets().into_iter().map(ranker));
    format!("{models}\n{families}\n{rankers}\n{FOOTER}")
}

fn model(preset: &Preset<LearnerSettings>) -> [String; 6] {
    let sets = [("default", &catalogue::DEFAULT[..]), ("classic", &catalogue::CLASSIC[..])];
    let sets: Vec<_> =
        sets.iter().filter(|(_, models)| models.contains(&preset.name)).map(|(set, _)| *set).collect();
    let scores = if preset.settings.gives_probabilities() { "probability" } else { "margin" };
    [
        preset.name,
        preset.settings.family(),
        &sets.join(","),
        scores,
        preset.matlab.unwrap_or(""),
        preset.description,
    ]
    .map(String::from)
}

fn family(preset: &Preset<LearnerSettings>) -> [String; 6] {
    let (family, facts) = (preset.settings.family(), preset.settings.facts());
    let tuned =
        preset.settings.search_start().map_or(String::new(), |_| format!("{family}{}", pipeline::TUNED));
    [
        family,
        &tuned,
        facts.transparency,
        if facts.incremental { "yes" } else { "no" },
        facts.parameters,
        facts.attributes,
    ]
    .map(String::from)
}

fn aligned<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = std::iter::once(header.map(String::from)).chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let line = |row: &[String; N]| {
        let cells = row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}  ", width(column)));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
