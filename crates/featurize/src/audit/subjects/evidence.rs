//! How much the rows that share a value in one column have in common otherwise.

use frame::Values;
use rand::RngExt;
use rand::seq::IndexedRandom;
use seed::Rng;

use crate::audit::likeness::{TRIALS, Triplet, Votes, chernoff_exponent, distance, evenly_spaced};
use crate::audit::roles::profile::Shape;
use crate::audit::seed;
use crate::audit::thresholds::{ALIKE, ALPHA, COLUMN_Z, LIKENESS_T, MIN_SUBJECTS, SMOOTH};
use crate::labels::Labels;

/// A control row is sought in this many levels on each side.
const LEVELS_SEARCHED: isize = 8;
/// So many rows are drawn from each of those.
const DRAWS_PER_LEVEL: usize = 3;

/// How far the rows of one level share their label: 0 by chance, and 1 if every level has one label. It is also 0
/// unless Chernoff's bound on the chance is below [`ALPHA`] for each of `tests` columns.
pub fn label_kappa(members: &[Vec<u32>], labels: &Labels, tests: usize) -> f64 {
    let label = |row: u32| labels.codes[row as usize] as usize;
    let mut seen = vec![0_usize; labels.classes.len()];
    let (mut agreeing, mut pairs) = (0.0, 0.0);
    // A level of s rows counts as s − 1 pairs, which is how many are independent.
    for rows in members {
        let mut matches = 0;
        for &row in rows {
            matches += seen[label(row)];
            seen[label(row)] += 1;
        }
        rows.iter().for_each(|&row| seen[label(row)] = 0);
        agreeing += 2.0 * matches as f64 / rows.len() as f64;
        pairs += (rows.len() - 1) as f64;
    }
    let (agreement, chance) = (agreeing / pairs, labels.chance_agreement());
    let is_significant = pairs * chernoff_exponent(agreement, chance) >= (tests as f64 / ALPHA).ln();
    if is_significant { (agreement - chance) / (1.0 - chance) } else { 0.0 }
}

/// How much closer, in the other columns, a row is to one of its own level than to one of the next.
#[derive(Clone, Copy, Debug)]
pub struct Likeness {
    /// The columns' mean score, each discounted as far as the column is a smooth function of the level.
    pub mean: f64,
    /// The number of columns that are clearly alike, or 2 if the table has only one and it is.
    pub columns: usize,
    /// The votes' t statistic, with each level as one observation.
    t: f64,
}

/// One comparison of a level's rows, and its check for smoothness.
#[derive(Clone, Copy)]
struct Comparison {
    /// Is a row closer to one of its own level than to one of the next?
    own_level: Triplet,
    /// Is it closer to that row of the next level than to any row?
    next_level: Triplet,
}

impl Likeness {
    /// Compares the `members` of each level in the `others` columns.
    pub fn of(members: &[Vec<u32>], shape: Shape, others: &[&Values], labels: &Labels) -> Self {
        let mut by_level = draw(members, labels);
        // A repeated key on a copied row is evidence. A repeated measurement there is not.
        if shape != Shape::Key {
            let differs =
                |trial: Triplet| others.iter().any(|values| distance(values, trial.row, trial.partner) > 0.0);
            by_level.iter_mut().for_each(|comparisons| comparisons.retain(|one| differs(one.own_level)));
        }
        by_level.retain(|comparisons| !comparisons.is_empty());
        let (own_level, next_level): (Vec<_>, Vec<_>) =
            by_level.iter().flatten().map(|one| (one.own_level, one.next_level)).unzip();

        let (mut total, mut columns) = (0.0, 0);
        for values in others {
            let votes = Votes::of(&own_level, values);
            let smoothness = if shape == Shape::Words { 0.0 } else { Votes::of(&next_level, values).score() };
            let score = votes.score() * (1.0 - smoothness / SMOOTH).clamp(0.0, 1.0);
            total += score;
            columns += usize::from(score >= ALIKE && votes.z() >= COLUMN_Z);
        }
        let lead = |one: &Comparison| others.iter().map(|values| one.own_level.vote(values)).sum::<i32>();
        let leads: Vec<f64> =
            by_level.iter().map(|level| level.iter().map(lead).sum::<i32>().into()).collect();
        Self {
            mean: total / others.len().max(1) as f64,
            columns: if others.len() == 1 { 2 * columns } else { columns },
            t: t_statistic(&leads),
        }
    }

    /// Whether the rows are alike beyond chance, if not beyond doubt. That is enough beside a shared label.
    pub fn is_evident(&self) -> bool {
        self.mean >= ALIKE && self.t >= COLUMN_Z
    }

    /// Whether the rows are significantly alike, and by at least `least`.
    ///
    /// One alike column is not enough: a category may simply imply it, as a city implies its country. Where there
    /// are too few rows to tell any one column, the mean must be twice as high.
    pub fn reaches(&self, least: f64) -> bool {
        let is_broad = self.columns >= 2 || self.columns == 0 && self.mean >= 2.0 * least;
        self.mean >= least && self.t >= LIKENESS_T && is_broad
    }
}

/// Draws comparisons, level by level.
fn draw(members: &[Vec<u32>], labels: &Labels) -> Vec<Vec<Comparison>> {
    let mut rng = seed("subjects").rng();
    let repeated: Vec<_> = (0..members.len()).filter(|&level| members[level].len() > 1).collect();
    let each = TRIALS.div_ceil(repeated.len().max(1));
    let mut draw_level = |level: usize| {
        let rows: Vec<_> = members[level].sample(&mut rng, each + 1).copied().collect();
        rows.windows(2)
            .filter_map(|pair| compare(pair[0], pair[1], level, members, labels, &mut rng))
            .collect()
    };
    evenly_spaced(&repeated, TRIALS).map(|&level| draw_level(level)).collect()
}

/// Finds controls for two rows of a level. A control shares the row's class if the partner does, lest a column look
/// alike only because it predicts the label.
fn compare(
    row: u32,
    partner: u32,
    level: usize,
    members: &[Vec<u32>],
    labels: &Labels,
    rng: &mut Rng,
) -> Option<Comparison> {
    let label = |row: u32| labels.codes[row as usize];
    let is_fair = |other: &u32| (label(*other) == label(row)) == (label(partner) == label(row));
    // The search widens from the next level outwards, on alternate sides.
    let side = if rng.random() { 1 } else { -1 };
    let steps = (1..=LEVELS_SEARCHED).flat_map(|step| [side * step, -side * step]);
    let nearby = steps.filter_map(|step| members.get(level.checked_add_signed(step)?));
    let neighbour = nearby
        .flat_map(|rows| [rows; DRAWS_PER_LEVEL])
        .filter_map(|rows| rows.choose(rng).copied())
        .find(is_fair)?;
    let any_rows = std::iter::repeat_with(|| rng.random_range(0..labels.codes.len() as u32));
    let stranger = any_rows.take(LEVELS_SEARCHED as usize * labels.classes.len()).find(is_fair)?;
    Some(Comparison {
        own_level: Triplet { row, partner, control: neighbour },
        next_level: Triplet { row, partner: neighbour, control: stranger },
    })
}

fn t_statistic(sample: &[f64]) -> f64 {
    if sample.len() < MIN_SUBJECTS {
        return 0.0;
    }
    // Votes are whole numbers, so a variance below 1 is an accident of a small sample.
    stats::describe::mean(sample) / (stats::describe::variance(sample).max(1.0) / sample.len() as f64).sqrt()
}
