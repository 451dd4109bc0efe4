//! A collection's task. Each model's scores put a query's candidates in order, and the queries then take the
//! place that rows have in a table: the verdict and the tests treat them as independent.

mod queries;

use artifact::records::{Model, QueryScore, Task, run_file_path};
use artifact::{MAIN, NONE, Output, Run};
use error::{Error, Result};
use pipeline::Candidate;
use queries::Queries;
use rayon::prelude::*;
use stats::metrics::Metric;
use stats::selection::Contest;

use crate::out_of_fold::{OutOfFold, Reader};
use crate::scores::Card;
use crate::verdict::Outcome;
use crate::{Results, comparisons, ranking_metric, schemes, scores, stress};

/// Writes the task's run files and its scores by query, and returns its rows of the other files.
pub(crate) fn evaluate(run: &Run, output: &Output, task: &Task, models: &[Model]) -> Result<Results> {
    let (metric, alpha) = (ranking_metric(&run.pipeline)?, run.pipeline.evaluate.alpha);
    let (reader, queries) = (Reader::new(run, task, models)?, Queries::read(run, task)?);
    let read = |scheme: &str| {
        let set = reader.read(|fit| fit.variant == NONE && fit.scheme == scheme)?.pop();
        set.ok_or_else(|| Error::failed(format!("no model was trained on task `{}`", task.task)))
    };
    let by_row = read(MAIN)?;
    by_row.predictions().collect::<Vec<_>>().into_par_iter().try_for_each(|(model, predicted)| {
        let name = by_row.name(model);
        output
            .write_text(&run_file_path(&task.task, name), &queries.run_file(name, &by_row.design, predicted))
    })?;
    let main = queries.scored(by_row);
    output.write_of(&task.task, &query_scores(&main, &queries))?;

    let contest = Contest::new(&main.design, metric, run.seed().child("verdict"));
    let cards = Card::all(&main, &contest);
    let outcome = Outcome::new(&main, &cards, &contest, metric, alpha)?;
    Ok(Results {
        verdicts: vec![outcome.record(&[], None)],
        leaderboard: outcome.leaderboard(),
        scores: scores::overall(&main, &cards, alpha),
        schemes: schemes::scores(
            &OutOfFold { metrics: ACCURACIES, ..read(Candidate::EIGHTY_TWENTY)? },
            alpha,
        ),
        comparisons: comparisons::by_query(run, &main, metric),
        stress: stress::curves(&reader, &task.task, metric, |set| queries.scored(set))?,
        diagnoses: stress::diagnoses(&reader, task)?,
        ..Results::default()
    })
}

/// What the 80:20 split is scored by.
pub(crate) const ACCURACIES: &[Metric] = &[Metric::ACCURACY, Metric::KAPPA];

fn query_scores(main: &OutOfFold, queries: &Queries) -> Vec<QueryScore> {
    let mut rows = Vec::new();
    for (model, predicted) in main.predictions() {
        for (metric, values) in main.metrics.iter().zip(&predicted.scores) {
            rows.extend(queries.names().zip(values).map(|(query, &value)| QueryScore {
                task: main.task.task.clone(),
                model: main.name(model).into(),
                query: query.into(),
                metric: metric.name.into(),
                value,
            }));
        }
    }
    rows
}
