//! The features file: the columns that later stages need.

use artifact::records::{ColumnKind, Role, Task};
use error::{Error, Result, suggestion};
use frame::transform::name_in_file;
use frame::{Column, ROW, Table, Values};
use learn::RowOrder;

use crate::audit::Audited;
use crate::splits::alternatives::unit_columns;

/// Assembles the task's own rows from the `audited` table: the target and the group, then the predictors,
/// identifiers, times, folds and `by` columns, and last the columns that the splits rest on.
pub fn own(table: Table, audited: &Audited, by: &[String]) -> Result<Table> {
    let Audited { labels, roles, group, order, doubts, .. } = audited;
    let index_of = |name: &String| {
        frame::find_name(name, table.names().map(name_in_file)).ok_or_else(|| {
            let hint = suggestion(name, table.names().map(name_in_file));
            Error::input(format!("there is no column `{name}` to score subgroups by; {hint}"))
        })
    };
    let by = by.iter().map(index_of).collect::<Result<Vec<_>>>()?;
    let target = Values::Text { levels: labels.classes.clone(), codes: labels.codes.clone() };
    let mut columns = vec![Column::new(&labels.column, target)];
    columns.extend(group.as_ref().map(|group| group.column.clone()));
    for (index, (Column { name, values }, decision)) in
        table.columns.into_iter().zip(&roles.decisions).enumerate()
    {
        let values = match (decision.role, values) {
            (Role::Predictor, Values::Date(days)) => Values::Number(days),
            (Role::Predictor | Role::Time | Role::Fold | Role::Score, values) => values,
            (Role::Dropped, values) if decision.kind == ColumnKind::Identifier || by.contains(&index) => {
                values
            }
            _ => continue,
        };
        columns.push(Column { name, values });
    }
    let keys = match &order.rows {
        RowOrder::Random => None,
        RowOrder::Time { times } => Some(times.clone()),
        RowOrder::Blocks { positions, .. } => Some(positions.iter().copied().map(f64::from).collect()),
    };
    for made in keys
        .map(|keys| Column::new(Task::ORDER, Values::Number(keys)))
        .into_iter()
        .chain(unit_columns(doubts))
    {
        if columns.iter().any(|column| column.name == made.name) {
            return Err(Error::input(format!(
                "the run needs the name `{}` for a column of its own; rename yours",
                made.name
            )));
        }
        columns.push(made);
    }
    Ok(Table { columns })
}

/// Puts the column `row` in front of a table.
pub fn numbered(mut table: Table) -> Table {
    let numbers = Values::Number((0..table.rows()).map(|row| row as f64).collect());
    table.columns.insert(0, Column::new(ROW, numbers));
    table
}
