//! Scores within the subgroups of the columns in `evaluate.by`, and within each subject.

use artifact::privacy::MIN_PEOPLE;
use artifact::records::{Role, Subgroup, SubjectScore};
use frame::groups::by_key;
use rayon::prelude::*;
use stats::metrics::{Metric, Scorer};

use crate::Run;
use crate::analysis::strata::Strata;
use crate::out_of_fold::OutOfFold;
use crate::population::{Population, StudyColumn};
use crate::scores::ScoreColumns;

/// The points of more subjects than this would only blacken a figure.
const MAX_SUBJECTS: usize = 500;

/// The scores of the `leading` models and the baseline in each subgroup. `rows` are those of the table that was
/// tested, which are consecutive.
pub(super) fn scores(
    run: &Run,
    population: &Population,
    set: &OutOfFold,
    rows: &[u32],
    leading: &[usize],
) -> Vec<Subgroup> {
    let mut all = Vec::new();
    for column in asked(run, population) {
        let Strata { names, codes } = Strata::of(&column.values.take(rows));
        let mut indices = vec![Vec::new(); names.len()];
        set.design
            .rows
            .iter()
            .zip(0..)
            .for_each(|(&row, i)| indices[codes[(row - rows[0]) as usize]].push(i));
        let levels = names.par_iter().zip(indices).filter(|(_, indices)| !indices.is_empty());
        all.par_extend(levels.flat_map_iter(|(level, indices)| {
            let subgroup = Subgroup { level: level.clone(), ..describe(population, column, set, &indices) };
            within(set, leading, &indices, &subgroup, run.settings.evaluate.alpha)
        }));
    }
    all
}

fn asked<'a>(run: &Run, population: &'a Population) -> Vec<&'a StudyColumn<'a>> {
    let names = || population.columns.iter().map(|column| column.role.column.as_str());
    run.settings
        .evaluate
        .by
        .iter()
        .filter_map(|name| Some(&population.columns[frame::find_name(name, names())?]))
        .collect()
}

/// What is said of the rows of the predictions at these indices, whatever the model.
fn describe(population: &Population, column: &StudyColumn, set: &OutOfFold, indices: &[u32]) -> Subgroup {
    let design = &set.design;
    let is_positive = |i: u32| Some(design.truth[i as usize] as usize) == design.positive;
    let [positives, others] = [true, false].map(|side| {
        let own = indices.iter().filter(|&&i| is_positive(i) == side);
        frame::groups::distinct(own.map(|&i| design.rows[i as usize]))
    });
    let people = population.people();
    Subgroup {
        task: set.task.task.clone(),
        column: column.role.column.clone(),
        rows: positives.len() + others.len(),
        positives: design
            .positive
            .filter(|_| people.are_enough_in_each([&positives, &others]))
            .map(|_| positives.len()),
        withheld: column.names_people || !people.are_enough(&[positives, others].concat()),
        ..Subgroup::default()
    }
}

/// The scores on the predictions at these indices.
fn within(
    set: &OutOfFold,
    leading: &[usize],
    indices: &[u32],
    subgroup: &Subgroup,
    alpha: f64,
) -> Vec<Subgroup> {
    let design = set.design.take(indices);
    let confidence = design.units.confidence(alpha);
    let is_scored = |model: usize| leading.contains(&model) || set.model(model).is_baseline();
    let mut rows = Vec::new();
    for (model, predicted) in set.predictions().filter(|(model, _)| is_scored(*model)) {
        let predicted = predicted.take(indices);
        let scorer = Scorer::new(&design, &predicted);
        rows.extend(Metric::ALL.iter().map(|&metric| {
            let ScoreColumns { value, low, high } =
                ScoreColumns::new(&confidence, metric, scorer.score(metric).ok());
            Subgroup {
                model: set.name(model).into(),
                metric: metric.name.into(),
                value,
                low,
                high,
                ..subgroup.clone()
            }
        }));
    }
    rows
}

/// The winner's score on each subject, for the group and for each `by` column that names people. Where `metric` has
/// no value for half of them, as when each has one label, it is the accuracy.
pub(super) fn of_subjects(
    run: &Run,
    population: &Population,
    set: &OutOfFold,
    winner: usize,
    metric: Metric,
) -> Vec<SubjectScore> {
    let Some(predicted) = &set.models[winner].predicted else { return Vec::new() };
    let group =
        population.columns.iter().filter(|column| column.role.role == Role::Group && !column.role.derived);
    let others = asked(run, population)
        .into_iter()
        .filter(|column| column.names_people && column.role.role != Role::Group);
    let mut all = Vec::new();
    for column in group.chain(others) {
        let frame::Values::Text { codes, .. } = frame::as_text(&column.values) else { continue };
        let subjects = by_key(0..set.design.len() as u32, |&i| codes[set.design.rows[i as usize] as usize]);
        let enough = MIN_PEOPLE * set.design.repeats().count();
        let large: Vec<_> = subjects.values().filter(|indices| indices.len() >= enough).collect();
        if 2 * large.len() < subjects.len() || !(2..=MAX_SUBJECTS).contains(&large.len()) {
            continue;
        }
        let values_of = |metric: Metric| -> Vec<f64> {
            let value = |indices: &&Vec<u32>| {
                Scorer::new(&set.design.take(indices), &predicted.take(indices)).value(metric).ok()
            };
            large.par_iter().filter_map(value).collect()
        };
        let (metric, values) = match values_of(metric) {
            values if 2 * values.len() >= large.len() => (metric, values),
            _ => (Metric::ACCURACY, values_of(Metric::ACCURACY)),
        };
        all.extend(stats::describe::sorted(values).into_iter().map(|value| SubjectScore {
            task: set.task.task.clone(),
            model: set.name(winner).into(),
            column: column.role.column.clone(),
            metric: metric.name.into(),
            value,
        }));
    }
    all
}
