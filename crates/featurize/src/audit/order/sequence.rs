//! Rows in some order, and whether each depends on its neighbours.

use frame::Column;
use rand::RngExt;

use crate::audit::likeness::{TRIALS, Triplet, Votes, chernoff_exponent, evenly_spaced, reference_columns};
use crate::audit::probe::Probe;
use crate::audit::seed;
use crate::audit::thresholds::{
    ALIKE, ALPHA, CLEAR_MAJORITY, COLUMN_Z, MAX_GAP_SHARE, MIN_RECORDING_ROWS, MIN_SERIAL_CHANGES,
    MIN_SERIAL_VALUES, NEARLY_ALL, SERIAL_SHARE, SORTED_RUNS_PER_CLASS, VERY_ALIKE,
};
use crate::levels::{Levels, share};

/// A control row lies this share of its class's rows from the partner: beyond most dependence, yet so near that a
/// trend, as in a sorted table, hardly shows.
const CONTROL_DISTANCE: std::ops::Range<f64> = 0.1..0.2;

/// The rows of a table, sorted by a key.
pub struct Sequence<'a> {
    probe: Probe<'a>,
    /// The rows in order. Those without a key are left out.
    pub rows: Vec<u32>,
    /// The rows of each class, in order.
    by_class: Vec<Vec<u32>>,
    /// Each row's index among those of its class.
    index_in_class: Vec<usize>,
}

impl<'a> Sequence<'a> {
    /// Sorts the rows. Equal keys keep the order of the file.
    pub fn new(keys: &[f64], probe: Probe<'a>) -> Self {
        let mut rows: Vec<u32> = (0..keys.len() as u32).filter(|&row| !keys[row as usize].is_nan()).collect();
        rows.sort_by(|&a, &b| keys[a as usize].total_cmp(&keys[b as usize]));
        let (mut by_class, mut index_in_class) =
            (vec![Vec::new(); probe.labels.classes.len()], vec![0; keys.len()]);
        for &row in &rows {
            let class = &mut by_class[probe.labels.codes[row as usize] as usize];
            index_in_class[row as usize] = class.len();
            class.push(row);
        }
        Self { probe, rows, by_class, index_in_class }
    }

    fn label(&self, row: u32) -> u32 {
        self.probe.labels.codes[row as usize]
    }

    /// Lists the pairs of rows that are `lag` apart, leaving out those that no split can part.
    fn pairs(&self, lag: usize) -> Vec<[u32; 2]> {
        let can_be_parted = |[a, b]: &[u32; 2]| {
            self.probe.groups.is_none_or(|groups| groups[*a as usize] != groups[*b as usize])
        };
        self.rows
            .iter()
            .zip(self.rows.iter().skip(lag))
            .map(|(&a, &b)| [a, b])
            .filter(can_be_parted)
            .collect()
    }

    /// Whether adjacent rows share their label more often than chance allows.
    pub fn label_persists(&self) -> bool {
        let pairs = self.pairs(1);
        let agreement =
            share(pairs.iter().filter(|&&[a, b]| self.label(a) == self.label(b)).count(), pairs.len());
        pairs.len() as f64 * chernoff_exponent(agreement, self.probe.labels.chance_agreement()) >= -ALPHA.ln()
    }

    /// Iterates over the runs of adjacent rows with one label.
    fn runs(&self) -> impl Iterator<Item = &[u32]> {
        self.rows.chunk_by(|&a, &b| self.label(a) == self.label(b))
    }

    /// Whether each class comes in so few runs that a block would hardly hold more than one.
    pub fn is_sorted_by_label(&self) -> bool {
        self.runs().count() < SORTED_RUNS_PER_CLASS * self.by_class.len()
    }

    /// Sets a sample of the pairs against controls from the partner's class.
    fn trials(&self, pairs: &[[u32; 2]]) -> Vec<Triplet> {
        let mut rng = seed("order").rng();
        let trial = |&[row, partner]: &[u32; 2]| {
            let (class, index) =
                (&self.by_class[self.label(partner) as usize], self.index_in_class[partner as usize]);
            let distance = 2 + (rng.random_range(CONTROL_DISTANCE) * class.len() as f64) as usize;
            let control = class.get(index + distance).or_else(|| class.get(index.checked_sub(distance)?))?;
            Some(Triplet { row, partner, control: *control })
        };
        evenly_spaced(pairs, TRIALS).filter_map(trial).collect()
    }

    /// Finds the measurements in which adjacent rows are very alike. There are none unless they are a fair share of
    /// all measurements, or most of them if the rows are sorted by one.
    pub fn serial_columns(&self) -> Vec<&'a Column> {
        let trials = self.trials(&self.pairs(1));
        let (mut measurements, mut sort_keys, mut serial) = (0, 0, Vec::new());
        for column in reference_columns(self.probe.predictors) {
            let frame::Values::Number(numbers) = &column.values else { continue };
            let rows: Vec<u32> = trials.iter().map(|trial| trial.row).collect();
            if Levels::of(&column.values.take(&rows)).count() < MIN_SERIAL_VALUES {
                continue;
            }
            let steps =
                || trials.iter().map(|trial| numbers[trial.partner as usize] - numbers[trial.row as usize]);
            let (rises, falls) =
                (steps().filter(|&step| step > 0.0).count(), steps().filter(|&step| step < 0.0).count());
            if share(rises.max(falls), rises + falls) >= NEARLY_ALL {
                sort_keys += 1;
                continue;
            }
            measurements += 1;
            let votes = Votes::of(&trials, &column.values);
            let keeps_changing = share(rises + falls, trials.len()) >= MIN_SERIAL_CHANGES;
            if keeps_changing && votes.score() >= VERY_ALIKE && votes.z() >= COLUMN_Z {
                serial.push(column);
            }
        }
        let needed = if sort_keys > 0 { CLEAR_MAJORITY } else { SERIAL_SHARE };
        if share(serial.len(), measurements) >= needed { serial } else { Vec::new() }
    }

    fn likeness(&self, pairs: &[[u32; 2]], columns: &[&Column]) -> f64 {
        let trials = self.trials(pairs);
        columns.iter().map(|column| Votes::of(&trials, &column.values).score()).sum::<f64>()
            / columns.len().max(1) as f64
    }

    /// Finds how far apart rows must be to be no longer alike in the `serial` columns, as a power of two.
    pub fn reach(&self, serial: &[&Column]) -> usize {
        let limit = ((MAX_GAP_SHARE * self.rows.len() as f64) as usize).max(1);
        let mut lag = 1;
        while lag < limit && self.likeness(&self.pairs(lag), serial) >= ALIKE / 2.0 {
            lag *= 2;
        }
        lag.min(limit)
    }

    /// Numbers each row's run of one label, if the runs are separate recordings: the `serial` columns jump wherever
    /// the label changes. Each class needs several, or none could be tested.
    pub fn recordings(&self, serial: &[&Column]) -> Option<Vec<u32>> {
        let (within, across): (Vec<_>, Vec<_>) =
            self.pairs(1).into_iter().partition(|&[a, b]| self.label(a) == self.label(b));
        let are_short = self.rows.len() < MIN_RECORDING_ROWS * self.runs().count();
        if serial.is_empty()
            || are_short
            || self.is_sorted_by_label()
            || 2.0 * self.likeness(&across, serial) > self.likeness(&within, serial)
        {
            return None;
        }
        let mut recordings: Vec<u32> = (0..self.index_in_class.len() as u32).collect();
        self.runs().for_each(|run| run.iter().for_each(|&row| recordings[row as usize] = run[0]));
        Some(recordings)
    }

    /// Gives each row its position in the sequence.
    pub fn positions(&self) -> Vec<u32> {
        let mut positions = vec![0; self.index_in_class.len()];
        self.rows.iter().zip(0..).for_each(|(&row, position)| positions[row as usize] = position);
        positions
    }

    /// Gives each row a position by how far through its own class it lies, so that each block holds a stretch of
    /// every class. Also returns how far apart that puts adjacent rows of the median class.
    pub fn positions_within_classes(&self) -> (Vec<u32>, usize) {
        let mut positions = vec![0; self.index_in_class.len()];
        for class in &self.by_class {
            let position = |index: usize| ((2 * index + 1) * self.rows.len() / (2 * class.len())) as u32;
            class.iter().enumerate().for_each(|(index, &row)| positions[row as usize] = position(index));
        }
        let mut sizes: Vec<usize> = self.by_class.iter().map(Vec::len).collect();
        sizes.sort_unstable();
        (positions, self.rows.len().div_ceil(sizes[(sizes.len() - 1) / 2].max(1)))
    }
}
