//! A task's features file as a learner's dataset.

use crate::Run;
use artifact::records::{ColumnKind, ColumnRole, Order, Task};
use error::{Error, Result};
use frame::sequences::SequenceLayout;
use frame::{MISSING, Table, Values};
use learn::{Dataset, Features, Matrix, Resampling, RowOrder, TextColumn};
use pipeline::{Candidate, TaskKind};
use rayon::prelude::*;

use crate::sequences::{self, Steps};

pub struct TaskData {
    /// The task's rows, then those of its external test table.
    pub dataset: Dataset,
    /// The name of each column of the features.
    pub predictors: Vec<String>,
    /// Each category's levels, sorted; a value is its index here. Unset for a number.
    pub levels: Vec<Option<Vec<String>>>,
    /// Set where each row has a sequence.
    pub layout: Option<SequenceLayout>,
    /// Of everything above.
    pub hash: String,
    /// A collection's rows that may train.
    pub sampled: Option<Vec<u32>>,
}

impl TaskData {
    /// `roles` may list the columns of other tasks too.
    pub fn load(run: &Run, task: &Task, roles: &[ColumnRole]) -> Result<Self> {
        let is_predictor = |role: &&ColumnRole| role.task == task.task && role.is_predictor();
        let predictors: Vec<String> =
            roles.iter().filter(is_predictor).map(|role| role.column.clone()).collect();
        let path = task.features_path();
        let table = run.read_table(&path)?;
        let steps = sequences::load(run, task, &table)?;
        let marks = match run.settings.kind {
            TaskKind::Classification => None,
            TaskKind::Ranking => table.column(Candidate::SAMPLED),
        };
        let marked =
            |marks: &[f64]| (0..).zip(marks).filter(|(_, mark)| **mark == 1.0).map(|(row, _)| row).collect();
        let sampled = marks.and_then(|column| column.values.numbers()).map(marked);
        let is_text = |role: &ColumnRole| role.kind == ColumnKind::Text;
        let texts: Vec<bool> = roles.iter().filter(is_predictor).map(is_text).collect();
        Self::from_table(table, task, predictors, steps)
            .map(|data| data.with_texts(&texts))
            .map(|data| Self { sampled, ..data })
            .ok_or_else(|| Error::damaged(&run.path(&path), "it lacks a column of its task"))
    }

    /// Turns the levels of each column of free text into documents. `are_texts` has an entry for each predictor.
    fn with_texts(mut self, are_texts: &[bool]) -> Self {
        for column in (0..are_texts.len()).filter(|&column| are_texts[column]) {
            let cells = self.levels[column].take().unwrap_or_default();
            let documents: Vec<_> = cells.par_iter().map(|cell| text::hashed_terms(cell)).collect();
            self.dataset.features.texts.push(TextColumn { column, documents: documents.into() });
            self.hash = artifact::hash(&(&self.hash, "text", column));
        }
        self
    }

    fn from_table(table: Table, task: &Task, predictors: Vec<String>, steps: Option<Steps>) -> Option<Self> {
        let hash = artifact::hash(&(
            artifact::table_hash(&table),
            steps.as_ref().map(|steps| &steps.hash),
            &task.target,
            &task.classes,
            &task.positive,
            (&task.group, task.order, task.gap),
            &predictors,
        ));
        let rows = table.rows();
        let mut columns: std::collections::HashMap<_, _> =
            table.columns.into_iter().map(|column| (column.name, column.values)).collect();
        let labels =
            columns.get(&task.target)?.codes_in(&task.classes).filter(|labels| !labels.contains(&MISSING))?;
        let positive = task.classes.iter().position(|class| task.positive.as_ref() == Some(class));
        let groups = match &task.group {
            Some(group) => Some(sorted_codes(columns.get(group)?)?.1),
            None => None,
        };
        let keys = || columns.get(Task::ORDER)?.numbers();
        let order = match task.order {
            Order::Random => RowOrder::Random,
            Order::Time => RowOrder::Time { times: keys()?.to_vec() },
            Order::Blocks => RowOrder::Blocks {
                positions: keys()?.iter().map(|&position| position as u32).collect(),
                gap: task.gap as u32,
            },
        };
        let resampling = Resampling { groups, order };
        let (levels, numbers): (Vec<_>, Vec<_>) =
            predictors.iter().map(|name| columns.remove(name).map(as_numbers)).collect::<Option<_>>()?;
        let (layout, sequences) = steps.map(|steps| (steps.layout, steps.sequences)).unzip();
        let features = Features {
            sequences,
            summaries: layout.as_ref().map(|layout| layout.summaries_among(&predictors)).unwrap_or_default(),
            categorical: levels.iter().map(Option::is_some).collect(),
            ..Matrix::from_fn(rows, numbers.len(), |i, j| numbers[j][i]).into()
        };
        Some(Self {
            dataset: Dataset { features, labels, classes: task.classes.clone(), positive, resampling },
            predictors,
            levels,
            layout,
            hash,
            sampled: None,
        })
    }
}

fn as_numbers(values: Values) -> (Option<Vec<String>>, Vec<f64>) {
    match values {
        Values::Number(numbers) | Values::Date(numbers) => (None, numbers),
        text => {
            let (levels, codes) = sorted_codes(&text).unwrap_or_default();
            (
                Some(levels),
                codes.into_iter().map(|code| if code == MISSING { f64::NAN } else { code.into() }).collect(),
            )
        }
    }
}

/// In sorted order, no row can change how the levels of other rows compare.
fn sorted_codes(values: &Values) -> Option<(Vec<String>, Vec<u32>)> {
    let Values::Text { levels, .. } = values else { return None };
    let mut levels = levels.clone();
    // Levels that are numbers go by size, so that integer coding puts 2 before 10.
    let size = |level: &str| level.parse::<f64>().unwrap_or(f64::INFINITY);
    levels.sort_by(|a, b| size(a).total_cmp(&size(b)).then_with(|| a.cmp(b)));
    let codes = values.codes_in(&levels)?;
    Some((levels, codes))
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use frame::Column;
    use learn::compose::{CrossValidate, InnerCv};
    use learn::{LearnerModel, Prediction, Seed, catalogue};
    use rand::RngExt;
    use stats::ordered_folds::TrainTest;

    use super::*;

    /// A model that checks each inner split, and the split that a learner would make within it for early stopping.
    /// Its one predictor is the time.
    #[derive(Default)]
    struct Spy {
        fits: AtomicUsize,
    }

    fn assert_trains_on_the_past(times: &Matrix, TrainTest { train, test }: &TrainTest) {
        let time = |row: &u32| times.row(*row as usize)[0];
        assert!(
            train.iter().map(time).fold(f64::MIN, f64::max) < test.iter().map(time).fold(f64::MAX, f64::min)
        );
    }

    impl CrossValidate for Spy {
        fn as_learner(&self) -> Option<&LearnerModel> {
            None
        }

        fn fit_and_predict(
            &self,
            data: &Dataset,
            split: &TrainTest,
            seed: Seed,
            memory: usize,
        ) -> learn::Result<Prediction> {
            self.fits.fetch_add(1, Ordering::Relaxed);
            assert_trains_on_the_past(&data.features.values, split);
            let model = LearnerModel::from(catalogue::preset("tree-coarse").unwrap().settings);
            let train = model.prepare(data, &split.train, seed, memory)?.train;
            if let Some(early_stopping) = train.resampling.holdout(&train.labels, 0.2, seed) {
                assert_trains_on_the_past(train.x(), &early_stopping);
            }
            model.fit_and_predict(data, split, seed, memory)
        }
    }

    #[test]
    fn under_a_split_by_time_no_inner_fit_sees_a_row_later_than_its_test_rows() {
        for seed in (0..60).map(Seed::new) {
            let mut rng = seed.rng();
            let (rows, days) = (rng.random_range(40..200), rng.random_range(15..300));
            let mut draw =
                |limit: u32| (0..rows).map(|_| f64::from(rng.random_range(0..limit))).collect::<Vec<_>>();
            let (times, labels, subjects) = (draw(days), draw(2), draw(30));
            let columns = [
                ("t", Values::Number(times.clone())),
                (Task::ORDER, Values::Number(times)),
                ("y", frame::as_text(&Values::Number(labels))),
                ("subject", frame::as_text(&Values::Number(subjects))),
            ];
            let task = Task {
                target: "y".into(),
                classes: vec!["0".into(), "1".into()],
                group: rng.random_bool(0.5).then(|| "subject".into()),
                order: Order::Time,
                ..Task::default()
            };
            let table = Table { columns: columns.map(|(name, values)| Column::new(name, values)).into() };
            let data = TaskData::from_table(table, &task, vec!["t".into()], None).unwrap().dataset;
            let training_rows: Vec<u32> = (0..rows).filter(|_| rng.random_bool(0.8)).collect();
            let spy = Spy::default();
            InnerCv::new(&data, &training_rows, 4, seed, 1 << 20).predict(&[&spy]);
            assert!(spy.fits.into_inner() >= 2);
        }
    }
}
