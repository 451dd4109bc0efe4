//! Schemes, variants and the external test table.

use std::collections::BTreeSet;

use artifact::{EXTERNAL, MAIN};
use frame::Table;

use crate::harness::*;

/// Twenty patients of five rows.
fn visits() -> Case {
    Case::plain(100).with(text("patient", (0..100).map(|row| format!("K{}", row / 5))))
}

fn with_external(case: Case, external: Case) -> Case {
    case.set(|case| case.external = Some(external.table))
}

#[test]
fn smaller_tables_get_more_repeats() {
    for (rows, of_named, of_default) in [(300, 25, 4), (500, 15, 2), (1000, 7, 1), (2500, 2, 1), (2501, 1, 1)]
    {
        let named = Case::plain(rows).set(|case| case.pipeline.train.models = vec!["classic".into()]);
        let splits = [named, Case::plain(rows)].map(|case| case.run().scheme(MAIN).len());
        assert_eq!(splits, [5 * of_named, 5 * of_default], "{rows} rows");
    }
    assert_eq!(Case::plain(40).run().task.design, "stratified 5-fold cross-validation, repeated 5 times");
}

#[test]
fn the_subject_governs_every_split_of_every_scheme() {
    type Change = fn(&mut Case);
    let designs: [(Change, usize); 4] = [
        (|_| {}, 25),
        (|case| case.pipeline.splits.shuffle = false, 5),
        (|case| case.pipeline.splits.holdout = Some(0.2), 5),
        (|case| case.pipeline.splits.leave_one_group_out = true, 20),
    ];
    for (design, count) in designs {
        let tests = vec!["5x2cv-f".into(), "10x10cv-t".into()];
        let outcome = visits().set(design).set(|case| case.pipeline.evaluate.tests = tests).run();
        assert_eq!([MAIN, "5x2", "10x10"].map(|scheme| outcome.scheme(scheme).len()), [count, 10, 100]);
        for split in &outcome.splits {
            let patients: BTreeSet<_> = split.test.iter().map(|row| row / 5).collect();
            assert_eq!(5 * patients.len(), split.test.len());
        }
    }
}

#[test]
fn the_main_splits_follow_the_seed_and_no_other_scheme() {
    let plain = visits().run();
    let with_more = visits().set(|case| case.pipeline.evaluate.tests = vec!["5x2cv-f".into()]).run();
    assert_eq!(plain.scheme(MAIN), with_more.scheme(MAIN));
    assert_ne!(plain.splits, visits().set(|case| case.pipeline.seed = 2).run().splits);
}

#[test]
fn too_few_subjects_get_a_fold_each_once() {
    let outcome = Case::plain(40).with(numbers("patient_id", (0..40).map(|row| f64::from(row / 10)))).run();
    assert_eq!(outcome.splits.len(), 4);
    assert_says(&outcome.found("folds"), "4 folds in place of 5");
}

#[test]
fn leaving_a_group_out_needs_a_group() {
    assert_says(
        &Case::plain(40).set(|case| case.pipeline.splits.leave_one_group_out = true).refusal(),
        "--group",
    );
}

#[test]
fn permutations_are_listed_as_variants() {
    let outcome = Case::plain(20).set(|case| case.pipeline.evaluate.permutations = 2).run();
    assert!(outcome.variants.iter().map(|found| &found.variant).eq([
        "none",
        "permutation-1",
        "permutation-2"
    ]));
}

#[test]
fn external_rows_are_tested_once_and_change_nothing_else() {
    let own = || visits().with(numbers("same", [1.0; 100]));
    let external = Case::new(noise(3, 30, &mut rng(9)).into_iter().rev())
        .with(text("y", ["A", "b", ""].repeat(10)))
        .with(numbers("same", (0..30).map(f64::from)));
    let (alone, both) = (own().run(), with_external(own(), external).run());
    let external_rows: Vec<_> = (100..120).collect();
    assert_eq!((both.task.rows, both.task.external_rows), (100, 20));
    assert_eq!(both.scheme(EXTERNAL)[0].test, external_rows);
    assert_eq!(both.scheme(EXTERNAL)[0].train(120).len(), 100);
    for (with, without) in both.scheme(MAIN).into_iter().zip(&alone.splits) {
        assert_eq!((&with.test, &with.unused), (&without.test, &external_rows));
    }
    assert_eq!(both.columns, alone.columns);
    let x0 = |table: &Table| table.column("x0").unwrap().values.numbers().unwrap().to_vec();
    assert_eq!(x0(&both.features)[100], noise(1, 30, &mut rng(9))[0].values.numbers().unwrap()[0]);
    assert_eq!(x0(&both.features)[..100], x0(&alone.features));
    assert!(both.features.columns.iter().all(|column| (0..120).all(|row| !column.values.is_missing(row))));
}

#[test]
fn an_external_table_that_is_not_new_is_reported() {
    let message = with_external(visits(), visits()).run().found("external-overlap");
    assert_says(&message, "100 of the test table's 100 rows equal a training row");
    assert_says(&message, "name a `patient`");
}

#[test]
fn an_external_table_that_does_not_fit_is_refused_by_name() {
    for (external, cause) in [
        (Case::plain(10).set(|case| drop(case.table.columns.remove(1))), "lacks `x1`"),
        (Case::plain(10).with(text("y", ["c"; 10])), "class `c`"),
        (Case::plain(10).with(text("x2", ["high"; 10])), "`x2` holds numbers"),
    ] {
        assert_says(&with_external(Case::plain(40), external).refusal(), cause);
    }
}
