//! A task's rows: gen's tables, one under the other, labelled and transformed.

use crate::Run;
use artifact::records::table_path;
use error::{Error, Result, suggestion};
use frame::{Column, MISSING, Table, Values, transform};
use pipeline::{TaskPlan, TaskTable};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::audit::subjects::keys;
use crate::findings::{Findings, counted, named};

/// A task's labelled rows.
pub struct Rows {
    pub table: Table,
    /// Its [`keys::of_blocks`], filled while the rows without a label were there to head a block.
    pub filled: Table,
    /// The number of rows that were left out.
    pub unlabelled: usize,
}

pub fn rows(run: &Run, plan: &TaskPlan, findings: &mut Findings) -> Result<Rows> {
    let mut table = Table::default();
    for source in &plan.tables {
        stack(&mut table, read(run, source, &plan.target)?);
    }
    let mut filled = keys::of_blocks(&table, plan.group.as_deref());
    filled.columns.retain(|column| column.name != plan.target);
    let mut filled = filled.take(&labelled(&table, &plan.target)?);
    filled.columns.iter_mut().for_each(|column| column.name = transform::name_in_run(&column.name).into());
    let unlabelled = drop_unlabelled(&mut table, &plan.target)?;
    if unlabelled > 0 {
        let message = format!("left out {} with no label in `{}`", counted(unlabelled, "row"), plan.target);
        findings.add("unlabelled", Some(transform::name_in_run(&plan.target)), message);
    }
    if plan.transforms.iter().flat_map(transform::reads).any(|name| *name == plan.target) {
        let target = &plan.target;
        return Err(Error::input(format!(
            "a transform reads the target `{target}`, which would hand the models the label; take it out"
        )));
    }
    transform::apply(&mut table, &plan.transforms)?;
    report_undefined(&table, plan, findings);
    Ok(Rows { table, filled, unlabelled })
}

fn read(run: &Run, source: &TaskTable, target: &str) -> Result<Table> {
    let mut table = run.read_table(&table_path(&source.name))?;
    if let Some(label) = &source.label {
        let values = Values::Text { levels: vec![label.clone()], codes: vec![0; table.rows()] };
        table.columns.retain(|column| column.name != target);
        table.columns.push(Column::new(target, values));
    }
    Ok(table)
}

/// Removes the rows that have no label, and counts them.
pub fn drop_unlabelled(table: &mut Table, target: &str) -> Result<usize> {
    let labelled = labelled(table, target)?;
    let unlabelled = table.rows() - labelled.len();
    if unlabelled > 0 {
        *table = table.take(&labelled);
    }
    Ok(unlabelled)
}

fn labelled(table: &Table, target: &str) -> Result<Vec<u32>> {
    let Some(Column { values: labels, .. }) = table.column(target) else {
        let hint = suggestion(target, table.names());
        return Err(Error::input(format!("there is no column `{target}` to be the target; {hint}")));
    };
    Ok((0..table.rows() as u32).filter(|&row| !labels.is_missing(row as usize)).collect())
}

fn report_undefined(table: &Table, plan: &TaskPlan, findings: &mut Findings) {
    let mut undefined = Vec::new();
    for step in &plan.transforms {
        let (sources, added) = (transform::reads(step), transform::adds(step));
        // A logarithm has one source each, and a ratio has two.
        for (name, sources) in added.iter().zip(sources.chunks((sources.len() / added.len().max(1)).max(1))) {
            let values =
                |name: &String| table.column(transform::name_in_run(name)).map(|column| &column.values);
            let (Some(result), sources) =
                (values(name), sources.iter().filter_map(values).collect::<Vec<_>>())
            else {
                continue;
            };
            let is_new_gap =
                |&row: &usize| result.is_missing(row) && !sources.iter().any(|source| source.is_missing(row));
            let count = (0..table.rows()).filter(is_new_gap).count();
            let message =
                format!("{} is undefined, and so missing, in {}", named(name), counted(count, "row"));
            undefined.extend((count > 0).then(|| (name.clone(), message)));
        }
    }
    findings.add_each(
        "undefined",
        undefined.iter().map(|(name, message)| (name.as_str(), message.clone())).collect(),
    );
}

pub fn missing(values: &Values) -> usize {
    match values {
        Values::Number(values) | Values::Date(values) => values.iter().filter(|x| x.is_nan()).count(),
        Values::Text { codes, .. } => codes.iter().filter(|&&code| code == MISSING).count(),
    }
}

/// Puts the rows of `lower` under those of `upper`, by column name. A column that one of them lacks is
/// missing there, and one whose kinds differ becomes text.
pub fn stack(upper: &mut Table, lower: Table) {
    let (above, rows) = (upper.rows(), upper.rows() + lower.rows());
    let positions: FxHashMap<_, _> = upper.names().map(String::from).zip(0..).collect();
    for mut column in lower.columns {
        match positions.get(&column.name).map(|&position: &usize| &mut upper.columns[position].values) {
            Some(values) => append(values, &column.values),
            None if above == 0 => upper.columns.push(column),
            None => {
                let mut values = column.values.take(&[]);
                pad(&mut values, above);
                append(&mut values, &column.values);
                column.values = values;
                upper.columns.push(column);
            }
        }
    }
    upper.columns.iter_mut().for_each(|column| pad(&mut column.values, rows));
}

fn append(upper: &mut Values, lower: &Values) {
    use Values::{Date, Number, Text};
    match (&mut *upper, lower) {
        (Number(upper), Number(lower)) | (Date(upper), Date(lower)) => upper.extend(lower),
        (Text { levels, codes }, Text { levels: others, .. }) => {
            let known: FxHashSet<_> = levels.iter().collect();
            let fresh: Vec<_> = others.iter().filter(|level| !known.contains(level)).cloned().collect();
            levels.extend(fresh);
            codes.extend(lower.codes_in(levels).expect("the column is text"));
        }
        _ if missing(lower) == lower.len() => pad(upper, upper.len() + lower.len()),
        _ => {
            *upper = frame::as_text(upper);
            append(upper, &frame::as_text(lower));
        }
    }
}

fn pad(values: &mut Values, rows: usize) {
    match values {
        Values::Number(values) | Values::Date(values) => values.resize(rows, f64::NAN),
        Values::Text { codes, .. } => codes.resize(rows, MISSING),
    }
}
