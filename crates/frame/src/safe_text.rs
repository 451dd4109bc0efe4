//! Keeping a user's text as text, where a terminal or a spreadsheet would obey it.

use std::borrow::Cow;

/// Spells out each control character but the line break and the tab, as in `\u{1b}`.
pub fn without_controls(text: &str) -> Cow<'_, str> {
    let is_control = |c: char| c.is_control() && c != '\n' && c != '\t';
    if !text.contains(is_control) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_control(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown.into()
}

/// Whether a spreadsheet would try to compute a cell, unless an apostrophe comes first. Signed numbers and
/// bare signs are ordinary labels.
pub fn is_formula(cell: &str) -> bool {
    let is_label =
        || cell.parse::<f64>().is_ok_and(f64::is_finite) || cell.chars().all(|c| "+-/".contains(c));
    cell.trim_start().starts_with(['=', '+', '-', '@']) && !is_label()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_spelled_out_and_lines_stay() {
        assert_eq!(without_controls("a\u{1b}]0;b\u{7}\r\nc\u{9b}"), "a\\u{1b}]0;b\\u{7}\\r\nc\\u{9b}");
    }

    #[test]
    fn signed_labels_are_no_formulas() {
        assert!(["=1+1", " @a", "-2+3", "-inf"].into_iter().all(is_formula));
        assert!(!["-1", "+", "+/-", "a=b"].into_iter().any(is_formula));
    }
}
