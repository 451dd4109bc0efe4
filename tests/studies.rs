//! The studies, in small.

use artifact::records::{Comparison, Published, Score, Truth};

use crate::{Scratch, shipped};

#[test]
fn every_shipped_pipeline_is_valid() {
    for file in std::fs::read_dir(shipped("pipelines")).unwrap() {
        let pipeline = bakeoff::Request::load(&file.unwrap().path()).unwrap().pipeline;
        assert!(pipeline.inputs().iter().all(|input| input.exists()), "{}", pipeline.name);
    }
}

#[test]
fn a_tree_reaches_the_ceiling_where_the_t_test_sees_nothing() {
    let scratch = Scratch::new();
    let study = std::fs::read_to_string(shipped("pipelines/feature-positioning.toml")).unwrap();
    std::fs::copy(shipped("data/published/feature-positioning.csv"), scratch.path("paper.csv")).unwrap();
    scratch.write(
        "study.toml",
        &study
            .replace("../data/published/feature-positioning.csv", "paper.csv")
            .replace("classic", "tree-medium"),
    );
    scratch.run("run study.toml");

    let (scores, tests) = (scratch.read::<Score>("runs/study"), scratch.read::<Comparison>("runs/study"));
    let ceilings =
        scratch.read::<Truth>("runs/study").into_iter().filter(|truth| truth.quantity == "ceiling");
    assert_eq!(ceilings.clone().count(), 16);
    for Truth { task, value: ceiling, .. } in ceilings {
        let score = scores
            .iter()
            .find(|score| score.task == task && score.model == "tree-medium" && score.metric == "accuracy");
        assert!((score.unwrap().value.unwrap() - ceiling).abs() < 0.035, "{task}");
        let test =
            tests.iter().find(|test| test.test == "paired-t" && test.task.as_ref() == Some(&task)).unwrap();
        assert_eq!((test.a.as_deref(), test.df), (Some("complete"), Some(19_999.0)));
        assert_eq!(
            test.statistic.unwrap().abs() > 5.0,
            task.starts_with("two") || task.starts_with("six"),
            "{task}"
        );
    }
    let rates: Vec<_> = scratch
        .read::<Published>("runs/study")
        .into_iter()
        .filter(|cell| cell.quantity.starts_with("ctr"))
        .collect();
    assert!(rates.len() == 20 && rates.iter().all(|cell| cell.agrees == Some(true)));
}

#[test]
fn packing_turns_an_ordered_search_into_a_grouped_one_and_positioning_undoes_it() {
    let scratch = Scratch::new();
    scratch.write("study.toml", "search = [{ name = 'four', k = 4, results = 4, queries = 50 }]");
    scratch.run("gen study.toml");
    let ordered = scratch.open("runs/study").read_table("gen/tables/four-ordered.parquet").unwrap();
    let clicks: Vec<String> = (1..=4).map(|rank| format!("click_{rank}")).collect();
    let mut moved = ordered.clone();
    frame::transform::apply(&mut moved, &[frame::Transform::Pack(clicks.clone())]).unwrap();
    let cell = |row: usize, j: usize| moved.column(&clicks[j]).unwrap().values.numbers().unwrap()[row];
    assert!(
        moved != ordered && (0..50).all(|row| (1..4).all(|j| cell(row, j - 1) != 0.0 || cell(row, j) == 0.0))
    );
    frame::transform::apply(&mut moved, &[frame::Transform::Position(clicks)]).unwrap();
    assert_eq!(moved, ordered);
}
