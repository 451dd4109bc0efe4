//! Partial dependence (Friedman 2001): the mean probability of each class with one column held at a value.

use std::cmp::Reverse;

use artifact::records::{Dependence, Importance};
use predict::SavedModel;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use stats::describe::{quantile, sorted};

use super::Refit;
use super::importance::WIDE;

const COLUMNS: usize = 4;
const POINTS: usize = 10;
/// The fewest and the most rows that the mean is taken over. A very wide table gets fewer.
const ROWS: [usize; 2] = [10, 50];

impl Refit<'_> {
    /// For the most important columns. A column at which the model fails has no curve.
    pub(super) fn dependence(&self, saved: &SavedModel, importance: &[Importance]) -> Vec<Dependence> {
        let count = (ROWS[1] * WIDE / self.data.predictors.len()).clamp(ROWS[0], ROWS[1]);
        let rows: Vec<u32> =
            self.rows().sample(&mut self.seed.child("dependence").rng(), count).copied().collect();
        let matters = |(position, found): &(usize, &Importance)| *position == 0 || found.stands_out;
        let names =
            importance.iter().take(COLUMNS).enumerate().filter(matters).map(|(_, found)| &found.column);
        let columns: Vec<_> = names
            .filter_map(|name| self.data.predictors.iter().position(|other| other == name))
            .filter(|&column| !self.data.dataset.features.is_text(column))
            .collect();
        columns
            .par_iter()
            .flat_map_iter(|&column| self.curves(saved, column, &rows).unwrap_or_default())
            .collect()
    }

    fn curves(&self, saved: &SavedModel, column: usize, rows: &[u32]) -> Option<Vec<Dependence>> {
        let grid = self.grid(column);
        let mut features = self.data.dataset.features.take_rows(&rows.repeat(grid.len()));
        features.values.iter_rows_mut().enumerate().for_each(|(i, row)| row[column] = grid[i / rows.len()]);
        let probabilities = saved.predict(features).ok()?.scores;
        let levels = self.data.levels[column].as_ref();
        let mut curves = Vec::new();
        for (class, name) in self.task.classes.iter().enumerate() {
            let of_class: Vec<f64> = probabilities.column(class).collect();
            curves.extend(grid.iter().zip(of_class.chunks(rows.len())).map(|(&value, at_value)| {
                Dependence {
                    task: self.task.task.clone(),
                    model: saved.model.clone(),
                    column: self.data.predictors[column].clone(),
                    value: levels.is_none().then_some(value),
                    level: levels.map(|levels| levels[value as usize].clone()),
                    class: name.clone(),
                    probability: stats::describe::mean(at_value),
                }
            }));
        }
        Some(curves)
    }

    /// Every value if they are few; else the commonest levels, or quantiles from 5% to 95%.
    fn grid(&self, column: usize) -> Vec<f64> {
        let values = sorted(self.column(column).filter(|value| !value.is_nan()).collect());
        let mut runs: Vec<_> = values.chunk_by(|a, b| a == b).collect();
        if runs.len() <= POINTS || self.data.levels[column].is_some() {
            runs.sort_by_key(|run| Reverse(run.len()));
            return sorted(runs.iter().take(POINTS).map(|run| run[0]).collect());
        }
        let mut grid: Vec<_> =
            (0..POINTS).map(|point| quantile(&values, (point as f64 + 0.5) / POINTS as f64)).collect();
        grid.dedup();
        grid
    }
}
