//! Rows that lie on the line between two others of their class, as SMOTE makes them.
//!
//! Each carries two real rows into any fold, so even noise scores near 100%. They cannot be grouped with their
//! sources, since the lines join a whole class, so they are left out.
//!
//! Rounded numbers can fit a line by chance. As a control, each tested row is also moved a little aside:
//! chance fits the moved row as often, and interpolation does not.

use frame::Column;
use rayon::prelude::*;
use stats::describe::sorted;

use super::points::{Points, Scaling, Standardiser};
use crate::audit::likeness::{evenly_spaced, reference_columns};
use crate::audit::seed;
use crate::audit::thresholds::{
    HITS_PER_CONTROL, INTERPOLATED_SHARE, MAX_LINE_CHANCE, MIN_COPIES, MIN_STEPS_FROM_END,
};
use crate::labels::Labels;
use crate::levels::{Levels, share};

/// A line's ends are sought among this many neighbours. SMOTE draws from five, and other made rows lie between.
const NEIGHBOURS: usize = 24;
/// How many rows of each class are tested before the whole class is.
const TESTED_ROWS: usize = 80;
/// A larger class is searched in parts of this size…
const PART_ROWS: usize = 2048;
/// …and again among the rows that are left, up to this often.
const MAX_ROUNDS: usize = 30;
/// A column's rounding step is read from this many rows.
const STEP_ROWS: usize = 4000;
/// Numbers are trusted to this share of their spread, which allows for single precision and six printed digits.
const FINEST_STEP: f64 = 1e-4;

/// Finds the interpolated rows, in ascending order. `columns` hold numbers.
pub fn find(columns: &[&Column], labels: &Labels) -> Vec<u32> {
    let rows: Vec<u32> = (0..labels.codes.len() as u32).collect();
    let axes =
        reference_columns(columns).into_iter().filter_map(|column| Axis::of(column.values.numbers()?, &rows));
    let lines = Lines { axes: axes.collect() };
    if lines.axes.len() < 2 {
        return Vec::new();
    }
    let in_class = |rows: Vec<u32>| {
        // SMOTE finds its neighbours in whatever scale it is given.
        let spaces =
            [Scaling::Standardised, Scaling::Raw].map(|scaling| Points::new(columns, &rows, scaling));
        let is_interpolated = spaces.iter().any(|points| lines.are_common(points, &rows));
        let found = if is_interpolated { lines.find_all(&spaces, &rows) } else { Vec::new() };
        if found.len() >= MIN_COPIES { found } else { Vec::new() }
    };
    let classes = Levels::of_codes(labels.codes.clone()).members();
    let mut found: Vec<u32> =
        classes.into_par_iter().filter(|rows| rows.len() > MIN_COPIES).flat_map(in_class).collect();
    found.sort_unstable();
    found
}

/// A column of numbers, and the step to which they are rounded.
struct Axis<'a> {
    numbers: &'a [f64],
    step: f64,
}

impl<'a> Axis<'a> {
    fn of(numbers: &'a [f64], rows: &[u32]) -> Option<Self> {
        let sample = sorted(evenly_spaced(numbers, STEP_ROWS).copied().filter(|x| x.is_finite()).collect());
        let least_gap =
            sample.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0.0).reduce(f64::min)?;
        Some(Self { numbers, step: least_gap.max(FINEST_STEP * Standardiser::of(numbers, rows).spread) })
    }
}

struct Lines<'a> {
    axes: Vec<Axis<'a>>,
}

impl Lines<'_> {
    /// Whether a sample of a class's `rows` lie on lines far more often than their controls do.
    fn are_common(&self, points: &Points, rows: &[u32]) -> bool {
        let all: Vec<u32> = (0..rows.len() as u32).collect();
        let tested: Vec<u32> = evenly_spaced(&all, TESTED_ROWS).copied().collect();
        let neighbourhoods: Vec<_> =
            tested.par_iter().map(|&point| self.offsets(points, rows, point)).collect();
        let hits = neighbourhoods.par_iter().filter(|offsets| is_between(offsets)).count();
        let control_hits = |axis: Option<usize>| {
            neighbourhoods.par_iter().filter(|offsets| is_between(&moved_aside(offsets, axis))).count()
        };
        let mut controls = (0..self.axes.len()).map(Some).chain([None]).map(control_hits);
        share(hits, tested.len()) >= INTERPOLATED_SHARE
            && controls.all(|control| hits >= HITS_PER_CONTROL * (control + 1))
    }

    /// Finds all of a class's `rows` that lie on lines. Taking some out brings the ends of other lines nearer.
    fn find_all(&self, spaces: &[Points], rows: &[u32]) -> Vec<u32> {
        let mut is_found = vec![false; rows.len()];
        let mut idle_rounds = 0;
        for (round, space) in spaces.iter().cycle().enumerate().take(MAX_ROUNDS) {
            let left: Vec<u32> = (0..rows.len() as u32).filter(|&point| !is_found[point as usize]).collect();
            let search_part = |part: Vec<u32>| {
                let part: Vec<u32> = part.into_iter().map(|index| left[index as usize]).collect();
                let (points, rows): (_, Vec<u32>) =
                    (space.take(&part), part.iter().map(|&point| rows[point as usize]).collect());
                let is_on_line = |&index: &u32| is_between(&self.offsets(&points, &rows, index));
                (0..part.len() as u32)
                    .into_par_iter()
                    .filter(is_on_line)
                    .map(|index| part[index as usize])
                    .collect::<Vec<_>>()
            };
            let parts = space.take(&left).leaves(PART_ROWS, seed("lines").nth(round));
            let found: Vec<u32> = parts.into_par_iter().flat_map(search_part).collect();
            idle_rounds = if found.is_empty() { idle_rounds + 1 } else { 0 };
            found.into_iter().for_each(|point| is_found[point as usize] = true);
            if idle_rounds == spaces.len() {
                break;
            }
        }
        rows.iter().zip(is_found).filter(|(_, is_found)| *is_found).map(|(&row, _)| row).collect()
    }

    /// Gives a point's neighbours as offsets from it, in rounding steps, the nearest first. NaN is unknown.
    fn offsets(&self, points: &Points, rows: &[u32], point: u32) -> Vec<Vec<f64>> {
        let row = rows[point as usize] as usize;
        let offset = |other: usize| {
            self.axes.iter().map(|axis| (axis.numbers[other] - axis.numbers[row]) / axis.step).collect()
        };
        points
            .nearest(point, NEIGHBOURS)
            .iter()
            .map(|edge| offset(rows[edge.ends[1] as usize] as usize))
            .collect()
    }
}

/// The largest absolute coordinate.
fn length(offset: &[f64]) -> f64 {
    offset.iter().fold(0.0, |largest, x| x.abs().max(largest))
}

/// Moves the origin a quarter of the way to the farthest neighbour, and at least a few steps.
///
/// A move along one `axis` shows whether that coordinate fits by luck. A move along all keeps any linear relation
/// among the columns, and so shows whether the rows lie on a line or a plane anyway.
fn moved_aside(offsets: &[Vec<f64>], axis: Option<usize>) -> Vec<Vec<f64>> {
    let Some((farthest, others)) = offsets.split_last() else { return Vec::new() };
    let on_axis = |(index, &x): (usize, &f64)| if axis.is_none_or(|axis| axis == index) { x } else { 0.0 };
    let mut direction: Vec<f64> = farthest.iter().enumerate().map(on_axis).collect();
    if length(&direction) == 0.0 {
        direction[axis.unwrap_or(0)] = 1.0;
    }
    let fraction = (2.0 * MIN_STEPS_FROM_END / length(&direction)).max(0.25);
    let moved = |offset: &Vec<f64>| {
        offset.iter().zip(&direction).map(|(x, towards)| x - fraction * towards).collect()
    };
    others.iter().map(moved).collect()
}

/// Whether the origin lies on the line between two of the offsets, and well away from both.
fn is_between(offsets: &[Vec<f64>]) -> bool {
    let ends: Vec<_> = offsets.iter().filter(|offset| length(offset) >= MIN_STEPS_FROM_END).collect();
    ends.iter().enumerate().any(|(index, a)| ends[..index].iter().any(|b| passes_origin(a, b)))
}

/// Whether some t in [0, 1] puts a + t(b − a) within one step of the origin in every coordinate. Rounding moves
/// the ends by up to half a step, and the row by as much.
fn passes_origin(a: &[f64], b: &[f64]) -> bool {
    let (mut earliest, mut latest) = (0.0_f64, 1.0_f64);
    for (&a, &b) in a.iter().zip(b).filter(|(a, b)| !a.is_nan() && !b.is_nan()) {
        if a.min(b) > 1.0 || a.max(b) < -1.0 {
            return false;
        }
        if a != b {
            let (low, high) = ((-1.0 - a) / (b - a), (1.0 - a) / (b - a));
            (earliest, latest) = (earliest.max(low.min(high)), latest.min(low.max(high)));
        }
        if earliest > latest {
            return false;
        }
    }
    // With too many unknown coordinates, the line could pass the origin at one of its ends.
    0.0 < earliest && latest < 1.0 && chance_of_fit(a, b) <= MAX_LINE_CHANCE
}

/// The chance that a row between two ends fits their line by luck. One coordinate sets t, and each of the others
/// must then fall within about four steps of its span.
fn chance_of_fit(a: &[f64], b: &[f64]) -> f64 {
    let probabilities = || a.iter().zip(b).map(|(a, b)| (4.0 / (a - b).abs()).min(1.0));
    probabilities().product::<f64>() / probabilities().fold(1.0, f64::min).max(f64::MIN_POSITIVE)
}
