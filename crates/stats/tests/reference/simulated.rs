//! Small synthetic designs and predictions, for the tests of metrics and of the verdict.

use rand::RngExt;
use seed::Seed;
use stats::metrics::{Design, Fold, Predicted};

/// Two classes. Fold f tests the rows whose number leaves f when divided by `folds`, in every repeat.
pub fn design(labels: &[u32], subjects: Option<&[u32]>, folds: usize, repeats: usize) -> Design {
    let (mut rows, mut splits) = (Vec::new(), Vec::new());
    for (repeat, fold) in (0..repeats).flat_map(|repeat| (0..folds).map(move |fold| (repeat, fold))) {
        let (test, train): (Vec<_>, Vec<_>) = (0..labels.len()).partition(|row| row % folds == fold);
        let prior = train.iter().map(|&row| f64::from(labels[row])).sum::<f64>() / train.len() as f64;
        splits.push(Fold {
            repeat,
            range: rows.len()..rows.len() + test.len(),
            priors: vec![1.0 - prior, prior],
        });
        rows.extend(test.into_iter().map(|row| row as u32));
    }
    Design::new(2, Some(1), rows.iter().map(|&row| labels[row as usize]).collect(), rows, subjects, splits)
}

/// From each prediction's probability of class 1.
pub fn forecast(p: impl IntoIterator<Item = f64>) -> Predicted {
    let p: Vec<_> = p.into_iter().collect();
    Predicted {
        labels: p.iter().map(|&p| u32::from(p > 0.5)).collect(),
        scores: vec![p.iter().map(|p| 1.0 - p).collect(), p],
        probabilities: true,
    }
}

/// The model that knows only each fold's prior.
pub fn majority(design: &Design) -> Predicted {
    forecast(design.folds.iter().flat_map(|fold| fold.range.clone().map(|_| fold.priors[1])))
}

/// A model that is right on each row with this probability, and says the same of it in every repeat.
pub fn right_with(accuracy: f64, design: &Design, seed: Seed) -> Predicted {
    forecast(design.rows.iter().zip(&design.truth).map(|(&row, &truth)| {
        let mut rng = seed.nth(row as usize).rng();
        let says_one = rng.random_bool(accuracy) == (truth == 1);
        (f64::from(u8::from(says_one)) + rng.random_range(0.01..0.99)) / 2.0
    }))
}

/// Every `period`-th row is of class 1.
pub fn labels(rows: usize, period: usize) -> Vec<u32> {
    (0..rows).map(|row| u32::from(row % period == 0)).collect()
}
