//! Comparisons and descriptive statistics as text, for `test` and `differ`.

use bakeoff::records::{Comparison, Descriptive};
use bakeoff::{Error, P, Result};

use crate::terminal::print;
use crate::text_table::TextTable;

pub fn print_json(value: &(impl serde::Serialize + ?Sized)) -> Result<()> {
    print(&serde_json::to_string_pretty(value).map_err(Error::failed)?)
}

pub fn comparisons(rows: &[Comparison], alpha: f64) -> String {
    let interval = format!("{}% interval", number(Some(100.0 - 100.0 * alpha)));
    let heads = [
        "stratum",
        "measure",
        "a",
        "b",
        "n",
        "statistic",
        "df",
        "p",
        "adjusted",
        "effect",
        &interval,
        "method",
    ];
    let cells = |row: &Comparison| {
        let df: Vec<_> = [row.df, row.df2].into_iter().filter(Option::is_some).map(number).collect();
        let p = row.log10_p.map(|log10| P::from_ln(log10 * std::f64::consts::LN_10).to_string());
        // An adjusted p has no logarithm to keep its size, so below the least double it is a bound.
        let bound = if row.p == Some(f64::MIN_POSITIVE) { "<" } else { "" };
        vec![
            text(&row.stratum),
            text(&row.measure),
            text(&row.a),
            text(&row.b),
            row.n.to_string(),
            number(row.statistic),
            df.join(", "),
            text(&p),
            text(&row.p_adjusted.filter(|_| rows.len() > 1).map(|p| format!("{bound}{}", P::new(p)))),
            text(&row.effect_name.as_ref().map(|name| format!("{name} {}", number(row.effect)))),
            text(&row.low.map(|_| format!("{} to {}", number(row.low), number(row.high)))),
            row.method.clone(),
        ]
    };
    TextTable::new(heads, rows.iter().map(cells)).to_string()
}

pub fn descriptives(rows: &[Descriptive]) -> String {
    let heads = ["stratum", "column", "level", "n", "missing", "mean", "sd", "q1", "median", "q3"];
    let cells = |row: &Descriptive| {
        let [mean, sd, q1, median, q3] = [row.mean, row.sd, row.q1, row.median, row.q3].map(number);
        let missing = if row.missing > 0 { row.missing.to_string() } else { String::new() };
        vec![
            text(&row.stratum),
            row.column.clone(),
            text(&row.level),
            row.n.to_string(),
            missing,
            mean,
            sd,
            q1,
            median,
            q3,
        ]
    };
    TextTable::new(heads, rows.iter().map(cells)).to_string()
}

fn text(cell: &Option<String>) -> String {
    cell.clone().unwrap_or_default()
}

/// Four significant digits, and all those before the point.
pub fn number(value: Option<f64>) -> String {
    let Some(value) = value else { return String::new() };
    if value != 0.0 && !(1e-4..1e12).contains(&value.abs()) {
        return format!("{value:.3e}");
    }
    let decimals = (3.0 - value.abs().log10().floor()).clamp(1.0, 7.0) as usize;
    format!("{value:.decimals$}").trim_end_matches('0').trim_end_matches('.').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_four_digits_and_no_trailing_zeros() {
        let shown = [0.0, 100.0, 0.012_345_6, -9.278_6, 123_456.5, 2.5e-9].map(|value| number(Some(value)));
        assert_eq!(shown, ["0", "100", "0.01235", "-9.279", "123456.5", "2.500e-9"]);
    }
}
