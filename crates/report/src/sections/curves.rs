//! ROC, precision-recall, calibration and decision curves of the leading models.

use std::collections::HashMap;

use artifact::records::{ClassScore, CurvePoint};
use error::Result;

use super::Detail;
use crate::document::{Block, Cell, Figure, Section, Table};
use crate::figure::{Axis, Mark, Pen, Plot, Series};
use crate::results::{TaskResults, TestRows};
use crate::words::{Interval, Style, clipped};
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
const MAX_CLASSES: usize = 60;

/// The points of one model's curve for one class.
type Curve<'a> = &'a [CurvePoint];

pub fn section(task: &TaskResults) -> Result<Section> {
    on(task, TestRows::HeldOut)
}

pub fn on(task: &TaskResults, tested: TestRows) -> Result<Section> {
    let (points, ranking, detail) =
        (task.read_on::<CurvePoint>(tested)?, task.ranking()?, task.results.detail);
    let curves: Vec<Curve> =
        points.chunk_by(|a, b| (&a.curve, &a.model, &a.class) == (&b.curve, &b.model, &b.class)).collect();
    let of = |kind: &str, model: &str| -> Vec<Curve> {
        curves.iter().copied().filter(|curve| curve[0].curve == kind && curve[0].model == model).collect()
    };
    // A model with only margins has no calibration, so each kind of curve has leaders of its own.
    let shown = if task.task.positive.is_some() { detail.leaders() } else { 1 };
    let featured = task.featured()?;
    let leaders = |kind: &Kind| -> Vec<&String> {
        let has_curve = ranking.iter().filter(|model| !of(kind.curve, model).is_empty()).enumerate();
        has_curve
            .filter(|(rank, model)| *rank < shown || (shown > 1 && featured.contains(model)))
            .map(|(_, model)| model)
            .collect()
    };
    let scores = task.read_on::<ClassScore>(tested)?;
    let kinds = &KINDS[..if detail == Detail::Full { KINDS.len() } else { 2 }];
    let drawn = distinct(kinds.iter().flat_map(leaders));

    let mut figures = Vec::new();
    for kind in kinds {
        let leaders = leaders(kind);
        let Some(best) = leaders.first() else { continue };
        let Some(positive) = &task.task.positive else {
            figures.push(kind.by_class(best, of(kind.curve, best), &scores, tested));
            continue;
        };
        let pens = drawn.iter().zip((0..).map(Pen::nth)).filter(|(model, _)| leaders.contains(model));
        let mut series: Vec<_> =
            pens.map(|(model, pen)| kind.series(model, of(kind.curve, model)[0], pen)).collect();
        let intervals =
            of(kind.curve, best)[0].iter().filter_map(|point| Some((point.x, point.low?, point.high?)));
        let pen = series[0].pen;
        let whiskers: Vec<_> = intervals.map(|(x, low, high)| Series::whisker(x, low, high, pen)).collect();
        let bars = if whiskers.is_empty() {
            String::new()
        } else {
            format!(" Bars are the {}s of {best}.", task.results.interval())
        };
        series.extend(whiskers);
        let everyone = of(&format!("{}-all", kind.curve), best);
        series.extend(everyone.iter().map(|curve| kind.series("act on all", curve, Pen::REFERENCE)));
        figures.push(kind.figure(
            format!("{} for the class {}, on {}.{bars}", kind.title, clipped(positive, 80), tested.name()),
            series,
        ));
    }
    let mut section = Section::new("Curves").with(figures);
    if detail == Detail::Full {
        section.add(calibration(task, &drawn, tested)?);
    }
    Ok(section)
}

impl Kind {
    fn series(&self, label: &str, curve: Curve, pen: Pen) -> Series {
        Series::new(label, curve.iter().map(|point| (point.x, point.y)), pen, self.mark)
    }

    /// Where classes are too many for each to have a pen, only those with the lowest AUC are named.
    fn by_class(
        &self,
        model: &str,
        mut curves: Vec<Curve>,
        scores: &[ClassScore],
        tested: TestRows,
    ) -> Figure {
        let mut caption =
            format!("{} of {model} on {}: each class against the rest.", self.title, tested.name());
        let mut named = curves.len();
        if named > Pen::DISTINCT {
            let aucs = scores.iter().filter(|score| score.model == model && score.metric == "auc");
            let aucs: HashMap<_, _> = aucs.filter_map(|score| Some((&score.class, score.value?))).collect();
            let auc = |curve: &Curve| aucs.get(&curve[0].class).copied().unwrap_or(1.0);
            curves.sort_by(|a, b| auc(a).total_cmp(&auc(b)));
            curves.truncate(MAX_CLASSES);
            named = Pen::SERIES.len();
            caption += &format!(
                " The {named} with the lowest AUC are named, and the next {} are grey.",
                curves.len() - named
            );
        }
        let line = |(index, curve): (usize, &Curve)| match index < named {
            true => self.series(&curve[0].class, curve, Pen::nth(index)),
            false => Series { mark: Mark::Line, ..self.series("", curve, Pen::BACKGROUND) },
        };
        self.figure(caption, curves.iter().enumerate().map(line).collect())
    }

    /// The axes of risk end where the risks do.
    fn figure(&self, caption: String, mut series: Vec<Series>) -> Figure {
        let points = || series.iter().flat_map(|series| &series.points);
        let up_to = |label: &str, top: f64| Axis::over(label, [0.0, top.min(1.0)], Style::General).rounded();
        let [x_label, y_label] = self.axes;
        let (x, y) = match self.curve {
            DECISION => {
                // Below zero a model does harm, and how much no longer matters.
                let most = points().map(|point| point.1).fold(1e-3, f64::max);
                let last_useful =
                    points().filter(|point| point.1 > 0.05 * most).map(|point| point.0).fold(0.04, f64::max);
                (
                    up_to(x_label, 1.1 * last_useful),
                    Axis::over(y_label, [-0.1 * most, 1.05 * most], Style::General),
                )
            }
            "calibration" => {
                let top = points().map(|point| point.0.max(point.1)).fold(1e-3, f64::max);
                (up_to(x_label, top), up_to(y_label, top))
            }
            _ => (Axis::unit(x_label), Axis::unit(y_label)),
        };
        let diagonal = |label| Series::new(label, [(0.0, 0.0), (1.0, 1.0)], Pen::REFERENCE, Mark::Line);
        series.extend(self.diagonal.map(diagonal));
        if self.curve == DECISION {
            series.push(Series::new("act on none", [(0.0, 0.0), (1.0, 0.0)], Pen::AXIS, Mark::Line));
        }
        Figure::new(self.curve, caption, Plot { x, y, series }.draw())
    }
}

fn calibration(task: &TaskResults, models: &[&String], tested: TestRows) -> Result<Block> {
    let scores = task.read_on::<ClassScore>(tested)?;
    let is_shown = |score: &&ClassScore| score.metric.starts_with("calibration-");
    let of_models = models.iter().flat_map(|model| scores.iter().filter(move |score| score.model == **model));
    let rows = grouped(of_models.filter(is_shown), |score| (&*score.model, &*score.class));
    let estimate = |scores: &[&ClassScore], metric: &str| {
        let score = scores.iter().find(|score| score.metric == metric);
        score.map(|score| Interval::new(score.value, score.low, score.high)).unwrap_or_default()
    };
    let (interval, style) = (task.results.interval(), Style::Decimals(2));
    let caption = format!("Calibration on {}, of the leading models that give probabilities.", tested.name());
    let mut table = Table::of("calibration-slopes", caption, &rows)
        .column("Model", |((model, _), _)| *model)
        .column("Class", |((_, class), _)| *class);
    for (heading, metric) in [("Slope", "calibration-slope"), ("Intercept", "calibration-intercept")] {
        table = table
            .column(heading, |(_, scores)| Cell::number(estimate(scores, metric).value, style))
            .column(&format!("{heading}'s {interval}"), |(_, scores)| {
                Cell::range(estimate(scores, metric), style)
            });
    }
    let table = table.notes([
        "A calibrated model has slope 1 and intercept 0. A slope below 1 means that it is too sure, and an intercept \
         below 0, which is fitted with the slope held at 1, that its probabilities are too high.",
    ]);
    Ok(if rows.len() <= 10 { table.into() } else { Section::new("Calibration by class").with(table).into() })
}
