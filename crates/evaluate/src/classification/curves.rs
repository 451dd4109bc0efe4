//! The points of the report's curves, and the calibration slopes and intercepts that go with them.

use artifact::records::{ClassScore, CurvePoint};
use rayon::prelude::*;
use stats::metrics::Predicted;
use stats::metrics::curves::{CalibrationIntervals, Curve, Discrimination, Forecasts};

use super::classes::class_score;
use crate::out_of_fold::OutOfFold;

/// With two classes every model gets its ROC and precision-recall curves. The rest is for the leading models.
pub(crate) fn draw(set: &OutOfFold, leading: &[usize], alpha: f64) -> (Vec<CurvePoint>, Vec<ClassScore>) {
    let classes = set.design.scored_classes();
    let models = set.predictions().filter(|(model, _)| classes.len() == 1 || leading.contains(model));
    let models = models.filter(|(_, predicted)| !predicted.scores.is_empty());
    let jobs: Vec<_> = models.flat_map(|model| classes.iter().map(move |&class| (model, class))).collect();
    let drawn = jobs.into_par_iter().map(|((model, predicted), class)| {
        let of_class = OfClass { set, model, predicted, class };
        let mut points = Vec::new();
        if let Some(Discrimination { roc, precision_recall }) =
            Discrimination::new(&set.design, predicted, class)
        {
            points =
                [of_class.points("roc", roc), of_class.points("precision-recall", precision_recall)].concat();
        }
        let (of_risks, scores) =
            leading.contains(&model).then(|| of_class.of_risks(alpha)).flatten().unwrap_or_default();
        ([points, of_risks].concat(), scores)
    });
    let (points, scores): (Vec<_>, Vec<_>) = drawn.unzip();
    (points.concat(), scores.concat())
}

/// One model's predictions of one class against the rest.
struct OfClass<'a> {
    set: &'a OutOfFold<'a>,
    model: usize,
    predicted: &'a Predicted,
    class: usize,
}

impl OfClass<'_> {
    /// The calibration and decision curves, and the calibration slope and intercept. None without probabilities.
    fn of_risks(&self, alpha: f64) -> Option<(Vec<CurvePoint>, Vec<ClassScore>)> {
        let Self { set, model, predicted, class } = *self;
        let forecasts = Forecasts::new(&set.design, predicted, class)?;
        let intervals = set
            .design
            .positive
            .map(|_| CalibrationIntervals::new(&forecasts, &set.design, predicted, class, alpha));

        let mut points = self.points("calibration", forecasts.calibration());
        for (point, interval) in points.iter_mut().zip(intervals.iter().flat_map(|intervals| &intervals.bins))
        {
            (point.low, point.high) = interval.map(Into::into).unzip();
        }
        points.extend(self.points("decision", forecasts.net_benefit()));
        points.extend(self.points("decision-all", forecasts.net_benefit_of_all()));

        let score = |metric: &str, value: Option<f64>, interval: Option<[f64; 2]>| {
            let (low, high) = interval.map(Into::into).unzip();
            ClassScore { low, high, ..class_score(set, model, class, metric, value) }
        };
        let line = forecasts.recalibration();
        let scores = vec![
            score("calibration-slope", line.slope, intervals.as_ref().and_then(|intervals| intervals.slope)),
            score(
                "calibration-intercept",
                line.intercept,
                intervals.as_ref().and_then(|intervals| intervals.intercept),
            ),
        ];
        Some((points, scores))
    }

    fn points(&self, name: &str, curve: Curve) -> Vec<CurvePoint> {
        let point = |[x, y]: [f64; 2]| CurvePoint {
            task: self.set.task.task.clone(),
            model: self.set.name(self.model).into(),
            curve: name.into(),
            class: self.set.task.classes[self.class].clone(),
            x,
            y,
            low: None,
            high: None,
        };
        curve.into_iter().map(point).collect()
    }
}
