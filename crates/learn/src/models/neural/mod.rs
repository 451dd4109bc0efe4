//! Neural networks: dense layers, after an LSTM over each row's sequence if there is one.

mod batch;
mod graph;
mod layers;
mod lstm;
#[cfg(test)]
mod tests;
mod training;

use crate::search_space::Dimension;
use crate::{DefaultSearch, FamilyFacts, FamilyRole};
use batch::NetworkInputs;
use graph::{Architecture, Graph};
use numeric::lbfgs::Lbfgs;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::models::common::cross_entropy;
use crate::models::common::varying::Varying;
use crate::{Classifier, Error, Inputs, Learner, Preset, Result, Scaler, Shape, Term, TrainingSet};
use numeric::Matrix;

const MOST_LAYERS: usize = 16;
const MOST_UNITS: usize = 4096;

/// A [`Shape`] says nothing of the sequences, so estimates assume this many steps.
const ASSUMED_STEPS: usize = 20;

/// A neural network, trained on the cross-entropy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Network {
    /// The units in each dense hidden layer.
    pub hidden: Vec<usize>,
    /// What each hidden unit does to its sum.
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
    /// The most steps of L-BFGS, or the most passes of Adam over the rows.
    pub max_iterations: usize,
    /// L-BFGS stops when the loss or its gradient is below this. For Adam, a smaller gain is no progress.
    pub tolerance: f64,
    /// Adam stops when more than this many passes in a row make no progress. With 0 it makes every pass.
    pub patience: usize,
    /// The most rows in one step of Adam.
    pub batch_size: usize,
    /// About how far one step of Adam moves a weight.
    pub learning_rate: f64,
}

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NetworkFit {
    varying: Varying,
    /// For the channels of the sequences, if the network reads them.
    step_scaler: Option<Scaler>,
    architecture: Architecture,
    learned: Learned,
}

/// What training leaves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Learned {
    /// In the order in which [`Graph::new`] hands them out.
    parameters: Vec<f32>,
    /// For each normalised layer, each unit's running mean and variance.
    statistics: Vec<Vec<[f32; 2]>>,
    /// The loss that was left, if it was still falling when the iterations ran out.
    unconverged: Option<f64>,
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
        #[rustfmt::skip]
        let presets = [
            ("network-narrow", "a network with 10 hidden units", Some("Narrow Neural Network"), 70, dense(&[10])),
            ("network-medium", "a network with 25 hidden units", Some("Medium Neural Network"), 71, dense(&[25])),
            ("network-wide", "a network with 100 hidden units", Some("Wide Neural Network"), 74, dense(&[100])),
            ("network-bilayered", "two hidden layers of 10 units", Some("Bilayered Neural Network"), 72, dense(&[10; 2])),
            ("network-trilayered", "three hidden layers of 10 units", Some("Trilayered Neural Network"), 73, dense(&[10; 3])),
            ("mlp-adam", "scikit-learn's default network: 100 hidden units, not standardised", None, 75, mlp),
            ("lstm", "a recurrent network that reads each row's sequence", None, 79, lstm),
        ];
        let preset = |(name, description, matlab, complexity, settings)| Preset {
            name,
            description,
            matlab,
            complexity,
            settings,
        };
        presets.map(preset).into()
    }

    fn check(&self) -> Result<()> {
        for (name, layers) in [("hidden", &self.hidden), ("lstm", &self.lstm)] {
            let fits =
                layers.len() <= MOST_LAYERS && layers.iter().all(|units| (1..=MOST_UNITS).contains(units));
            require(
                fits,
                &format!("{name} must list at most {MOST_LAYERS} layers of 1 to {MOST_UNITS} units"),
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
        let is_noisy = self.batch_normalisation || self.dropout > 0.0;
        require(
            !is_noisy || self.optimiser == Optimiser::Adam,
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
        let examples = NetworkInputs::new(&z, train.inputs.sequences.as_ref().zip(step_scaler.as_ref()));
        let learned = training::train(self, &architecture, &examples, train);
        if !learned
            .parameters
            .iter()
            .chain(learned.statistics.iter().flatten().flatten())
            .all(|x| x.is_finite())
        {
            return Err(Error::Unfit(
                "the weights grew without bound; standardise, or lower learning_rate".into(),
            ));
        }
        Ok(NetworkFit { varying, step_scaler, architecture, learned })
    }
}

impl Network {
    /// Estimates the number of weights, counting those of an LSTM `steps` times. Narrow layers are padded, since
    /// they cost more than their size suggests.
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

fn fit_step_scaler(train: &TrainingSet) -> Result<Scaler> {
    match train.inputs.sequences.as_ref().map(|sequences| sequences.steps()) {
        Some(steps) if !steps.values().is_empty() => {
            let channels: Vec<Term> = (0..steps.columns()).map(|predictor| Term { predictor, level: None }).collect();
            Ok(Scaler::fit(steps, &channels))
        }
        _ => Err(Error::Unfit(
            "an LSTM reads sequences, and these rows have none; give a long table with --sequence-id and --sequence-step".into(),
        )),
    }
}

impl Classifier for NetworkFit {
    /// A row that comes without a sequence is read as having no steps.
    fn scores(&self, inputs: &Inputs) -> Matrix {
        let z = self.varying.apply(&inputs.dense);
        let examples = NetworkInputs::new(&z, inputs.sequences.as_ref().zip(self.step_scaler.as_ref()));
        let mut graph = Graph::new(&self.architecture);
        graph.restore(&self.learned.statistics);
        cross_entropy::probabilities(graph.scores(&self.learned.parameters, &examples))
    }

    fn unconverged(&self) -> Option<String> {
        let message =
            |loss| format!("stopped at the iteration limit with the loss still falling, at {loss:.2e}");
        self.learned.unconverged.map(message)
    }
}
