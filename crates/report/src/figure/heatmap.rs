//! A grid of shaded squares with named rows and columns.

use super::Drawing;
use super::canvas::{Anchor, Canvas, INK, fitted_apart, text_width, widest};

const LONGEST_LABEL: f64 = 160.0;

pub struct Heatmap<'a> {
    pub rows: Vec<&'a str>,
    pub columns: Vec<&'a str>,
    /// What the rows are and what the columns are, where the caption does not say.
    pub titles: Option<(&'a str, &'a str)>,
    pub squares: Vec<Square>,
}

pub struct Square {
    pub row: usize,
    pub column: usize,
    /// From 0, nearly white, to 1, dark blue.
    pub shade: f64,
    pub text: String,
}

impl Heatmap<'_> {
    pub fn draw(&self) -> Drawing {
        let fit = |labels: &[&str]| fitted_apart(labels, LONGEST_LABEL);
        let (rows, columns) = (fit(&self.rows), fit(&self.columns));
        let title_room = if self.titles.is_some() { 20.0 } else { 0.0 };
        let left = title_room + widest(&rows) + 8.0;
        let (width, height) = self.square_size(left);
        let (right, bottom) = (left + width * columns.len() as f64, height * rows.len() as f64);

        let mut canvas = Canvas::default();
        for Square { row, column, shade, text } in &self.squares {
            let (x, y) = (left + width * *column as f64, height * *row as f64);
            canvas.rectangle((x, y), (width - 1.0, height - 1.0), &blue(*shade));
            if !text.is_empty() {
                let colour = if *shade > 0.7 { "#fff" } else { INK };
                let middle = (x + width / 2.0 - 0.5, y + height / 2.0 - 0.5);
                canvas.styled_text(middle, Anchor::Middle, text, &format!(r#" fill="{colour}""#));
            }
        }
        for (row, label) in rows.iter().enumerate() {
            canvas.text((left - 6.0, height * (row as f64 + 0.5)), Anchor::End, label);
        }
        let are_level = widest(&columns) <= width - 2.0;
        for (column, label) in columns.iter().enumerate() {
            let x = left + width * (column as f64 + 0.5);
            if are_level {
                canvas.text((x, bottom + 11.0), Anchor::Middle, label);
            } else {
                canvas.turned_text((x, bottom + 5.0), Anchor::End, label, 90);
            }
        }
        let below = bottom + if are_level { 20.0 } else { widest(&columns) + 8.0 };
        if let Some((row_title, column_title)) = self.titles {
            canvas.turned_text((8.0, bottom / 2.0), Anchor::Middle, row_title, 90);
            canvas.text(((left + right) / 2.0, below + 10.0), Anchor::Middle, column_title);
        }
        canvas.finish((right + 2.0).max(super::NARROW), below + title_room)
    }

    /// A small grid fills a narrow figure. A large one has squares that just hold their text.
    fn square_size(&self, left: f64) -> (f64, f64) {
        let least = self.squares.iter().map(|square| text_width(&square.text) + 8.0).fold(16.0, f64::max);
        let width = ((super::NARROW - 2.0 - left) / self.columns.len() as f64).min(100.0).max(least).floor();
        (width, (160.0 / self.rows.len() as f64).clamp(width.min(20.0), 64.0).floor())
    }
}

/// One hue that darkens evenly, so that it reads the same in grey.
fn blue(shade: f64) -> String {
    let mix = |light: f64, dark: f64| (light + (dark - light) * shade.clamp(0.0, 1.0)) as u8;
    format!("#{:02x}{:02x}{:02x}", mix(240.0, 0.0), mix(245.0, 90.0), mix(250.0, 150.0))
}
