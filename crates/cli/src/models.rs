//! `bakeoff models`: the catalogue.

use learn::{Learner, Preset, Settings, catalogue};

const FOOTER: &str = "\
--models takes models, families and the sets `default`, `classic` and `all`; `majority` always runs.
--tune adds `<family>-tuned` for each family among them, and --models takes those names too.
A pipeline can define further models with any settings; `bakeoff schema` lists the settings.";

pub fn listing() -> String {
    let header = ["model", "family", "sets", "scores", "MATLAB", "what it is"].map(String::from);
    let rows: Vec<_> = std::iter::once(header).chain(Settings::presets().iter().map(row)).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let line = |row: &[String; 6]| {
        let cells = row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}  ", width(column)));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    format!("{}\n{FOOTER}", rows.iter().map(line).collect::<String>())
}

fn row(preset: &Preset<Settings>) -> [String; 6] {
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
