//! The calibration slope and intercept: a logistic regression of the outcome on the forecast's log-odds.

/// Log-odds this close share one evaluation of the logistic function, at their mean. The error is of the
/// order of the width squared over 12, in the fifth decimal, and the fit takes the same time on any table.
const STEP: f64 = 1.0 / 64.0;

/// How far probabilities are from the observed frequencies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recalibration {
    /// Below 1, the probabilities are too extreme. None where the outcomes do not overlap, so that no slope fits.
    pub slope: Option<f64>,
    /// With the slope held at 1. Below 0, the probabilities are too high. None unless both outcomes occur.
    pub intercept: Option<f64>,
    /// The intercept of the line that has the fitted slope.
    pub intercept_with_slope: Option<f64>,
}

/// Rows with the same forecast.
pub(crate) struct Tied {
    pub logit: f64,
    pub rows: f64,
    pub events: f64,
}

/// All that the likelihood needs of the rows.
struct Sums {
    /// The mean log-odds and the rows of each step.
    steps: Vec<[f64; 2]>,
    events: f64,
    /// The sum of the events' log-odds.
    event_logits: f64,
}

impl Recalibration {
    /// From forecasts in ascending order.
    pub(crate) fn new(forecasts: &[Tied]) -> Self {
        let span = |occurs: fn(&&Tied) -> bool| {
            Some((forecasts.iter().find(occurs)?.logit, forecasts.iter().rfind(occurs)?.logit))
        };
        let (Some(negatives), Some(positives)) =
            (span(|tied| tied.events < tied.rows), span(|tied| tied.events > 0.0))
        else {
            return Self { slope: None, intercept: None, intercept_with_slope: None };
        };
        let overlap = positives.0 < negatives.1 && negatives.0 < positives.1;
        let sums = Sums::new(forecasts);
        let line = overlap.then(|| sums.fit(None)).flatten();
        Self {
            slope: line.map(|[_, slope]| slope),
            intercept_with_slope: line.map(|[intercept, _]| intercept),
            intercept: sums.fit(Some(1.0)).map(|[intercept, _]| intercept),
        }
    }
}

impl Sums {
    fn new(forecasts: &[Tied]) -> Self {
        // Forecasts that all lie close together need finer steps to show a slope.
        let range = forecasts[forecasts.len() - 1].logit - forecasts[0].logit;
        let index =
            |tied: &Tied| ((tied.logit - forecasts[0].logit) / (STEP * (range / 8.0).min(1.0))) as usize;
        let pool = |step: &[Tied]| {
            let rows: f64 = step.iter().map(|tied| tied.rows).sum();
            [step.iter().map(|tied| tied.rows * tied.logit).sum::<f64>() / rows, rows]
        };
        Self {
            steps: forecasts.chunk_by(|a, b| index(a) == index(b)).map(pool).collect(),
            events: forecasts.iter().map(|tied| tied.events).sum(),
            event_logits: forecasts.iter().map(|tied| tied.events * tied.logit).sum(),
        }
    }

    /// The intercept and slope that maximise the likelihood, by Newton's method.
    fn fit(&self, fixed_slope: Option<f64>) -> Option<[f64; 2]> {
        const MAX_ITERATIONS: usize = 100;
        let (mut intercept, mut slope) = (0.0, fixed_slope.unwrap_or(0.0));
        for _ in 0..MAX_ITERATIONS {
            let [mut g0, mut g1] = [self.events, self.event_logits];
            let [mut h00, mut h01, mut h11] = [0.0; 3];
            for &[x, rows] in &self.steps {
                let p = 1.0 / (1.0 + libm::exp(-intercept - slope * x));
                let (expected, weight) = (rows * p, rows * p * (1.0 - p));
                [g0, g1] = [g0 - expected, g1 - expected * x];
                [h00, h01, h11] = [h00 + weight, h01 + weight * x, h11 + weight * x * x];
            }
            let determinant = h00 * h11 - h01 * h01;
            let change = match fixed_slope {
                Some(_) => [g0 / h00, 0.0],
                None => [(h11 * g0 - h01 * g1) / determinant, (h00 * g1 - h01 * g0) / determinant],
            };
            // Far from the answer the likelihood is nearly linear in the intercept, and a full step overshoots.
            let damping = (1.0 / change[0].abs()).min(1.0);
            (intercept, slope) = (intercept + damping * change[0], slope + damping * change[1]);
            // The error that remains is about the square of the change.
            if change.iter().all(|change| change.abs() < 1e-4) {
                return Some([intercept, slope]);
            }
        }
        None
    }
}
