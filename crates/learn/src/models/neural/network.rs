//! The network as a family of models: its presets, its fit and its scores.

use numeric::Matrix;
use numeric::lbfgs::Lbfgs;
use serde::{Deserialize, Serialize};

use super::batch::NetworkInputs;
use super::graph::{Architecture, Graph};
use super::settings::{Activation, Network, Optimiser};
use super::training::{self, TrainedWeights};
use crate::error::require;
use crate::models::common::cross_entropy;
use crate::models::common::varying::Varying;
use crate::search_space::Dimension;
use crate::{
    Classifier, DefaultSearch, Error, FamilyFacts, FamilyRole, Inputs, Learner, Preset, Result, Scaler,
    Shape, TrainingSet,
};

const MAX_LAYERS: usize = 16;
const MAX_UNITS: usize = 4096;

/// A [`Shape`] says nothing of the sequences, so estimates assume this many steps.
const ASSUMED_STEPS: usize = 20;

/// A fitted [`Network`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NetworkFit {
    varying: Varying,
    /// For the channels of the sequences, if the network reads them.
    step_scaler: Option<Scaler>,
    architecture: Architecture,
    #[serde(rename = "learned")]
    weights: TrainedWeights,
}

impl Learner for Network {
    type Fitted = NetworkFit;

    const FACTS: FamilyFacts = FamilyFacts {
        role: FamilyRole::Classifier,
        transparency: "opaque: layers of weights",
        incremental: true,
        parameters: "many, and they interact",
        attributes: FamilyFacts::NUMBERS,
    };

    const SEARCH: Option<DefaultSearch<Self>> =
        Some(DefaultSearch { start: "network-medium", space: Self::search_space });

    fn presets() -> Vec<Preset<Self>> {
        let dense = |hidden: &[usize]| Self { hidden: hidden.to_vec(), ..Self::default() };
        let adam = |hidden| Self { optimiser: Optimiser::Adam, ..dense(hidden) };
        // scikit-learn divides its alpha of 1e-4 by the batch size.
        let mlp = Self {
            lambda: 1e-4 / 200.0,
            standardise: false,
            max_iterations: 200,
            tolerance: 1e-4,
            ..adam(&[100])
        };
        let lstm = Self {
            lstm: vec![64],
            lambda: 1e-3,
            max_iterations: 60,
            patience: 0,
            batch_size: 32,
            learning_rate: 5e-3,
            ..adam(&[])
        };
        vec![
            Preset {
                name: "network-narrow",
                description: "a network with 10 hidden units",
                matlab: Some("Narrow Neural Network"),
                complexity: 70,
                settings: dense(&[10]),
            },
            Preset {
                name: "network-medium",
                description: "a network with 25 hidden units",
                matlab: Some("Medium Neural Network"),
                complexity: 71,
                settings: dense(&[25]),
            },
            Preset {
                name: "network-wide",
                description: "a network with 100 hidden units",
                matlab: Some("Wide Neural Network"),
                complexity: 74,
                settings: dense(&[100]),
            },
            Preset {
                name: "network-bilayered",
                description: "two hidden layers of 10 units",
                matlab: Some("Bilayered Neural Network"),
                complexity: 72,
                settings: dense(&[10; 2]),
            },
            Preset {
                name: "network-trilayered",
                description: "three hidden layers of 10 units",
                matlab: Some("Trilayered Neural Network"),
                complexity: 73,
                settings: dense(&[10; 3]),
            },
            Preset {
                name: "network-quick",
                description: "two small hidden layers with weight decay, trained briefly",
                matlab: None,
                complexity: 73,
                settings: Self {
                    lambda: 2e-3,
                    max_iterations: 25,
                    patience: 0,
                    batch_size: 64,
                    learning_rate: 5e-3,
                    ..adam(&[48, 24])
                },
            },
            Preset {
                name: "mlp-adam",
                description: "scikit-learn's default network: 100 hidden units, not standardised",
                matlab: None,
                complexity: 75,
                settings: mlp,
            },
            Preset {
                name: "lstm",
                description: "a recurrent network that reads each row's sequence",
                matlab: None,
                complexity: 79,
                settings: lstm,
            },
        ]
    }

    fn check(&self) -> Result<()> {
        for (name, layers) in [("hidden", &self.hidden), ("lstm", &self.lstm)] {
            let is_in_range =
                layers.len() <= MAX_LAYERS && layers.iter().all(|units| (1..=MAX_UNITS).contains(units));
            require(
                is_in_range,
                &format!("{name} must list at most {MAX_LAYERS} layers of 1 to {MAX_UNITS} units"),
            )?;
        }
        require((0.0..1.0).contains(&self.dropout), "dropout must be at least 0 and below 1")?;
        require((0.0..f64::INFINITY).contains(&self.lambda), "lambda must be a number that is 0 or more")?;
        require(self.tolerance >= 0.0, "tolerance must be 0 or more")?;
        require(
            self.learning_rate > 0.0 && self.learning_rate <= 10.0,
            "learning_rate must be above 0 and at most 10",
        )?;
        require(self.max_iterations > 0, "max_iterations must be at least 1")?;
        require(
            self.batch_size > usize::from(self.batch_normalisation),
            "batch_size must be at least 1, or 2 with batch_normalisation",
        )?;
        let is_stochastic = self.batch_normalisation || self.dropout > 0.0;
        require(
            !is_stochastic || self.optimiser == Optimiser::Adam,
            "dropout and batch_normalisation need optimiser = \"adam\"",
        )
    }

    fn gives_probabilities(&self) -> bool {
        true
    }

    fn cost(&self, shape: Shape) -> f64 {
        let weights = self.estimate_weights(shape, ASSUMED_STEPS);
        self.max_iterations as f64 * weights * (7e-11 * shape.rows as f64 + 2e-9)
    }

    fn memory(&self, shape: Shape) -> f64 {
        let weights = self.estimate_weights(shape, 1);
        // Beside the optimiser's state, each row of a batch has a value and a gradient for each unit.
        let (optimiser, batch) = match self.optimiser {
            Optimiser::Lbfgs => (Lbfgs::memory(weights) + 8.0 * weights, training::LBFGS_BATCH),
            Optimiser::Adam => (16.0 * weights, self.batch_size),
        };
        let units = self.hidden.iter().sum::<usize>() + 4 * ASSUMED_STEPS * self.lstm.iter().sum::<usize>();
        shape.bytes() + optimiser + 8.0 * units as f64 * batch.min(shape.rows) as f64
    }

    fn reads_sequences(&self) -> bool {
        !self.lstm.is_empty()
    }

    fn fit(&self, train: &TrainingSet) -> Result<NetworkFit> {
        let step_scaler = if self.lstm.is_empty() { None } else { Some(fit_step_scaler(train)?) };
        let (varying, z) = Varying::fit(train, self.standardise);
        let architecture = Architecture {
            columns: z.columns(),
            channels: step_scaler.as_ref().map_or(0, |scaler| scaler.means.len()),
            lstm: self.lstm.clone(),
            hidden: self.hidden.clone(),
            activation: self.activation,
            normalised: self.batch_normalisation,
            classes: train.classes,
        };
        let inputs = NetworkInputs::new(&z, train.inputs.sequences.as_ref().zip(step_scaler.as_ref()));
        let weights = training::train(self, &architecture, &inputs, train);
        if !weights.are_finite() {
            return Err(Error::Unfit(
                "the weights grew without bound; standardise, or lower learning_rate".into(),
            ));
        }
        Ok(NetworkFit { varying, step_scaler, architecture, weights })
    }
}

impl Network {
    /// Estimates the number of weights, counting those of an LSTM `steps` times. Narrow layers are padded,
    /// since they cost more than their size suggests.
    fn estimate_weights(&self, shape: Shape, steps: usize) -> f64 {
        let recurrent: usize = self.lstm.iter().map(|units| steps * 4 * units * (units + 30)).sum();
        let sizes = [&[shape.columns], &self.hidden[..], &[cross_entropy::outputs(shape.classes)]].concat();
        let dense: usize = sizes.array_windows().map(|[inputs, units]| (inputs + 10) * (units + 4)).sum();
        (recurrent + dense) as f64
    }

    /// The choice of `hidden` sets the number of layers, and the three dimensions after it set their widths.
    fn search_space(&self, shape: Shape) -> Vec<Dimension> {
        let first = self.hidden.first().copied().unwrap_or(1);
        let depths = [vec![first], vec![first; 2], vec![first; 3]];
        let width = |layer: usize| {
            Dimension::log_integer(&format!("hidden.{layer}"), 1.0, 300.0)
                .only_when("hidden", &depths[layer..])
        };
        vec![
            Dimension::choice("hidden", &depths),
            width(0),
            width(1),
            width(2),
            Dimension::choice(
                "activation",
                [Activation::Relu, Activation::Tanh, Activation::Sigmoid, Activation::None],
            ),
            Dimension::lambda(shape.rows, 1e5),
            Dimension::flag("standardise"),
        ]
    }
}

/// Fits a scaler to the channels of the training rows' sequences, and refuses rows that have none.
pub(super) fn fit_step_scaler(train: &TrainingSet) -> Result<Scaler> {
    match train.inputs.sequences.as_ref().map(|sequences| sequences.steps()) {
        Some(steps) if !steps.values().is_empty() => Ok(Scaler::fit_numbers(steps)),
        _ => Err(Error::Unfit(
            "an LSTM reads sequences, and these rows have none; give a long table with --sequence-id and \
             --sequence-step"
                .into(),
        )),
    }
}

impl Classifier for NetworkFit {
    /// A row that comes without a sequence is read as having no steps.
    fn scores(&self, inputs: &Inputs) -> Matrix {
        let z = self.varying.apply(&inputs.dense);
        let inputs = NetworkInputs::new(&z, inputs.sequences.as_ref().zip(self.step_scaler.as_ref()));
        let mut graph = Graph::new(&self.architecture);
        graph.set_running_statistics(&self.weights.statistics);
        cross_entropy::probabilities(graph.scores(&self.weights.parameters, &inputs))
    }

    fn unconverged(&self) -> Option<String> {
        let message =
            |loss| format!("stopped at the iteration limit with the loss still falling, at {loss:.2e}");
        self.weights.unconverged.map(message)
    }
}
