//! Rows that equal each other in every predictor, as after oversampling or a join gone wrong.
//!
//! Among a few yes-or-no answers equal rows are natural, and new rows will repeat them too. So equal rows count as
//! copies only where they are many, and chance does not explain them.

use std::hash::Hasher;

use frame::{Column, Values};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHasher};

use crate::audit::likeness::evenly_spaced;
use crate::audit::probe::Probe;
use crate::audit::seed;
use crate::audit::thresholds::{
    COPIED_SHARE_OF_CLASS, COPIED_SHARE_OF_TABLE, COPIES_BEYOND_CHANCE, MIN_COPIES, MIN_ORIGINALS,
    MIN_SERIAL_VALUES,
};
use crate::labels::Labels;
use crate::levels::{Levels, share};

/// The chance of a repeat among shuffled columns is judged on this many of them.
const SHUFFLED_COLUMNS: usize = 64;

/// Finds the sets of rows that are equal in these columns.
pub fn equal_rows(columns: &[&Column], rows: usize) -> Levels {
    levels_of(row_hashes(columns, &vec![0; rows]))
}

/// Numbers the sets of copies, if the `equal` rows are copies.
pub fn find(equal: &Levels, probe: Probe) -> Option<Vec<u32>> {
    let Probe { predictors, labels, groups } = probe;
    if predictors.len() < 2 || equal.repeated() == 0 {
        return None;
    }
    let with_label = levels_of(row_hashes(predictors, &labels.codes));
    let repeated =
        share_that_repeats(&with_label, labels, groups).filter(|_| with_label.count() >= MIN_ORIGINALS)?;
    // The label stays out of the sets, or a test row's twins in training would all be of other classes.
    let originals = equal.codes.clone();

    let is_beyond = |chance: f64| repeated >= COPIES_BEYOND_CHANCE * chance;
    let all_rows: Vec<u32> = (0..originals.len() as u32).collect();
    // Related answers on short scales repeat far more often than independent ones, and innocently.
    let has_fine_column =
        || predictors.iter().any(|column| Levels::of(&column.values).count() >= MIN_SERIAL_VALUES);
    let are_copies = is_beyond(chance_by_near_misses(predictors, &with_label))
        || has_fine_column()
            && is_beyond(chance_if_independent(predictors, &with_label))
            && probe.new_groups(&all_rows, &originals).matters();
    are_copies.then_some(originals)
}

fn levels_of(hashes: Vec<u64>) -> Levels {
    let mut code_of = FxHashMap::with_capacity_and_hasher(hashes.len(), Default::default());
    let code = |hash| {
        let next = code_of.len() as u32;
        *code_of.entry(hash).or_insert(next)
    };
    Levels::of_codes(hashes.into_iter().map(code).collect())
}

/// How many different rows there are in a table or a class, and how many of them repeat.
#[derive(Clone, Copy, Default)]
struct Repeats {
    rows: usize,
    different: usize,
    repeated: usize,
}

impl Repeats {
    /// The share that repeats, if it is at least `least`. Where all repeat, the copies count in place of them.
    fn share_above(self, least: f64) -> Option<f64> {
        let count = if self.repeated == self.different { self.rows - self.different } else { self.repeated };
        Some(share(self.repeated, self.different)).filter(|&share| share >= least && count >= MIN_COPIES)
    }
}

/// The largest share of the different rows that repeats, in the table or in a class, if it is enough to matter.
/// Repeats within one of the `groups` do not count, since no split parts them.
fn share_that_repeats(equal: &Levels, labels: &Labels, groups: Option<&[u32]>) -> Option<f64> {
    let mut can_be_parted = vec![false; equal.count()];
    for (row, &level) in equal.codes.iter().enumerate() {
        let first = equal.firsts[level as usize] as usize;
        can_be_parted[level as usize] |= groups.map_or(row != first, |groups| groups[row] != groups[first]);
    }
    let (mut in_table, mut in_classes) = (Repeats::default(), vec![Repeats::default(); labels.classes.len()]);
    for (level, &first) in equal.firsts.iter().enumerate() {
        for repeats in [&mut in_table, &mut in_classes[labels.codes[first as usize] as usize]] {
            repeats.rows += equal.sizes[level];
            repeats.different += 1;
            repeats.repeated += usize::from(can_be_parted[level]);
        }
    }
    let of_classes = in_classes.into_iter().filter_map(|class| class.share_above(COPIED_SHARE_OF_CLASS));
    of_classes.chain(in_table.share_above(COPIED_SHARE_OF_TABLE)).reduce(f64::max)
}

/// The share of the different rows that would repeat if each column were shuffled on its own.
fn chance_if_independent(predictors: &[&Column], equal: &Levels) -> f64 {
    let (mut rows, mut rng) = (equal.firsts.clone(), seed("copies").rng());
    let shuffle = |column: &&Column| {
        rows.shuffle(&mut rng);
        Column::new("", column.values.take(&rows))
    };
    let shuffled: Vec<Column> = evenly_spaced(predictors, SHUFFLED_COLUMNS).map(shuffle).collect();
    1.0 - share(equal_rows(&Vec::from_iter(&shuffled), equal.count()).count(), equal.count())
}

/// The share of the different rows that chance would repeat, judged by its near misses: the pairs that are equal
/// outside a third of the predictors, times the odds that a pair is equal inside it. Thirds are taken both in
/// turn and in runs, since the indicators of one category stand side by side and only change together.
fn chance_by_near_misses(predictors: &[&Column], equal: &Levels) -> f64 {
    let equal_pairs = |is_compared: &dyn Fn(usize) -> bool| {
        let columns: Vec<_> =
            (0..predictors.len()).filter(|&j| is_compared(j)).map(|j| predictors[j]).collect();
        let hashes = row_hashes(&columns, &vec![0; equal.codes.len()]);
        let mut hashes: Vec<_> = equal.firsts.iter().map(|&row| hashes[row as usize]).collect();
        hashes.par_sort_unstable();
        hashes.chunk_by(|a, b| a == b).map(|run| pairs(run.len())).sum::<f64>()
    };
    // Rows that differ in the label alone are no near misses.
    let (differ_in_label, parts) = (equal_pairs(&|_| true), predictors.len().min(3));
    let expected = |is_inside: &dyn Fn(usize) -> bool| {
        let (near_misses, inside) =
            (equal_pairs(&|j| !is_inside(j)) - differ_in_label, equal_pairs(is_inside));
        near_misses * (inside + 1.0) / (pairs(equal.count()) - inside + 1.0)
    };
    let either =
        |part| expected(&|j| j % parts == part).max(expected(&|j| j * parts / predictors.len() == part));
    (0..parts).map(either).fold(0.0, f64::max) / equal.count() as f64
}

fn pairs(rows: usize) -> f64 {
    (rows * (rows - 1) / 2) as f64
}

/// Hashes each row, with its label, to 64 bits. Among ten million different rows, two share a hash in 1 table of
/// 300,000.
pub fn row_hashes(columns: &[&Column], labels: &[u32]) -> Vec<u64> {
    const CHUNK: usize = 4096;
    let mix = |hash: &mut u64, cell: u64| {
        let mut hasher = FxHasher::with_seed(*hash as usize);
        // Whole numbers differ only in their high bits, which a multiplication alone would lose.
        hasher.write_u64(cell ^ (cell >> 32));
        *hash = hasher.finish();
    };
    let mut hashes = vec![0; labels.len()];
    hashes.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, hashes)| {
        let start = chunk * CHUNK;
        hashes.iter_mut().zip(&labels[start..]).for_each(|(hash, &label)| mix(hash, label.into()));
        for column in columns {
            let hashes = hashes.iter_mut();
            match &column.values {
                Values::Text { codes, .. } => {
                    hashes.zip(&codes[start..]).for_each(|(hash, &code)| mix(hash, code.into()))
                }
                // Adding zero turns −0 into 0.
                Values::Number(xs) | Values::Date(xs) => {
                    hashes.zip(&xs[start..]).for_each(|(hash, x)| mix(hash, (x + 0.0).to_bits()))
                }
            }
        }
    });
    hashes
}
