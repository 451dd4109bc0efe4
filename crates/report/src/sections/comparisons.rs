//! Statistical tests of any kind, each under the question that it answers.

use artifact::records::Comparison;
use error::Result;

use super::Detail;
use super::citations::Test;
use crate::document::{Cell, Figure, Section, Table};
use crate::figure::{Heatmap, Square};
use crate::results::{Results, TaskResults, TestRows};
use crate::words::{P, Style, capitalised, level, stopped};
use frame::groups::{distinct, grouped};

/// The places of the better and the worse of two models.
type Pair = (usize, usize);

/// The tests over all tasks, and those that have one row for each.
pub fn of_run(results: &Results) -> Result<Section> {
    let mut rows = results.of_task::<Comparison>("")?.to_vec();
    for task in results.each_task() {
        let comparisons = task.read::<Comparison>()?;
        let tests = grouped(comparisons.iter(), |row| &row.test);
        rows.extend(tests.iter().filter(|(_, rows)| rows.len() == 1).map(|(_, rows)| rows[0].clone()));
    }
    let mut section = Section::new("Tests");
    for (test, mut rows) in grouped(&rows, |row| &*row.test) {
        // Pairs of models can outrun a table, so the clearest differences go first.
        if rows[0].task.is_none() {
            rows.sort_by(|a, b| a.p.unwrap_or(1.0).total_cmp(&b.p.unwrap_or(1.0)));
        }
        section.add(fold(results, test, &rows, None));
    }
    Ok(section)
}

pub fn of_task(task: &TaskResults) -> Result<Section> {
    on(task, TestRows::HeldOut)
}

pub fn on(task: &TaskResults, tested: TestRows) -> Result<Section> {
    let (results, comparisons, standings) =
        (task.results, task.read_on::<Comparison>(tested)?, task.standings()?);
    let models: Vec<_> = standings.iter().filter(|row| row.rank.is_some()).map(|row| &*row.model).collect();
    let place = |model: &Option<String>| models.iter().position(|other| Some(*other) == model.as_deref());
    let pair = |row: &Comparison| place(&row.a).zip(place(&row.b)).map(|(a, b)| (a.min(b), a.max(b)));
    let better_first = |row: &Comparison| {
        let Some((a, b)) = place(&row.a).zip(place(&row.b)) else { return row.clone() };
        // What follows the form of the test speaks of the models in their first order.
        let method = row.method.split("; ").next().unwrap_or_default().into();
        Comparison { method, ..if a > b { swapped(row) } else { row.clone() } }
    };
    let comparisons: Vec<_> = comparisons.iter().map(better_first).collect();
    let mut wants_figure =
        results.detail == Detail::Full && models.len() <= 60 && tested == TestRows::HeldOut;
    let mut section = Section::new("Comparisons");
    for (test, rows) in grouped(comparisons.iter(), |row| &*row.test) {
        let whole = rows.iter().filter(|row| row.stratum.is_none());
        let pairs: Vec<_> = whole.filter_map(|row| Some((pair(row)?, *row))).collect();
        if pairs.len() > 2 * models.len() {
            if rows.iter().any(|row| row.p.is_some()) && std::mem::take(&mut wants_figure) {
                section.blocks.insert(0, all_pairs(results, test, &models, &pairs).into());
            }
            let mut leading: Vec<_> =
                rows.into_iter().filter(|row| pair(row).is_none_or(|pair| pair.0 == 0)).collect();
            leading.sort_by_key(|row| pair(row));
            let note = "Only the leader's pairs are listed; the adjustment is for all pairs, which the run's files hold.";
            if !leading.is_empty() {
                section.add(fold(results, test, &leading, Some(note)));
            }
        } else if rows.len() > 1 || results.tasks.len() == 1 {
            let mut rows = rows;
            rows.sort_by_key(|row| pair(row));
            section.add(fold(results, test, &rows, None));
        }
    }
    Ok(section.introduced(
        "Each test answers its own question. Which models tie is the verdict's to say, as it allows for the \
         leader having been picked from the same rows.",
    ))
}

/// The same test of B against A, so that the better model can always stand first.
fn swapped(row: &Comparison) -> Comparison {
    // The sign test counts A's wins, which have no mirror image.
    if row.test == "sign" {
        return row.clone();
    }
    let is_signed = row.test.ends_with("-t") || ["delong", "paired-permutation"].contains(&&*row.test);
    let negated = |value: Option<f64>| value.map(|value| -value);
    Comparison {
        a: row.b.clone(),
        b: row.a.clone(),
        statistic: if is_signed { negated(row.statistic) } else { row.statistic },
        effect: negated(row.effect),
        low: negated(row.high),
        high: negated(row.low),
        p_a_greater: row.p_b_greater,
        p_b_greater: row.p_a_greater,
        ..row.clone()
    }
}

fn fold(results: &Results, test: &str, rows: &[&Comparison], note: Option<&str>) -> Section {
    let (title, alpha) = (Test::of(rows[0]).title(), results.run.settings.evaluate.alpha);
    let varies =
        |field: fn(&Comparison) -> Option<&str>| distinct(rows.iter().map(|row| field(row))).len() > 1;
    let (tasks_vary, methods_vary) = (varies(|row| row.task.as_deref()), varies(|row| Some(&row.method)));
    let measures_vary = varies(|row| row.measure.as_deref());
    let measure = rows.iter().find_map(|row| row.measure.as_deref()).filter(|_| !measures_vary);
    let subject = measure.map(|measure| format!(", on {}", results.label(measure))).unwrap_or_default();
    let effects = distinct(rows.iter().filter_map(|row| row.effect_name.as_deref()));
    let effect = if let [effect] = effects.as_slice() { effect } else { "effect" };
    let is_significant = |row: &&Comparison| row.p_adjusted.or(row.p).is_some_and(|p| p < alpha);
    let text = |text: &Option<String>| Cell::from(text.as_deref());
    let number = |value: Option<f64>| Cell::number(value, Style::General);

    // Under a loss, the model with the greater score is the worse one.
    let greater_is_better =
        measure.and_then(|measure| results.metric(measure)).is_none_or(|metric| metric.higher_is_better);
    let a_better = |row: &Comparison| if greater_is_better { row.p_a_greater } else { row.p_b_greater };
    let b_better = |row: &Comparison| if greater_is_better { row.p_b_greater } else { row.p_a_greater };
    let table =
        Table::of(format!("test-{test}"), format!("{}{subject}.", capitalised(Test::of(rows[0]).name)), rows)
            .marking(is_significant)
            .marked_rows(format!("differ at the {} level", level(alpha)))
            .column("Task", |row| tasks_vary.then(|| text(&row.task)))
            .column("Measure", |row| measures_vary.then(|| text(&row.measure)))
            .column("Stratum", |row| text(&row.stratum))
            .column("Between", |row| text(&row.between))
            .column("A", |row| text(&row.a))
            .column("B", |row| text(&row.b))
            .column("n", |row| row.n)
            .column("Statistic", |row| Cell::number(row.statistic, Style::Decimals(2)))
            .column("df", |row| number(row.df))
            .column("Second df", |row| number(row.df2))
            .column("p", |row| row.p.map(P::floored))
            .column("Adjusted p", |row| row.p_adjusted.map(P::floored))
            .column("P(A better)", |row| Cell::number(a_better(row), Style::Percent))
            .column("P(alike)", |row| Cell::number(row.p_equivalent, Style::Percent))
            .column("P(B better)", |row| Cell::number(b_better(row), Style::Percent))
            .column("Kind of effect", |row| (effects.len() > 1).then(|| text(&row.effect_name)))
            .column(&capitalised(effect), |row| Cell::number(row.effect, Style::Decimals(3)))
            .column(&results.interval(), |row| {
                Cell::interval(row.effect, row.low, row.high, Style::Decimals(3))
            })
            .column("Method", |row| methods_vary.then(|| Cell::from(&*row.method)))
            .notes(
                rows.iter()
                    .any(|row| row.a.is_some() && row.effect.is_some())
                    .then_some("A difference is A less B."),
            )
            .notes(
                rows.first().filter(|_| !methods_vary).map(|row| format!("Method: {}", stopped(&row.method))),
            )
            .notes(note);
    Section::new(title).with(table)
}

/// A triangle with a square for each pair of models, in the order of the leaderboard.
fn all_pairs(results: &Results, test: &str, models: &[&str], pairs: &[(Pair, &Comparison)]) -> Figure {
    let alpha = results.run.settings.evaluate.alpha;
    let square = |&((better, worse), row): &(Pair, &Comparison)| {
        let shade = match row.p_adjusted.or(row.p)? {
            p if p < alpha => 0.9,
            _ if row.p? < alpha => 0.35,
            _ => 0.03,
        };
        Some(Square { row: worse.checked_sub(1)?, column: better, shade, text: String::new() })
    };
    let matrix = Heatmap {
        rows: models[1..].to_vec(),
        columns: models[..models.len() - 1].to_vec(),
        titles: None,
        squares: pairs.iter().filter_map(square).collect(),
    };
    let caption = format!(
        "{} Dark pairs differ at the {} level after adjusting for all pairs, and mid-blue ones only before. \
         Models are in the order of the leaderboard.",
        Test::of(pairs[0].1).title(),
        level(alpha)
    );
    Figure::new(format!("pairs-{test}"), caption, matrix.draw())
}
