//! Noticing a table that has a row for each variable, as tables of gene expression often do.

use frame::names::{fold, pair};
use rustc_hash::{FxHashMap, FxHashSet};

use super::head::Head;
use crate::Result;
use crate::request::Request;

/// Fewer columns than this cannot show that a header repeats itself as labels do.
const MIN_SAMPLES: usize = 8;

/// Refuses a table whose header lacks the names that are sought, while its first column has each of them once.
pub fn check_first_column<'a>(
    request: &Request,
    names: &[&str],
    first_column: impl Iterator<Item = &'a str>,
) -> Result<()> {
    let sought = request.sought_names();
    if request.reading.transpose || sought.is_empty() || pair(&sought, names).iter().any(Option::is_some) {
        return Ok(());
    }
    let mut counts: FxHashMap<_, _> = sought.iter().map(|name| (fold(name), 0)).collect();
    for cell in first_column.filter(|cell| cell.parse::<f64>().is_err()) {
        counts.entry(fold(cell)).and_modify(|count| *count += 1);
    }
    let found: Vec<_> = sought.iter().filter(|name| counts[&fold(name)] == 1).collect();
    if 2 * found.len() > sought.len() { Err(refusal(found[0])) } else { Ok(()) }
}

/// Refuses a table whose first row is the target's name and then labels, above a first column that never repeats.
pub fn check_first_row(request: &Request, head: &Head) -> Result<()> {
    let Some(target) = request.named.target.as_ref().filter(|_| !request.reading.transpose) else {
        return Ok(());
    };
    let top = &head.rows[head.first_full_row()];
    let samples = top.filled().count();
    if fold(top.cell(0)) != fold(target) || samples < MIN_SAMPLES || 2 * top.distinct() > samples {
        return Ok(());
    }
    let first_column: FxHashSet<_> = head.rows.iter().map(|row| row.cell(0)).collect();
    if head.rows.len() > 2 && first_column.len() == head.rows.len() { Err(refusal(target)) } else { Ok(()) }
}

fn refusal(name: &str) -> String {
    format!(
        "the table looks transposed: `{name}` names a row, and not a column; --transpose reads a table that has \
         a row for each variable"
    )
}
