//! Reasons to doubt a good score. These are reported and change nothing, since each may be innocent.

use std::hash::Hasher;

use artifact::records::Finding;
use frame::{Column, Table, Values};
use pipeline::TaskPlan;
use rand::RngExt;
use rayon::prelude::*;
use rustc_hash::FxHasher;
use seed::Seed;
use stats::distribution::chi_square_tail;

use crate::findings::{Findings, counted, named, typed};
use crate::labels::Labels;
use crate::levels::Levels;
use crate::likeness::{TRIALS, Tally, Trial, evenly_spaced, witnesses};
use crate::roles::Roles;
use crate::roles::group::Group;
use crate::rule::{Rule, surprise};
use crate::stack::missing;

/// The chance of a false alarm of each kind in one table, however many columns it has.
const ALPHA: f64 = 0.001;
/// A column gives the label if it alone removes this share of the errors of guessing the largest class.
const GIVES: f64 = 0.85;
/// Columns of a long table are first screened on about this many rows.
const SCREENED: usize = 4000;
/// The share of the label's entropy that missingness or row order must explain to be worth a mention.
const EXPLAINS: f64 = 0.03;

pub fn report(table: &Table, plan: &TaskPlan, labels: &Labels, roles: &Roles, findings: &mut Findings) {
    let predictors = roles.predictors_in(table);
    // One subject's rows are not independent, so significance is judged on one row of each.
    let units = match &roles.group {
        Some(group) => group.one_row_each(),
        None => (0..table.rows() as u32).collect(),
    };
    findings.add_each(Finding::GIVES_LABEL, giving_label(&predictors, labels, &units));
    findings.add_each("missingness", telling_blanks(&predictors, labels, &units));
    // A simulator draws each row afresh, so its duplicates are no copies.
    if !plan.synthetic
        && let Some(message) = duplicates(&predictors, labels, roles.group.as_ref())
    {
        findings.add("duplicates", None, message);
    }
    // Stacked tables are in order by construction.
    if plan.tables.len() == 1 && order_tells(labels, &units) {
        let message = "the order of the rows predicts the label, so anything that drifted while they were \
                       collected will predict it too";
        findings.add("row-order", None, message.into());
    }
    if roles.group.is_none() && plan.group.is_none() && neighbours_are_alike(&predictors, labels) {
        let message = "neighbouring rows are much alike, as repeated measures of one subject are; if they are \
                       that, the scores are too high (--group COL names the subject)";
        findings.add("alike-neighbours", None, message.into());
    }
}

/// How many rows equal an earlier one, and whether a split can part them.
fn duplicates(predictors: &[&Column], labels: &Labels, group: Option<&Group>) -> Option<String> {
    if group.is_some_and(Group::is_of_copies) {
        return None;
    }
    let count = |columns: &[&Column]| count_duplicates(row_hashes(columns, &labels.codes));
    let rows = Some(count(predictors)).filter(|&rows| rows > 0)?;
    let stay_together = group.is_some_and(|group| count(&[predictors, &[&group.column]].concat()) == rows);
    let effect = if stay_together {
        "they belong to the same subject, so no split parts them"
    } else {
        "if these are copies, remove them, since a copy of a test row flatters the models that memorise"
    };
    let rows = if rows == 1 { "1 row duplicates".into() } else { counted(rows, "row") + " duplicate" };
    Some(format!("{rows} an earlier one in the label and every predictor; {effect}"))
}

/// The columns that all but give the label, the most telling first.
fn giving_label<'a>(predictors: &[&'a Column], labels: &Labels, units: &[u32]) -> Vec<(&'a str, String)> {
    // The screen takes equal numbers from each class, or it would be blind to a rare one.
    let classes = Levels::of(&Values::Text { levels: labels.classes.clone(), codes: labels.codes.clone() });
    let each = SCREENED.div_ceil(classes.count());
    let sample: Vec<_> =
        classes.members().iter().flat_map(|rows| evenly_spaced(rows, each)).copied().collect();
    let sampled: Vec<_> = sample.iter().map(|&row| labels.codes[row as usize]).collect();
    // A class of a few large subjects is easier to single out than its share of the rows suggests.
    let by_class = cross(units.iter().map(|&row| (0, row)), 1, labels);
    let largest = by_class[0].iter().max().map_or(0.0, |&size| size as f64 / units.len() as f64);
    let examine = |column: &&'a Column| {
        let is_long = labels.codes.len() > 2 * SCREENED && column.values.numbers().is_some();
        if is_long && Rule::fit(&column.values.take(&sample), &sampled).gain() < GIVES - 0.25 {
            return None;
        }
        let rule = Rule::fit(&column.values, &labels.codes);
        // A union bound over the columns and over all rules of that size, on Chernoff's bound for each.
        let evidence =
            units.len() as f64 * surprise(rule.accuracy, rule.baseline.max(largest)) - rule.log_choices;
        (rule.gain() >= GIVES && evidence >= (predictors.len() as f64 / ALPHA).ln())
            .then_some((*column, rule))
    };
    let mut found: Vec<_> = predictors.par_iter().filter_map(examine).collect();
    found.sort_by(|a, b| b.1.accuracy.total_cmp(&a.1.accuracy));
    let describe = |(column, rule): (&'a Column, Rule)| {
        let message = format!(
            "{} alone gives the label in {:.1}% of rows, against {:.1}% by guessing; it was kept, but check that \
             it is known before the label is (--drop {} drops it)",
            named(&column.name),
            100.0 * rule.accuracy,
            100.0 * rule.baseline,
            typed(&column.name)
        );
        (column.name.as_str(), message)
    };
    found.into_iter().map(describe).collect()
}

/// The columns whose being blank predicts the label.
fn telling_blanks<'a>(predictors: &[&'a Column], labels: &Labels, units: &[u32]) -> Vec<(&'a str, String)> {
    let gappy: Vec<_> = predictors.par_iter().filter(|column| missing(&column.values) > 0).collect();
    let examine = |column: &&&'a Column| {
        let is_blank = |row: u32| usize::from(column.values.is_missing(row as usize));
        if !predicts(
            &cross(units.iter().map(|&row| (is_blank(row), row)), 2, labels),
            ALPHA / gappy.len() as f64,
        ) {
            return None;
        }
        let blanks = &cross((0..labels.codes.len() as u32).map(|row| (is_blank(row), row)), 2, labels)[1];
        let share = |class: &usize| 100.0 * blanks[*class] as f64 / labels.sizes[*class] as f64;
        let most = (0..blanks.len()).max_by(|a, b| share(a).total_cmp(&share(b)))?;
        let least = (0..blanks.len()).min_by(|a, b| share(a).total_cmp(&share(b)))?;
        let message = format!(
            "whether {} is missing predicts the label: it is in {:.0}% of `{}` and {:.0}% of `{}` (--drop {} drops it)",
            named(&column.name),
            share(&most),
            labels.classes[most],
            share(&least),
            labels.classes[least],
            typed(&column.name)
        );
        Some((column.name.as_str(), message))
    };
    gappy.par_iter().filter_map(examine).collect()
}

/// Whether the label depends on which stretch of the table a row lies in.
fn order_tells(labels: &Labels, units: &[u32]) -> bool {
    let stretches = (units.len() / 15).clamp(2, 10);
    let placed = units.iter().enumerate().map(|(place, &row)| (place * stretches / units.len(), row));
    predicts(&cross(placed, stretches, labels), ALPHA)
}

/// The counts of rows by bin and class.
fn cross(binned: impl Iterator<Item = (usize, u32)>, bins: usize, labels: &Labels) -> Vec<Vec<usize>> {
    let mut counts = vec![vec![0; labels.classes.len()]; bins];
    binned.for_each(|(bin, row)| counts[bin][labels.codes[row as usize] as usize] += 1);
    counts
}

/// Whether the bin says enough about the class, and significantly. In sparse tables either Pearson's
/// statistic or the likelihood ratio G runs high, so both must be significant.
fn predicts(counts: &[Vec<usize>], alpha: f64) -> bool {
    let Ok(pearson) = stats::chi_square(counts) else { return false };
    let sizes: Vec<usize> =
        (0..counts[0].len()).map(|class| counts.iter().map(|bin| bin[class]).sum()).collect();
    let g = deviance(&sizes) - counts.iter().map(|bin| deviance(bin)).sum::<f64>();
    let df = ((counts.len() - 1) * (sizes.len() - 1)) as f64;
    g > EXPLAINS * deviance(&sizes) && pearson.p.value().max(chi_square_tail(g, df).value()) < alpha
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

/// Whether most columns find a row far closer to the next one than to a stranger of the same class.
fn neighbours_are_alike(predictors: &[&Column], labels: &Labels) -> bool {
    let mut rng = Seed::new(0).rng();
    let (rows, label) = (labels.codes.len() as u32, |row: u32| labels.codes[row as usize]);
    let draw = |row: u32| {
        let strangers = std::iter::repeat_with(|| rng.random_range(0..rows));
        let rival = strangers.take(50).find(|&other| other != row && label(other) == label(row + 1))?;
        Some(Trial { row, twin: row + 1, rival })
    };
    let trials: Vec<_> = (0..rows - 1).step_by((rows as usize).div_ceil(TRIALS)).filter_map(draw).collect();
    let witnesses = witnesses(predictors);
    let tallies = witnesses.iter().map(|column| Tally::of(&trials, &column.values));
    let alike = tallies.filter(|tally| tally.score() >= 0.4 && tally.z() >= 4.0).count();
    alike >= 3 && 3 * alike >= 2 * witnesses.len()
}

/// A 64-bit hash of each row. Among ten million different rows, two share one in 1 table of 300,000.
pub fn row_hashes(columns: &[&Column], labels: &[u32]) -> Vec<u64> {
    const CHUNK: usize = 4096;
    let mix = |hash: &mut u64, cell: u64| {
        let mut hasher = FxHasher::with_seed(*hash as usize);
        // Whole numbers differ only in their high bits, which a multiplication alone would lose.
        hasher.write_u64(cell ^ (cell >> 32));
        *hash = hasher.finish();
    };
    let mut hashes = vec![0; labels.len()];
    hashes.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, hashes)| {
        let start = chunk * CHUNK;
        hashes.iter_mut().zip(&labels[start..]).for_each(|(hash, &label)| mix(hash, label.into()));
        for column in columns {
            let hashes = hashes.iter_mut();
            match &column.values {
                Values::Text { codes, .. } => {
                    hashes.zip(&codes[start..]).for_each(|(hash, &code)| mix(hash, code.into()))
                }
                // Adding zero turns −0 into 0.
                Values::Number(xs) | Values::Date(xs) => {
                    hashes.zip(&xs[start..]).for_each(|(hash, x)| mix(hash, (x + 0.0).to_bits()))
                }
            }
        }
    });
    hashes
}

pub fn count_duplicates(mut hashes: Vec<u64>) -> usize {
    hashes.par_sort_unstable();
    hashes.windows(2).filter(|pair| pair[0] == pair[1]).count()
}
