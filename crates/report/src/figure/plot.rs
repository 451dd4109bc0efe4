//! Lines and dots against two axes, with a legend below.

use super::canvas::{Anchor, Canvas, Pen, Point, fitted, fitted_apart, text_width, widest};
use super::{Axis, Drawing, NARROW};

const TOP: f64 = 10.0;
const BOTTOM: f64 = 240.0;
const RIGHT: f64 = NARROW - 16.0;

pub struct Plot {
    pub x: Axis,
    pub y: Axis,
    /// The first is drawn on top.
    pub series: Vec<Series>,
}

pub struct Series {
    /// Empty to stay out of the legend.
    pub label: String,
    pub points: Vec<Point>,
    pub pen: Pen,
    pub mark: Mark,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Line,
    DottedLine,
    Dots,
}

impl Series {
    pub fn new(
        label: impl Into<String>,
        points: impl IntoIterator<Item = Point>,
        pen: Pen,
        mark: Mark,
    ) -> Self {
        let points = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
        Self { label: label.into(), points, pen, mark }
    }

    /// A vertical line through an interval.
    pub fn whisker(x: f64, low: f64, high: f64, pen: Pen) -> Self {
        Self::new("", [(x, low), (x, high)], Pen { width: 1.0, dashes: "", ..pen }, Mark::Line)
    }

    fn is_visible(&self) -> bool {
        self.points.len() > usize::from(self.mark == Mark::Line)
    }

    fn dot_size(&self) -> f64 {
        2.5 * self.pen.width
    }

    fn draw(&self, canvas: &mut Canvas, points: impl Iterator<Item = Point> + Clone) {
        if self.mark != Mark::Dots {
            canvas.line(points.clone(), self.pen);
        }
        if self.mark != Mark::Line {
            canvas.dots(points, self.pen, self.dot_size());
        }
    }
}

impl Plot {
    pub fn draw(&self) -> Drawing {
        let mut canvas = Canvas::default();
        let left = self.draw_axes(&mut canvas);
        let place = |&(x, y): &Point| (self.x.place(x, (left, RIGHT)), self.y.place(y, (BOTTOM, TOP)));
        // The margin keeps a line along the edge whole.
        canvas.within((left - 3.0, TOP - 3.0), (RIGHT - left + 6.0, BOTTOM - TOP + 6.0), |canvas| {
            self.series.iter().rev().for_each(|series| series.draw(canvas, series.points.iter().map(place)));
        });
        let height = self.draw_legend(&mut canvas);
        canvas.finish(NARROW, height)
    }

    /// Gives the left edge of the area between the axes.
    fn draw_axes(&self, canvas: &mut Canvas) -> f64 {
        let (values, labels): (Vec<_>, Vec<_>) = self.y.ticks().into_iter().unzip();
        let left = 28.0 + widest(&labels);
        for (value, label) in values.into_iter().zip(labels) {
            let y = self.y.place(value, (BOTTOM, TOP));
            canvas.line([(left, y), (RIGHT, y)], Pen::GRID);
            canvas.text((left - 6.0, y), Anchor::End, &label);
        }
        canvas.turned_text(
            (8.0, (TOP + BOTTOM) / 2.0),
            Anchor::Middle,
            &fitted(&self.y.label, BOTTOM - TOP),
            90,
        );
        canvas.horizontal_axis(&self.x, (left, RIGHT), (TOP, BOTTOM));
        canvas.line([(left, TOP), (left, BOTTOM)], Pen::AXIS);
        left
    }

    /// Gives the height of the whole figure.
    fn draw_legend(&self, canvas: &mut Canvas) -> f64 {
        const MARGIN: f64 = 20.0;
        const SAMPLE: f64 = 26.0;
        let (mut x, mut y) = (f64::INFINITY, BOTTOM + 34.0);
        let keyed: Vec<_> =
            self.series.iter().filter(|series| !series.label.is_empty() && series.is_visible()).collect();
        let labels: Vec<_> = keyed.iter().map(|series| series.label.as_str()).collect();
        for (series, label) in keyed.into_iter().zip(fitted_apart(&labels, NARROW - MARGIN - SAMPLE)) {
            if x + SAMPLE + text_width(&label) > NARROW {
                (x, y) = (MARGIN, y + 17.0);
            }
            if series.mark != Mark::Dots {
                canvas.line([(x, y), (x + SAMPLE - 5.0, y)], series.pen);
            }
            if series.mark != Mark::Line {
                canvas.dots([(x + SAMPLE / 2.0 - 2.5, y)], series.pen, series.dot_size());
            }
            canvas.text((x + SAMPLE, y), Anchor::Start, &label);
            x += SAMPLE + text_width(&label) + 12.0;
        }
        y + 10.0
    }
}

impl Canvas {
    /// Grid lines from `top` to `bottom`, and below them the axis, which takes 40 pixels.
    pub(super) fn horizontal_axis(&mut self, axis: &Axis, (left, right): Point, (top, bottom): Point) {
        // Labels are placed from the right, so that the greatest is never the one that gives way.
        let mut free_up_to = f64::INFINITY;
        for (value, label) in axis.ticks().into_iter().rev() {
            let (x, reach) = (axis.place(value, (left, right)), text_width(&label) / 2.0);
            self.line([(x, top), (x, bottom)], Pen::GRID);
            let middle = x.min(NARROW - reach).max(reach);
            if middle + reach <= free_up_to {
                self.text((middle, bottom + 12.0), Anchor::Middle, &label);
                free_up_to = middle - reach - 4.0;
            }
        }
        self.line([(left, bottom), (right, bottom)], Pen::AXIS);
        let label = fitted(&axis.label, right - left + 32.0);
        self.text(((left + right) / 2.0, bottom + 30.0), Anchor::Middle, &label);
    }
}
