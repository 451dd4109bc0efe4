//! Pearson's chi-square test of independence.

use crate::distribution::chi_square_tail;
use crate::outcome::require;
use crate::{Effect, Outcome, Tested};

/// Tests a table of counts, given row by row, with no continuity correction. Empty rows and columns
/// are left out.
pub fn chi_square(counts: &[impl AsRef<[usize]>]) -> Tested {
    let counts: Vec<&[usize]> = counts.iter().map(AsRef::as_ref).collect();
    let occupied = |totals: Vec<usize>| -> Vec<(usize, f64)> {
        totals.into_iter().map(|total| total as f64).enumerate().filter(|(_, total)| *total > 0.0).collect()
    };
    let width = counts.first().map_or(0, |row| row.len());
    let rows = occupied(counts.iter().map(|row| row.iter().sum()).collect());
    let columns = occupied((0..width).map(|j| counts.iter().map(|row| row[j]).sum()).collect());
    require(rows.len() > 1 && columns.len() > 1, "it needs at least 2 groups and 2 different values")?;

    let n: f64 = rows.iter().map(|(_, total)| total).sum();
    let (mut statistic, mut least_expected) = (0.0, f64::INFINITY);
    for &(i, in_row) in &rows {
        for &(j, in_column) in &columns {
            let expected = in_row * in_column / n;
            statistic += (counts[i][j] as f64 - expected).powi(2) / expected;
            least_expected = least_expected.min(expected);
        }
    }
    let df = ((rows.len() - 1) * (columns.len() - 1)) as f64;
    let effect =
        Effect::point("Cramér's V", (statistic / n / (rows.len().min(columns.len()) - 1) as f64).sqrt());
    let caution = if least_expected < 5.0 { "; rough, as a cell expects fewer than 5" } else { "" };
    let method = format!("Pearson's, without continuity correction{caution}");
    Ok(Outcome::new(n as usize, statistic, chi_square_tail(statistic, df), effect, method).with_df(df))
}
