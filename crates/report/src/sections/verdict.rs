//! The answer for one task, in words and in four figures.

use artifact::records::Verdict;
use error::Result;

use crate::document::{Block, Section, Tile};
use crate::results::TaskResults;
use crate::words::{Style, capitalised, counted};

pub fn section(task: &TaskResults) -> Result<Section> {
    let section = Section::new("Verdict");
    let Some(verdict) = task.verdict else {
        return Ok(section.with(Block::Lead("No model could be scored. The leaderboard says why.".into())));
    };
    let ceiling =
        |ceiling| format!("No classifier can expect more than {} here.", Style::Percent.show(ceiling));
    Ok(section
        .with(Block::Lead(verdict.text.clone()))
        .with(Block::Tiles(tiles(task, verdict)))
        .with(Block::Note(task.ceiling()?.map(ceiling).unwrap_or_default())))
}

fn tiles(task: &TaskResults, verdict: &Verdict) -> Vec<Tile> {
    let (label, style) = (task.results.label(&verdict.metric), task.results.style(&verdict.metric));
    let score = |value: Option<f64>| value.map_or("unknown".into(), |value| style.show(value));
    let tile = |label: &str, value: String, detail: String| Tile { label: label.into(), value, detail };
    let interval = verdict.low.zip(verdict.high).map(|(low, high)| style.range(low, high));
    let criterion = verdict.criterion.as_ref().unwrap_or(&verdict.metric);
    let simpler =
        (verdict.simplest != verdict.best).then(|| format!("simpler and as good: {}", verdict.simplest));
    vec![
        tile("Leading model", verdict.best.clone(), format!("by {}", task.results.label(criterion))),
        tile(
            &format!("{} on new {}", capitalised(label), task.results.words.units),
            score(verdict.estimate),
            interval.map(|range| format!("{}: {range}", task.results.interval())).unwrap_or_default(),
        ),
        tile(
            &capitalised(task.results.words.guessing),
            score(verdict.chance),
            if verdict.beats_chance { "the leader beats this" } else { "no model is shown to beat this" }
                .into(),
        ),
        match verdict.tied.len().saturating_sub(1) {
            0 => tile("Tied with the leader", "none".into(), String::new()),
            rivals => tile("Tied with the leader", counted(rivals, "model"), simpler.unwrap_or_default()),
        },
    ]
}
