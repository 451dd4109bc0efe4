//! The risk from which a row is called positive.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;

/// How the threshold on the positive class's probability is set.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Threshold {
    /// At this probability.
    Risk(f64),
    /// So that this share of new positive rows is called positive, on average.
    Sensitivity(f64),
    /// So that this share of new negative rows is called negative, on average.
    Specificity(f64),
    /// Where sensitivity plus specificity is highest (Youden 1950).
    Youden,
}

impl FromStr for Threshold {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let share = |text: &str| text.trim().parse().ok().filter(|&share: &f64| share > 0.0 && share < 1.0);
        let lower_case = text.to_lowercase();
        let parsed = match lower_case.split_once('=').map(|(name, value)| (name.trim(), value)) {
            Some(("sensitivity", value)) => share(value).map(Self::Sensitivity),
            Some(("specificity", value)) => share(value).map(Self::Specificity),
            Some(_) => None,
            None if lower_case == "youden" => Some(Self::Youden),
            None => share(text).map(Self::Risk),
        };
        parsed.ok_or_else(|| {
            Error::Setting(format!(
                "the threshold is `{text}`; give a risk between 0 and 1 such as 0.1, or sensitivity=0.9, \
                 specificity=0.95 or youden"
            ))
        })
    }
}

impl Threshold {
    /// Chooses the risk from out-of-fold probabilities of positive and of negative rows. Without rows of both kinds
    /// it is a half.
    pub(super) fn choose(self, mut positives: Vec<f64>, mut negatives: Vec<f64>) -> f64 {
        positives.sort_by(f64::total_cmp);
        negatives.sort_by(|a, b| b.total_cmp(a));
        // A new row falls beyond the k-th most extreme of n with probability k / (n + 1).
        let last_kept = |risks: &[f64], target: f64| {
            let k = ((risks.len() + 1) as f64 * (1.0 - target) + 1e-9) as usize;
            risks[k.clamp(1, risks.len()) - 1]
        };
        match self {
            Self::Risk(risk) => risk,
            _ if positives.is_empty() || negatives.is_empty() => 0.5,
            Self::Sensitivity(target) => last_kept(&positives, target),
            Self::Specificity(target) => last_kept(&negatives, target).next_up(),
            Self::Youden => youden(&positives, &negatives),
        }
    }
}

/// Positives are in ascending order, and negatives in descending order. The threshold lies midway between the lowest
/// positive that it keeps and the next negative below.
fn youden(positives: &[f64], negatives: &[f64]) -> f64 {
    let false_positives = |risk: f64| negatives.partition_point(|&other| other >= risk);
    let index = |risk: f64| {
        let missed = positives.partition_point(|&other| other < risk);
        1.0 - missed as f64 / positives.len() as f64 - false_positives(risk) as f64 / negatives.len() as f64
    };
    let best = positives[numeric::argmax(&positives.iter().map(|&risk| index(risk)).collect::<Vec<_>>())];
    negatives.get(false_positives(best)).map_or(best, |below| below.midpoint(best).max(below.next_up()))
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use seed::Seed;

    use super::*;

    /// Risks are uniform, so a threshold t has the true sensitivity 1 − t and the true specificity t.
    #[test]
    fn a_target_is_met_on_average_even_with_few_rows() {
        let mut rng = Seed::new(1).rng();
        for rows in [12, 35, 200] {
            let mut mean_threshold = |threshold: Threshold| {
                let mut risks = || (0..rows).map(|_| rng.random()).collect::<Vec<f64>>();
                (0..2000).map(|_| threshold.choose(risks(), risks())).sum::<f64>() / 2000.0
            };
            let allowed = 0.897..0.903 + 1.0 / f64::from(rows);
            assert!(allowed.contains(&(1.0 - mean_threshold(Threshold::Sensitivity(0.9)))));
            assert!(allowed.contains(&mean_threshold(Threshold::Specificity(0.9))));
        }
    }

    #[test]
    fn youdens_threshold_lies_in_the_best_gap() {
        let threshold = Threshold::Youden.choose(vec![0.9, 0.15, 0.6, 0.7], vec![0.1, 0.2, 0.4, 0.3, 0.65]);
        assert_eq!(threshold, 0.5);
    }

    #[test]
    fn each_form_is_read_and_a_percentage_is_refused() {
        let read = |text: &str| text.parse::<Threshold>().ok();
        assert_eq!(read("0.1"), Some(Threshold::Risk(0.1)));
        assert_eq!(read("Sensitivity = 0.9"), Some(Threshold::Sensitivity(0.9)));
        assert_eq!(read("youden"), Some(Threshold::Youden));
        assert_eq!([read("sensitivity=90"), read("0"), read("ppv=0.5")], [None; 3]);
    }
}
