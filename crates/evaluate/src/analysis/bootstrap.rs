//! Bootstrap intervals: of each sample's mean or metric, and of the difference within each pair.

use artifact::records::Comparison;
use error::Result;
use stats::bootstrap::{Bootstrap, DRAWS};
use stats::metrics::{Design, Predicted, Scorer};
use stats::{Effect, Undefined};

use super::labels::Classes;
use super::stratum::Stratum;
use crate::comparisons::catalogue::TestSettings;
use crate::comparisons::rows::{Numbers, effect_row, measuring, row};

pub(super) fn of_means(samples: &Numbers, settings: TestSettings) -> Vec<Comparison> {
    let mean = |sample: &[f64], units: &[u32]| {
        let values = units.iter().map(|&unit| sample[unit as usize]).filter(|value| !value.is_nan());
        let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
        (count > 0.0).then(|| sum / count)
    };
    intervals(samples, ["mean", "mean difference"], |compared, name| {
        let has_value = |&unit: &u32| compared.iter().any(|sample| !sample[unit as usize].is_nan());
        let units: Vec<_> = (0..compared[0].len() as u32).filter(has_value).collect();
        let statistic = |drawn: &[u32]| {
            let drawn: Vec<_> = drawn.iter().map(|&position| units[position as usize]).collect();
            contrast(compared, |sample| mean(sample, &drawn))
        };
        interval(&Bootstrap::of_rows(units.len()), units.len(), name, statistic, settings)
    })
}

/// The stratum has a prediction, or a score, in every cell.
pub(super) fn of_metric(stratum: Stratum, classes: &Classes) -> Result<Vec<Comparison>> {
    let (metric, truth, samples) =
        (stratum.data.metric, stratum.take(&classes.codes), stratum.columns(|values| values));
    let probabilities = samples.values.iter().flatten().all(|score| (0.0..=1.0).contains(score));
    if !metric.uses_labels() {
        classes.require_two()?;
    }
    let positive = (classes.names.len() == 2).then_some(classes.positive);
    let score = |column: &[f64], rows: &[u32]| {
        let values = rows.iter().map(|&row| column[row as usize]);
        let predicted = if metric.uses_labels() {
            Predicted { labels: values.map(|class| class as u32).collect(), ..Predicted::default() }
        } else {
            let mut scores = vec![values.clone().map(|score| 1.0 - score).collect(), values.collect()];
            scores.swap(1, classes.positive);
            Predicted { labels: vec![0; rows.len()], scores, probabilities }
        };
        // One more class takes the predictions that name none of the truth's.
        let count =
            classes.names.len() + usize::from(predicted.labels.contains(&(classes.names.len() as u32)));
        let design = Design::single(count, positive, rows.iter().map(|&row| truth[row as usize]).collect());
        Scorer::new(&design, &predicted).value(metric).ok()
    };
    let subjects = stratum.subjects();
    let bootstrap =
        subjects.as_deref().map_or_else(|| Bootstrap::of_rows(truth.len()), Bootstrap::of_subjects);
    let rows = intervals(&samples, [metric.label, "difference"], |compared, name| {
        let statistic = |rows: &[u32]| contrast(compared, |column| score(column, rows));
        interval(&bootstrap, truth.len(), name, statistic, stratum.settings)
    });
    Ok(measuring(stratum.noting(rows, "drawn by subject"), metric.name))
}

/// A row for each sample alone, then for each pair.
fn intervals(
    samples: &Numbers,
    [alone, paired]: [&'static str; 2],
    estimate: impl Fn(&[&[f64]], &'static str) -> Comparison + Sync,
) -> Vec<Comparison> {
    let each = samples.names.iter().zip(&samples.values);
    let singles =
        each.map(|(name, sample)| Comparison { a: Some(name.clone()), ..estimate(&[sample], alone) });
    singles.chain(samples.pairs(|a, b| estimate(&[a, b], paired))).collect()
}

/// One sample's statistic, or the first's minus the second's.
fn contrast(compared: &[&[f64]], statistic: impl Fn(&[f64]) -> Option<f64>) -> Option<f64> {
    Some(statistic(compared[0])? - compared.get(1).map_or(Some(0.0), |second| statistic(second))?)
}

fn interval(
    bootstrap: &Bootstrap,
    n: usize,
    name: &'static str,
    statistic: impl Fn(&[u32]) -> Option<f64> + Sync,
    settings: TestSettings,
) -> Comparison {
    let effect = || {
        let interval = Some(bootstrap.interval(&statistic, settings.alpha, settings.seed)?);
        let value = statistic(&(0..n as u32).collect::<Vec<_>>()).expect("the bootstrap found a value");
        Ok::<_, Undefined>(Effect { name, value, interval })
    };
    effect()
        .map_or_else(|reason| row(Err(reason)), |effect| effect_row(n, effect, format!("BCa, {DRAWS} draws")))
}
