use rand::RngExt;

use super::batch::NetworkInputs;
use super::graph::{Architecture, Graph};
use super::network::fit_step_scaler;
use super::*;
use crate::{Classifier, Error, Learner, TrainingSet};
use crate::{Seed, Sequences};
use numeric::Matrix;

/// Rows of noise whose class is in the order of their steps alone: channel 0 rises or falls.
fn ramps(rows: usize, shortest: usize, seed: u64) -> TrainingSet {
    let mut rng = Seed::new(seed).rng();
    let lengths: Vec<usize> = (0..rows).map(|_| rng.random_range(shortest..9)).collect();
    let mut steps = Vec::new();
    for (row, &length) in lengths.iter().enumerate() {
        let (level, rise) = (rng.random_range(-2.0..2.0), [0.5, -0.5][row % 2]);
        steps.extend(
            (0..length).map(|t| [level + rise * (t as f64 - (length - 1) as f64 / 2.0), rng.random()]),
        );
    }
    let x = Matrix::from_fn(rows, 2, |_, _| rng.random_range(-1.0..1.0));
    let mut train = TrainingSet::new(x, (0..rows as u32).map(|row| row % 2).collect(), Seed::new(seed));
    train.inputs.sequences = Some(Sequences::new(Matrix::from_rows(&steps), lengths));
    train
}

fn accuracy(fit: &NetworkFit, test: &TrainingSet) -> f64 {
    crate::testing::accuracy(&fit.scores(&test.inputs), &test.labels)
}

fn preset(name: &str) -> Network {
    Network::presets().into_iter().find(|preset| preset.name == name).unwrap().settings
}

/// Compares each entry of the gradient with a central difference, on weighted rows with an L2 penalty.
fn check_gradient(architecture: &Architecture, dropout: f64) {
    let mut train = ramps(12, 0, 1);
    train.labels = (0..12).map(|row| row % architecture.classes as u32).collect();
    train.class_weights = vec![0.5, 1.5, 1.0];
    let scaler = fit_step_scaler(&train).unwrap();
    let inputs = NetworkInputs::new(train.x(), train.inputs.sequences.as_ref().zip(Some(&scaler)));
    let evaluate = |parameters: &[f32]| {
        let mut graph = Graph::new(architecture).with_dropout(dropout, Seed::new(1));
        let (mut gradient, rows) = (parameters.to_vec(), Vec::from_iter(0..12));
        let penalty = graph.penalty(parameters, 0.05, &mut gradient);
        (penalty + graph.loss(parameters, &inputs, &train, &rows, 1.0 / 12.0, &mut gradient), gradient)
    };
    let mut rng = Seed::new(1).rng();
    let mut parameters = Graph::new(architecture).initial_parameters(&mut rng);
    parameters.iter_mut().for_each(|x| *x += rng.random_range(-0.5..0.5));
    let (_, gradient) = evaluate(&parameters);
    for (j, derivative) in gradient.into_iter().map(f64::from).enumerate() {
        let difference = |step: f32| {
            let [up, down] = [step, -step].map(|step| {
                let mut moved = parameters.clone();
                moved[j] += step;
                let (loss, _) = evaluate(&moved);
                loss
            });
            (up - down) / f64::from(2.0 * step)
        };
        // A long step may cross a ReLU's corner, and a short one is noisy in single precision.
        let agrees = |step| (difference(step) - derivative).abs() < 1e-4 + 2e-3 * derivative.abs();
        assert!([1e-2, 2e-3, 4e-4].into_iter().any(agrees), "parameter {j} of {architecture:?}");
    }
}

#[test]
fn every_layer_passes_a_finite_difference_gradient_check() {
    for activation in [Activation::Relu, Activation::Tanh, Activation::Sigmoid, Activation::None] {
        for (lstm, classes) in [(vec![], 2), (vec![], 3), (vec![3], 2), (vec![3, 2], 3)] {
            for (normalised, dropout) in [(false, 0.0), (true, 0.0), (false, 0.3), (true, 0.3)] {
                let (lstm, hidden) = (lstm.clone(), vec![4, 3]);
                check_gradient(
                    &Architecture { columns: 2, channels: 2, lstm, hidden, activation, normalised, classes },
                    dropout,
                );
            }
        }
    }
}

#[test]
fn an_lstm_learns_what_only_the_order_of_steps_tells() {
    let (train, test) = (ramps(200, 3, 1), ramps(200, 3, 2));
    for lstm in [vec![8], vec![8, 8]] {
        let fit = Network { lstm, max_iterations: 30, ..preset("lstm") }.fit(&train).unwrap();
        assert!(accuracy(&fit, &test) > 0.95);
        let together = fit.scores(&test.inputs);
        assert_eq!(fit.scores(&test.inputs.take_rows(&[7])).values(), together.row(7));
    }
}

#[test]
fn an_lstm_without_sequences_says_what_it_needs() {
    let mut train = ramps(10, 1, 1);
    train.inputs.sequences = None;
    assert!(matches!(preset("lstm").fit(&train), Err(Error::Unfit(why)) if why.contains("--sequence-id")));
}

#[test]
fn normalised_dropped_and_plain_networks_all_learn_exclusive_or() {
    let [train, test] = [1, 2].map(|seed| {
        let x = ramps(400, 1, seed).inputs.dense;
        let labels = x.iter_rows().map(|row| u32::from(row[0] * row[1] > 0.0)).collect();
        TrainingSet::new(x, labels, Seed::new(seed))
    });
    let adam = Network {
        optimiser: Optimiser::Adam,
        batch_size: 32,
        learning_rate: 0.01,
        max_iterations: 100,
        hidden: vec![16],
        ..Network::default()
    };
    let normalised = Network { activation: Activation::Sigmoid, batch_normalisation: true, ..adam.clone() };
    for network in
        [normalised, Network { dropout: 0.2, ..adam }, preset("network-medium"), preset("mlp-adam")]
    {
        assert!(accuracy(&network.fit(&train).unwrap(), &test) > 0.9, "{network:?}");
    }
}

#[test]
fn noisy_layers_are_refused_under_lbfgs() {
    assert!(Network { dropout: 0.1, ..Network::default() }.check().is_err());
    assert!(Network { batch_normalisation: true, ..Network::default() }.check().is_err());
}
