//! What happens on one simulated table.

use learn::{Cache, Dataset, LearnerModel, LearnerSettings, Model, Prediction};
use seed::Seed;
use stats::metrics::{Design, Metric, Predicted, Scorer};
use stats::selection::{Contest, Verdict};

use crate::twins::{COLUMNS, Learner};
use crate::world::{Case, design};

/// How many equally good models there are at most.
pub const TWINS: usize = 25;
pub const ALPHA: f64 = 0.05;
/// Independent rows that measure the winner's true accuracy, to within 0.8 points.
const FRESH_ROWS: usize = 4000;
const MEMORY: usize = 1 << 28;

/// The whole search on one table, as a run would make it.
pub struct Search {
    pub beats_chance: bool,
    /// The estimate's merit, less that of `majority`.
    pub above_chance: f64,
    /// Whether the interval holds the score of the winner, fitted on all rows, on fresh ones.
    pub covers: bool,
    pub width: f64,
}

/// `models` starts with `majority`.
pub fn search(
    case: Case,
    data: &Dataset,
    shifts: &[f64],
    models: &[LearnerSettings],
    metric: Metric,
    seed: Seed,
) -> Search {
    let design = design(data, seed);
    let predictions = cross_validate(data, &design, models, seed);
    let (verdict, entered) = judge(&design, &predictions, metric, true, seed);
    let winner = &models[entered[verdict.order[0]]];

    let fresh = Case { rows: FRESH_ROWS, subjects: false, ..case }.exact(shifts, seed.child("fresh"));
    let rows: Vec<_> = (0..case.rows as u32).collect();
    let fit = Model::from(winner.clone()).fit(data, &rows, seed, MEMORY);
    let mut predicted = blank(winner);
    append(
        &mut predicted,
        &fit.and_then(|fit| fit.predict(fresh.features)).expect("the winner can be fitted"),
    );
    let truth = Scorer::new(&Design::single(2, Some(1), fresh.labels), &predicted).value(metric);

    let chance = Scorer::new(&design, &predictions[0]).value(metric).unwrap_or(f64::NAN);
    let [low, high] = verdict.interval.expect("the table has several rows or subjects");
    Search {
        beats_chance: verdict.beats_chance,
        above_chance: metric.signed(verdict.estimate - chance),
        covers: truth.is_ok_and(|truth| (low..=high).contains(&truth)),
        width: high - low,
    }
}

/// Whether any of two, and any of all the equally good models, is left out of `tied`.
pub fn equals(case: Case, learner: Learner, shift: f64, metric: Metric, seed: Seed) -> [bool; 2] {
    let data = case.exact(&[shift; TWINS * COLUMNS], seed);
    let design = design(&data, seed);
    let predictions = learner.predict(&data, &design);
    [2, TWINS].map(|models| {
        let (verdict, entered) = judge(&design, &predictions[..models], metric, false, seed);
        verdict.tied.len() < entered.len()
    })
}

/// Whether a given model that is right on 60% of new rows is left out of `tied`, where the best of 25 is
/// right on 75%.
pub fn worse(metric: Metric, seed: Seed) -> bool {
    // From 800 rows, centroids that are d apart in 4 columns are right on Φ(d² / 2√(d² + 4·4/800)) of new
    // rows. That is 75% for d = 1.356 and 60% for d = 0.525.
    let shift = |column: usize| if column < COLUMNS { 1.356 } else { 0.525 } / (COLUMNS as f64).sqrt();
    let shifts: Vec<_> = (0..TWINS * COLUMNS).map(shift).collect();
    let data = Case { rows: 1000, prevalence: 0.5, subjects: false }.exact(&shifts, seed);
    let design = design(&data, seed);
    !judge(&design, &Learner::Centroid.predict(&data, &design), metric, false, seed).0.tied.contains(&1)
}

/// The verdict, and the models that it is about: those that predicted every row and have the metric.
fn judge(
    design: &Design,
    models: &[Predicted],
    metric: Metric,
    has_baseline: bool,
    seed: Seed,
) -> (Verdict, Vec<usize>) {
    let association = if metric.uses_labels() { (Metric::KAPPA, 0.0) } else { (Metric::AUC, 0.5) };
    let contest = Contest::new(&design.units, metric, Some(association), seed);
    let enter = |scorer: Scorer| {
        Some(contest.enter(scorer.linearised(metric).ok()?, scorer.score(association.0).ok()))
    };
    let complete = models.iter().enumerate().filter(|(_, predicted)| predicted.labels.len() == design.len());
    let (entered, entries): (Vec<_>, Vec<_>) = complete
        .filter_map(|(model, predicted)| Some((model, enter(Scorer::new(design, predicted))?)))
        .unzip();
    let baseline = (has_baseline && entered[0] == 0).then_some(0);
    (contest.verdict(&entries.iter().collect::<Vec<_>>(), baseline, ALPHA), entered)
}

/// A model that fails on a split lacks that split's predictions.
fn cross_validate(data: &Dataset, design: &Design, models: &[LearnerSettings], seed: Seed) -> Vec<Predicted> {
    let mut predictions: Vec<_> = models.iter().map(blank).collect();
    for (split, fold) in design.folds.iter().enumerate() {
        let test = &design.rows[fold.range.clone()];
        let mut train: Vec<_> = (0..data.labels.len() as u32).collect();
        train.retain(|row| !test.contains(row));
        let prepared = LearnerModel::from(models[0].clone()).prepare(
            data,
            &train,
            seed.child("fits").nth(split),
            MEMORY,
        );
        let prepared = prepared.expect("the table needs no preparing");
        let inputs = prepared.preprocessor.apply(data.features.take_rows(test));
        let answers =
            prepared.fit_and_predict(&models.iter().collect::<Vec<_>>(), &inputs, &Cache::default());
        for (predicted, answer) in predictions.iter_mut().zip(answers) {
            answer.iter().for_each(|answer| append(predicted, answer));
        }
    }
    predictions
}

fn blank(model: &LearnerSettings) -> Predicted {
    Predicted { labels: Vec::new(), scores: vec![Vec::new(); 2], probabilities: model.gives_probabilities() }
}

fn append(predicted: &mut Predicted, answer: &Prediction) {
    predicted.labels.extend(&answer.predicted);
    predicted
        .scores
        .iter_mut()
        .enumerate()
        .for_each(|(class, scores)| scores.extend(answer.scores.column(class)));
}
