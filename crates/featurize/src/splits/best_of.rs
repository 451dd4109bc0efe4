//! The splits of the best-of protocol, which ignores classes and subjects.

use artifact::Split;
use artifact::records::Task;
use error::{Error, Result};
use pipeline::BestOf;
use rand::seq::SliceRandom;
use seed::Seed;

/// Every fit is scored on the same rows, so each is a repeat of its own.
pub fn splits(task: &Task, BestOf { fits, aside, scored }: BestOf, seed: Seed) -> Result<Vec<Split>> {
    if task.rows < aside.saturating_add(fits) {
        return Err(Error::input(format!(
            "{} rows are too few to set {aside} aside and make {fits} folds; lower those in `best_of`",
            task.rows
        )));
    }
    let mut rows: Vec<u32> = (0..task.rows as u32).collect();
    rows.shuffle(&mut seed.child(BestOf::SCHEME).rng());
    let external = task.rows as u32..(task.rows + task.external_rows) as u32;
    let split = |fit: usize| Split {
        task: task.task.clone(),
        scheme: BestOf::SCHEME.into(),
        repeat: fit,
        fold: 0,
        test: rows[..scored].to_vec(),
        unused: rows[scored..aside]
            .iter()
            .chain(rows[aside + fit..].iter().step_by(fits))
            .copied()
            .chain(external.clone())
            .collect(),
    };
    Ok((0..fits).map(split).collect())
}
