//! How much the rows that share a value in one column have in common otherwise.

use frame::Values;
use rand::RngExt;
use rand::seq::IndexedRandom;
use seed::Seed;

use super::profile::Form;
use crate::labels::Labels;
use crate::likeness::{TRIALS, Tally, Trial, distance, evenly_spaced};
use crate::rule::surprise;

/// A column's score from which its twins count as alike: a correlation of about 1/3.
pub const ALIKE: f64 = 0.13;
/// A correlation of about 2/3, which few categories reach across a table's columns.
pub const VERY_ALIKE: f64 = 0.36;
/// The score of adjacent levels against strangers from which a column's likeness counts for nothing.
const SMOOTH: f64 = 0.5;
/// The t statistic that likeness must reach, beside its size.
const CERTAIN: f64 = 4.0;

/// How far the rows of one level share their label.
pub struct Agreement {
    /// 0 by chance, and 1 if every level has one label.
    pub kappa: f64,
    /// Whether the odds against chance are over a million to one, by Chernoff's bound.
    pub is_certain: bool,
    /// How often the label changes from one level to the next, as a share of what chance would give.
    pub jumps: f64,
}

impl Agreement {
    pub fn of(members: &[Vec<u32>], labels: &Labels) -> Self {
        let label = |row: u32| labels.codes[row as usize];
        let mut seen = vec![0; labels.classes.len()];
        let (mut agreeing, mut pairs) = (0.0, 0.0);
        // A level of s rows counts as s − 1 pairs, which is how many are independent.
        for rows in members {
            let mut matches = 0usize;
            for &row in rows {
                matches += seen[label(row) as usize];
                seen[label(row) as usize] += 1;
            }
            rows.iter().for_each(|&row| seen[label(row) as usize] = 0);
            agreeing += 2.0 * matches as f64 / rows.len() as f64;
            pairs += (rows.len() - 1) as f64;
        }
        let (share, chance) = (agreeing / pairs, labels.chance_agreement());
        let changes = members.windows(2).filter(|pair| label(pair[0][0]) != label(pair[1][0])).count();
        Self {
            kappa: (share - chance) / (1.0 - chance),
            is_certain: pairs * surprise(share, chance) >= 14.0,
            jumps: changes as f64 / (members.len() - 1) as f64 / (1.0 - chance),
        }
    }
}

/// How much closer, in the other columns, a row is to one of its own level than to one of the next.
pub struct Likeness {
    /// The columns' mean score, each discounted as far as the column is smooth.
    pub mean: f64,
    /// The number of columns that are clearly alike, or 2 if the table has only one and it is.
    pub columns: usize,
    /// The votes' t statistic, with each level as one observation.
    t: f64,
    /// The share of twins that are mere copies of their row.
    pub copies: f64,
}

impl Likeness {
    /// A repeated key on a copied row is evidence. A repeated measurement there is not.
    pub fn of(members: &[Vec<u32>], form: Form, others: &[&Values], labels: &Labels) -> Self {
        let mut by_level = draw(members, labels);
        let is_copy =
            |trial: &Trial| !others.iter().any(|values| distance(values, trial.row, trial.twin) > 0.0);
        let drawn: usize = by_level.iter().map(Vec::len).sum();
        let copies = by_level.iter().flatten().filter(|(trial, _)| is_copy(trial)).count();
        for trials in &mut by_level {
            trials.retain(|(trial, _)| form == Form::Key || !is_copy(trial));
        }
        let (trials, controls): (Vec<_>, Vec<_>) = by_level.iter().flatten().copied().unzip();
        let (mut total, mut columns) = (0.0, 0);
        for values in others {
            let tally = Tally::of(&trials, values);
            let smoothness = if form == Form::Words { 0.0 } else { Tally::of(&controls, values).score() };
            let score = tally.score() * (1.0 - smoothness / SMOOTH).clamp(0.0, 1.0);
            total += score;
            columns += usize::from(score >= ALIKE && tally.z() >= 3.0);
        }
        let votes = |(trial, _): &(Trial, Trial)| others.iter().map(|values| trial.vote(values)).sum::<i32>();
        let leads = by_level.iter().filter(|trials| !trials.is_empty());
        let leads: Vec<_> = leads.map(|trials| f64::from(trials.iter().map(votes).sum::<i32>())).collect();
        Self {
            mean: total / others.len().max(1) as f64,
            columns: if others.len() == 1 { 2 * columns } else { columns },
            t: t_statistic(&leads),
            copies: copies as f64 / drawn.max(1) as f64,
        }
    }

    /// One alike column is not enough: a category may simply imply it, as a city implies its country.
    pub fn reaches(&self, least: f64) -> bool {
        self.mean >= least
            && self.t >= CERTAIN
            && (self.columns >= 2 || self.mean >= 2.0 * least && self.columns == 0)
    }
}

/// Trials, level by level. In each, a row's twin is of its own level and its rival of an adjacent one.
/// Each comes with a control that sets that rival against a stranger, and so measures smoothness. All
/// three are of one class where they can be, lest a column look alike only because it predicts the label.
fn draw(members: &[Vec<u32>], labels: &Labels) -> Vec<Vec<(Trial, Trial)>> {
    const TRIES: usize = 8;
    // The audit's draws ignore the run's seed: a column's role must not depend on it.
    let mut rng = Seed::new(0).rng();
    let label = |row: u32| labels.codes[row as usize];
    let repeated: Vec<_> = (0..members.len()).filter(|&level| members[level].len() > 1).collect();
    let each = TRIALS.div_ceil(repeated.len());
    let mut draw_level = |level: usize| {
        let rows: Vec<_> = members[level].sample(&mut rng, each + 1).copied().collect();
        let draw_trial = |pair: &[u32]| {
            let (row, twin) = (pair[0], pair[1]);
            let is_fair = |other: &u32| (label(*other) == label(row)) == (label(twin) == label(row));
            // The search for a fair rival widens from the next level outwards, on alternate sides.
            let side = if rng.random() { 1 } else { -1 };
            let steps = (1..=TRIES as isize).flat_map(|step| [side * step, -side * step]);
            let adjacent = steps.filter_map(|step| members.get(level.checked_add_signed(step)?));
            let rival = adjacent
                .flat_map(|rows| [rows; 3])
                .filter_map(|rows| rows.choose(&mut rng).copied())
                .find(is_fair)?;
            let strangers = std::iter::repeat_with(|| rng.random_range(0..labels.codes.len() as u32));
            let stranger = strangers.take(TRIES * labels.classes.len()).find(is_fair)?;
            Some((Trial { row, twin, rival }, Trial { row, twin: rival, rival: stranger }))
        };
        rows.windows(2).filter_map(draw_trial).collect()
    };
    evenly_spaced(&repeated, TRIALS).map(|&level| draw_level(level)).collect()
}

fn t_statistic(sample: &[f64]) -> f64 {
    let count = sample.len() as f64;
    let mean = sample.iter().sum::<f64>() / count;
    let variance = sample.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (count - 1.0);
    // Votes are whole numbers, so a variance below 1 is an accident of a small sample.
    if count < 5.0 { 0.0 } else { mean / (variance.max(1.0) / count).sqrt() }
}
