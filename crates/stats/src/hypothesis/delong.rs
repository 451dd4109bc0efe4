//! DeLong, DeLong and Clarke-Pearson's (1988) test of two AUCs on the same rows, by Sun and Xu's
//! (2014) midranks.

use super::means::ratio;
use super::outcome::require;
use crate::describe::Ranks;
use crate::distribution::{normal_critical, normal_tail};
use crate::{Effect, Outcome, Tested, Undefined};

/// An AUC, and each row's part in its error.
#[derive(Clone, Debug, PartialEq)]
pub struct Placements {
    auc: f64,
    /// Scaled so that their squares sum to the AUC's variance.
    deviations: Vec<f64>,
}

impl Placements {
    /// The area under the ROC curve.
    pub fn auc(&self) -> f64 {
        self.auc
    }

    /// From each fold's scores of its positive rows and of its negative rows. Pairs are counted within
    /// folds, as different fits score on different scales. A fold needs two rows of each class to count.
    pub fn new(folds: &[[Vec<f64>; 2]]) -> Result<Self, Undefined> {
        let folds: Vec<_> = folds.iter().filter(|fold| fold.iter().all(|class| class.len() > 1)).collect();
        require(!folds.is_empty(), "it needs at least 2 rows of each class that one fit scored")?;
        let pairs = |[positive, negative]: &[Vec<f64>; 2]| (positive.len() * negative.len()) as f64;
        let all_pairs: f64 = folds.iter().map(|fold| pairs(fold)).sum();
        let (mut wins, mut deviations) = (0.0, Vec::new());
        for fold in folds {
            let pooled = Ranks::of(&fold.concat()).ranks;
            let (positive, negative) = pooled.split_at(fold[0].len());
            // A row's pooled rank less its rank in its class counts the other class's rows below it.
            let below = |pooled: &[f64], scores: &[f64]| -> Vec<f64> {
                pooled.iter().zip(Ranks::of(scores).ranks).map(|(pooled, own)| pooled - own).collect()
            };
            let classes = [below(positive, &fold[0]), below(negative, &fold[1])];
            wins += classes[0].iter().sum::<f64>();
            for class in classes {
                let n = class.len() as f64;
                let (mean, scale) = (class.iter().sum::<f64>() / n, (n / (n - 1.0)).sqrt() / all_pairs);
                deviations.extend(class.iter().map(|count| (count - mean) * scale));
            }
        }
        Ok(Self { auc: wins / all_pairs, deviations })
    }
}

/// Tests the difference between two AUCs, from scores of the same rows in the same order.
pub fn delong(a: &Placements, b: &Placements, alpha: f64) -> Tested {
    let difference = a.auc - b.auc;
    let error = a.deviations.iter().zip(&b.deviations).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt();
    require(error >= 1e-13 * difference.abs(), "the difference never varies, so its error is unknown")?;
    let z = ratio(difference, error);
    let effect = Effect::around("AUC difference", difference, normal_critical(alpha) * error);
    let method = format!("DeLong's z; the AUCs are {:.4} and {:.4}", a.auc, b.auc);
    Ok(Outcome::new(a.deviations.len(), z, normal_tail(z.abs()).doubled(), effect, method))
}
