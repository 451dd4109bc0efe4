use rand::RngExt;

use super::SymmetricBoosting;
use super::questions::{QuestionPool, is_within};
use super::search::{GradientSample, QuestionSearch};
use crate::testing::{assert_same_at_every_level, tied};
use crate::{Cache, Classifier, Dataset, Learner, LearnerModel, LearnerSettings, Matrix, Seed, TrainingSet};

/// A number with missing values, a category with missing values, and a number without.
fn mixed(seed: u64) -> TrainingSet {
    let mut rng = Seed::new(seed).rng();
    let x = Matrix::from_fn(200, 3, |_, j| match j {
        0 | 1 if rng.random_bool(0.2) => f64::NAN,
        1 => f64::from(rng.random_range(0..4)),
        _ => rng.random(),
    });
    let labels = x.iter_rows().map(|row| u32::from(row[0].is_nan() != (row[1] == 2.0))).collect();
    let mut data =
        Dataset { features: x.into(), labels, classes: vec!["a".into(), "b".into()], ..Dataset::default() };
    data.features.categorical[1] = true;
    let model = LearnerModel::from(LearnerSettings::SymmetricBoosting(SymmetricBoosting::default()));
    model.prepare(&data, &Vec::from_iter(0..200), Seed::new(seed), 0).unwrap().train
}

#[test]
fn it_learns_an_interaction_of_a_level_with_a_missing_value() {
    let (train, test) = (mixed(1), mixed(2));
    let scores = SymmetricBoosting::default().fit(&train).unwrap().scores(&test.inputs);
    let predicted: Vec<u32> = scores.iter_rows().map(|row| u32::from(row[1] > 0.5)).collect();
    assert_eq!(predicted, test.labels);
}

#[test]
fn a_question_about_values_gets_the_answers_of_the_question_about_bins() {
    let train = mixed(3);
    let (pool, mut rng) = (QuestionPool::new(&train, 32), Seed::new(3).rng());
    for in_bins in (0..20).flat_map(|_| pool.draw(&pool.blocks[0], &mut rng)) {
        let question = pool.in_values(in_bins);
        for (value, &bin) in
            train.inputs.native().column(in_bins.column).zip(&pool.columns[in_bins.column].bins)
        {
            let answer = if value.is_nan() {
                question.if_missing
            } else {
                (question.low..=question.high).contains(&value)
            };
            assert_eq!(answer, is_within(bin, in_bins.low, in_bins.width), "{question:?} of {value}");
        }
    }
}

/// With so few distinct values every question is a candidate, so the search must match an exhaustive one.
#[test]
fn each_depth_gets_the_question_that_a_plain_search_finds() {
    for seed in (0..20).map(Seed::new) {
        let mut rng = seed.rng();
        let x = Matrix::from_fn(80, 5, |_, _| f64::from(rng.random_range(0..4)));
        let derivatives: Vec<f32> =
            (0..80).flat_map(|_| [rng.random(), rng.random_range(-1.0..1.0)]).collect();
        let train = TrainingSet::new(x.clone(), (0..80).map(|row| row % 2).collect(), seed);
        let settings = SymmetricBoosting { depth: 3, ..SymmetricBoosting::default() };
        let (pool, rows) = (QuestionPool::new(&train, settings.candidates), Vec::from_iter(0..80));
        let sample = GradientSample { rows: &rows, derivatives: &derivatives, terms: 2 };
        let found = QuestionSearch::default().choose(&settings, &pool, &sample, &mut rng);
        let found: Vec<_> = found.iter().map(|question| (question.column, f64::from(question.low))).collect();

        let score = |questions: &[(usize, f64)]| {
            let mut sums = [(0.0, settings.l2); 8];
            for (row, terms) in x.iter_rows().zip(derivatives.chunks(2)) {
                let leaf = questions.iter().fold(0, |leaf, &(j, low)| 2 * leaf + usize::from(row[j] >= low));
                sums[leaf] = (sums[leaf].0 + f64::from(terms[1]), sums[leaf].1 + f64::from(terms[0]));
            }
            sums.iter().map(|(gradient, hessian)| gradient * gradient / hessian).sum::<f64>()
        };
        for depth in 0..3 {
            let all = (0..5).flat_map(|j| [1.0, 2.0, 3.0].map(|low| (j, low)));
            let best = all.map(|last| score(&[&found[..depth], &[last]].concat())).fold(0.0, f64::max);
            assert!((score(&found[..=depth]) - best).abs() < 1e-4);
        }
    }
}

#[test]
fn a_booster_that_is_taken_up_again_gives_the_scores_of_a_fresh_one() {
    let (train, cache) = (tied(5, 120, 4, 3), Cache::new(1 << 20));
    for rounds in [10, 30, 20] {
        let model = SymmetricBoosting { rounds, ..SymmetricBoosting::default() };
        let shared = SymmetricBoosting::fit_and_score(&[&model], &train, &train.inputs, &cache).remove(0);
        assert_eq!(shared.unwrap().scores, model.fit(&train).unwrap().scores(&train.inputs));
    }
}

#[test]
fn threads_and_instructions_never_change_a_fit() {
    assert_same_at_every_level(|| SymmetricBoosting::default().fit(&tied(3, 200, 6, 3)));
}
