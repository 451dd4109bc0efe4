//! What one prediction's probabilities cost.

use super::Predicted;

/// A probability of zero counts as the machine's epsilon, as in scikit-learn.
pub(super) fn log_loss(predicted: &Predicted, i: usize, truth: usize) -> f64 {
    -libm::log(predicted.scores[truth][i].clamp(f64::EPSILON, 1.0 - f64::EPSILON))
}

/// The squared error summed over the classes, and halved where there are two, as in scikit-learn.
pub(super) fn brier(predicted: &Predicted, i: usize, truth: usize) -> f64 {
    let error = |(class, scores): (usize, &Vec<f64>)| scores[i] - f64::from(u8::from(class == truth));
    let sum: f64 = predicted.scores.iter().enumerate().map(error).map(|error| error * error).sum();
    if predicted.scores.len() == 2 { sum / 2.0 } else { sum }
}
