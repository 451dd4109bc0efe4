//! Whether two tables come from one population: each column alone, and all together by a classifier.
//!
//! Each of those two families of tests gets half of the level, and Holm's method shares that within it.

use std::collections::{BTreeMap, HashSet};

use crate::Run;
use artifact::records::{ColumnRole, Comparison, ScoreFinding};
use error::Result;
use frame::{Column, MISSING, Values};
use pipeline::{Adjustment, DifferSource};
use rayon::prelude::*;
use stats::describe::mean;
use stats::metrics::{Design, Fold};
use stats::{P, Tested};

use super::rows::{adjust, present, row};
use crate::out_of_fold::{OutOfFold, feature};

/// The overall answer: the `test` of its comparison, and the `kind` of its finding.
pub const OVERALL: &str = "differ";
/// The `test` of each model's comparison.
pub const CLASSIFIER: &str = "classifier-two-sample";
/// The `test` of each column's comparisons: of its values, and of how often it is missing.
pub const COLUMN: [&str; 2] = ["column-values", "column-missing"];

const MAX_NAMED: usize = 10;

/// The overall row, then the models', then the columns'; and the answer in words. None for any other
/// kind of task.
pub(crate) fn test(
    run: &Run,
    main: &OutOfFold,
    roles: &[ColumnRole],
) -> Result<Option<(Vec<Comparison>, ScoreFinding)>> {
    let (task, alpha) = (&main.task.task, run.settings.evaluate.alpha);
    let Some(source) = run.settings.differ.iter().find(|source| source.name() == *task) else {
        return Ok(None);
    };
    let [a, b] = source.labels();
    let mut families = [of_models(main), of_columns(run, main, roles, &a)?];
    let mut least = P::ONE;
    for rows in &mut families {
        adjust(rows, Adjustment::Holm);
        let tests = rows.iter().filter(|row| row.p.is_some()).count() as f64;
        for row in rows.iter_mut() {
            row.p_adjusted = row.p_adjusted.map(|p| (2.0 * p).min(1.0));
            let bound = P::from_ln(
                row.log10_p.unwrap_or(0.0) * std::f64::consts::LN_10 + (2.0 * tests.max(1.0)).ln(),
            );
            least = if bound < least { bound } else { least };
        }
        rows.sort_by(|a, b| a.log10_p.unwrap_or(0.0).total_cmp(&b.log10_p.unwrap_or(0.0)));
    }
    let message = answer([&a, &b], least, &families, alpha);
    let overall = Comparison {
        test: OVERALL.into(),
        n: main.task.rows,
        p: Some(least.value()),
        log10_p: Some(least.log10()),
        p_adjusted: Some(least.value()),
        method: "the least adjusted p of any classifier or column".into(),
        ..Comparison::default()
    };
    let rows = std::iter::once(overall).chain(families.into_iter().flatten());
    let rows = rows.map(|row| Comparison {
        task: Some(task.clone()),
        a: Some(a.clone()),
        b: Some(b.clone()),
        ..row
    });
    Ok(Some((
        rows.collect(),
        ScoreFinding { task: task.clone(), kind: OVERALL.into(), column: None, message },
    )))
}

fn of_models(main: &OutOfFold) -> Vec<Comparison> {
    let positive = main.design.positive.expect("there are two tables");
    let learners: Vec<_> =
        main.predictions().filter(|&(model, _)| !main.model(model).is_baseline()).collect();
    let rows = learners.into_par_iter().map(|(model, predicted)| {
        let scores = |fold| unit_scores(&main.design, fold, &predicted.scores[positive], positive);
        let tested = stats::classifier_two_sample(&main.design.folds.iter().map(scores).collect::<Vec<_>>());
        let (measure, n) = (Some(main.name(model).into()), main.design.units.count());
        Comparison { test: CLASSIFIER.into(), measure, n, ..row(tested) }
    });
    rows.collect()
}

/// A fold's scores in each table, one mean for each row or subject.
fn unit_scores(design: &Design, fold: &Fold, scores: &[f64], positive: usize) -> [Vec<f64>; 2] {
    let mut tables = [BTreeMap::<_, Vec<_>>::new(), BTreeMap::new()];
    for i in fold.range.clone() {
        tables[usize::from(design.truth[i] as usize != positive)]
            .entry(design.units.of_prediction[i])
            .or_default()
            .push(scores[i]);
    }
    tables.map(|units| units.values().map(|scores| mean(scores)).collect())
}

fn of_columns(run: &Run, main: &OutOfFold, roles: &[ColumnRole], first: &str) -> Result<Vec<Comparison>> {
    let (task, alpha) = (main.task, run.settings.evaluate.alpha);
    let predictors = roles.iter().filter(|role| role.task == task.task && role.is_predictor());
    let predictors: HashSet<_> = predictors.map(|role| &*role.column).collect();
    let table = run.read_columns(&task.features_path(), |name| predictors.contains(name))?;
    let sides = independent_rows(run, main, first)?;
    let of_column = |Column { name, values }: Column| {
        let [a, b] = sides.each_ref().map(|rows| values.take(rows));
        let tests = [Some(of_values(&a, &b, alpha)), of_missing(&a, &b, alpha)];
        let named = move |(test, tested): (&str, Option<Tested>)| {
            Some(Comparison { test: test.into(), measure: Some(name.clone()), ..row(tested?) })
        };
        COLUMN.into_iter().zip(tests).filter_map(named)
    };
    Ok(table.columns.into_par_iter().flat_map_iter(of_column).collect())
}

/// Each table's rows, and of a subject's rows there only the first.
fn independent_rows(run: &Run, main: &OutOfFold, first: &str) -> Result<[Vec<u32>; 2]> {
    let in_first =
        feature(run, main.task, DifferSource::TARGET)?.codes_in(&[first.into()]).unwrap_or_default();
    let subjects = main.task.group.as_ref().map(|group| feature(run, main.task, group)).transpose()?;
    let (mut sides, mut seen) = ([Vec::new(), Vec::new()], HashSet::new());
    for (row, side) in in_first.into_iter().map(|code| usize::from(code == MISSING)).enumerate() {
        if !matches!(&subjects, Some(Values::Text { codes, .. }) if !seen.insert((side, codes[row]))) {
            sides[side].push(row as u32);
        }
    }
    Ok(sides)
}

fn of_values(a: &Values, b: &Values, alpha: f64) -> Tested {
    let counts = |values: &Values| match values {
        Values::Text { levels, codes } => {
            let mut counts = vec![0; levels.len()];
            codes.iter().filter(|&&code| code != MISSING).for_each(|&code| counts[code as usize] += 1);
            counts
        }
        _ => Vec::new(),
    };
    let Some((a, b)) = a.numbers().zip(b.numbers()) else { return of_levels([counts(a), counts(b)], alpha) };
    let outcome = stats::kolmogorov_smirnov(&present(a), &present(b))?;
    Ok(stats::Outcome { method: format!("Kolmogorov-Smirnov, {}", outcome.method), ..outcome })
}

/// Pearson's test, unless a level is so rare that it would cry wolf; then each level against the rest.
fn of_levels(counts: [Vec<usize>; 2], alpha: f64) -> Tested {
    let sizes = counts.each_ref().map(|counts| counts.iter().sum::<usize>());
    let total = |level: usize| counts[0][level] + counts[1][level];
    let levels: Vec<_> = (0..counts[0].len()).filter(|&level| total(level) > 0).collect();
    if levels.iter().all(|&level| total(level) * sizes[0].min(sizes[1]) >= 5 * (sizes[0] + sizes[1])) {
        return stats::chi_square(&counts);
    }
    let against_rest = |&level: &usize| {
        stats::fisher_exact(
            [0, 1].map(|side| [counts[side][level], sizes[side] - counts[side][level]]),
            alpha,
        )
    };
    let outcomes = levels.iter().map(against_rest).collect::<Result<Vec<_>, _>>()?;
    let least = outcomes.into_iter().min_by(|a, b| a.p.ln().total_cmp(&b.p.ln())).expect("a level is rare");
    // Of two levels, each is the other's rest.
    let tests = if levels.len() == 2 { 1.0 } else { levels.len() as f64 };
    let method = "Fisher's exact, for the level that differs most, with Bonferroni's correction".into();
    Ok(stats::Outcome { p: P::from_ln(least.p.ln() + tests.ln()), method, ..least })
}

fn of_missing(a: &Values, b: &Values, alpha: f64) -> Option<Tested> {
    let counts = [a, b].map(|values| {
        let missing = (0..values.len()).filter(|&row| values.is_missing(row)).count();
        [missing, values.len() - missing]
    });
    counts.iter().any(|[missing, _]| *missing > 0).then(|| stats::fisher_exact(counts, alpha))
}

/// Each family is in order of p.
fn answer([a, b]: [&str; 2], p: P, [models, columns]: &[Vec<Comparison>; 2], alpha: f64) -> String {
    if p.value() > alpha {
        return format!(
            "No difference between {a} and {b} was found (p = {p}). A small one could still be there."
        );
    }
    let is_clear = |row: &&Comparison| row.p_adjusted.is_some_and(|p| p <= alpha);
    let classifier = match models.iter().find(is_clear) {
        Some(Comparison { measure: Some(model), effect: Some(auc), .. }) => {
            format!("A classifier, {model}, tells their rows apart with an AUC of {auc:.3}.")
        }
        _ => "No classifier tells their rows apart reliably.".into(),
    };
    let mut seen = HashSet::new();
    let names = columns.iter().filter(is_clear).filter_map(|row| row.measure.as_ref());
    let names: Vec<_> = names.filter(|&name| seen.insert(name)).map(|name| format!("`{name}`")).collect();
    let columns = match names.len() {
        0 => "No column differs reliably on its own, so the difference may lie in how columns go together."
            .into(),
        1 => format!("The column that differs is {}.", names[0]),
        2..=MAX_NAMED => format!("The columns that differ, the clearest first: {}.", names.join(", ")),
        count => format!("{count} columns differ; the clearest are {}.", names[..MAX_NAMED].join(", ")),
    };
    format!("{a} and {b} differ (p = {p}). {classifier} {columns}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_row_of_a_rare_level_in_a_small_table_is_no_alarm() {
        let counts = [vec![19, 1], vec![2000, 1]];
        assert!(stats::chi_square(&counts).unwrap().p.value() < 1e-9);
        assert!(of_levels(counts, 0.05).unwrap().p.value() > 0.01);
    }
}
