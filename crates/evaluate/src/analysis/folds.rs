//! Tables of scores with a row for each fold: which repeat and fold each row is, as other tools label them.

use error::{Error, Result};
use frame::groups::{by_key, distinct};
use frame::{Column, Table, Values};

use super::labels::coded;
use crate::comparisons::Test;
use crate::comparisons::rows::scheme_of;

/// The first words of a column's name, or of its cells, that say which fold a row is.
const FOLD_WORDS: &[&str] = &["fold", "folds", "kfold", "cvfold", "split", "resample"];
/// The same for the repeat.
const REPEAT_WORDS: &[&str] = &["repeat", "repeats", "rep", "repetition", "replicate", "replication"];
/// What may stand beside those in a name, as in `outer_fold` and `fold_id`.
const FILLER_WORDS: &[&str] =
    &["cv", "k", "outer", "test", "id", "index", "idx", "number", "num", "no", "nr"];
/// What tools call the rows that they add under the scores.
const SUMMARY_WORDS: &[&str] = &[
    "mean", "average", "avg", "median", "std", "sd", "stdev", "stddev", "standard", "se", "sem", "var",
    "variance", "min", "max", "total", "overall",
];
/// More folds than this, with no repeats named, are more likely several repeats that were counted through.
const MAX_FOLDS_UNASKED: usize = 20;
/// With more rows than this for each fold, and no repeats named, the rows are predictions and not folds.
const MAX_UNNAMED_REPEATS: usize = 10;

/// Each row's fold and repeat.
pub(super) struct FoldLabels<'a> {
    /// The columns that they come from.
    pub columns: Vec<&'a str>,
    folds: Vec<Option<u64>>,
    repeats: Option<Vec<Option<u64>>>,
}

/// Leaves out the rows at the end of the table that summarise those above, such as `Mean` and `Std`.
pub(super) fn drop_summaries(table: &Table, rows: &mut Vec<u32>, notes: &mut Vec<String>) {
    let summary_label = |row: u32| {
        table.columns.iter().find_map(|column| {
            let Values::Text { levels, codes } = &column.values else { return None };
            let label = levels.get(codes[row as usize] as usize)?;
            words(label).first().is_some_and(|word| SUMMARY_WORDS.contains(&word.as_str())).then_some(label)
        })
    };
    let mut labels: Vec<_> =
        rows.iter().rev().map_while(|&row| summary_label(row)).map(|label| format!("`{label}`")).collect();
    // A label that stands twice names a kind of row, such as a method called `mean`.
    if !labels.is_empty() && labels.len() < rows.len() && distinct(&labels).len() == labels.len() {
        rows.truncate(rows.len() - labels.len());
        labels.reverse();
        notes.push(format!("rows left out as summaries of the others: {}", labels.join(", ")));
    }
}

impl<'a> FoldLabels<'a> {
    /// Finds the labels in a column such as `fold` or in cells such as `Fold01.Rep1`, and leaves out the rows
    /// that have none. The columns that are `taken` have another part to play.
    pub fn find(
        table: &'a Table,
        rows: &mut Vec<u32>,
        taken: &[&str],
        notes: &mut Vec<String>,
    ) -> Option<Self> {
        let free = || table.columns.iter().filter(|column| !taken.contains(&column.name.as_str()));
        let labelled =
            |words| free().find_map(|column| Some((column.name.as_str(), numbers(column, words)?)));
        let (fold_column, folds) = labelled(FOLD_WORDS)?;
        let before = rows.len();
        rows.retain(|&row| folds[row as usize].is_some());
        if rows.len() < before {
            notes.push(format!(
                "rows left out because `{fold_column}` names no fold: {}",
                before - rows.len()
            ));
        }
        // Under any other name, the repeat is a column of whole numbers that tells apart the rows of each fold.
        let completes_folds = |column: &'a Column| {
            let repeats = whole_numbers(&column.values)?;
            let count = |key: &dyn Fn(usize) -> [Option<u64>; 2]| {
                distinct(rows.iter().map(|&row| key(row as usize))).len()
            };
            let is_key = count(&|row| [repeats[row], folds[row]]) == rows.len();
            let is_grid = count(&|row| [repeats[row], None]) * count(&|row| [None, folds[row]]) == rows.len();
            (is_key && is_grid).then_some((column.name.as_str(), repeats))
        };
        let (repeat_column, repeats) =
            labelled(REPEAT_WORDS).or_else(|| free().find_map(completes_folds)).unzip();
        Some(Self { columns: std::iter::once(fold_column).chain(repeat_column).collect(), folds, repeats })
    }

    /// Refuses a test that takes its rows for independent, if they are folds of one table.
    pub fn refuse_as_independent(&self, rows: &[u32], test: &Test) -> Result<()> {
        let rows_for_each_label = rows.len() / by_key(rows, |&&row| self.label(row)).len().max(1);
        if rows_for_each_label > if self.repeats.is_some() { 1 } else { MAX_UNNAMED_REPEATS } {
            return Ok(());
        }
        Err(Error::input(format!(
            "`{}` says that the rows are folds of one table, which are not independent, so the p of `{}` would be far \
             too small; use `corrected-t`, or if they come from several tables name each row's table with --group",
            self.columns[0], test.name
        )))
    }

    fn label(&self, row: u32) -> (Option<u64>, Option<u64>) {
        (self.repeats.as_ref().and_then(|repeats| repeats[row as usize]), self.folds[row as usize])
    }

    /// Names the repeats where the table does not: a fold's n-th row within a stratum is of the n-th repeat.
    fn with_repeats(self, strata: &[Vec<u32>]) -> Self {
        if self.repeats.is_some() {
            return self;
        }
        let mut repeats = vec![None; self.folds.len()];
        for rows in strata {
            for same_fold in by_key(rows, |&&row| self.folds[row as usize]).values() {
                same_fold.iter().zip(0..).for_each(|(&&row, repeat)| repeats[row as usize] = Some(repeat));
            }
        }
        Self { repeats: Some(repeats), ..self }
    }

    /// The most folds that a repeat has.
    fn folds_in_a_repeat(&self, strata: &[Vec<u32>]) -> Result<usize> {
        let mut most = 0;
        for rows in strata {
            if by_key(rows, |&&row| self.label(row)).len() < rows.len() {
                return Err(Error::input(format!(
                    "several rows are of the same repeat and `{}`; give each model a column of its own, and if the \
                     rows come from several tables name each row's table with --by",
                    self.columns[0]
                )));
            }
            most = by_key(rows, |&&row| self.label(row).0).values().map(Vec::len).fold(most, usize::max);
        }
        Ok(most)
    }
}

/// Puts the rows in order of repeat and fold, and returns the number of folds in a repeat.
pub(super) fn arrange(
    labels: Option<FoldLabels>,
    by: &[&Column],
    rows: &mut [u32],
    test: &Test,
    asked: Option<usize>,
    notes: &mut Vec<String>,
) -> Result<usize> {
    let (name, fixed) = (test.name, scheme_of(test.name).map(|scheme| scheme.folds));
    let mut counted = None;
    if let Some(labels) = labels {
        let by: Vec<_> = by.iter().map(|column| coded(&column.values).1).collect();
        let stratum_of = |&row: &u32| by.iter().map(|codes| codes[row as usize]).collect::<Vec<_>>();
        let strata: Vec<_> = by_key(rows.iter().copied(), stratum_of).into_values().collect();
        let labels = labels.with_repeats(&strata);
        let folds = labels.folds_in_a_repeat(&strata)?;
        rows.sort_by_key(|&row| labels.label(row));
        // Folds that are numbered straight through say nothing of where a repeat ends.
        let is_one_run = strata.iter().all(|rows| rows.len() <= folds);
        let may_be_counted_through = is_one_run && (fixed.is_some() || folds > MAX_FOLDS_UNASKED);
        counted = (!may_be_counted_through).then_some(folds);
    }
    if let Some((fixed, counted)) = fixed.zip(counted).filter(|(fixed, counted)| fixed != counted) {
        return Err(Error::input(format!(
            "`{name}` needs {fixed} folds in each repeat, and the table has {counted}; use `corrected-t`"
        )));
    }
    let folds = fixed.or(asked).or(counted).filter(|&folds| folds > 1).ok_or_else(|| {
        Error::input(format!(
            "`{name}` must know how much the training sets overlap; give the folds in a repeat, at least 2, with \
             --folds, or label the rows in the columns `repeat` and `fold`"
        ))
    })?;
    notes.push(format!("the rows are taken as repeats of {folds} folds"));
    Ok(folds)
}

/// Each row's number under one of `keywords`: from cells such as `Fold01.Rep1`, or else from a column named so.
fn numbers(column: &Column, keywords: &[&str]) -> Option<Vec<Option<u64>>> {
    let mut name = words(&column.name);
    name.retain(|word| !FILLER_WORDS.contains(&word.as_str()));
    let is_named = matches!(&name[..], [word] if keywords.contains(&word.as_str()));
    let Values::Text { levels, codes } = &column.values else {
        return whole_numbers(&column.values).filter(|_| is_named);
    };
    let number_in = |cell: &String| {
        let words = words(cell);
        let after_keyword =
            words.windows(2).find(|pair| keywords.contains(&pair[0].as_str())).map(|pair| &pair[1]);
        after_keyword.or(words.last().filter(|_| is_named))?.parse().ok()
    };
    let of_level: Vec<Option<u64>> = levels.iter().map(number_in).collect();
    let numbers: Vec<_> = codes.iter().map(|&code| of_level.get(code as usize).copied().flatten()).collect();
    (2 * numbers.iter().flatten().count() > numbers.len()).then_some(numbers)
}

fn whole_numbers(values: &Values) -> Option<Vec<Option<u64>>> {
    let numbers = values.numbers().filter(|_| values.is_whole())?;
    Some(numbers.iter().map(|&number| (number >= 0.0).then_some(number as u64)).collect())
}

/// The runs of letters and the runs of digits in a text, in lower case.
fn words(text: &str) -> Vec<String> {
    let letters: Vec<char> = text.to_lowercase().chars().collect();
    let runs =
        letters.chunk_by(|a, b| a.is_alphabetic() && b.is_alphabetic() || a.is_numeric() && b.is_numeric());
    runs.filter(|run| run[0].is_alphanumeric()).map(String::from_iter).collect()
}
