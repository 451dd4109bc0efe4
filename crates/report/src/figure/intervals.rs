//! Named estimates with their intervals, one to a line: a forest plot.

use super::canvas::{Anchor, Canvas, Pen, fitted_apart, widest};
use super::{Axis, Drawing, NARROW};
use crate::words::Style;

const LINE: f64 = 19.0;

pub struct Estimate {
    pub label: String,
    pub value: f64,
    pub interval: Option<(f64, f64)>,
    /// Drawn in colour with a filled dot, where the others are grey and hollow.
    pub is_marked: bool,
}

/// Labels wider than this go above their lines, where they have the figure's whole width.
const MAX_LABEL_BESIDE: f64 = 150.0;

/// `reference` is a value to draw a dashed line at.
pub fn intervals(estimates: &[Estimate], label: &str, style: Style, reference: Option<f64>) -> Drawing {
    let ends = |estimate: &Estimate| {
        let (low, high) = estimate.interval.unwrap_or((estimate.value, estimate.value));
        [low, estimate.value, high]
    };
    let axis = Axis::over(label, estimates.iter().flat_map(ends).chain(reference), style).rounded();
    let labels: Vec<_> = estimates.iter().map(|estimate| estimate.label.as_str()).collect();
    let labels = fitted_apart(&labels, NARROW - 24.0);
    let are_beside = widest(&labels) <= MAX_LABEL_BESIDE;
    let (left, height) = if are_beside { (widest(&labels) + 16.0, LINE) } else { (18.0, LINE + 12.0) };
    let (span, bottom) = ((left, NARROW - 20.0), height * estimates.len() as f64 + 8.0);

    let mut canvas = Canvas::default();
    canvas.horizontal_axis(&axis, span, (0.0, bottom));
    if let Some(x) = reference.map(|value| axis.place(value, span)) {
        canvas.line([(x, 0.0), (x, bottom)], Pen::REFERENCE);
    }
    for (line, (estimate, label)) in estimates.iter().zip(&labels).enumerate() {
        let y = 4.0 + height * (line + 1) as f64 - LINE / 2.0;
        let [low, centre, high] =
            ends(estimate).map(|end| (axis.place(end.clamp(axis.low, axis.high), span), y));
        let pen = if estimate.is_marked { Pen::SERIES[0] } else { Pen::AXIS };
        if are_beside {
            canvas.text((left - 10.0, y), Anchor::End, label);
        } else {
            canvas.text((left, y - 13.0), Anchor::Start, label);
        }
        canvas.line([low, high], pen);
        canvas.dots([centre], pen, 8.0);
        if !estimate.is_marked {
            canvas.dots([centre], Pen { colour: "#fff", ..pen }, 5.5);
        }
    }
    canvas.finish(NARROW, bottom + 40.0)
}

/// Unnamed values as dots along an axis, stacked where they would overlap. `reference` gets a dashed line.
pub fn strip(values: &[f64], label: &str, style: Style, reference: Option<f64>) -> Drawing {
    const DOT: f64 = 7.0;
    const MAX_HEIGHT: f64 = 200.0;
    let axis = Axis::over(label, values.iter().copied().chain(reference), style).rounded();
    let span = (20.0, NARROW - 20.0);
    let stacks =
        frame::groups::grouped(values.iter().map(|&value| axis.place(value, span)), |x| (x / DOT) as i64);
    let tallest = stacks.iter().map(|(_, stack)| stack.len()).max().unwrap_or(1) as f64;
    let step = DOT.min(MAX_HEIGHT / tallest);
    let bottom = 30.0 + step * tallest;

    let mut canvas = Canvas::default();
    canvas.horizontal_axis(&axis, span, (0.0, bottom));
    if let Some(x) = reference.map(|value| axis.place(value, span)) {
        canvas.line([(x, 0.0), (x, bottom)], Pen::REFERENCE);
    }
    let dots = stacks.iter().flat_map(|(_, stack)| {
        stack.iter().zip(0..).map(|(&x, level)| (x, bottom - 10.0 - step * f64::from(level)))
    });
    canvas.dots(dots, Pen::SERIES[0], DOT);
    canvas.finish(NARROW, bottom + 40.0)
}
