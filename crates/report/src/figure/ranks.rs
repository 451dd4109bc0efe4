//! The critical-difference diagram of Demšar (2006).

use super::canvas::{Anchor, Canvas, Pen, fitted, widest};
use super::{Axis, Drawing};
use crate::words::Style;

const AXIS: f64 = 56.0;
const LENGTH: f64 = 380.0;

/// `ranks` holds each model's mean rank, the best first.
pub fn critical_difference(ranks: &[(&str, f64)], difference: f64) -> Drawing {
    let labels: Vec<_> =
        ranks.iter().map(|(model, rank)| format!("{} ({rank:.1})", fitted(model, 170.0))).collect();
    let margin = widest(&labels) + 20.0;
    let span = (margin, margin + LENGTH);
    let axis = Axis::over("", [1.0, (ranks.len() as f64).max(1.0 + difference)], Style::General);
    let x = |rank: f64| axis.place(rank, span);

    let mut canvas = Canvas::default();
    canvas.text((span.0, 8.0), Anchor::Start, &format!("critical difference, {difference:.2}"));
    canvas.line([(x(1.0), 21.0), (x(1.0 + difference), 21.0)], Pen::BOLD);
    canvas.line([(span.0, AXIS), (span.1, AXIS)], Pen::AXIS);
    for (rank, label) in axis.ticks() {
        canvas.line([(x(rank), AXIS - 5.0), (x(rank), AXIS)], Pen::AXIS);
        canvas.text((x(rank), AXIS - 14.0), Anchor::Middle, &label);
    }

    let cliques = cliques(&ranks.iter().map(|(_, rank)| *rank).collect::<Vec<_>>(), difference);
    let (top, half) = (AXIS + 20.0 + 7.0 * cliques.len() as f64, ranks.len().div_ceil(2));
    for (place, (&(_, rank), label)) in ranks.iter().zip(&labels).enumerate() {
        let (line, edge, side, anchor) = if place < half {
            (place, span.0, -1.0, Anchor::End)
        } else {
            (ranks.len() - 1 - place, span.1, 1.0, Anchor::Start)
        };
        let y = top + 17.0 * line as f64;
        canvas.line(
            [(x(rank), AXIS), (x(rank), y), (edge + 10.0 * side, y)],
            Pen { opacity: 0.6, ..Pen::AXIS },
        );
        canvas.text((edge + 15.0 * side, y), anchor, label);
    }
    for (line, (first, last)) in cliques.into_iter().enumerate() {
        let y = AXIS + 11.0 + 7.0 * line as f64;
        canvas.line([(x(first) - 3.0, y), (x(last) + 3.0, y)], Pen { width: 3.5, ..Pen::SERIES[0] });
    }
    canvas.finish(span.1 + margin, top + 17.0 * half as f64)
}

/// The ends of each longest run of ascending ranks that lie closer than `difference`.
fn cliques(ranks: &[f64], difference: f64) -> Vec<(f64, f64)> {
    let end = |first: usize| ranks.partition_point(|rank| rank - ranks[first] < difference);
    let is_longest = |&first: &usize| end(first) > first + 1 && (first == 0 || end(first) > end(first - 1));
    (0..ranks.len()).filter(is_longest).map(|first| (ranks[first], ranks[end(first) - 1])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Demšar's Figure 1(a), at the 10% level.
    #[test]
    fn bars_join_the_models_that_demsar_joins() {
        assert_eq!(cliques(&[1.964, 2.0, 2.893, 3.143], 1.12), [(1.964, 2.893), (2.893, 3.143)]);
        assert_eq!(cliques(&[1.0, 2.0, 3.0], 0.5), []);
    }
}
