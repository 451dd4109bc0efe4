//! The few SVG shapes that the charts are made of.

use askama::filters::{Html, escape};
use frame::groups::grouped;
use unicode_width::UnicodeWidthChar;

use super::Drawing;
use crate::words::clipped;

pub type Point = (f64, f64);

pub const INK: &str = "#1c2530";
pub const FONT_SIZE: f64 = 12.0;

#[derive(Clone, Copy)]
pub struct Pen {
    pub colour: &'static str,
    pub width: f64,
    pub dashes: &'static str,
    pub opacity: f64,
}

impl Pen {
    pub const AXIS: Self = Self::solid("#586371", 1.0);
    pub const GRID: Self = Self::solid("#e6eaee", 1.0);
    /// For what a curve is judged against.
    pub const REFERENCE: Self = Self { dashes: "3 3", ..Self::AXIS };
    pub const BOLD: Self = Self::solid(INK, 2.5);
    pub const BACKGROUND: Self = Self::solid("#c3cad2", 1.0);
    /// Okabe and Ito's palette, without the yellow that white paper hides.
    pub const SERIES: [Self; 6] = [
        Self::solid("#0072b2", 2.0),
        Self::dashed("#d55e00", "7 2"),
        Self::dashed("#009e73", "2 2"),
        Self::dashed("#cc79a7", "8 2 2 2"),
        Self::dashed("#e69f00", "4 3"),
        Self::dashed("#56b4e9", "12 3"),
    ];

    /// How many lines can be told apart.
    pub const DISTINCT: usize = 2 * Self::SERIES.len();

    /// The pen of a series. After the palette, its colours come again with other dashes.
    pub fn nth(index: usize) -> Self {
        let count = Self::SERIES.len();
        Self {
            dashes: Self::SERIES[(index + index / count * 2) % count].dashes,
            ..Self::SERIES[index % count]
        }
    }

    const fn solid(colour: &'static str, width: f64) -> Self {
        Self { colour, width, dashes: "", opacity: 1.0 }
    }

    const fn dashed(colour: &'static str, dashes: &'static str) -> Self {
        Self { dashes, ..Self::solid(colour, 1.8) }
    }
}

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Default)]
pub struct Canvas {
    body: String,
}

impl Canvas {
    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, pen: Pen) {
        let mut points: Vec<_> = points.into_iter().map(rounded).collect();
        points.dedup();
        let path: Vec<_> = points.iter().map(|(x, y)| format!("{x} {y}")).collect();
        let dashes = if pen.dashes.is_empty() { "none" } else { pen.dashes };
        self.path(&path.join(" "), pen, &format!(r#"stroke-dasharray="{dashes}""#));
    }

    /// Each dot is a line of no length with round ends, which takes a fifth of the bytes of a circle.
    pub fn dots(&mut self, points: impl IntoIterator<Item = Point>, pen: Pen, diameter: f64) {
        let path: Vec<_> = points.into_iter().map(rounded).map(|(x, y)| format!("{x} {y}h0")).collect();
        self.path(&path.join("M"), Pen { width: diameter, ..pen }, r#"stroke-linecap="round""#);
    }

    fn path(&mut self, path: &str, Pen { colour, width, opacity, .. }: Pen, extra: &str) {
        if !path.is_empty() {
            self.body += &format!(
                r#"<path d="M{path}" fill="none" stroke="{colour}" stroke-width="{width}" opacity="{opacity}" {extra}/>"#
            );
        }
    }

    pub fn rectangle(&mut self, corner: Point, size: Point, fill: &str) {
        let ((x, y), (width, height)) = (rounded(corner), rounded(size));
        self.body += &format!(r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{fill}"/>"#);
    }

    /// Text whose middle is at the height of `at`.
    pub fn text(&mut self, at: Point, anchor: Anchor, text: &str) {
        self.styled_text(at, anchor, text, "");
    }

    /// Text turned anticlockwise about `at`.
    pub fn turned_text(&mut self, at: Point, anchor: Anchor, text: &str, degrees: u32) {
        let (x, y) = rounded(at);
        self.styled_text(at, anchor, text, &format!(r#" transform="rotate(-{degrees} {x} {y})""#));
    }

    pub fn styled_text(&mut self, at: Point, anchor: Anchor, text: &str, attributes: &str) {
        let (x, y) = rounded((at.0, at.1 + FONT_SIZE / 3.0));
        let anchor = ["start", "middle", "end"][anchor as usize];
        let Ok(text) = escape(clipped(text, 200), Html);
        self.body += &format!(r#"<text x="{x}" y="{y}" text-anchor="{anchor}"{attributes}>{text}</text>"#);
    }

    /// Draws with everything outside a rectangle cut off.
    pub fn within(&mut self, corner: Point, size: Point, draw: impl FnOnce(&mut Self)) {
        let ((x, y), (width, height)) = (rounded(corner), rounded(size));
        self.body += &format!(
            r#"<svg x="{x}" y="{y}" width="{width}" height="{height}" viewBox="{x} {y} {width} {height}">"#
        );
        draw(self);
        self.body += "</svg>";
    }

    pub fn finish(self, width: f64, height: f64) -> Drawing {
        let (width, height, body) = (width.ceil(), height.ceil(), self.body);
        let svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" font-size="{FONT_SIZE}" fill="{INK}" stroke-linejoin="round">{body}</svg>"#
        );
        Drawing { svg, width }
    }
}

/// To a tenth of a pixel.
fn rounded((x, y): Point) -> (f32, f32) {
    ((10.0 * x).round() as f32 / 10.0, (10.0 * y).round() as f32 / 10.0)
}

/// How wide the text is in Helvetica, erring on the wide side.
pub fn text_width(text: &str) -> f64 {
    let ems = |c| match c {
        'i' | 'j' | 'l' | 'f' | 't' | 'r' | 'I' | ' ' | '.' | ',' | ':' | '-' | '(' | ')' | '/' => 0.33,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' => 0.95,
        _ if c.width() == Some(2) => 1.0,
        _ if c.is_uppercase() => 0.74,
        _ => 0.57,
    };
    FONT_SIZE * text.chars().map(ems).sum::<f64>()
}

/// The text, cut short if it is wider than `width`.
pub fn fitted(text: &str, width: f64) -> String {
    let longest = text.chars().count().clamp(1, 120);
    let mut shorter = (1..=longest).rev().map(|limit| clipped(text, limit));
    shorter.find(|text| text_width(text) <= width).unwrap_or_default()
}

/// The labels, each cut to `width` so that different ones stay different. Those that would be cut alike lose the
/// start that they share instead, or at worst are numbered.
pub fn fitted_apart(labels: &[&str], width: f64) -> Vec<String> {
    let mut shown: Vec<String> = labels.iter().map(|label| fitted(label, width)).collect();
    let clashes = |shown: &[String]| -> Vec<Vec<usize>> {
        let alike = grouped(0..labels.len(), |&index| &shown[index]).into_iter().map(|(_, indices)| indices);
        alike.filter(|indices| indices.iter().any(|&index| labels[index] != labels[indices[0]])).collect()
    };
    for indices in clashes(&shown) {
        let common = |&index: &usize| {
            labels[index].chars().zip(labels[indices[0]].chars()).take_while(|(a, b)| a == b).count()
        };
        let shared = indices.iter().map(common).min().unwrap_or(0);
        for &index in &indices {
            // A few shared characters are kept, so that the rest can be placed.
            let rest: String = labels[index].chars().skip(shared.saturating_sub(6)).collect();
            shown[index] = fitted(&format!("…{rest}"), width);
        }
    }
    for index in clashes(&shown).concat() {
        shown[index] = fitted(&format!("({}) {}", index + 1, labels[index]), width);
    }
    shown
}

pub fn widest(labels: &[String]) -> f64 {
    labels.iter().map(|label| text_width(label)).fold(0.0, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_cannot_become_markup() {
        let mut canvas = Canvas::default();
        canvas.text((0.0, 0.0), Anchor::Start, "<script>&\u{0}");
        assert!(canvas.finish(9.0, 9.0).svg.contains(">&#60;script&#62;&#38; </text>"));
    }

    #[test]
    fn long_labels_that_start_alike_stay_apart() {
        let labels = ["systolic_blood_pressure_at_admission", "systolic_blood_pressure_at_discharge", "age"];
        assert_eq!(fitted_apart(&labels, 120.0), ["…re_at_admission", "…re_at_discharge", "age"]);
    }

    #[test]
    fn a_long_label_is_cut_to_its_room() {
        assert_eq!(fitted("age", 40.0), "age");
        assert_eq!(fitted("年齢年齢年齢", 40.0), "年齢…");
    }
}
