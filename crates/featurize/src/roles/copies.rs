//! Rows that are copies of each other, as after oversampling. A model can score on those by memory alone.

use artifact::records::Task;
use frame::{Column, Values};
use rustc_hash::FxHashMap;

use crate::labels::Labels;
use crate::leaks::{count_duplicates, row_hashes};
use crate::levels::Levels;

/// The share of the different rows that must repeat, in the table or in one class. A smaller share can hide
/// about as small a share of the errors, and is only reported.
const SHARE_OF_TABLE: f64 = 0.05;
const SHARE_OF_CLASS: f64 = 0.25;
/// So many must repeat, or else all, with so many copies. A few common rows, such as one of zeros, are no sign of copying.
const FEWEST_REPEATED: usize = 10;
/// They must repeat this many times as often as [`chance_of_repeating`] says, which related columns can make
/// a few times too low.
const BEYOND_CHANCE: f64 = 10.0;
/// With fewer predictors or different rows than these, copies cannot be told from chance.
const FEWEST_PREDICTORS: usize = 2;
const FEWEST_ORIGINALS: usize = 20;

/// For each row, the first that equals it, if duplicates are many and chance does not explain them.
/// Among a few yes-or-no answers equal rows are natural, and new rows will repeat them too.
pub fn originals(predictors: &[&Column], labels: &Labels) -> Option<Column> {
    let hashes = row_hashes(predictors, &labels.codes);
    if predictors.len() < FEWEST_PREDICTORS || count_duplicates(hashes.clone()) == 0 {
        return None;
    }
    let mut code_of = FxHashMap::default();
    let code = |hash| {
        let next = code_of.len() as u32;
        *code_of.entry(hash).or_insert(next)
    };
    let equals = Levels::of_slots(hashes.into_iter().map(code).collect(), code_of.len());
    let share = share_that_repeats(&equals, labels).filter(|_| equals.count() >= FEWEST_ORIGINALS)?;
    (share >= BEYOND_CHANCE * chance_of_repeating(predictors, &equals)).then(|| {
        let levels = equals.firsts.iter().map(|row| format!("row {row}")).collect();
        Column::new(Task::COPY_OF, Values::Text { levels, codes: equals.codes })
    })
}

/// The largest share of the different rows that repeats, in the table or in a class, if it is enough to matter.
fn share_that_repeats(equals: &Levels, labels: &Labels) -> Option<f64> {
    let mut by_class = vec![(0, 0); labels.classes.len()];
    for (&row, &size) in equals.firsts.iter().zip(&equals.sizes) {
        let (repeated, different) = &mut by_class[labels.codes[row as usize] as usize];
        (*repeated, *different) = (*repeated + usize::from(size > 1), *different + 1);
    }
    let enough = |(repeated, different): (usize, usize), rows: usize, least: f64| {
        let (share, copies) = (repeated as f64 / different as f64, rows - different);
        let many = if repeated == different { copies } else { repeated };
        (share >= least && many >= FEWEST_REPEATED).then_some(share)
    };
    let repeated = by_class.iter().map(|class| class.0).sum();
    let in_table = enough((repeated, equals.count()), labels.codes.len(), SHARE_OF_TABLE);
    let in_classes = by_class.into_iter().zip(&labels.sizes);
    in_classes
        .filter_map(|(class, &rows)| enough(class, rows, SHARE_OF_CLASS))
        .chain(in_table)
        .reduce(f64::max)
}

/// The share of the different rows that chance would repeat, judged by its near misses: the pairs that are equal
/// outside a third of the predictors, times the odds that a pair is equal inside it. Thirds are taken both in
/// turn and in runs, since the indicators of one category stand side by side and only change together.
fn chance_of_repeating(predictors: &[&Column], equals: &Levels) -> f64 {
    let equal_pairs = |is_compared: &dyn Fn(usize) -> bool| {
        let columns: Vec<_> =
            (0..predictors.len()).filter(|&j| is_compared(j)).map(|j| predictors[j]).collect();
        let hashes = row_hashes(&columns, &vec![0; equals.codes.len()]);
        let mut hashes: Vec<_> = equals.firsts.iter().map(|&row| hashes[row as usize]).collect();
        hashes.sort_unstable();
        hashes.chunk_by(|a, b| a == b).map(|run| pairs(run.len())).sum::<f64>()
    };
    // Rows that differ in the label alone are no near misses.
    let (twins, parts) = (equal_pairs(&|_| true), predictors.len().min(3));
    let expected = |is_inside: &dyn Fn(usize) -> bool| {
        let (near_misses, inside) = (equal_pairs(&|j| !is_inside(j)) - twins, equal_pairs(is_inside));
        near_misses * (inside + 1.0) / (pairs(equals.count()) - inside + 1.0)
    };
    let either =
        |part| expected(&|j| j % parts == part).max(expected(&|j| j * parts / predictors.len() == part));
    (0..parts).map(either).fold(0.0, f64::max) / equals.count() as f64
}

fn pairs(rows: usize) -> f64 {
    (rows * (rows - 1) / 2) as f64
}
