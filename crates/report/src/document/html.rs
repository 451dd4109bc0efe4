//! The document as one HTML page that needs no other file. The templates escape all text.

use askama::Template;
use error::{Error, Result};

use super::table::{Cell, Column, Tone, Value};
use super::{Block, Section, Table};
use crate::words::P;

/// Marks a page as bakeoff's own.
pub const GENERATOR: &str = r#"<meta name="generator" content="bakeoff">"#;

#[derive(Template)]
#[template(path = "page.html")]
pub struct Page {
    pub title: String,
    /// One line under the title.
    pub subtitle: String,
    pub about: Vec<String>,
    pub sections: Vec<Section>,
}

#[derive(Template)]
#[template(path = "blocks.html")]
struct Blocks<'a> {
    blocks: &'a [Block],
}

#[derive(Template)]
#[template(path = "table.html")]
struct Grid<'a> {
    table: &'a Table,
    /// For each column, the least and the greatest end of its intervals.
    extents: Vec<(f64, f64)>,
}

impl Page {
    pub fn html(&self) -> Result<String> {
        Ok(frame::safe_text::without_controls(&self.render().map_err(Error::failed)?).into_owned())
    }
}

impl Section {
    fn html(&self) -> askama::Result<String> {
        Blocks { blocks: &self.blocks }.render()
    }
}

impl Table {
    fn html(&self) -> askama::Result<String> {
        Grid { table: self, extents: self.columns.iter().map(Column::extent).collect() }.render()
    }
}

impl Column {
    fn class(&self) -> &'static str {
        match (self.is_prose(), self.is_text()) {
            (true, _) => "prose",
            (_, true) => "text",
            _ => "",
        }
    }

    fn extent(&self) -> (f64, f64) {
        crate::figure::extent(self.cells.iter().filter_map(Cell::ends).flatten())
    }
}

impl Grid<'_> {
    fn classes(&self) -> Vec<String> {
        let class = |(index, column): (usize, &Column)| match index == self.table.name_column() {
            true => format!("{} name", column.class()),
            false => column.class().into(),
        };
        self.table.columns.iter().enumerate().map(class).collect()
    }

    /// Each of the table's files as its format's name, its extension and a link that holds it, so that the page
    /// needs no file beside it.
    fn downloads(&self) -> Vec<(&'static str, &'static str, String)> {
        let link = |text: String| {
            let text = frame::safe_text::without_controls(&text)
                .replace('%', "%25")
                .replace('#', "%23")
                .replace('\n', "%0A");
            format!("data:text/plain;charset=utf-8,{text}")
        };
        self.table.exports().map(|(format, extension, text)| (format, extension, link(text))).into()
    }

    /// Where zero lies in percent of a column's extent, if that reaches to both sides of it.
    fn zero(&self, column: &usize) -> Option<f32> {
        let (least, greatest) = self.extents[*column];
        (least < 0.0 && greatest > 0.0)
            .then(|| (100.0 * crate::figure::share_between(0.0, least, greatest)) as f32)
    }

    /// Where an interval's low end, centre and high end lie, in percent of its column's extent.
    fn bar(&self, column: &usize, cell: &Cell) -> Option<[f32; 3]> {
        let (least, greatest) = self.extents[*column];
        let share = |value: f64| crate::figure::share_between(value, least, greatest).clamp(0.0, 1.0);
        Some(cell.ends()?.map(|value| (1000.0 * share(value)).round() as f32 / 10.0))
    }
}

impl Cell {
    fn ends(&self) -> Option<[f64; 3]> {
        match self.value {
            Value::Interval { low, centre, high, .. } => Some([low, centre?, high]),
            _ => None,
        }
    }

    /// What a click on the heading sorts by, where that is not the text.
    fn key(&self) -> Option<String> {
        match self.value {
            Value::Number(key, _) | Value::Interval { low: key, .. } | Value::P(P { log10: key, .. }) => {
                Some(format!("{:.6e}", key.clamp(-1e308, 1e308)))
            }
            Value::Empty | Value::Text(_) => None,
        }
    }

    fn class(&self, column: &str) -> String {
        let tone = match self.tone {
            Tone::Plain => return column.into(),
            Tone::Strong => "strong",
            Tone::Muted => "muted",
            Tone::Flagged => "flagged",
        };
        format!("{column} {tone}")
    }
}

/// A message cut at the backticks that quote names in it, each piece with whether it is a name.
fn pieces(message: &str) -> Vec<(&str, bool)> {
    let pieces: Vec<_> = message.split('`').zip([false, true].into_iter().cycle()).collect();
    if pieces.len() % 2 == 1 { pieces } else { vec![(message, false)] }
}

/// A file's name as one step of a relative link.
pub fn url(name: &str) -> String {
    let Ok(encoded) = askama::filters::urlencode_strict(name);
    encoded.to_string()
}
