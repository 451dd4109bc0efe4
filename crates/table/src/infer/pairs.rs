//! A column of cells such as `120/80` as two columns of numbers.

use frame::Hint;

use super::column::{Inference, MAX_CODES};
use crate::Result;
use crate::cells::TextCells;
use crate::names::pair_names;
use crate::parse::time::whole_number;
use crate::request::Goal;

/// Returns the numbers before and after the slash, or `None` if the column is not one of such pairs.
pub fn read(column: &mut Inference, cells: &TextCells) -> Result<Option<[Vec<f64>; 2]>> {
    let Some(parsed) = column.parse_each(cells, parse) else { return Ok(None) };
    if column.expected.goal != Goal::Pair {
        // A few pairs of small numbers are levels, such as the genotype `0/1`, and a subject's name is no measurement.
        let pairs: Vec<_> = parsed.values.iter().flatten().collect();
        let is_measurement =
            pairs.len() > MAX_CODES || pairs.iter().all(|pair| pair[0] >= 10 && pair[1] >= 10);
        if pairs.is_empty() || !is_measurement || !parsed.has_only_typos() || Hint::of(column.name).is_key() {
            return Ok(None);
        }
        let [first, second] = pair_names(column.name);
        let cited = column.cite_one(cells, parsed.spellings_where(|_| true)[0]);
        let hint = format!("--kind {} keeps it whole", column.flag_value("category"));
        column.note(
            "pairs of numbers",
            &format!("has two numbers, as {cited}, so it becomes `{first}` and `{second}`; {hint}"),
        );
    }
    column.note_unreadable(cells, &parsed, "pairs of numbers")?;
    Ok(Some([0, 1].map(|side| parsed.expand(cells, |pair| Some(pair[side].into())))))
}

/// Reads two whole numbers of up to three digits. Longer or padded ones are years, or parts of a code.
fn parse(cell: &str) -> Option<[u32; 2]> {
    let (first, second) = cell.trim_end_matches("mmHg").split_once('/')?;
    let number =
        |digits: &str| whole_number(digits, 1..=3).filter(|_| digits == "0" || !digits.starts_with('0'));
    Some([number(first.trim())?, number(second.trim())?])
}
