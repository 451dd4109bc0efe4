//! A table as CSV and as Markdown.

use frame::spell;

use super::table::{Cell, Column, Table, Tone, Value};

/// For programs: numbers are unrounded, percentages are fractions, and an interval is two columns.
pub fn csv(table: &Table) -> String {
    let headings = table.columns.iter().flat_map(|column| {
        let heading = inert(&column.heading());
        if column.is_interval() {
            vec![format!("{heading} low"), format!("{heading} high")]
        } else {
            vec![heading]
        }
    });
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer
        .write_record(headings)
        .and_then(|()| table.rows().try_for_each(|row| writer.write_record(row.flat_map(fields))))
        .expect("rows of one length are written to memory");
    String::from_utf8_lossy(&writer.into_inner().expect("memory takes every byte")).into_owned()
}

fn fields((column, cell): (&Column, &Cell)) -> Vec<String> {
    match &cell.value {
        Value::Empty => vec![String::new(); 1 + usize::from(column.is_interval())],
        Value::Text(text) => vec![inert(text)],
        Value::Number(value, _) => vec![spell::number(*value)],
        Value::P(p) => vec![format!("{:.5}e{}", 10f64.powf(p.log10.rem_euclid(1.0)), p.log10.floor())],
        Value::Interval { low, high, .. } => vec![spell::number(*low), spell::number(*high)],
    }
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn inert(text: &str) -> String {
    if frame::safe_text::is_formula(text) { format!("'{text}") } else { text.into() }
}

pub fn markdown(table: &Table) -> String {
    let table = &table.starred();
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let rule = |column: &Column| String::from(if column.is_text() { ":--" } else { "--:" });
    let mut text = format!("Table: {}\n\n", escaped(&table.caption));
    text += &line(table.columns.iter().map(|column| escaped(&column.heading())).collect());
    text += &line(table.columns.iter().map(rule).collect());
    text.extend(table.rows().map(|row| line(row.map(|(_, cell)| markdown_cell(cell)).collect())));
    text.extend(table.notes.iter().map(|note| format!("\n{}\n", escaped(note))));
    text
}

fn markdown_cell(cell: &Cell) -> String {
    let text = escaped(&cell.shown());
    let text =
        if cell.tone == Tone::Strong && !text.is_empty() { format!("**{}**", text.trim()) } else { text };
    if cell.mark.is_empty() { text } else { format!("{text} ({})", escaped(&cell.mark)) }
}

fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' | '^' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Block;
    use crate::words::Style;

    fn table() -> Table {
        let rows = [("=1+1", Some(0.25)), ("<b>|a_b", None), ("-1", Some(-0.5))];
        let builder = Table::of("t", "Scores", &rows)
            .column("Class", |row| row.0)
            .column("Unused", |_| "")
            .column("Range", |row| Cell::interval(row.1, row.1, Some(1.0), Style::Percent));
        let Block::Table(table) = builder.into() else { unreachable!() };
        table
    }

    #[test]
    fn csv_has_plain_numbers_and_no_formula() {
        assert_eq!(csv(&table()), "Class,Range low,Range high\n'=1+1,0.25,1\n<b>|a_b,,\n-1,-0.5,1\n");
    }

    #[test]
    fn markdown_shows_markup_as_text() {
        assert!(markdown(&table()).contains("| =1+1 | 25.0 to 100.0% |\n| &lt;b&gt;\\|a\\_b |  |\n"));
    }
}
