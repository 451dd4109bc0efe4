//! Evaluating a table's task: every metric of the predicted classes, the verdict, and what explains it.

mod anti_learning;
mod classes;
mod curves;
mod permutations;
mod subgroups;

use artifact::records::{ColumnRole, Model, Task};
use artifact::{MAIN, NONE, Output};
use error::{Error, Result};
use frame::groups::by_key;
use rayon::prelude::*;
use stats::metrics::{Metric, Scorer};
use stats::selection::Contest;

use crate::analysis::descriptives;
use crate::comparisons::{self, Procedure, differ};
use crate::metrics::ranking_metric;
use crate::out_of_fold::{OutOfFold, Reader};
use crate::scores::{self, Scoreboard};
use crate::verdict::{Judgement, Setting};
use crate::{Evaluator, Results, Run, Test, each_task, stress};

pub(crate) const EVALUATOR: Evaluator =
    Evaluator { ranking_metrics: Metric::ALL, other_metrics: &[], refuse_test, evaluate: evaluate_all };

fn refuse_test(test: &Test, tasks: usize) -> Option<&'static str> {
    match test.procedure {
        Procedure::Hits(_) | Procedure::DeLong | Procedure::Folds(_) => None,
        Procedure::Ranks(_) | Procedure::Paired(_) => (tasks == 1)
            .then_some("needs several tables, as the folds of one are not independent; use `corrected-t`"),
        _ => {
            Some("works on a table's columns, not on models; use `bakeoff test`, or an [[evaluate.analysis]]")
        }
    }
}

fn evaluate_all(run: &Run, _: &Output, tasks: &[Task], models: &[Model]) -> Result<Vec<Results>> {
    let roles = by_key(run.read::<ColumnRole>()?, |role| role.task.clone());
    each_task(tasks, |task| evaluate(run, task, models, &roles[&task.task]))
}

fn evaluate(run: &Run, task: &Task, models: &[Model], roles: &[ColumnRole]) -> Result<Results> {
    let (metric, alpha) = (ranking_metric(run)?, run.settings.evaluate.alpha);
    let reader = Reader::new(run, task, models)?;
    let (schemes, descriptives) =
        rayon::join(|| reader.read(|fit| fit.variant == NONE), || descriptives::of_task(run, task, roles));
    let mut schemes = schemes?;
    let main = schemes.extract_if(.., |set| set.scheme == MAIN).next();
    let main = main.ok_or_else(|| Error::failed(format!("no model was trained on task `{}`", task.task)))?;

    let scorers = main.scorers();
    let board = Scoreboard::of_rows(&main, &scorers, Metric::ALL);
    let judgement = judge(run, &board, &scorers, metric)?;
    let scheme_scores: Vec<_> =
        schemes.iter().flat_map(|set| scores::of_scheme(set, Metric::ALL, alpha)).collect();
    let setting = Setting {
        new_units: new_units(task),
        guessing: "always guessing",
        baseline_may_be_low: !main.design.folds_mix_classes() && metric.uses_labels(),
        permutations: permutations::test(&reader, &main, metric)?,
    };

    let leading = judgement.leading();
    let ((curves, calibration), mut comparisons) = rayon::join(
        || curves::draw(&main, &leading),
        || comparisons::within_task(run, &main, &schemes, metric),
    );
    let (differences, answer) = differ::test(run, &main, roles)?.unzip();
    comparisons.extend(differences.into_iter().flatten());
    let score_damaged = |set: &OutOfFold| Scoreboard::of_rows(set, &set.scorers(), &[metric]).records(alpha);
    Ok(Results {
        verdicts: vec![judgement.record(&scheme_scores, setting)],
        leaderboard: judgement.leaderboard(),
        scores: board.records(alpha),
        classes: [classes::scores(&main, &scorers), calibration].concat(),
        schemes: scheme_scores,
        confusion: classes::confusion(&main),
        curves,
        subgroups: subgroups::scores(run, &main, &leading)?,
        comparisons,
        descriptives: descriptives?,
        stress: stress::curves(&reader, &task.task, score_damaged)?,
        diagnoses: stress::diagnoses(run, task)?,
        findings: answer.into_iter().chain(anti_learning::find(run, &main, &board, roles)?).collect(),
        ..Results::default()
    })
}

fn judge<'a>(
    run: &Run,
    board: &'a Scoreboard,
    scorers: &[Option<Scorer>],
    metric: Metric,
) -> Result<Judgement<'a>> {
    let association = if metric.uses_labels() { (Metric::KAPPA, 0.0) } else { (Metric::AUC, 0.5) };
    let contest = Contest::new(board.units, metric, Some(association), run.seed().child("verdict"));
    let enter = |scorer: &Scorer| {
        Some(contest.enter(scorer.linearised(metric).ok()?, scorer.score(association.0).ok()))
    };
    let entries: Vec<_> = scorers.par_iter().map(|scorer| enter(scorer.as_ref()?)).collect();
    Judgement::new(board, &entries, &contest, metric, run.settings.evaluate.alpha)
}

/// What the estimate is about.
fn new_units(task: &Task) -> &'static str {
    match &task.group {
        Some(group) if group != Task::COPY_OF => "new rows from new subjects",
        _ => "new rows",
    }
}
