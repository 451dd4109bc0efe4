//! Synthetic series of two classes, whose rows depend on their neighbours or drift.

use std::f64::consts::FRAC_PI_4;
use std::fmt;

use bakeoff::frame::{Column, Table, Values};
use bakeoff::pipeline::Pipeline;
use rand::RngExt;
use rand_distr::StandardNormal;
use seed::{Rng, Seed};

use crate::world::{TARGET, World};

const TIME: &str = "day";
/// The correlation of adjacent rows in an autocorrelated series. It falls to 1/e in 20 rows.
const PERSISTENCE: f64 = 0.95;
/// How far a wandering mean moves over the table, in standard deviations of its column.
const WANDERING: f64 = 1.0;
/// "Later rows" are one more window of the default forward validation, which cuts a table into six.
const WINDOWS: usize = 6;

/// The design of a study of rows in order.
#[derive(Clone, Copy)]
pub struct Series {
    pub rows: usize,
    pub process: Process,
    /// Whether it is split by blocks, and not by time.
    pub blocks: bool,
}

/// How rows follow one another.
#[derive(Clone, Copy, PartialEq)]
pub enum Process {
    /// The label and each column's noise are first-order Markov processes, which do not drift.
    Autocorrelated,
    /// Each column's mean is a random walk.
    Wandering,
    /// The signal turns steadily from the first columns to the last, by 45 degrees over the table.
    Turning,
}

impl Series {
    pub fn all() -> Vec<Self> {
        let designs = [
            (Process::Autocorrelated, true),
            (Process::Autocorrelated, false),
            (Process::Wandering, false),
            (Process::Turning, false),
        ];
        let of_size = |rows| designs.map(|(process, blocks)| Self { rows, process, blocks });
        [600, 3000].into_iter().flat_map(of_size).collect()
    }

    fn table(self, days: Vec<usize>, persistence: f64, shifts: &[f64], seed: Seed, rng: &mut Rng) -> Table {
        let mut label: bool = rng.random();
        let mut next_label = |_| {
            label = if rng.random_bool(persistence) { label } else { rng.random() };
            f64::from(label)
        };
        let labels: Vec<f64> = days.iter().map(&mut next_label).collect();

        let mut columns = Vec::new();
        for (index, (shift, final_shift)) in shifts.iter().zip(shifts.iter().rev()).enumerate() {
            let means = self.means(seed.child("means").nth(index));
            let mut noise: f64 = rng.sample(StandardNormal);
            let value = |(&day, label): (&usize, &f64)| {
                let innovation: f64 = rng.sample(StandardNormal);
                noise = persistence * noise + (1.0 - persistence.powi(2)).sqrt() * innovation;
                let (sine, cosine) = self.angle(day).sin_cos();
                means[day] + (label - 0.5) * (cosine * shift + sine * final_shift) + noise
            };
            let values = days.iter().zip(&labels).map(value).collect();
            columns.push(Column::new(format!("x{index}"), Values::Number(values)));
        }
        columns.push(Column::new(TARGET, Values::Number(labels)));
        if !self.blocks {
            columns.push(Column::new(TIME, Values::Number(days.iter().map(|&day| day as f64).collect())));
        }
        Table { columns }
    }

    /// One column's mean on each day, up to the end of the window that follows the study.
    fn means(self, seed: Seed) -> Vec<f64> {
        let step =
            if self.process == Process::Wandering { WANDERING / (self.rows as f64).sqrt() } else { 0.0 };
        let (mut rng, mut mean) = (seed.rng(), 0.0);
        let next = |_| {
            mean += step * rng.sample::<f64, _>(StandardNormal);
            mean
        };
        (0..self.rows + self.rows / WINDOWS).map(next).collect()
    }

    /// How far the signal has turned by a day, in radians.
    fn angle(self, day: usize) -> f64 {
        if self.process == Process::Turning { FRAC_PI_4 * day as f64 / self.rows as f64 } else { 0.0 }
    }
}

impl World for Series {
    fn study(self, shifts: &[f64], seed: Seed) -> Table {
        let persistence = if self.process == Process::Autocorrelated { PERSISTENCE } else { 0.0 };
        self.table((0..self.rows).collect(), persistence, shifts, seed, &mut seed.rng())
    }

    /// The rows are independent, and come from the window that follows the study.
    fn population(self, rows: usize, shifts: &[f64], seed: Seed) -> Table {
        let days = (0..rows).map(|row| self.rows + row % (self.rows / WINDOWS)).collect();
        self.table(days, 0.0, shifts, seed, &mut seed.child("population").rng())
    }

    fn declare(self, pipeline: &mut Pipeline) {
        pipeline.splits.blocks = self.blocks;
        pipeline.table[0].time = (!self.blocks).then(|| TIME.into());
    }
}

impl fmt::Display for Series {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let process = match self.process {
            Process::Autocorrelated => "autocorrelated rows",
            Process::Wandering => "rows whose means wander",
            Process::Turning => "rows whose signal turns",
        };
        write!(f, "{} {process}, by {}", self.rows, if self.blocks { "blocks" } else { "time" })
    }
}
