//! ROC, precision-recall, calibration and decision curves of the leading models.

use artifact::records::{ClassScore, CurvePoint};
use error::Result;

use super::Detail;
use crate::document::{Block, Cell, Figure, Section, Table};
use crate::figure::{Axis, Mark, Pen, Plot, Series};
use crate::results::TaskResults;
use crate::words::{Style, clipped};
use frame::groups::{distinct, grouped};

struct Kind {
    curve: &'static str,
    title: &'static str,
    axes: [&'static str; 2],
    /// What the diagonal stands for, where it is drawn.
    diagonal: Option<&'static str>,
    mark: Mark,
}

const KINDS: [Kind; 4] = [
    Kind {
        curve: "roc",
        title: "ROC curves",
        axes: ["False positive rate", "True positive rate"],
        diagonal: Some("guessing"),
        mark: Mark::Line,
    },
    Kind {
        curve: "precision-recall",
        title: "Precision-recall curves",
        axes: ["Recall", "Precision"],
        diagonal: None,
        mark: Mark::Line,
    },
    Kind {
        curve: "calibration",
        title: "Calibration curves",
        axes: ["Predicted probability", "Observed share"],
        diagonal: Some("perfect"),
        mark: Mark::DottedLine,
    },
    Kind {
        curve: DECISION,
        title: "Decision curves",
        axes: ["Threshold probability", "Net benefit"],
        diagonal: None,
        mark: Mark::Line,
    },
];

pub const DECISION: &str = "decision";
/// More lines than this would only blacken a figure.
const MOST_CLASSES: usize = 60;

/// The points of one model's curve for one class.
type Curve<'a> = &'a [CurvePoint];

pub fn section(task: &TaskResults) -> Result<Section> {
    let (points, ranking, detail) = (task.read::<CurvePoint>()?, task.ranking()?, task.results.detail);
    let curves: Vec<Curve> =
        points.chunk_by(|a, b| (&a.curve, &a.model, &a.class) == (&b.curve, &b.model, &b.class)).collect();
    let of = |kind: &str, model: &str| -> Vec<Curve> {
        curves.iter().copied().filter(|curve| curve[0].curve == kind && curve[0].model == model).collect()
    };
    // A model with only margins has no calibration, so each kind of curve has leaders of its own.
    let shown = if task.task.positive.is_some() { detail.leaders() } else { 1 };
    let leaders = |kind: &Kind| -> Vec<&String> {
        ranking.iter().filter(|model| !of(kind.curve, model).is_empty()).take(shown).collect()
    };
    let kinds = &KINDS[..if detail == Detail::Full { KINDS.len() } else { 2 }];
    let drawn = distinct(kinds.iter().flat_map(leaders));

    let mut figures = Vec::new();
    for kind in kinds {
        let leaders = leaders(kind);
        let Some(best) = leaders.first() else { continue };
        let Some(positive) = &task.task.positive else {
            figures.push(kind.by_class(best, &of(kind.curve, best)));
            continue;
        };
        let pens = drawn.iter().zip(Pen::SERIES).filter(|(model, _)| leaders.contains(model));
        let mut series: Vec<_> =
            pens.map(|(model, pen)| kind.series(model, of(kind.curve, model)[0], pen)).collect();
        let everyone = of(&format!("{}-all", kind.curve), best);
        series.extend(everyone.iter().map(|curve| kind.series("act on all", curve, Pen::REFERENCE)));
        figures.push(kind.figure(format!("{} for the class {}.", kind.title, clipped(positive, 80)), series));
    }
    let mut section = Section::new("Curves").with(figures);
    if detail == Detail::Full {
        section.add(calibration(task, &drawn)?);
    }
    Ok(section)
}

impl Kind {
    fn series(&self, label: &str, curve: Curve, pen: Pen) -> Series {
        Series::new(label, curve.iter().map(|point| (point.x, point.y)), pen, self.mark)
    }

    fn by_class(&self, model: &str, curves: &[Curve]) -> Figure {
        let series = if curves.len() <= Pen::SERIES.len() {
            curves
                .iter()
                .zip(Pen::SERIES)
                .map(|(curve, pen)| self.series(&curve[0].class, curve, pen))
                .collect()
        } else {
            let faint = |curve: &Curve| Series { mark: Mark::Line, ..self.series("", curve, Pen::CROWD) };
            curves.iter().take(MOST_CLASSES).map(faint).collect()
        };
        let which = if curves.len() > MOST_CLASSES {
            format!("of the first {MOST_CLASSES} classes")
        } else {
            "class".into()
        };
        self.figure(format!("{} of {model}: each {which} against the rest.", self.title), series)
    }

    fn figure(&self, caption: String, mut series: Vec<Series>) -> Figure {
        let diagonal = |label| Series::new(label, [(0.0, 0.0), (1.0, 1.0)], Pen::REFERENCE, Mark::Line);
        series.extend(self.diagonal.map(diagonal));
        let mut y = Axis::unit(self.axes[1]);
        if self.curve == DECISION {
            // Below zero a model does harm, and how much no longer matters.
            let most =
                series.iter().flat_map(|series| &series.points).map(|point| point.1).fold(1e-3, f64::max);
            y = Axis::over(self.axes[1], [-0.1 * most, 1.05 * most], Style::General);
            series.push(Series::new("act on none", [(0.0, 0.0), (1.0, 0.0)], Pen::AXIS, Mark::Line));
        }
        Figure::new(self.curve, caption, Plot { x: Axis::unit(self.axes[0]), y, series }.draw())
    }
}

fn calibration(task: &TaskResults, models: &[&String]) -> Result<Block> {
    let scores = task.read::<ClassScore>()?;
    let is_shown = |score: &&ClassScore| score.metric.starts_with("calibration-");
    let of_models = models.iter().flat_map(|model| scores.iter().filter(move |score| score.model == **model));
    let rows = grouped(of_models.filter(is_shown), |score| (&*score.model, &*score.class));
    let number = |scores: &[&ClassScore], metric: &str| {
        let score = scores.iter().find(|score| score.metric == metric);
        score.map(|score| Cell::number(score.value, Style::Decimals(2)))
    };
    let table =
        Table::of("calibration-slopes", "Calibration of the leading models that give probabilities.", &rows)
            .column("Model", |((model, _), _)| *model)
            .column("Class", |((_, class), _)| *class)
            .column("Slope", |(_, scores)| number(scores, "calibration-slope"))
            .column("Intercept", |(_, scores)| number(scores, "calibration-intercept"))
            .notes([
                "A calibrated model has slope 1 and intercept 0. A slope below 1 means that it is too sure.",
            ]);
    Ok(if rows.len() <= 10 { table.into() } else { Section::new("Calibration by class").with(table).into() })
}
