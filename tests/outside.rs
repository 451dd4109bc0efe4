//! Models from elsewhere, entered through `--predictions`, and `compare --json`.

use artifact::records::{
    Comparison, CurvePoint, MeanRank, ModelRole, Score, Standing, Status, Stress, Task, Verdict,
};
use artifact::{MAIN, NONE, Predictions};

use crate::Scratch;

const FLAGS: &str = "--target diagnosis --repeats 2 --out run";
const WEAK: &str = "compare wdbc.csv --models tree-coarse";

/// The task, and the out-of-fold predictions of one of bakeoff's own models.
fn predictions_of(scratch: &Scratch, run: &str, task: usize, model: &str) -> (Task, Vec<Predictions>) {
    let task = scratch.read::<Task>(run).remove(task);
    let blocks = scratch
        .open(run)
        .predictions(&task, |fit| fit.model == model && fit.scheme == MAIN && fit.variant == NONE);
    (task, blocks.unwrap())
}

/// A line for each prediction, which starts with the model `mine`, the repeat, the fold and the row.
fn lines(blocks: &[Predictions], rest: impl Fn(&Predictions, usize) -> String) -> Vec<String> {
    let line = |block: &Predictions, i: usize| {
        format!("mine,{},{},{},{}", block.fit.repeat, block.fit.fold, block.rows[i], rest(block, i))
    };
    blocks.iter().flat_map(|block| (0..block.rows.len()).map(move |i| line(block, i))).collect()
}

fn write(scratch: &Scratch, columns: &str, lines: &[String]) {
    scratch.write("mine.csv", &format!("model,repeat,fold,row,{columns}\n{}\n", lines.join("\n")));
}

fn strong_model(scratch: &Scratch) -> (Task, Vec<Predictions>) {
    scratch.run("compare wdbc.csv --target diagnosis --repeats 2 --models efficient-logistic --out strong");
    predictions_of(scratch, "strong", 0, "efficient-logistic")
}

#[test]
fn an_outside_winner_scores_as_its_twin_and_the_best_of_ours_is_saved() {
    let scratch = Scratch::new();
    let (task, blocks) = strong_model(&scratch);
    let mut lines = lines(&blocks, |block, i| block.scores[1][i].to_string());
    lines.reverse();
    write(&scratch, &format!("score_{}", task.classes[1]), &lines);

    scratch.run(&format!("{WEAK} {FLAGS}"));
    let said = scratch.run(&format!("{WEAK} {FLAGS} --predictions mine.csv --json"));
    assert!(
        said.stderr.contains("featurize: up to date") && said.stderr.contains("and made 0"),
        "{}",
        said.stderr
    );

    let scores = |run: &str, model: &str| -> Vec<f64> {
        scratch
            .read::<Score>(run)
            .iter()
            .filter(|score| score.model == model)
            .map(|score| score.value.unwrap())
            .collect()
    };
    let (outside, twin) = (scores("run", "mine"), scores("strong", "efficient-logistic"));
    assert!(outside.len() == twin.len() && outside.iter().zip(twin).all(|(a, b)| (a - b).abs() < 1e-6));

    let verdict = scratch.read::<Verdict>("run").remove(0);
    assert_eq!((&*verdict.best, verdict.saved.as_deref()), ("mine", Some("tree-coarse")));
    assert!(verdict.saved_estimate < verdict.estimate && verdict.text.contains("bakeoff's own, tree-coarse"));
    assert!(scratch.read::<CurvePoint>("run").iter().any(|point| point.model == "mine"));
    assert!(scratch.read::<Comparison>("run").iter().any(|test| test.b.as_deref() == Some("mine")));
    assert!(scratch.run("predict run wdbc.csv --out p.csv").stderr.contains("with tree-coarse"));
    scratch.refuses("predict run wdbc.csv --out p.csv --model mine", &["`mine` was trained elsewhere"]);

    let json: serde_json::Value = serde_json::from_str(&said.stdout).unwrap();
    assert_eq!(json["verdicts"], serde_json::json!([verdict]));
    assert_eq!(json["leaderboard"], serde_json::json!(scratch.read::<Standing>("run")));

    // New contents under the same name are noticed.
    write(&scratch, "reason", &["mine,,,,out of memory".into()]);
    scratch.run(&format!("{WEAK} {FLAGS} --predictions mine.csv"));
    let last = scratch.read::<Standing>("run").pop().unwrap();
    assert_eq!(
        (last.role, last.status, last.reason.as_deref()),
        (ModelRole::Outside, Status::Failed, Some("out of memory"))
    );
}

#[test]
fn predictions_that_do_not_match_the_splits_are_refused_by_name() {
    let scratch = Scratch::new();
    let (task, blocks) = strong_model(&scratch);
    let good = lines(&blocks, |block, i| task.classes[block.predicted[i] as usize].clone());
    let (row, class) = (blocks[0].rows[0], &task.classes[0]);
    let refuses = |columns: &str, first: &str, phrases: &[&str]| {
        write(&scratch, columns, &[vec![first.into()], good[1..].to_vec()].concat());
        scratch
            .refuses(&format!("{WEAK} {FLAGS} --predictions mine.csv"), &[&["mine.csv"], phrases].concat());
    };
    let elsewhere = blocks[1].rows[0];
    refuses("predicted", &format!("other,0,0,{row},{class}"), &["`other`", "repeat 0, fold 0 lacks row"]);
    refuses(
        "predicted",
        &format!("mine,0,0,{elsewhere},{class}"),
        &[&format!("row {elsewhere}"), "it is in fold 1"],
    );
    refuses("predicted", &format!("mine,0,0,9999,{class}"), &["no fold tests that row"]);
    refuses("predicted", &format!("mine,0,5,{row},{class}"), &["the last split is repeat 1, fold 4"]);
    refuses("predicted", &format!("mine,0,0,0.5,{class}"), &["no whole number in `row`"]);
    refuses("predicted", &format!("mine,0,0,{row},unsure"), &["prediction 1", "unknown class `unsure`"]);
    refuses("predicted", &good[1], &["prediction 1 and prediction 2"]);
    refuses("predicted", &format!("majority,0,0,{row},{class}"), &["a model of that name"]);
    refuses("guess", &good[0], &["no column `predicted`"]);
    refuses("score_unsure", &format!("mine,0,0,{row},0.5"), &["`score_unsure`", "unknown class"]);
    refuses(
        &format!("score_{class}"),
        &format!("mine,0,0,{row},0.5"),
        &["prediction 2 has no finite number"],
    );

    write(&scratch, "predicted,truth", &lines(&blocks, |_, _| format!("{class},{class}")));
    scratch.refuses(&format!("{WEAK} {FLAGS} --predictions mine.csv"), &["as its truth"]);
}

#[test]
fn a_model_without_scores_is_compared_on_a_metric_that_it_has() {
    let scratch = Scratch::new();
    // Synthetic rows, of which one in eight is a case.
    let row = |i: usize| {
        format!(
            "{},{},{}\n",
            i * 37 % 101 + 40 * usize::from(i.is_multiple_of(8)),
            i * 53 % 97,
            i.is_multiple_of(8)
        )
    };
    scratch.write("rare.csv", &format!("a,b,y\n{}", (0..240).map(row).collect::<String>()));
    let command = "compare rare.csv --target y --models logistic --repeats 1 --time none --out run";
    scratch.run(command);
    assert_eq!(scratch.read::<Verdict>("run")[0].metric, "auc");

    let (task, blocks) = predictions_of(&scratch, "run", 0, "logistic");
    write(
        &scratch,
        "predicted",
        &lines(&blocks, |block, i| task.classes[block.truth[i] as usize].to_uppercase()),
    );
    scratch.run(&format!(
        "{command} --predictions mine.csv --tests delong --stress noise --permutations 3 --by b"
    ));
    let verdict = scratch.read::<Verdict>("run").remove(0);
    assert_eq!((&*verdict.best, &*verdict.metric, verdict.criterion), ("mine", "balanced-accuracy", None));
    assert!(
        scratch
            .read::<Score>("run")
            .iter()
            .any(|score| score.model == "mine" && score.metric == "auc" && score.value.is_none())
    );
    assert!(scratch.read::<Stress>("run").iter().all(|point| point.model != "mine"));
}

#[test]
fn an_outside_model_is_ranked_over_several_tables() {
    let scratch = Scratch::new();
    std::fs::copy(scratch.path("wine.csv"), scratch.path("again.csv")).unwrap();
    let target = scratch.text("wine.csv").lines().next().unwrap().rsplit(',').next().unwrap().to_owned();
    let command =
        format!("compare wine.csv again.csv --target {target} --models tree-coarse --repeats 1 --out run");
    scratch.run(&command);
    let of_task = |index| {
        let (task, blocks) = predictions_of(&scratch, "run", index, "tree-coarse");
        lines(&blocks, |block, i| format!("{},{}", task.task, task.classes[block.truth[i] as usize]))
    };
    let both = [of_task(0), of_task(1)].concat();
    write(&scratch, "table,predicted", &both);
    scratch.refuses(&format!("{command} --predictions mine.csv"), &["needs a `task`"]);
    write(&scratch, "task,predicted", &both);
    scratch.run(&format!("{command} --predictions mine.csv"));
    assert!(scratch.read::<MeanRank>("run").iter().any(|rank| rank.model == "mine" && rank.rank == 1.0));
}
