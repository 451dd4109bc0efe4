//! Finding an analysis's columns, and turning them into numbers. This looks at the whole table, so
//! that a label means the same in every stratum.

use error::{Error, Result, suggestion};
use frame::{Column, MISSING, Table, Values};
use pipeline::Analysis;
use stats::metrics::Metric;

use super::NO_GROUP;
use super::folds::{self, FoldLabels};
use super::labels::{Classes, coded};
use super::strata::Strata;
use crate::comparisons::catalogue::{Procedure, Test};

/// Columns of these names say which row it is, and are tested only if asked for.
const BOOKKEEPING: [&str; 4] = ["id", "row", "repeat", "fold"];
/// Tests of every pair grow with the square of this.
const MAX_PAIRED: usize = 500;
/// Sums of larger values could overflow.
const LARGEST: f64 = 1e300;

pub(super) struct Data<'a> {
    /// The rows that have a truth and a group to be in, where the analysis has those.
    pub rows: Vec<u32>,
    pub columns: Vec<&'a Column>,
    /// Each column as the test needs it: measurements, 1 for a hit and 0 for a miss, or the numbers of
    /// levels. NaN is missing.
    pub numbers: Vec<Vec<f64>>,
    /// The true classes, or those of a yes/no result.
    pub classes: Option<Classes>,
    pub between: Option<(&'a str, Strata)>,
    /// Each row's subject.
    pub subjects: Option<Vec<u32>>,
    /// The folds in a repeat, where rows are folds.
    pub folds: usize,
    pub metric: Metric,
}

impl<'a> Data<'a> {
    pub fn new(table: &'a Table, test: &Test, analysis: &Analysis, notes: &mut Vec<String>) -> Result<Self> {
        let named = |name: Option<&String>| name.map(|name| find(table, name)).transpose();
        let (truth, between) = (named(analysis.truth.as_ref())?, named(analysis.between.as_ref())?);
        let group = named(analysis.group.as_ref().filter(|&group| group != NO_GROUP))?;
        let is_known =
            |&row: &u32| truth.iter().chain(&between).all(|column| !column.values.is_missing(row as usize));
        let mut data = Self {
            rows: (0..table.rows() as u32).filter(is_known).collect(),
            columns: Vec::new(),
            numbers: Vec::new(),
            classes: truth.map(|truth| Classes::of(truth, analysis.positive.as_deref())).transpose()?,
            between: between
                .map(|column| groups(column).map(|levels| (&*column.name, levels)))
                .transpose()?,
            subjects: group.map(subjects),
            folds: 0,
            metric: crate::metrics::among(Metric::ALL, analysis.metric.as_deref())?,
        };
        if let Some(column) = truth.or(between).filter(|_| data.rows.len() < table.rows()) {
            notes.push(format!(
                "rows left out for want of `{}`: {}",
                column.name,
                table.rows() - data.rows.len()
            ));
        }
        let by = analysis.by.iter().map(|name| find(table, name)).collect::<Result<Vec<_>>>()?;
        let mut taken: Vec<_> = [truth, between, group]
            .into_iter()
            .flatten()
            .chain(by.iter().copied())
            .map(|column| &*column.name)
            .collect();
        if truth.is_none() && between.is_none() && test.compares_scores() {
            folds::drop_summaries(table, &mut data.rows, notes);
            let labels = FoldLabels::find(table, &mut data.rows, &taken, notes);
            taken.extend(labels.iter().flat_map(|labels| &labels.columns));
            match (test.procedure, labels) {
                (Procedure::Folds(_), labels) => {
                    data.folds = folds::arrange(labels, &by, &mut data.rows, test, analysis.folds, notes)?;
                }
                (_, Some(labels)) if group.is_none() => labels.refuse_as_independent(&data.rows, test)?,
                _ => {}
            }
        }
        data.choose_columns(table, test, analysis, &taken, notes)?;
        match (test.procedure, &mut data.classes) {
            (Procedure::Hits(_), Some(classes)) => {
                notes.extend(data.columns.iter().filter_map(|column| classes.note_stranger(column)));
            }
            (Procedure::DeLong, Some(truth)) => notes.extend(truth.follow_scores(&data.numbers)?),
            (Procedure::Bootstrap, Some(truth)) if !data.metric.uses_labels() => {
                notes.extend(truth.follow_scores(&data.numbers)?);
            }
            _ => {}
        }
        let is_two_sided =
            |classes: &&Classes| classes.names.len() == 2 && !matches!(test.procedure, Procedure::Hits(_));
        if let Some(classes) = data.classes.as_ref().filter(is_two_sided) {
            notes.push(format!("the positive class is `{}`", classes.names[classes.positive]));
        }
        Ok(data)
    }

    /// The columns that were asked for, or else all that suit the test and have no other part to play.
    fn choose_columns(
        &mut self,
        table: &'a Table,
        test: &Test,
        analysis: &Analysis,
        taken: &[&str],
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let compares_columns = self.between.is_none() && !matches!(test.procedure, Procedure::Describe);
        let needed = if compares_columns && !matches!(test.procedure, Procedure::Bootstrap) { 2 } else { 1 };
        let mut chosen = Vec::new();
        for name in &analysis.columns {
            let column = find(table, name)?;
            chosen.push((column, self.convert(column, test, analysis)?));
        }
        if analysis.columns.is_empty() {
            let free = || table.columns.iter().filter(|column| !taken.contains(&&*column.name));
            let candidates = free().filter(|column| !BOOKKEEPING.contains(&&*column.name.to_lowercase()));
            chosen.extend(
                candidates.filter_map(|column| Some((column, self.convert(column, test, analysis).ok()?))),
            );
            if chosen.len() > needed && table.columns[0].values.counts_rows() {
                chosen.retain(|(column, _)| column.name != table.columns[0].name);
            }
            let left_out = free().filter(|column| chosen.iter().all(|(other, _)| other.name != column.name));
            let left_out: Vec<_> = left_out.map(|column| format!("`{}`", column.name)).collect();
            if !left_out.is_empty() {
                notes.push(format!("not tested: {} (--columns chooses)", left_out.join(", ")));
            }
        }
        let (name, input, found) = (test.name, test.input(), chosen.len());
        if found < needed {
            let columns = if needed == 1 { "a column" } else { "two columns" };
            return Err(Error::input(format!(
                "`{name}` needs {columns} to test, and has {found}; it takes {input}, and --columns names them"
            )));
        }
        if compares_columns && found > MAX_PAIRED {
            return Err(Error::input(format!(
                "{found} columns are too many to pair; name at most {MAX_PAIRED} with --columns"
            )));
        }
        (self.columns, self.numbers) = chosen.into_iter().unzip();
        Ok(())
    }

    fn convert(&mut self, column: &Column, test: &Test, analysis: &Analysis) -> Result<Vec<f64>> {
        let positive = analysis.positive.as_deref();
        match (test.procedure, &self.classes) {
            (Procedure::Hits(_), Some(truth)) if analysis.truth.is_some() => truth.hits(column),
            (Procedure::Hits(_), Some(results)) => results.positives(column),
            (Procedure::Hits(_), None) => {
                self.classes.insert(Classes::of_results(column, positive)?).positives(column)
            }
            (Procedure::Fisher, _) => Classes::of_results(column, positive)?.positives(column),
            (Procedure::Bootstrap, Some(truth)) if self.metric.uses_labels() => truth.predicted(column),
            (Procedure::ChiSquare, _) => {
                let codes = groups(column)?.codes.into_iter().enumerate();
                Ok(codes
                    .map(|(row, code)| if column.values.is_missing(row) { f64::NAN } else { code as f64 })
                    .collect())
            }
            (Procedure::Describe, _) => Ok(Vec::new()),
            _ => measurements(column),
        }
    }
}

/// A column by its name, in any letter case.
pub(super) fn find<'a>(table: &'a Table, name: &str) -> Result<&'a Column> {
    let missing =
        || Error::input(format!("there is no column `{name}`; {}", suggestion(name, table.names())));
    frame::find_name(name, table.names()).map(|index| &table.columns[index]).ok_or_else(missing)
}

fn measurements(column: &Column) -> Result<Vec<f64>> {
    let name = &column.name;
    match &column.values {
        Values::Number(numbers) if numbers.iter().any(|number| number.abs() > LARGEST) => {
            Err(Error::input(format!(
                "`{name}` holds a value that is infinite or beyond {LARGEST:e}; mend it, or list it with --missing"
            )))
        }
        Values::Number(numbers) => Ok(numbers.clone()),
        Values::Date(_) => Err(Error::input(format!("`{name}` holds dates, and the test needs numbers"))),
        Values::Text { levels, .. } => {
            let example = levels.iter().find(|level| level.parse::<f64>().is_err()).or(levels.first());
            Err(Error::input(format!(
                "`{name}` holds text, such as `{}`, and the test needs numbers; mend those cells, or list them with --missing",
                example.map_or("", String::as_str)
            )))
        }
    }
}

/// A column's own levels, or a date's months. Any other cut would be a choice made in silence.
fn groups(column: &Column) -> Result<Strata> {
    let (levels, (distinct, codes)) = (Strata::of(&column.values), coded(&column.values));
    if levels.names.len() < distinct.len() + usize::from(codes.contains(&MISSING))
        && !matches!(column.values, Values::Date(_))
    {
        let (name, count) = (&column.name, distinct.len());
        return Err(Error::input(format!(
            "`{name}` has {count} different values, too many to be groups; cut it into a few, or if these \
             are codes of at most 50 groups say --kind {name}=category"
        )));
    }
    if levels.names.len() < 2 + usize::from(codes.contains(&MISSING)) {
        return Err(Error::input(format!("`{}` does not make two groups; name another column", column.name)));
    }
    Ok(levels)
}

/// A row that names no subject is a subject of its own.
fn subjects(column: &Column) -> Vec<u32> {
    let (names, codes) = coded(&column.values);
    let mut fresh = names.len() as u32..;
    codes.into_iter().filter_map(|code| if code == MISSING { fresh.next() } else { Some(code) }).collect()
}
