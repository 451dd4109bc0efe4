//! Seeded damage to predictors, for stress tests. It stands for a worse table, so it hits training
//! and test rows alike, and it never looks at the labels.

use rand::RngExt;
use rand::seq::index;
use rand_distr::StandardNormal;
use schemars::JsonSchema;
use seed::{Rng, Seed};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Damage {
    /// A share of the cells is blanked.
    Missing,
    /// Columns of pure noise are added, so many for each predictor.
    Irrelevant,
    /// Copies of a quarter of the predictors are added, so many for each predictor.
    Redundant,
    /// A share of the predictors is mirrored in half of the rows, and a new column for each says where.
    Interdependent,
    /// Noise of so many standard deviations is added to each number. Levels are redrawn to match.
    Noise,
    /// A misprint: in a share of the rows, two neighbouring numbers change places.
    Swapped,
    /// A misprint: in a share of the rows, the numbers from some column on move one column to the right.
    Shifted,
}

impl Damage {
    pub const ALL: [Self; 7] = [
        Self::Missing,
        Self::Irrelevant,
        Self::Redundant,
        Self::Interdependent,
        Self::Noise,
        Self::Swapped,
        Self::Shifted,
    ];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|damage| damage.name() == name)
    }

    /// Returns the three strengths that a stress test tries, from mild to severe.
    pub fn strengths(self) -> [f64; 3] {
        match self {
            Self::Missing => [0.1, 0.25, 0.5],
            Self::Irrelevant | Self::Redundant => [0.5, 2.0, 5.0],
            Self::Interdependent | Self::Noise => [0.25, 0.5, 1.0],
            Self::Swapped | Self::Shifted => [0.1, 0.5, 1.0],
        }
    }

    /// Says what a strength counts.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Missing => "share of cells missing",
            Self::Irrelevant => "noise columns for each predictor",
            Self::Redundant => "copied columns for each predictor",
            Self::Interdependent => "share of predictors that depend on another column",
            Self::Noise => "noise, in standard deviations",
            Self::Swapped => "share of rows with two values swapped",
            Self::Shifted => "share of rows with values shifted",
        }
    }

    /// Whether it only moves numbers within their rows.
    pub fn is_misprint(self) -> bool {
        matches!(self, Self::Swapped | Self::Shifted)
    }
}

/// A column of numbers, or of a category's codes from 0. NaN is missing.
#[derive(Clone, Debug, PartialEq)]
pub struct Predictor {
    pub values: Vec<f64>,
    pub is_category: bool,
}

/// Damages the predictors. New columns come last, and `seed` is the run's.
pub fn apply(predictors: &mut Vec<Predictor>, damage: Damage, strength: f64, seed: Seed) {
    let rng = &mut seed.child("damage").child(&damage.name()).rng();
    let (count, rows) = (predictors.len(), predictors.first().map_or(0, |first| first.values.len()));
    let new_columns = (strength * count as f64).ceil() as usize;
    match damage {
        Damage::Missing => {
            let cells = predictors.iter_mut().flat_map(|predictor| &mut predictor.values);
            cells.filter(|_| rng.random_bool(strength)).for_each(|cell| *cell = f64::NAN);
        }
        Damage::Irrelevant => predictors
            .extend((0..new_columns).map(|_| Predictor::numbers(rows, || rng.sample(StandardNormal)))),
        Damage::Redundant => {
            let originals = index::sample(rng, count, count.div_ceil(4)).into_vec();
            originals.iter().cycle().take(new_columns).for_each(|&j| predictors.push(predictors[j].clone()));
        }
        Damage::Interdependent => {
            for j in index::sample(rng, count, new_columns) {
                let switch = Predictor::numbers(rows, || f64::from(rng.random_bool(0.5)));
                predictors[j].mirror_where(&switch.values);
                predictors.push(switch);
            }
        }
        Damage::Noise => predictors.iter_mut().for_each(|predictor| predictor.add_noise(strength, rng)),
        Damage::Swapped => misprint(predictors, strength, rng, |cells| cells.swap(0, 1)),
        Damage::Shifted => misprint(predictors, strength, rng, |cells| cells.rotate_right(1)),
    }
}

/// Rearranges the numbers in a share of the rows. `rearrange` gets those from a random column on, at least two.
fn misprint(predictors: &mut [Predictor], share: f64, rng: &mut Rng, rearrange: fn(&mut [f64])) {
    let mut numbers: Vec<_> = predictors
        .iter_mut()
        .filter(|predictor| !predictor.is_category)
        .map(|predictor| &mut predictor.values)
        .collect();
    let Some(rows) = numbers.get(1).map(|second| second.len()) else { return };
    for row in 0..rows {
        let start = rng.random_range(0..numbers.len() - 1);
        if rng.random_bool(share) {
            let mut cells: Vec<f64> = numbers[start..].iter().map(|column| column[row]).collect();
            rearrange(&mut cells);
            numbers[start..].iter_mut().zip(cells).for_each(|(column, cell)| column[row] = cell);
        }
    }
}

impl Predictor {
    fn numbers(rows: usize, draw: impl FnMut() -> f64) -> Self {
        Self { values: std::iter::repeat_with(draw).take(rows).collect(), is_category: false }
    }

    fn present_values(&self) -> Vec<f64> {
        self.values.iter().copied().filter(|value| value.is_finite()).collect()
    }

    fn max_code(&self) -> f64 {
        self.present_values().into_iter().fold(0.0, f64::max)
    }

    /// Mirrors the rows where `switch` is 1: a number about its mean, and a category by reversing its levels.
    ///
    /// Nothing is lost, but a model must read the column together with `switch`.
    fn mirror_where(&mut self, switch: &[f64]) {
        let twice_the_centre = if self.is_category {
            self.max_code()
        } else {
            2.0 * stats::describe::mean(&self.present_values())
        };
        self.values
            .iter_mut()
            .zip(switch)
            .filter(|(_, on)| **on == 1.0)
            .for_each(|(value, _)| *value = twice_the_centre - *value);
    }

    /// Adds Gaussian noise of `s` standard deviations.
    ///
    /// The noise makes up s²/(1 + s²) of a number's variance, so a category has that share of its cells redrawn.
    fn add_noise(&mut self, s: f64, rng: &mut Rng) {
        let (sd, max_code) =
            (stats::describe::variance(&self.present_values()).sqrt(), self.max_code() as u32);
        for value in self.values.iter_mut().filter(|value| value.is_finite()) {
            if !self.is_category {
                *value += s * sd * rng.sample::<f64, _>(StandardNormal);
            } else if rng.random_bool(s * s / (1.0 + s * s)) {
                *value = rng.random_range(0..=max_code).into();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use stats::describe::{differences, sorted, variance};

    use super::*;

    const ROWS: usize = 2000;

    /// Three numbers that differ within each row, then a category.
    fn clean() -> Vec<Predictor> {
        let column = |j: usize| Predictor {
            values: (0..ROWS).map(|row| if j == 3 { row % 4 } else { row * 3 + j } as f64).collect(),
            is_category: j == 3,
        };
        (0..4).map(column).collect()
    }

    fn damaged(damage: Damage, strength: f64) -> Vec<Predictor> {
        let mut predictors = clean();
        apply(&mut predictors, damage, strength, Seed::new(1));
        predictors
    }

    #[test]
    fn each_strength_means_what_it_says() {
        let blanks = damaged(Damage::Missing, 0.25)
            .iter()
            .map(|column| ROWS - column.present_values().len())
            .sum::<usize>();
        assert!(blanks.abs_diff(ROWS) < 160, "{blanks}");
        let (noisy, clean) = (damaged(Damage::Noise, 0.5), clean());
        let ratio = variance(&differences(&noisy[0].values, &clean[0].values)) / variance(&clean[0].values);
        assert!((ratio - 0.25).abs() < 0.03, "{ratio}");
        let (irrelevant, redundant) = (damaged(Damage::Irrelevant, 2.0), damaged(Damage::Redundant, 2.0));
        assert!(irrelevant.len() == 12 && irrelevant[..4] == clean && !clean.contains(&irrelevant[4]));
        assert!(redundant.len() == 12 && redundant.iter().all(|column| clean.contains(column)));
    }

    #[test]
    fn a_mirrored_column_is_recovered_with_its_switch() {
        let (mut mirrored, clean) = (damaged(Damage::Interdependent, 0.25), clean());
        let switch = mirrored.pop().unwrap().values;
        let changed: Vec<_> = (0..4).filter(|&j| mirrored[j] != clean[j]).collect();
        assert_eq!(changed.len(), 1);
        let (before, after) = (&clean[changed[0]].values, &mirrored[changed[0]].values);
        let ends = before[0] + before[ROWS - 1];
        assert!(
            (0..ROWS)
                .all(|row| before[row] == if switch[row] == 1.0 { ends - after[row] } else { after[row] })
        );
    }

    #[test]
    fn a_misprint_moves_numbers_within_their_row_and_spares_categories() {
        let numbers = |predictors: &[Predictor], row: usize| {
            predictors[..3].iter().map(|column| column.values[row]).collect::<Vec<_>>()
        };
        for damage in [Damage::Swapped, Damage::Shifted] {
            let (misprinted, clean) = (damaged(damage, 0.5), clean());
            let changed = (0..ROWS).filter(|&row| numbers(&misprinted, row) != numbers(&clean, row)).count();
            assert!(changed.abs_diff(ROWS / 2) < 90, "{changed}");
            assert!((0..ROWS).all(|row| sorted(numbers(&misprinted, row)) == numbers(&clean, row)));
            assert_eq!(misprinted[3], clean[3]);
        }
    }
}
