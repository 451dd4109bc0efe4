//! Columns that give the label away.
//!
//! A follow-up time is dropped, and cells that were filled from the label are made missing again. A column that
//! simply predicts the label very well may be a real marker, so it stays: the user is told, and where it all but
//! defines the label, the verdict also gives the score without it.

mod defining;
pub mod filled;
pub mod follow_up;
mod rule;

use artifact::records::Finding;
use frame::Column;
use rayon::prelude::*;
use stats::distribution::chi_square_tail;

use self::rule::Rule;
use super::Doubt;
use super::likeness::{chernoff_exponent, evenly_spaced};
use super::probe::Probe;
use super::thresholds::{ALPHA, DEFINES_LABEL, GIVES_LABEL, MISSINGNESS_EXPLAINS, NEARLY_DEFINES_LABEL};
use crate::findings::{Findings, in_prose, listed, named, typed};
use crate::labels::Labels;
use crate::levels::{Levels, share};
use crate::stack::missing;

/// Columns of a long table are first screened on about this many rows.
const SCREENED_ROWS: usize = 4000;

/// A predictor, and the best rule that reads it alone.
struct Single<'a> {
    column: &'a Column,
    rule: Rule,
    /// Whether the rule all but gives the label, beyond chance.
    gives_label: bool,
}

/// Reports the predictors that give the label, and returns a doubt if a few of them define it.
///
/// Significance is judged on the `independent` rows. Only with `seeks_sets` are several columns tried together.
pub fn report(probe: Probe, independent: &[u32], seeks_sets: bool, findings: &mut Findings) -> Option<Doubt> {
    let Probe { predictors, labels, .. } = probe;
    let mut singles = single_rules(predictors, labels, independent);
    singles.sort_by(|a, b| b.rule.gain().total_cmp(&a.rule.gain()));
    let (giving, others): (Vec<_>, Vec<_>) = singles.iter().partition(|single| single.gives_label);
    findings.add_each(
        Finding::GIVES_LABEL,
        giving.iter().map(|single| (&*single.column.name, describe(single))).collect(),
    );
    let others: Vec<_> = others.iter().map(|single| single.column).collect();
    report_missingness(&others, labels, independent, findings);
    if !seeks_sets {
        return None;
    }

    let mut columns: Vec<String> = giving.iter().map(|single| single.column.name.clone()).collect();
    if giving.first().is_none_or(|best| best.rule.gain() < DEFINES_LABEL) {
        let mut set = defining::find(Probe { predictors: &others, ..probe })?;
        set.sort_by_key(|column| predictors.iter().position(|other| other.name == column.name));
        let names: Vec<_> = set.iter().map(|column| named(&column.name)).collect();
        let flag: Vec<_> = set.iter().map(|column| typed(&column.name)).collect();
        let message = format!(
            "{} together give the label almost exactly; they were kept, but check that it was not computed from \
             them (--drop {} drops them)",
            in_prose(&names),
            flag.join(",")
        );
        findings.add(Finding::DEFINES_LABEL, None, message);
        columns = frame::groups::distinct(set.iter().map(|column| column.name.clone()).chain(columns));
    }
    (columns.len() < predictors.len()).then_some(Doubt::WithoutColumns(columns))
}

fn single_rules<'a>(predictors: &[&'a Column], labels: &Labels, independent: &[u32]) -> Vec<Single<'a>> {
    // The screen takes equal numbers from each class, or it would be blind to a rare one.
    let classes = Levels::of_codes(labels.codes.clone()).members();
    let each = SCREENED_ROWS.div_ceil(classes.len());
    let sample: Vec<_> = classes.iter().flat_map(|rows| evenly_spaced(rows, each)).copied().collect();
    let sampled_labels = labels.take(&sample).codes;
    // A class of a few large subjects is easier to single out than its share of the rows suggests.
    let largest_class =
        share(labels.take(independent).sizes.into_iter().max().unwrap_or(0), independent.len());
    let examine = |column: &&'a Column| {
        if labels.codes.len() > 2 * SCREENED_ROWS && column.values.numbers().is_some() {
            let rule = Rule::fit(&column.values.take(&sample), &sampled_labels);
            if rule.gain() < NEARLY_DEFINES_LABEL {
                return Single { column, rule, gives_label: false };
            }
        }
        let rule = Rule::fit(&column.values, &labels.codes);
        // A union bound over the columns and over all rules of that size, on Chernoff's bound for each.
        let exponent =
            independent.len() as f64 * chernoff_exponent(rule.accuracy, rule.baseline.max(largest_class));
        let is_significant = exponent - rule.log_choices >= (predictors.len() as f64 / ALPHA).ln();
        Single { column, gives_label: rule.gain() >= GIVES_LABEL && is_significant, rule }
    };
    predictors.par_iter().map(examine).collect()
}

fn describe(Single { column, rule, .. }: &Single) -> String {
    format!(
        "{} alone gives the label in {:.1}% of rows, against {:.1}% by guessing; it was kept, but check that \
         it is known before the label is (--drop {} drops it)",
        named(&column.name),
        100.0 * rule.accuracy,
        100.0 * rule.baseline,
        typed(&column.name)
    )
}

/// Reports, in one line, the columns whose being missing predicts the label.
fn report_missingness(predictors: &[&Column], labels: &Labels, independent: &[u32], findings: &mut Findings) {
    let incomplete: Vec<_> =
        predictors.par_iter().copied().filter(|column| missing(&column.values) > 0).collect();
    let is_telling = |column: &&Column| {
        predicts(&count_blanks(column, labels, independent), ALPHA / incomplete.len() as f64)
    };
    let telling: Vec<_> = incomplete.par_iter().copied().filter(is_telling).collect();
    let Some((column, others)) = telling.split_first() else { return };
    let [_, blanks] = count_blanks(column, labels, &Vec::from_iter(0..labels.codes.len() as u32));
    let percent = |class: usize| 100.0 * share(blanks[class], labels.sizes[class]);
    let mut classes: Vec<usize> = (0..blanks.len()).collect();
    classes.sort_by(|&a, &b| percent(a).total_cmp(&percent(b)));
    let describe = |class: usize| format!("{:.0}% of `{}`", percent(class), labels.classes[class]);
    let others: Vec<_> = others.iter().map(|other| named(&other.name)).collect();
    let message = format!(
        "whether {} is missing predicts the label: it is in {} and {}{}; check that this is known before the label \
         is (--drop {} drops it)",
        named(&column.name),
        describe(classes[classes.len() - 1]),
        describe(classes[0]),
        if others.is_empty() { String::new() } else { format!(", and likewise {}", listed(&others)) },
        typed(&column.name)
    );
    findings.add("missingness", Some(&column.name), message);
}

/// Counts the given rows of each class, first those that have a value and then those that lack one.
fn count_blanks(column: &Column, labels: &Labels, rows: &[u32]) -> [Vec<usize>; 2] {
    let mut counts = [vec![0; labels.classes.len()], vec![0; labels.classes.len()]];
    for row in rows.iter().map(|&row| row as usize) {
        counts[usize::from(column.values.is_missing(row))][labels.codes[row] as usize] += 1;
    }
    counts
}

/// Whether the rows of a contingency table say enough about the class, and significantly. In sparse tables either
/// Pearson's statistic or the likelihood ratio G runs high, so both must be significant.
fn predicts(counts: &[Vec<usize>], alpha: f64) -> bool {
    let Ok(pearson) = stats::chi_square(counts) else { return false };
    let sizes: Vec<usize> =
        (0..counts[0].len()).map(|class| counts.iter().map(|row| row[class]).sum()).collect();
    let g = deviance(&sizes) - counts.iter().map(|row| deviance(row)).sum::<f64>();
    let df = ((counts.len() - 1) * (sizes.len() - 1)) as f64;
    g > MISSINGNESS_EXPLAINS * deviance(&sizes)
        && pearson.p.value().max(chi_square_tail(g, df).value()) < alpha
}

/// 2 Σ nᵢ ln(n / nᵢ): twice the entropy of n labels.
fn deviance(counts: &[usize]) -> f64 {
    let total = counts.iter().sum::<usize>() as f64;
    counts
        .iter()
        .filter(|&&count| count > 0)
        .map(|&count| 2.0 * count as f64 * (total / count as f64).ln())
        .sum()
}
