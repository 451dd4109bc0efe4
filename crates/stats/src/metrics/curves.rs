//! Curves of one class against the rest, from the first repeat: ROC, precision-recall, calibration and
//! net benefit. Each is a list of `[x, y]` in drawing order.

pub use super::recalibration::Recalibration;
use super::recalibration::Tied;
use crate::metrics::ranking::Ranking;
use crate::metrics::{Design, Predicted};

/// Points `[x, y]` in drawing order.
pub type Curve = Vec<[f64; 2]>;

/// About how many points a curve keeps.
const POINTS: usize = 100;
const CALIBRATION_BINS: usize = 10;

/// The trade between the two kinds of error as the threshold falls.
#[derive(Clone, Debug, PartialEq)]
pub struct Discrimination {
    /// Sensitivity against the false positive rate.
    pub roc: Curve,
    /// Precision against recall.
    pub precision_recall: Curve,
}

impl Discrimination {
    /// None unless the first repeat has rows of this class and of another.
    pub fn new(design: &Design, predicted: &Predicted, class: usize) -> Option<Self> {
        let ranking = Ranking::pooled(design, predicted, class, design.repeats().next()?);
        let (negatives, positives) = (ranking.negatives, ranking.positives);
        if negatives == 0.0 || positives == 0.0 {
            return None;
        }
        let filled = ranking.counts.iter().rev().filter(|&&count| count != [0, 0]);
        let called: Vec<_> = filled
            .scan([0.0; 2], |called, count| {
                *called = [called[0] + f64::from(count[0]), called[1] + f64::from(count[1])];
                Some(*called)
            })
            .collect();
        let roc = called.iter().map(|[alarms, hits]| [alarms / negatives, hits / positives]);
        let precision = called.iter().map(|[alarms, hits]| [hits / positives, hits / (hits + alarms)]);
        let start = precision.clone().take(1).map(|[_, precision]| [0.0, precision]);
        Some(Self {
            roc: thin([[0.0; 2]].into_iter().chain(roc).collect()),
            precision_recall: thin(start.chain(precision).collect()),
        })
    }
}

/// Keeps both ends, and both ends of the step at which the path passes each further share of its length.
/// A long step is so never cut short, and no dropped point lies more than that share from a kept one.
fn thin(curve: Curve) -> Curve {
    if curve.len() <= POINTS {
        return curve;
    }
    let length = |step: &[[f64; 2]]| (step[1][0] - step[0][0]).abs() + (step[1][1] - step[0][1]).abs();
    let spacing = curve.windows(2).map(length).sum::<f64>() / POINTS as f64;
    let mut kept = vec![curve[0]];
    let mut travelled = 0.0;
    for step in curve.windows(2) {
        if length(step) >= spacing {
            kept.push(step[0]);
        }
        travelled += length(step);
        if travelled >= spacing {
            kept.push(step[1]);
            travelled = 0.0;
        }
    }
    kept.extend(curve.last());
    kept.dedup();
    kept
}

/// One class's probabilities, and whether each row was of that class.
pub struct Forecasts(Vec<(f64, bool)>);

impl Forecasts {
    /// None for a model that gives only margins, or without rows.
    pub fn new(design: &Design, predicted: &Predicted, class: usize) -> Option<Self> {
        let pair = |i: usize| (predicted.scores[class][i], design.truth[i] as usize == class);
        (predicted.probabilities && !design.is_empty()).then(|| {
            let mut forecasts: Vec<_> = design.first_repeat().map(pair).collect();
            forecasts.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            Self(forecasts)
        })
    }

    /// The observed share against the mean probability, in ten bins of equal size. Equal probabilities
    /// stay in one bin.
    pub fn calibration(&self) -> Curve {
        let edge = |bin: usize| self.0[(self.0.len() - 1) * bin / CALIBRATION_BINS].0;
        let end = |bin| if bin == 0 { 0 } else { self.0.partition_point(|&(p, _)| p <= edge(bin)) };
        let bins = (0..CALIBRATION_BINS).map(|bin| &self.0[end(bin)..end(bin + 1)]);
        let means = |bin: &[(f64, bool)]| {
            [bin.iter().map(|(p, _)| p).sum::<f64>(), events(bin)].map(|sum| sum / bin.len() as f64)
        };
        bins.filter(|bin| !bin.is_empty()).map(means).collect()
    }

    /// The net benefit of acting on the rows whose probability reaches a threshold, against that
    /// threshold (Vickers and Elkin 2006).
    pub fn net_benefit(&self) -> Curve {
        let (mut passed, mut hits) = (0, events(&self.0));
        let point = |threshold: f64| {
            let end = self.0.partition_point(|&(p, _)| p < threshold);
            hits -= events(&self.0[passed..end]);
            passed = end;
            self.benefit(threshold, hits, self.0.len() - passed)
        };
        thresholds().map(point).collect()
    }

    /// The net benefit of acting on every row, for as long as that is better than acting on none.
    pub fn net_benefit_of_all(&self) -> Curve {
        let hits = events(&self.0);
        let mut curve: Curve =
            thresholds().map(|threshold| self.benefit(threshold, hits, self.0.len())).collect();
        curve.retain(|&[_, benefit]| benefit > 0.0);
        curve.push([hits / self.0.len() as f64, 0.0]);
        curve
    }

    fn benefit(&self, threshold: f64, hits: f64, called: usize) -> [f64; 2] {
        let alarms = called as f64 - hits;
        [threshold, (hits - alarms * threshold / (1.0 - threshold)) / self.0.len() as f64]
    }

    /// A logistic regression of the outcome on the log-odds (Cox 1958).
    pub fn recalibration(&self) -> Recalibration {
        // Probabilities of 0 and 1 have no log-odds, so all are kept within a millionth of the ends.
        const NEAREST: f64 = 1e-6;
        let logit = |p: f64| libm::log(p / (1.0 - p));
        let mut logits = Vec::new();
        let clamped = |p: f64| p.clamp(NEAREST, 1.0 - NEAREST);
        for tied in self.0.chunk_by(|a, b| clamped(a.0) == clamped(b.0)) {
            logits.push(Tied {
                logit: logit(clamped(tied[0].0)),
                rows: tied.len() as f64,
                events: events(tied),
            });
        }
        Recalibration::new(&logits)
    }
}

fn thresholds() -> impl Iterator<Item = f64> {
    (1..POINTS).map(|step| step as f64 / POINTS as f64)
}

fn events(forecasts: &[(f64, bool)]) -> f64 {
    forecasts.iter().filter(|(_, outcome)| *outcome).count() as f64
}
