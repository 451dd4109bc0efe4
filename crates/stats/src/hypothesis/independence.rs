//! Tests of independence in a table of counts.

use statrs::function::factorial::ln_binomial;

use super::outcome::require;
use crate::distribution::{chi_square_tail, normal_critical};
use crate::{Effect, Outcome, P, Tested};

/// Pearson's test of a table of counts, given row by row, with no continuity correction. Empty rows and columns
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

/// Fisher's exact test of two groups' counts of yes and no. It sums the chances of all tables with
/// these margins that are no likelier than this one. The statistic is the first group's count of yes.
pub fn fisher_exact(counts: [[usize; 2]; 2], alpha: f64) -> Tested {
    let [[a, b], [c, d]] = counts.map(|group| group.map(|count| count as u64));
    require(a + b > 0 && c + d > 0, "it needs values in both groups")?;
    let (yes, n) = (a + c, a + b + c + d);
    let ln_ways = |first: u64| ln_binomial(a + b, first) + ln_binomial(c + d, yes - first);
    let observed = ln_ways(a);
    let ln_ratios = (a.saturating_sub(d)..=a + b.min(c)).map(|first| ln_ways(first) - observed);
    // Equally likely tables differ by rounding.
    let sum: f64 = ln_ratios.filter(|&ln_ratio| ln_ratio < 1e-7).map(f64::exp).sum();
    let p = P::from_ln(observed + sum.ln() - ln_binomial(n, yes));

    // Woolf's interval, with Haldane's half added to each cell if any is empty.
    let half = if counts.as_flattened().contains(&0) { 0.5 } else { 0.0 };
    let cells = [a, b, c, d].map(|count| count as f64 + half);
    let value = cells[0] * cells[3] / (cells[1] * cells[2]);
    let factor = (normal_critical(alpha) * cells.iter().map(|cell| 1.0 / cell).sum::<f64>().sqrt()).exp();
    let effect = Effect { name: "odds ratio", value, interval: Some((value / factor, value * factor)) };
    Ok(Outcome::new(n as usize, a as f64, p, effect, "Fisher's exact"))
}
