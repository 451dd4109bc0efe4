//! A saved model: what it holds, its file, and its predictions for new rows.

mod file;
mod format_1;
mod output;
mod predictor;
mod rows;

use error::{Error, Result};
pub use file::FORMAT;
use frame::Transform;
use frame::schema::InputColumn;
use frame::sequences::SequenceLayout;
use learn::compose::Calibration;
use learn::{Features, Prediction, Trained};
pub use output::{Format, Summary};
use pipeline::Reading;
pub use predictor::{Predictor, Seen};
pub use rows::NewRows;
use serde::{Deserialize, Serialize};

/// Everything that stands between a user's file and a prediction. A field that is added later needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedModel {
    pub task: String,
    pub model: String,
    pub classes: Vec<String>,
    /// The overrides with which the training table was read.
    pub reading: Reading,
    /// The input schema: the columns that new rows must bring, the identifiers, and those that are ignored.
    #[serde(default)]
    pub columns: Vec<InputColumn>,
    /// Set where new rows come as a long table.
    pub sequences: Option<SequenceLayout>,
    pub transforms: Vec<Transform>,
    /// The columns of the features, after the transforms.
    pub predictors: Vec<Predictor>,
    pub trained: Trained,
    /// Format 1 turned margins into probabilities here. Later models hold their calibration in `trained`.
    pub calibration: Option<Calibration>,
}

impl SavedModel {
    /// Returns the predicted classes, with a probability for each class as the scores.
    pub fn predict(&self, features: Features) -> Result<Prediction> {
        let mut prediction = self.trained.predict(features).map_err(Error::failed)?;
        if let Some(calibration) = &self.calibration {
            calibration.apply(&mut prediction.scores);
        }
        Ok(prediction)
    }
}

#[cfg(test)]
mod tests;
