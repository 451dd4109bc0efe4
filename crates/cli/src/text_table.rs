//! Aligned columns of text.

use std::fmt;

use bakeoff::frame::safe_text::without_controls;
use unicode_width::UnicodeWidthStr;

/// A table for a terminal. Its first line holds the headings, and a column that is empty throughout is left out.
pub struct TextTable {
    lines: Vec<Vec<String>>,
    right_aligned: Vec<usize>,
}

impl TextTable {
    pub fn new<H: Into<String>>(
        headings: impl IntoIterator<Item = H>,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        let one_line = |cell: String| without_controls(&cell).replace(['\n', '\t'], " ");
        let lines = std::iter::once(headings.into_iter().map(Into::into).collect()).chain(rows);
        Self {
            lines: lines.map(|line| line.into_iter().map(one_line).collect()).collect(),
            right_aligned: Vec::new(),
        }
    }

    /// Aligns the columns with these indices to the right.
    pub fn with_numbers_in(self, right_aligned: Vec<usize>) -> Self {
        Self { right_aligned, ..self }
    }

    fn cell(&self, line: usize, column: usize) -> &str {
        self.lines[line].get(column).map_or("", String::as_str)
    }
}

impl fmt::Display for TextTable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lines = 0..self.lines.len();
        let is_filled =
            |&column: &usize| lines.clone().skip(1).any(|line| !self.cell(line, column).is_empty());
        let width = |column| lines.clone().map(|line| self.cell(line, column).width()).max().unwrap_or(0);
        let columns: Vec<_> =
            (0..self.lines[0].len()).filter(is_filled).map(|column| (column, width(column))).collect();
        for line in lines.clone() {
            let padded = |&(column, width): &(usize, usize)| {
                let cell = self.cell(line, column);
                let padding = " ".repeat(width - cell.width());
                if self.right_aligned.contains(&column) { padding + cell } else { format!("{cell}{padding}") }
            };
            writeln!(f, "{}", columns.iter().map(padded).collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_under_wide_letters_and_empty_ones_are_left_out() {
        let rows = [["年齢", "", "1"], ["a\nb", "", "10"]].map(|row| row.map(String::from).into());
        let table = TextTable::new(["x", "empty", "n"], rows).with_numbers_in(vec![2]);
        assert_eq!(table.to_string(), "x      n\n年齢   1\na b   10\n");
    }
}
