//! The settings of a neural network.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A neural network, trained on the cross-entropy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Network {
    /// The units in each dense hidden layer.
    pub hidden: Vec<usize>,
    /// The function that each hidden unit applies to its weighted sum.
    pub activation: Activation,
    /// Whether each hidden unit's sum is standardised over the batch before the activation. It needs Adam.
    pub batch_normalisation: bool,
    /// The share of the hidden units that are switched off for each training row. It needs Adam.
    pub dropout: f64,
    /// The units in each of a stack of LSTM layers, which reads the row's sequence. Its last state joins
    /// the row's predictors as the input of the dense layers.
    pub lstm: Vec<usize>,
    /// The L2 penalty: λ/2 times the sum of the squared weights is added to the mean loss.
    pub lambda: f64,
    /// Whether numbers are first brought to mean 0 and standard deviation 1. Steps always are.
    pub standardise: bool,
    /// How the weights are found.
    pub optimiser: Optimiser,
    /// The most steps of L-BFGS, or the most epochs of Adam.
    pub max_iterations: usize,
    /// L-BFGS stops when the loss or its gradient is below this. For Adam, a smaller drop in the loss is no
    /// progress.
    pub tolerance: f64,
    /// Adam stops when more than this many epochs in a row make no progress in the training loss. With 0 it
    /// runs them all.
    pub patience: usize,
    /// The most rows in one step of Adam.
    pub batch_size: usize,
    /// About how far one step of Adam moves a weight.
    pub learning_rate: f64,
}

/// The function that a hidden unit applies to its weighted sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Activation {
    /// max(0, x).
    Relu,
    /// From −1 to 1.
    Tanh,
    /// From 0 to 1.
    Sigmoid,
    /// x itself.
    None,
}

/// The method that finds a network's weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Optimiser {
    /// Limited-memory BFGS on all the rows at once.
    Lbfgs,
    /// Adam on small batches of shuffled rows.
    Adam,
}

impl Default for Network {
    fn default() -> Self {
        Self {
            hidden: vec![10],
            activation: Activation::Relu,
            batch_normalisation: false,
            dropout: 0.0,
            lstm: Vec::new(),
            lambda: 0.0,
            standardise: true,
            optimiser: Optimiser::Lbfgs,
            max_iterations: 1000,
            tolerance: 1e-6,
            patience: 10,
            batch_size: 200,
            learning_rate: 1e-3,
        }
    }
}
