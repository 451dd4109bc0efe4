//! Synthetic tables of two classes whose truth is known.

use std::fmt;

use bakeoff::frame::{Column, Table, Values};
use bakeoff::pipeline::Pipeline;
use rand::RngExt;
use rand_distr::StandardNormal;
use seed::Seed;

pub const TARGET: &str = "y";
pub const SUBJECT: &str = "subject";

/// A source of tables whose truth is known.
pub trait World: Copy + Sync + fmt::Display {
    /// Draws a table for a study. `shifts` says how many standard deviations apart the classes lie in each column.
    fn study(self, shifts: &[f64], seed: Seed) -> Table;

    /// Draws `rows` new rows for the study with this seed. A model's score on them is its true score.
    fn population(self, rows: usize, shifts: &[f64], seed: Seed) -> Table;

    /// Tells a pipeline of the order of the rows.
    fn declare(self, _: &mut Pipeline) {}
}

/// The design of a study.
#[derive(Clone, Copy)]
pub struct Case {
    /// The number of independent rows, subjects or sites.
    pub units: usize,
    pub structure: Structure,
    /// The share of class 1.
    pub prevalence: f64,
}

/// How rows belong together.
#[derive(Clone, Copy, PartialEq)]
pub enum Structure {
    /// They are independent.
    Rows,
    /// Each subject has one label and five rows, which share half their variance.
    Visits,
    /// Each subject has 60 rows of both classes. Subjects differ in the level of each column, and in how strongly it
    /// shows the class.
    Participants,
    /// The same with 200 rows and smaller differences, and each site has a prevalence of its own.
    Sites,
}

/// The spread between units, in standard deviations of a column.
struct Heterogeneity {
    /// Of a unit's mean in each column.
    level: f64,
    /// Of its distance between the classes, as a share of the common distance.
    effect: f64,
    /// Of its log-odds of class 1.
    prevalence: f64,
}

impl Structure {
    fn rows_in_a_unit(self) -> usize {
        match self {
            Self::Rows => 1,
            Self::Visits => 5,
            Self::Participants => 60,
            Self::Sites => 200,
        }
    }

    fn heterogeneity(self) -> Heterogeneity {
        match self {
            Self::Rows => Heterogeneity { level: 0.0, effect: 0.0, prevalence: 0.0 },
            Self::Visits => Heterogeneity { level: 0.5_f64.sqrt(), effect: 0.0, prevalence: 0.0 },
            Self::Participants => Heterogeneity { level: 0.5, effect: 0.5, prevalence: 0.0 },
            Self::Sites => Heterogeneity { level: 0.25, effect: 0.25, prevalence: 0.3 },
        }
    }

    fn has_one_label(self) -> bool {
        matches!(self, Self::Rows | Self::Visits)
    }
}

impl Case {
    pub fn all() -> Vec<Self> {
        let mut cases = Vec::new();
        for (rows, prevalence) in [(100, 0.5), (100, 0.15), (500, 0.5), (500, 0.15)] {
            cases.push(Self { units: rows, structure: Structure::Rows, prevalence });
            cases.push(Self { units: rows / 5, structure: Structure::Visits, prevalence });
        }
        cases.extend([5, 8, 12].map(|units| Self {
            units,
            structure: Structure::Participants,
            prevalence: 0.5,
        }));
        cases.extend([3, 5, 9].map(|units| Self { units, structure: Structure::Sites, prevalence: 0.15 }));
        cases
    }

    fn table(self, units: usize, rows_in_a_unit: usize, shifts: &[f64], seed: Seed) -> Table {
        let mut rng = seed.rng();
        let spread = self.structure.heterogeneity();
        let row_noise = (1.0 - spread.level.powi(2)).sqrt();
        let (mut columns, mut labels, mut subjects) =
            (vec![Vec::new(); shifts.len()], Vec::new(), Vec::new());
        for (unit, own_label) in self.unit_labels(units, &mut rng).into_iter().enumerate() {
            let mut normal = || rng.sample::<f64, _>(StandardNormal);
            let levels: Vec<f64> = shifts.iter().map(|_| spread.level * normal()).collect();
            let effects: Vec<f64> =
                shifts.iter().map(|shift| shift * (1.0 + spread.effect * normal())).collect();
            let odds = self.prevalence / (1.0 - self.prevalence) * (spread.prevalence * normal()).exp();
            for _ in 0..rows_in_a_unit {
                let label = if self.structure.has_one_label() {
                    own_label
                } else {
                    rng.random_bool(odds / (1.0 + odds))
                };
                for ((column, level), effect) in columns.iter_mut().zip(&levels).zip(&effects) {
                    column.push(
                        level + effect * f64::from(label) + row_noise * rng.sample::<f64, _>(StandardNormal),
                    );
                }
                labels.push(f64::from(label));
                subjects.push(unit as f64);
            }
        }
        let named = columns.into_iter().enumerate().map(|(index, values)| (format!("x{index}"), values));
        let subjects = (self.structure != Structure::Rows).then(|| (SUBJECT.into(), subjects));
        let all = named.chain([(TARGET.into(), labels)]).chain(subjects);
        Table { columns: all.map(|(name, values)| Column::new(name, Values::Number(values))).collect() }
    }

    /// Draws each unit's label at random, as in a cohort, but for two of each class, without which no run starts.
    fn unit_labels(self, units: usize, rng: &mut seed::Rng) -> Vec<bool> {
        loop {
            let labels: Vec<bool> = (0..units).map(|_| rng.random_bool(self.prevalence)).collect();
            let positives = labels.iter().filter(|&&label| label).count();
            if !self.structure.has_one_label() || (2..=units - 2).contains(&positives) {
                return labels;
            }
        }
    }
}

impl World for Case {
    fn study(self, shifts: &[f64], seed: Seed) -> Table {
        self.table(self.units, self.structure.rows_in_a_unit(), shifts, seed)
    }

    /// Each row is of a new unit.
    fn population(self, rows: usize, shifts: &[f64], seed: Seed) -> Table {
        self.table(rows, 1, shifts, seed.child("population"))
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (units, rows) = (self.units, self.structure.rows_in_a_unit());
        match self.structure {
            Structure::Rows => write!(f, "{units} rows")?,
            Structure::Visits => write!(f, "{units} subjects of {rows} rows")?,
            Structure::Participants => write!(f, "{units} participants of {rows} rows")?,
            Structure::Sites => write!(f, "{units} sites of {rows} rows")?,
        }
        write!(f, ", {:.0}:{:.0}", 100.0 * (1.0 - self.prevalence), 100.0 * self.prevalence)
    }
}
