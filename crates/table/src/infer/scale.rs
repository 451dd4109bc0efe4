//! Percentages: when `90%` means 0.9, and when a bare `90` does too.
//!
//! A spreadsheet, a Parquet file and a data frame all hold `90%` as 0.9, so a text file is read alike. The
//! training table's [`Scale`] keeps new rows on its scale, however they are written.

use frame::schema::Scale;

use super::column::Inference;
use crate::cells::TextCells;
use crate::parse::number::hundredth;

/// A column whose typical value is above this, which would be 200%, does not hold fractions.
const MAX_TYPICAL_FRACTION: f64 = 2.0;
/// How many values show what is typical.
const VALUES_SAMPLED: usize = 1000;

/// Returns the scale of numbers that had no percent signs.
pub fn of_bare_numbers(numbers: &[f64]) -> Scale {
    if are_mostly_above(numbers.iter().copied(), MAX_TYPICAL_FRACTION) {
        Scale::Points
    } else {
        Scale::Fractions
    }
}

/// Puts a column's distinct `numbers` on its scale. `has_sign` says which were written with a percent sign.
pub fn convert_percentages(
    column: &mut Inference,
    cells: &TextCells,
    numbers: &mut [f64],
    has_sign: &[bool],
) {
    let is_known_as_points = column.known_notation().is_some_and(|known| known.scale == Scale::Points);
    if is_known_as_points || !has_sign.contains(&true) {
        return;
    }
    let signed = numbers.iter().zip(has_sign).filter(|(_, has_sign)| **has_sign);
    let largest = signed.fold(0.0, |largest: f64, (number, _)| largest.max(number.abs())) / 100.0;
    column.notation.scale = if largest <= 1.0 { Scale::Percentages } else { Scale::Fractions };

    // Cells without the sign are a typist's percentages, or a spreadsheet's fractions beside a few typed cells.
    let bare: Vec<_> =
        (0..numbers.len()).filter(|&index| !has_sign[index] && numbers[index].abs() > 0.0).collect();
    let are_points =
        are_mostly_above(bare.iter().map(|&index| numbers[index]), largest.max(1.0 - f64::EPSILON));
    for (number, _) in numbers.iter_mut().zip(has_sign).filter(|(_, has_sign)| **has_sign || are_points) {
        *number = hundredth(*number);
    }
    if let Some(&first) = bare.first() {
        let (cited, percent) = (column.cite(cells, &bare), (1e8 * numbers[first]).round() / 1e6);
        column
            .note("percentages", &format!("holds percentages but has {cited}, which is read as {percent}%"));
    }
}

/// Reads bare numbers as percentages, if the known table wrote percentages and these are too large for fractions.
pub fn match_known_percentages(column: &mut Inference, numbers: &mut [f64]) {
    let were_percentages = column.known_notation().is_some_and(|known| known.scale == Scale::Percentages);
    let had_signs = column.notation.scale != Scale::Points;
    if were_percentages && !had_signs && are_mostly_above(numbers.iter().copied(), MAX_TYPICAL_FRACTION) {
        numbers.iter_mut().for_each(|number| *number = hundredth(*number));
        column.note("percentages", "held percentages in the training table, so a bare 90 is read as 90%");
    }
}

/// Whether most of the first numbers, leaving out zeros and missing ones, are further from zero than `limit`.
fn are_mostly_above(numbers: impl Iterator<Item = f64>, limit: f64) -> bool {
    let sizes = numbers.map(f64::abs).filter(|&size| size > 0.0).take(VALUES_SAMPLED);
    sizes.map(|size| if size > limit { 1 } else { -1 }).sum::<i32>() > 0
}
