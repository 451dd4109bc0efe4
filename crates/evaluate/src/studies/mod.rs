//! What only the reproductions of papers ask for. A run that asks for none of it does no work here.

mod best_of;
mod flattened;
mod published;

use artifact::records::{Published, Task};
use error::Result;
use pipeline::BestOf;
use rayon::prelude::*;

use self::flattened::Flattened;
use crate::metrics::common_metric;
use crate::{Results, Run};

/// Adds the studies' rows to each task's results, and returns the papers' figures beside the run's own.
pub(crate) fn add_to(run: &Run, tasks: &[Task], results: &mut [Results]) -> Result<Vec<Published>> {
    let flattened = flattened_tests(run, tasks)?;
    for ((task, results), tests) in tasks.iter().zip(&mut *results).zip(&flattened) {
        results.comparisons.extend(tests.iter().map(|test| test.comparison(task)));
        if results.schemes.iter().any(|score| score.scheme == BestOf::SCHEME) {
            let metric = common_metric(run, &results.verdicts)?;
            results.schemes.extend(best_of::scores(run, task, metric)?);
        }
    }
    published::compare(run, tasks, results, &flattened)
}

/// Refuses a flattened t-test that the tables cannot support.
pub(crate) fn check(run: &Run, tasks: &[Task]) -> Result<()> {
    flattened_tests(run, tasks).map(drop)
}

fn flattened_tests(run: &Run, tasks: &[Task]) -> Result<Vec<Vec<Flattened>>> {
    let Some(prefix) = &run.settings.evaluate.flatten else {
        return Ok(tasks.iter().map(|_| Vec::new()).collect());
    };
    let roles = run.read()?;
    let tests: Vec<_> = tasks.par_iter().map(|task| flattened::tests(run, task, &roles, prefix)).collect();
    tests.into_iter().collect()
}
