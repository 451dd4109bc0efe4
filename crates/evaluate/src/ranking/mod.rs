//! Evaluating a collection's task. Each model's scores put a query's candidates in order, and the queries then
//! take the place that rows have in a table: the verdict and the tests treat them as independent.

mod queries;

use artifact::records::{Model, QueryScore, Task, run_file_path};
use artifact::{MAIN, NONE, Output};
use error::{Error, Result};
use pipeline::Candidate;
use rayon::prelude::*;
use stats::metrics::{Metric, Units};
use stats::selection::{Contestant, Selection};

use self::queries::{Queries, QueryValues};
use crate::comparisons::{self, Procedure};
use crate::metrics::named_metric;
use crate::out_of_fold::{OutOfFold, Reader};
use crate::scores::{self, ModelScores, Scoreboard};
use crate::verdict::{Context, Judgement};
use crate::{Evaluator, Results, Run, Test, each_task, stress};

/// What the 80:20 split is scored by.
const ACCURACIES: &[Metric] = &[Metric::ACCURACY, Metric::KAPPA];

pub(crate) const EVALUATOR: Evaluator = Evaluator {
    ranking_metrics: Metric::OF_QUERIES,
    other_metrics: ACCURACIES,
    refuse_test,
    evaluate: evaluate_all,
};

fn refuse_test(test: &Test, _: usize) -> Option<&'static str> {
    let pairs_queries = matches!(test.procedure, Procedure::Paired(_));
    (!pairs_queries).then_some("does not pair queries; use `wilcoxon`, `sign` or `paired-permutation`")
}

fn evaluate_all(run: &Run, output: &Output, tasks: &[Task], models: &[Model]) -> Result<Vec<Results>> {
    each_task(tasks, |task| evaluate(run, output, task, models))
}

/// Writes the task's run files and its scores by query, and returns its rows of the other files.
fn evaluate(run: &Run, output: &Output, task: &Task, models: &[Model]) -> Result<Results> {
    let (metric, alpha) = (named_metric(run)?.unwrap_or(Metric::MAP), run.settings.evaluate.alpha);
    let (reader, queries) = (Reader::new(run, task, models)?, Queries::read(run, task)?);
    let read = |scheme: &str| {
        let set = reader.read(|fit| fit.variant == NONE && fit.scheme == scheme)?.pop();
        set.ok_or_else(|| Error::failed(format!("no model was trained on task `{}`", task.task)))
    };
    let main = read(MAIN)?;
    main.predictions().collect::<Vec<_>>().into_par_iter().try_for_each(|(model, predicted)| {
        let name = main.name(model);
        output.write_text(&run_file_path(&task.task, name), &queries.run_file(name, &main.design, predicted))
    })?;
    let values = queries.values(&main);
    output.write_of(&task.task, &query_scores(&main, &values, &queries))?;

    let units = Units::independent(queries.names().count());
    let board = scoreboard(&main, &values, &units, Metric::OF_QUERIES);
    let seed = run.seed().child("verdict");
    let selection = Selection { units: &units, metric, criterion: None, association: None, alpha, seed };
    let enter = |values: &QueryValues| Contestant::new(units.mean(values.of(metric)), None, None);
    let contestants: Vec<_> = values.iter().map(|values| values.as_ref().map(enter)).collect();
    let judgement = Judgement::new(&board, selection, &contestants)?;

    let named = |(model, values): (usize, &Option<QueryValues>)| {
        Some((main.name(model).to_owned(), values.as_ref()?.of(metric).to_vec()))
    };
    let by_query = values.iter().enumerate().filter_map(named).collect();
    let comparisons = comparisons::by_query(run, task, &by_query, metric);
    let context = Context {
        new_units: "new queries",
        units: "queries",
        guessing: "a random order",
        margin: run.settings.evaluate.rope,
        tests: &comparisons,
        ..Context::default()
    };
    let score_damaged =
        |set: &OutOfFold| scoreboard(set, &queries.values(set), &units, &[metric]).records(alpha);
    Ok(Results {
        verdicts: vec![judgement.record(&context)],
        leaderboard: judgement.leaderboard(),
        scores: board.records(alpha),
        schemes: scores::of_scheme(&read(Candidate::EIGHTY_TWENTY)?, ACCURACIES, alpha),
        comparisons,
        stress: stress::curves(&reader, &task.task, score_damaged)?,
        diagnoses: stress::diagnoses(run, task)?,
        ..Results::default()
    })
}

/// Each model's mean over the queries.
fn scoreboard<'a>(
    set: &'a OutOfFold,
    values: &[Option<QueryValues>],
    units: &'a Units,
    metrics: &'a [Metric],
) -> Scoreboard<'a> {
    let means = |values: &QueryValues| {
        metrics.iter().map(|&metric| Ok(units.mean(values.of(metric)).score)).collect()
    };
    let models = set.models.iter().zip(values);
    let models = models
        .map(|(model, values)| ModelScores { training: &model.training, scores: values.as_ref().map(means) });
    Scoreboard { task: set.task, units, metrics, models: models.collect() }
}

fn query_scores(main: &OutOfFold, values: &[Option<QueryValues>], queries: &Queries) -> Vec<QueryScore> {
    let mut rows = Vec::new();
    for (model, values) in values.iter().enumerate() {
        let Some(values) = values else { continue };
        for &metric in Metric::OF_QUERIES {
            rows.extend(queries.names().zip(values.of(metric)).map(|(query, &value)| QueryScore {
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
