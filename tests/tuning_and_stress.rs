//! Tuning and stress tests, from the flag to the report.

use artifact::records::{Diagnosis, Standing, Stress, Trial};
use rand::RngExt;

use crate::Scratch;

fn score(scratch: &Scratch, run: &str, model: &str) -> f64 {
    scratch.read::<Standing>(run).into_iter().find(|standing| standing.model == model).unwrap().value.unwrap()
}

#[test]
fn tune_adds_a_model_for_each_family_and_keeps_every_step() {
    let scratch = Scratch::new();
    scratch.run("compare wine.csv --target cultivar --models knn-coarse,tree-coarse --tune");
    assert!(score(&scratch, "runs/wine", "knn-tuned") > score(&scratch, "runs/wine", "knn-coarse"));
    let trials: Vec<Trial> = scratch.read("runs/wine");
    assert_eq!(trials.len(), 2 * 5 * 30);
    for search in trials.chunks(30) {
        assert_eq!(search.iter().filter(|trial| trial.chosen).count(), 1);
        assert_eq!(search.iter().find(|trial| trial.minimum).unwrap().error, search[29].least_error);
    }
    assert!(scratch.path("runs/wine/report/figures/tuning-knn-tuned.svg").exists());
    scratch.run("predict runs/wine wine.csv --model tree-tuned --out predicted.csv");
}

#[test]
fn tuning_on_noise_stays_at_chance_though_its_inner_error_does_not() {
    let (scratch, mut rng) = (Scratch::new(), seed::Seed::new(1).rng());
    let (mut outer, mut inner) = (Vec::new(), Vec::new());
    for _ in 0..10 {
        let rows = (0..80).map(|row| {
            format!("{},{},{},{}\n", rng.random::<f32>(), rng.random::<f32>(), rng.random::<f32>(), row % 2)
        });
        scratch.write("noise.csv", &format!("a,b,c,y\n{}", rows.collect::<String>()));
        scratch.run("compare noise.csv --target y --models knn-tuned --repeats 1 --force");
        outer.push(score(&scratch, "runs/noise", "knn-tuned"));
        inner.extend(
            scratch
                .read::<Trial>("runs/noise")
                .iter()
                .filter(|trial| trial.minimum)
                .map(|trial| 1.0 - trial.error.unwrap()),
        );
    }
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    assert!((mean(&outer) - 0.5).abs() < 0.06 && mean(&inner) > 0.57, "{} {}", mean(&outer), mean(&inner));
}

#[test]
fn stress_shows_what_each_model_cannot_bear() {
    let scratch = Scratch::new();
    scratch.run("compare iris.csv --target species --models knn-fine,tree-medium,discriminant-linear --repeats 1 --stress");
    let rows: Vec<Stress> = scratch.read("runs/iris");
    assert_eq!(rows.len(), 4 * 7 * 4);
    let loss = |model: &str, damage: &str| {
        let curve: Vec<_> = rows
            .iter()
            .filter(|row| row.model == model && row.damage == damage)
            .map(|row| row.value.unwrap())
            .collect();
        assert_eq!(curve[0], score(&scratch, "runs/iris", model));
        curve[0] - curve[3]
    };
    assert!(loss("knn-fine", "irrelevant") > loss("tree-medium", "irrelevant") + 0.1);
    assert!(
        loss("discriminant-linear", "interdependent") > 0.4
            && loss("discriminant-linear", "redundant").abs() < 0.02
    );
    let diagnoses: Vec<Diagnosis> = scratch.read("runs/iris");
    let memoriser = diagnoses.iter().find(|row| row.model == "knn-fine").unwrap();
    assert!(memoriser.training_accuracy == 1.0 && memoriser.gap > 0.0);
    assert!(scratch.path("runs/iris/report/figures/stress-missing.svg").exists());
}
