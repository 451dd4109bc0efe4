//! Curves of one class against the rest: ROC, precision-recall, calibration and net benefit. Each is a list of
//! `[x, y]` in drawing order, and averages the folds and repeats just as its metric does, so that the two agree.

pub use super::recalibration::Recalibration;
use super::recalibration::Tied;
use crate::logistic::{Regression, Wald, expit};
use crate::metrics::ranking::Ranking;
use crate::metrics::{Design, Metric, Predicted};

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
    /// None unless some rows of this class and of another were ranked together.
    pub fn new(design: &Design, predicted: &Predicted, class: usize) -> Option<Self> {
        let has_pairs = |ranking: &Ranking| ranking.positives > 0.0 && ranking.negatives > 0.0;
        let folds: Vec<_> =
            Ranking::for_auc(design, predicted, class).into_iter().filter(has_pairs).collect();
        let repeats = design.repeats().map(|folds| Ranking::pooled(design, predicted, class, folds));
        let repeats: Vec<_> = repeats.filter(has_pairs).map(|ranking| precision_recall(&ranking)).collect();
        (!folds.is_empty())
            .then(|| Self { roc: thin(mean_roc(&folds)), precision_recall: thin(mean_precision(repeats)) })
    }
}

/// The false alarms and the hits above each threshold, from the highest down.
fn called(ranking: &Ranking) -> impl Iterator<Item = [f64; 2]> {
    let filled = ranking.counts.iter().rev().filter(|&&count| count != [0, 0]);
    filled.scan([0.0; 2], |called, count| {
        *called = [called[0] + f64::from(count[0]), called[1] + f64::from(count[1])];
        Some(*called)
    })
}

/// The mean sensitivity at each false positive rate. Each ranking counts as much as it has pairs of rows, so that
/// the area is the AUC.
fn mean_roc(rankings: &[Ranking]) -> Curve {
    /// At a false positive rate the curve jumps, or, where scores tie, changes its slope.
    struct Change {
        at: f64,
        jump: f64,
        slope: f64,
    }
    let pairs: f64 = rankings.iter().map(|ranking| ranking.positives * ranking.negatives).sum();
    let mut changes = Vec::new();
    for ranking in rankings {
        let mut before = [0.0; 2];
        for after in called(ranking) {
            let [from, to] = [before[0], after[0]].map(|alarms| alarms / ranking.negatives);
            let rise = (after[1] - before[1]) * ranking.negatives / pairs;
            if from == to {
                changes.push(Change { at: from, jump: rise, slope: 0.0 });
            } else {
                let slope = rise / (to - from);
                changes.extend([
                    Change { at: from, jump: 0.0, slope },
                    Change { at: to, jump: 0.0, slope: -slope },
                ]);
            }
            before = after;
        }
    }
    changes.sort_by(|a, b| a.at.total_cmp(&b.at));

    let (mut curve, mut slope) = (vec![[0.0; 2]], 0.0);
    for together in changes.chunk_by(|a, b| a.at == b.at) {
        let (at, [x, y]) = (together[0].at, curve[curve.len() - 1]);
        let reached = (y + f64::max(slope, 0.0) * (at - x)).min(1.0);
        let jump: f64 = together.iter().map(|change| change.jump).sum();
        curve.extend([[at, reached], [at, (reached + jump).min(1.0)]]);
        slope += together.iter().map(|change| change.slope).sum::<f64>();
    }
    curve.dedup();
    // The sums end within rounding of this.
    curve.pop();
    curve.push([1.0; 2]);
    curve
}

fn precision_recall(ranking: &Ranking) -> Curve {
    let mut curve: Curve =
        called(ranking).map(|[alarms, hits]| [hits / ranking.positives, hits / (hits + alarms)]).collect();
    curve.insert(0, [0.0, curve[0][1]]);
    curve
}

/// The repeats' mean precision on first reaching each recall.
fn mean_precision(mut curves: Vec<Curve>) -> Curve {
    if curves.len() == 1 {
        return curves.remove(0);
    }
    let point = |recall: f64| {
        let precision = |curve: &Curve| curve[curve.partition_point(|point| point[0] < recall.max(1e-12))][1];
        [recall, curves.iter().map(precision).sum::<f64>() / curves.len() as f64]
    };
    (0..POINTS).map(|step| point(step as f64 / (POINTS - 1) as f64)).collect()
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
            let mut forecasts: Vec<_> = (0..design.len()).map(pair).collect();
            forecasts.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            Self(forecasts)
        })
    }

    /// The observed share against the mean probability, in ten bins of equal size. Equal probabilities
    /// stay in one bin.
    pub fn calibration(&self) -> Curve {
        let mut rest = &self.0[..];
        let bins = self
            .bin_tops()
            .into_iter()
            .filter_map(move |top| rest.split_off(..rest.partition_point(|&(p, _)| p <= top)));
        let means = |bin: &[(f64, bool)]| {
            [bin.iter().map(|(p, _)| p).sum::<f64>(), events(bin)].map(|sum| sum / bin.len() as f64)
        };
        bins.map(means).collect()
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

    /// The greatest probability in each bin of the calibration curve.
    fn bin_tops(&self) -> Vec<f64> {
        let mut tops: Vec<f64> =
            (1..=CALIBRATION_BINS).map(|bin| self.0[(self.0.len() - 1) * bin / CALIBRATION_BINS].0).collect();
        tops.dedup();
        tops
    }

    /// A logistic regression of the outcome on the log-odds (Cox 1958).
    pub fn recalibration(&self) -> Recalibration {
        let mut logits = Vec::new();

        for tied in self.0.chunk_by(|a, b| clamped(a.0) == clamped(b.0)) {
            logits.push(Tied { logit: logit(tied[0].0), rows: tied.len() as f64, events: events(tied) });
        }
        Recalibration::new(&logits)
    }
}

/// How sure a model's calibration is. The design's units count as independent, and its repeats do not.
#[derive(Clone, Debug, PartialEq)]
pub struct CalibrationIntervals {
    /// Of the observed share at each point of [`Forecasts::calibration`].
    pub bins: Vec<Option<[f64; 2]>>,
    /// Of the calibration slope.
    pub slope: Option<[f64; 2]>,
    /// Of the calibration intercept.
    pub intercept: Option<[f64; 2]>,
}

impl CalibrationIntervals {
    /// Makes the intervals of `forecasts`, which are those of the same design, predictions and class.
    pub fn new(
        forecasts: &Forecasts,
        design: &Design,
        predicted: &Predicted,
        class: usize,
        alpha: f64,
    ) -> Self {
        let (risks, tops) = (&predicted.scores[class], forecasts.bin_tops());
        let outcomes: Vec<bool> = design.truth.iter().map(|&truth| truth as usize == class).collect();
        let mut bins = vec![Vec::new(); tops.len()];
        risks.iter().zip(0..).for_each(|(&risk, i)| bins[tops.partition_point(|&top| top < risk)].push(i));
        let of_bin = |indices: &Vec<u32>| {
            let units = design.take(indices).units;
            let share =
                units.mean(&indices.iter().map(|&i| f64::from(outcomes[i as usize])).collect::<Vec<_>>());
            // The outcomes were observed, so no training adds to their variance.
            units
                .confidence(alpha)
                .interval(Metric::ACCURACY, super::Score { training_variance: 0.0, ..share.score })
        };

        let terms = [vec![1.0; risks.len()], risks.iter().map(|&risk| logit(risk)).collect()];
        let clusters = design.units.are_clustered().then_some(&design.units.of_prediction[..]);
        let estimates = |free: usize, line: [f64; 2]| -> Vec<Option<Wald>> {
            let fitted: Vec<f64> = terms[1].iter().map(|logit| expit(line[0] + line[1] * logit)).collect();
            Regression { terms: &terms[..free], outcomes: &outcomes, clusters }.at(&line[..free], &fitted)
        };
        let Recalibration { slope, intercept, intercept_with_slope } = forecasts.recalibration();
        let slope = intercept_with_slope.zip(slope).and_then(|line| estimates(2, line.into())[1]);
        let intercept = intercept.and_then(|intercept| estimates(1, [intercept, 1.0])[0]);
        Self {
            bins: bins.iter().map(of_bin).collect(),
            slope: slope.map(|wald| wald.interval(alpha)),
            intercept: intercept.map(|wald| wald.interval(alpha)),
        }
    }
}

/// Probabilities of 0 and 1 have no log-odds, so all are kept within a millionth of the ends.
fn clamped(p: f64) -> f64 {
    p.clamp(1e-6, 1.0 - 1e-6)
}

fn logit(p: f64) -> f64 {
    libm::log(clamped(p) / (1.0 - clamped(p)))
}

fn thresholds() -> impl Iterator<Item = f64> {
    (1..POINTS).map(|step| step as f64 / POINTS as f64)
}

fn events(forecasts: &[(f64, bool)]) -> f64 {
    forecasts.iter().filter(|(_, outcome)| *outcome).count() as f64
}
