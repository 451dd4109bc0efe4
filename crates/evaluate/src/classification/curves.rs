//! The points of the report's curves, and the calibration slopes and intercepts that go with them.

use artifact::records::{ClassScore, CurvePoint};
use rayon::prelude::*;
use stats::metrics::curves::{Curve, Discrimination, Forecasts, Recalibration};

use super::classes::class_score;
use crate::out_of_fold::OutOfFold;

/// With two classes every model gets its ROC and precision-recall curves. The rest is for the leading models.
pub(crate) fn draw(main: &OutOfFold, leading: &[usize]) -> (Vec<CurvePoint>, Vec<ClassScore>) {
    let classes = main.design.scored_classes();
    let models = main.predictions().filter(|(model, _)| classes.len() == 1 || leading.contains(model));
    let models = models.filter(|(_, predicted)| !predicted.scores.is_empty());
    let jobs: Vec<_> = models.flat_map(|model| classes.iter().map(move |&class| (model, class))).collect();
    let drawn = jobs.into_par_iter().map(|((model, predicted), class)| {
        let (mut curves, mut scores) = (Vec::new(), Vec::new());
        if let Some(Discrimination { roc, precision_recall }) =
            Discrimination::new(&main.design, predicted, class)
        {
            curves.extend([("roc", roc), ("precision-recall", precision_recall)]);
        }
        if leading.contains(&model)
            && let Some(forecasts) = Forecasts::new(&main.design, predicted, class)
        {
            curves.push(("calibration", forecasts.calibration()));
            curves.push(("decision", forecasts.net_benefit()));
            curves.push(("decision-all", forecasts.net_benefit_of_all()));
            let Recalibration { slope, intercept } = forecasts.recalibration();
            scores.push(class_score(main, model, class, "calibration-slope", slope));
            scores.push(class_score(main, model, class, "calibration-intercept", intercept));
        }
        (points(main, model, class, curves), scores)
    });
    let (points, scores): (Vec<_>, Vec<_>) = drawn.unzip();
    (points.into_iter().flatten().collect(), scores.concat())
}

fn points(main: &OutOfFold, model: usize, class: usize, curves: Vec<(&str, Curve)>) -> Vec<CurvePoint> {
    let point = |curve: &str, [x, y]: [f64; 2]| CurvePoint {
        task: main.task.task.clone(),
        model: main.name(model).into(),
        curve: curve.into(),
        class: main.task.classes[class].clone(),
        x,
        y,
    };
    curves.into_iter().flat_map(|(name, curve)| curve.into_iter().map(move |at| point(name, at))).collect()
}
