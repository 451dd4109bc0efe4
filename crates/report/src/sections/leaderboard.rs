//! Every model's scores on one task.

use artifact::EXTERNAL;
use artifact::records::{ModelRole, SchemeScore, Score, Standing, Status};
use error::Result;
use pipeline::{BestOf, TaskKind};

use super::Detail;
use crate::document::{Block, Cell, Figure, Section, Table, Tone};
use crate::figure::{self, Estimate};
use crate::results::TaskResults;
use crate::words::{Style, capitalised, listed, stopped};
use frame::groups::{distinct, grouped};

const TIED: &str = "cannot be told apart from the leader";

pub fn section(task: &TaskResults) -> Result<Section> {
    let (results, standings, scores) = (task.results, task.standings()?, task.read::<Score>()?);
    let (label, style) = (results.label(task.metric()), results.style(task.metric()));
    let caption = format!("Models by {label} on held-out {} ({}).", results.words.units, task.task.design);
    let mut table = Table::of("leaderboard", caption, &standings)
        .marking(|row| row.tied)
        .marked_rows(TIED)
        .column("Rank", |row| row.rank)
        .column("Model", |row| Cell::from(&*row.model).toned(Tone::Strong, row.rank == Some(1)))
        .column(&capitalised(label), |row| Cell::number(row.value, style))
        .column(&results.interval(), |row| Cell::interval(row.value, row.low, row.high, style))
        .column_under("Behind the leader", "Gap", |row| gap(row).map(|[gap, ..]| Cell::number(gap, style)))
        .column_under("Behind the leader", &results.interval(), |row| {
            gap(row).map(|[gap, low, high]| Cell::interval(Some(gap), Some(low), Some(high), style))
        })
        .column("Standing", |row| standing(task, row));
    if let Some(criterion) = task.criterion() {
        let style = results.style(criterion);
        table = table.column(&results.heading(criterion), |row| Cell::number(row.criterion_value, style));
    }
    for metric in beside(task) {
        let scores: Vec<_> = scores.iter().filter(|score| score.metric == metric).collect();
        let value = |row: &Standing| scores.iter().find(|score| score.model == row.model)?.value;
        table = table.column(&results.heading(metric), |row| Cell::number(value(row), results.style(metric)));
    }
    table = table.column("Seconds", |row| Cell::number(row.seconds, Style::Decimals(3)));

    let mut section = Section::new("Leaderboard").with(table.notes(notes(&standings)));
    if results.detail == Detail::Full {
        section.add(Section::new("The leaderboard as a figure").with(drawn(task, &standings)));
        section.add(every_metric(task, &standings, &scores));
    }
    Ok(section)
}

/// How far a model is behind the leader, and the ends of that gap's interval. The leader has none.
pub fn gap(row: &Standing) -> Option<[f64; 3]> {
    (row.rank != Some(1)).then_some([row.gap?, row.gap_low?, row.gap_high?])
}

/// The metrics that stand beside the one that ranks.
fn beside(task: &TaskResults) -> Vec<&'static str> {
    let metrics = match (task.results.run.settings.kind, &task.task.positive) {
        (TaskKind::Ranking, _) => ["map", "ndcg@10", "p@10", "recall@100", "mrr"],
        (TaskKind::Classification, Some(_)) => ["accuracy", "auc", "sensitivity", "specificity", "f1"],
        (TaskKind::Classification, None) => ["accuracy", "balanced-accuracy", "auc", "f1-macro", "kappa"],
    };
    metrics.into_iter().filter(|metric| *metric != task.metric()).collect()
}

/// A few words on a model's place, and on any trouble in fitting it.
pub fn standing(task: &TaskResults, row: &Standing) -> String {
    let place = match task.verdict {
        Some(verdict) if verdict.best == row.model => Some("leads"),
        Some(verdict) if verdict.simplest == row.model => Some("tied, simpler"),
        _ if row.tied => Some("tied"),
        _ => row.is_baseline().then_some("baseline"),
    };
    let trouble = (row.status != Status::Ok).then_some(row.status.word());
    let is_saved = task.verdict.is_some_and(|verdict| verdict.saved.as_ref() == Some(&row.model));
    let origin = match row.role {
        ModelRole::Outside => Some("outside"),
        ModelRole::Score => Some("existing score"),
        _ => None,
    };
    place
        .into_iter()
        .chain(origin)
        .chain(is_saved.then_some("saved"))
        .chain(trouble)
        .collect::<Vec<_>>()
        .join(", ")
}

fn notes(standings: &[Standing]) -> Vec<String> {
    let reading = "A gap is measured on the same rows for both models, so its interval is narrower than those of the \
        scores. Being picked flatters the leader's score; the verdict's estimate corrects for that.";
    let reasons = standings.iter().filter_map(|row| Some((row.reason.as_ref()?, &row.model)));
    let explained = grouped(reasons, |row| row.0).into_iter().map(|(reason, rows)| {
        format!("{}: {}", listed(&rows.iter().map(|row| row.1).collect::<Vec<_>>()), stopped(reason))
    });
    std::iter::once(reading.into()).chain(explained).collect()
}

fn drawn(task: &TaskResults, standings: &[Standing]) -> Vec<Figure> {
    let Some(verdict) = task.verdict else { return Vec::new() };
    let estimate = |row: &Standing| {
        let (label, interval) = (row.model.clone(), row.low.zip(row.high));
        Some(Estimate { label, value: row.value?, interval, is_marked: row.tied })
    };
    let estimates: Vec<_> = standings.iter().filter_map(estimate).take(100).collect();
    let (label, style) = (task.results.heading(&verdict.metric), task.results.style(&verdict.metric));
    let caption = format!(
        "{label} with its {}. Filled dots tie with the leader; the dashed line is {}.",
        task.results.interval(),
        task.results.words.guessing
    );
    vec![Figure::new("ranking", caption, figure::intervals(&estimates, &label, style, verdict.chance))]
}

/// Metrics go seven to a table, so that each fits a sheet of paper.
fn every_metric(task: &TaskResults, standings: &[Standing], scores: &[Score]) -> Section {
    let results = task.results;
    let mut section = Section::new("Every metric of every model");
    let mut metrics = grouped(scores, |score| &*score.metric);
    metrics.retain(|(_, scores)| scores.iter().any(|score| score.value.is_some()));
    for (part, metrics) in metrics.chunks(7).enumerate() {
        let caption = format!(
            "Scores on held-out {}{}.",
            results.words.units,
            if part > 0 { ", continued" } else { "" }
        );
        let mut table = Table::of(format!("metrics-{}", part + 1), caption, standings)
            .marking(|row| row.tied)
            .marked_rows(TIED)
            .column("Model", |row| Cell::from(&*row.model));
        for (metric, scores) in metrics {
            let value = |row: &Standing| scores.iter().find(|score| score.model == row.model)?.value;
            table =
                table.column(&results.heading(metric), |row| Cell::number(value(row), results.style(metric)));
        }
        let reasons = metrics.iter().flat_map(|(_, scores)| scores).filter_map(|score| score.reason.as_ref());
        let notes =
            distinct(reasons).into_iter().take(8).map(|reason| format!("Left empty: {}", stopped(reason)));
        section.add(table.notes(notes));
    }
    section.introduced("The interval of each score is in evaluate/scores.parquet.")
}

/// Scores on the splits that a test, a doubt or a study needs.
pub fn schemes(task: &TaskResults) -> Result<Section> {
    let (standings, scores) = (task.standings()?, task.read::<SchemeScore>()?);
    let mut section = Section::new("Other splits");
    if let Some(protocol) = task.results.run.settings.splits.best_of {
        section.add(best_of(task, protocol, &standings, &scores));
    }
    let schemes = distinct(scores.iter().map(|score| &*score.scheme));
    for scheme in
        schemes.into_iter().filter(|scheme| ![BestOf::SCHEME, BestOf::BEST, EXTERNAL].contains(scheme))
    {
        let title = format!("Scores under the scheme {scheme}");
        section.add(Section::new(&title).with(under_scheme(task, scheme, &stopped(&title))?));
    }
    Ok(section)
}

/// Every model's main scores under one scheme.
pub fn under_scheme(task: &TaskResults, scheme: &str, caption: &str) -> Result<Block> {
    let (results, standings, scores) = (task.results, task.standings()?, task.read::<SchemeScore>()?);
    let mut table = Table::of(format!("scheme-{scheme}"), caption, &standings)
        .marking(|row| row.tied)
        .marked_rows("tie with the leader on the leaderboard, whose order this is")
        .column("Model", |row| Cell::from(&*row.model));
    for metric in std::iter::once(task.metric()).chain(beside(task)) {
        let style = results.style(metric);
        let score = |row: &Standing| {
            scores.iter().find(|s| s.scheme == scheme && s.model == row.model && s.metric == metric)
        };
        let interval = |score: &SchemeScore| Cell::interval(score.value, score.low, score.high, style);
        table = table
            .column(&results.heading(metric), |row| score(row).map(|score| Cell::number(score.value, style)))
            .column(&results.interval(), |row| score(row).filter(|_| metric == task.metric()).map(interval));
    }
    Ok(table.into())
}

fn best_of(
    task: &TaskResults,
    BestOf { fits, scored, .. }: BestOf,
    standings: &[Standing],
    scores: &[SchemeScore],
) -> Block {
    let style = task.results.style(task.metric());
    let under = |scheme: &str, row: &Standing| {
        let score =
            scores.iter().find(|s| s.scheme == scheme && s.model == row.model && s.metric == task.metric());
        Cell::number(score.and_then(|score| score.value), style)
    };
    let heading = format!("On {scored} rows set aside");
    let caption = format!(
        "{} by cross-validation, beside the best of {fits} fits.",
        task.results.heading(task.metric())
    );
    Table::of("best-of", caption, standings)
        .column("Model", |row| Cell::from(&*row.model))
        .column("Cross-validated", |row| Cell::number(row.value, style))
        .column_under(&heading, "Mean fit", |row| under(BestOf::SCHEME, row))
        .column_under(&heading, "Best fit", |row| under(BestOf::BEST, row))
        .notes(["The best fit is chosen on the rows that score it, and those may share subjects with its training rows."])
        .into()
}
