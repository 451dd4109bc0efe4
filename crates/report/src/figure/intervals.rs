//! Named estimates with their intervals, one to a line: a forest plot.

use super::canvas::{Anchor, Canvas, Pen, fitted, widest};
use super::{Axis, Drawing};
use crate::words::Style;

const LINE: f64 = 19.0;

pub struct Estimate {
    pub label: String,
    pub value: f64,
    pub interval: Option<(f64, f64)>,
    /// Drawn in colour with a filled dot, where the others are grey and hollow.
    pub is_marked: bool,
}

/// `reference` is a value to draw a dashed line at. A `narrow` figure stands beside others.
pub fn intervals(
    estimates: &[Estimate],
    label: &str,
    style: Style,
    reference: Option<f64>,
    narrow: bool,
) -> Drawing {
    let width = if narrow { super::NARROW } else { 620.0 };
    let ends = |estimate: &Estimate| {
        let (low, high) = estimate.interval.unwrap_or((estimate.value, estimate.value));
        [low, estimate.value, high]
    };
    let axis = Axis::over(label, estimates.iter().flat_map(ends).chain(reference), style).rounded();
    let labels: Vec<_> = estimates.iter().map(|estimate| fitted(&estimate.label, 0.4 * width)).collect();
    let (span, bottom) = ((widest(&labels) + 16.0, width - 17.0), LINE * estimates.len() as f64 + 8.0);

    let mut canvas = Canvas::default();
    canvas.horizontal_axis(&axis, span, (0.0, bottom));
    if let Some(x) = reference.map(|value| axis.place(value, span)) {
        canvas.line([(x, 0.0), (x, bottom)], Pen::REFERENCE);
    }
    for (line, (estimate, label)) in estimates.iter().zip(&labels).enumerate() {
        let y = 4.0 + LINE * (line as f64 + 0.5);
        let [low, centre, high] =
            ends(estimate).map(|end| (axis.place(end.clamp(axis.low, axis.high), span), y));
        let pen = if estimate.is_marked { Pen::SERIES[0] } else { Pen::AXIS };
        canvas.text((span.0 - 10.0, y), Anchor::End, label);
        canvas.line([low, high], pen);
        canvas.dots([centre], pen, 8.0);
        if !estimate.is_marked {
            canvas.dots([centre], Pen { colour: "#fff", ..pen }, 5.5);
        }
    }
    canvas.finish(width, bottom + 40.0)
}
