//! The numbers are checked in `stats`. These check that the right rows reach them.

use frame::{Column, Values};
use seed::Seed;
use stats::{Discordance, MannWhitney, McNemar};

use super::*;

const ALPHA: f64 = 0.05;

/// Columns of cells parted by spaces; `?` is missing.
fn table(columns: &[(&str, &str)]) -> Table {
    let column = |&(name, text): &(&str, &str)| {
        let cells = || text.split(' ').map(|cell| Some(cell).filter(|&cell| cell != "?"));
        let numbers: Option<_> =
            cells().map(|cell| cell.map_or(Some(f64::NAN), |x| x.parse().ok())).collect();
        Column::new(name, numbers.map_or_else(|| Values::text(cells()), Values::Number))
    };
    Table { columns: columns.iter().map(column).collect() }
}

/// Runs an analysis whose settings are written as in a pipeline file, with `;` between lines.
fn ask(table: &Table, settings: &str) -> Result<Vec<Comparison>> {
    let analysis = toml::from_str(&settings.replace(';', "\n")).unwrap();
    Ok(analyse("t", table, &analysis, TestSettings { alpha: ALPHA, rope: 0.01, seed: Seed::new(1) })?
        .comparisons)
}

fn p(tested: stats::Tested) -> Option<f64> {
    Some(tested.unwrap().p.value())
}

fn predictions() -> Table {
    table(&[
        ("case", "1 2 3 4 5 6 7 8"),
        ("truth", "yes yes no no yes no yes ?"),
        ("a", "Yes Yes No No Yes Yes No No"),
        ("b", "0 0 1 0 1 0 ? 1"),
        ("score", "0.9 0.8 0 0.3 1 0.6 0.4 0.5"),
        ("who", "p p q q r r s s"),
        ("site", "x x x x x x x ?"),
    ])
}

#[test]
fn mcnemar_finds_the_predictions_however_their_labels_are_spelt() {
    let rows = ask(&predictions(), "test = 'mcnemar'; truth = 'truth'").unwrap();
    let counts = Discordance { only_a: 3, only_b: 1, rows: 6 };
    let found: Vec<_> = rows.iter().map(|row| (row.a.as_deref(), row.b.as_deref(), row.n, row.p)).collect();
    assert_eq!(found, [(Some("a"), Some("b"), 6, p(stats::mcnemar(counts, McNemar::MidP, ALPHA)))]);
}

#[test]
fn mcnemar_counts_subjects_where_there_are_any() {
    let rows = ask(&predictions(), "test = 'mcnemar'; truth = 'truth'; group = 'who'").unwrap();
    assert_eq!((rows[0].n, rows[0].p), (3, p(stats::clustered_mcnemar(&[1.0, 0.5, -0.5], ALPHA))));
}

#[test]
fn paired_results_need_no_truth_even_if_one_column_never_varies() {
    let results = table(&[("before", "0 0 0 0 0 0"), ("after", "1 1 1 1 1 0")]);
    let row = &ask(&results, "test = 'mcnemar-exact'").unwrap()[0];
    assert_eq!((row.measure.as_deref(), row.effect), (Some("share of 1"), Some(-5.0 / 6.0)));
}

#[test]
fn each_stratum_is_tested_alone_and_adjusted_with_the_others() {
    let cohort = table(&[
        ("days", "1 2 3 7 8 9 5 1 4 2 ? 6"),
        ("sex", "F F F M M M F F M M M ?"),
        ("site", "x x x x x x y y y y y y"),
    ]);
    let rows = ask(&cohort, "test = 'mann-whitney'; between = 'sex'; by = ['site']").unwrap();
    let alone = |a: &[f64], b: &[f64]| p(stats::mann_whitney(a, b, MannWhitney::Auto, ALPHA));
    let found: Vec<_> = rows.iter().map(|row| (row.stratum.as_deref().unwrap(), row.p)).collect();
    assert_eq!(
        found,
        [("site = x", alone(&[1., 2., 3.], &[7., 8., 9.])), ("site = y", alone(&[5., 1.], &[4., 2.]))]
    );
    assert_eq!(rows[0].p_adjusted, rows[0].p.map(|p| 2.0 * p));
}

#[test]
fn long_and_wide_tables_give_the_same_paired_test() {
    let wide = table(&[("mouse", "5 7 6 9"), ("touch", "4 4 6.5 5")]);
    let long = table(&[
        ("time", "5 4 4 6 8 6.5 6 9 5"),
        ("device", "mouse touch touch mouse mouse touch mouse mouse touch"),
        ("who", "a a b b b c c d d"),
    ]);
    let expected = ask(&wide, "test = 'paired-t'").unwrap()[0].p;
    assert_eq!(ask(&long, "test = 'paired-t'; between = 'device'; group = 'who'").unwrap()[0].p, expected);
    let refusal = ask(&long, "test = 'welch-t'; between = 'device'; group = 'who'").unwrap_err();
    assert!(refusal.to_string().contains("more than one group"), "{refusal}");
}

#[test]
fn the_correction_comes_from_the_column_of_folds() {
    let scores = table(&[("fold", "1 2 3 1 2 3"), ("a", "9 8 9 7 9 8"), ("b", "8 8 7 7 6 9")]);
    let expected = p(stats::corrected_t(&[1., 0., 2., 0., 3., -1.], 0.5, ALPHA));
    assert_eq!(ask(&scores, "test = 'corrected-t'").unwrap()[0].p, expected);
}

#[test]
fn counts_go_to_their_groups() {
    let trial = table(&[("arm", "a a a a b b b b b"), ("cured", "yes yes yes no no no no yes ?")]);
    let fisher = &ask(&trial, "test = 'fisher'; between = 'arm'").unwrap()[0];
    assert_eq!((fisher.n, fisher.effect), (8, Some(9.0)));
    assert_eq!(ask(&trial, "test = 'chi-square'; between = 'arm'").unwrap()[0].statistic, Some(2.0));
}

#[test]
fn a_bootstrap_estimates_the_metric_of_the_positive_class() {
    let settings = "test = 'bootstrap'; truth = 'truth'; columns = ['score']; metric = 'auc'";
    let auc = |more: &str| ask(&predictions(), &format!("{settings}; {more}")).unwrap()[0].effect.unwrap();
    assert!((auc("") - 11.0 / 12.0).abs() < 1e-12 && (auc("positive = 'no'") - 1.0 / 12.0).abs() < 1e-12);
}

#[test]
fn a_wrong_request_says_how_to_mend_it() {
    for (settings, hint) in [
        ("test = 'mcnemer'", "did you mean `mcnemar`"),
        ("test = 'mcnemar'; truth = 'truth'; columns = ['a', 'score']", "use `delong`"),
        ("test = 'wilcoxon'; columns = ['score', 'who']", "holds text, such as `p`"),
        ("test = 'wilcoxon'; columns = ['scor', 'b']", "did you mean `score`"),
        ("test = 'wilcoxon'; between = 'truth'", "--group"),
        ("test = 'wilcoxon'; truth = 'truth'", "no use for --truth"),
        ("test = 'welch-t'; between = 'site'", "does not make two groups"),
        ("test = 'corrected-t'", "--folds"),
        ("test = 'delong'", "--truth"),
    ] {
        let refusal = ask(&predictions(), settings).unwrap_err();
        assert!(refusal.is_input() && refusal.to_string().contains(hint), "{settings}: {refusal}");
    }
}

/// The scores of two models on five repeats of two folds, repeat by repeat.
const A: &str = "90 85 88 91 86 87 92 84 89 90";
const B: &str = "85 84 80 90 85 81 88 85 83 86";

fn differences() -> Vec<f64> {
    A.split(' ')
        .zip(B.split(' '))
        .map(|(a, b)| a.parse::<f64>().unwrap() - b.parse::<f64>().unwrap())
        .collect()
}

#[test]
fn folds_are_counted_within_a_repeat_however_they_are_labelled() {
    let caret = "Fold1.Rep1 Fold2.Rep1 Fold1.Rep2 Fold2.Rep2 Fold1.Rep3 Fold2.Rep3 Fold1.Rep4 Fold2.Rep4 Fold1.Rep5 Fold2.Rep5";
    let labellings: [&[(&str, &str)]; 4] = [
        &[("repeat", "0 0 1 1 2 2 3 3 4 4"), ("fold", "0 1 2 3 4 5 6 7 8 9")],
        &[("seed", "7 7 8 8 9 9 10 10 11 11"), ("Outer_Fold", "1 2 1 2 1 2 1 2 1 2")],
        &[("Resample", caret)],
        &[("split", "1 2 1 2 1 2 1 2 1 2")],
    ];
    for labels in labellings {
        let scores = table(&[labels, &[("a", A), ("b", B)]].concat());
        let by_fold = scores.take(&[0, 2, 4, 6, 8, 1, 3, 5, 7, 9]);
        for scores in [scores, by_fold] {
            let only_p = |test: &str| ask(&scores, test).unwrap().iter().map(|row| row.p).collect::<Vec<_>>();
            assert_eq!(
                only_p("test = 'corrected-t'"),
                [p(stats::corrected_t(&differences(), 1.0, ALPHA))],
                "{labels:?}"
            );
            assert_eq!(only_p("test = '5x2cv-f'"), [p(stats::five_by_two_f(&differences()))], "{labels:?}");
            for test in ["paired-t", "wilcoxon", "welch-t", "friedman"] {
                let refusal = ask(&scores, &format!("test = '{test}'")).unwrap_err().to_string();
                assert!(refusal.contains("use `corrected-t`"), "{refusal}");
            }
        }
    }
}

#[test]
fn a_test_with_fixed_folds_refuses_others() {
    let scores =
        table(&[("rep", "1 1 1 1 1 2 2 2 2 2"), ("fold", "1 2 3 4 5 1 2 3 4 5"), ("a", A), ("b", B)]);
    assert!(ask(&scores, "test = '5x2cv-t'").unwrap_err().to_string().contains("the table has 5"));
}

#[test]
fn summaries_under_the_scores_are_no_folds_and_no_tasks() {
    let (a, b) = (format!("{A} 88.2 2.7"), format!("{B} 84.7 3.0"));
    let folds = table(&[("Fold", "0 1 2 3 4 5 6 7 8 9 Mean Std"), ("a", &a), ("b", &b)]);
    assert_eq!(
        ask(&folds, "test = 'corrected-t'").unwrap()[0].p,
        p(stats::corrected_t(&differences(), 1.0 / 9.0, ALPHA))
    );
    let tasks = table(&[("data", "k l m n o p q r s t average sd"), ("a", &a), ("b", &b)]);
    assert_eq!(ask(&tasks, "test = 'wilcoxon'").unwrap()[0].n, 10);
}

#[test]
fn scores_are_for_the_class_that_means_a_case_or_else_for_the_one_that_they_favour() {
    for truth in ["disease disease disease disease control control control", "b b b b a a a", "a a a a b b b"]
    {
        let scores = table(&[("truth", truth), ("good", "9 8 7 3 4 2 1"), ("poor", "9 2 7 3 4 5 1")]);
        let row = &ask(&scores, "test = 'delong'; truth = 'truth'").unwrap()[0];
        assert!(row.method.ends_with("0.9167 and 0.6667"), "{truth}: {}", row.method);
    }
}

#[test]
fn no_test_depends_on_the_unit_of_its_values() {
    let in_unit = |unit: &str| {
        let scaled =
            |cells: &str| cells.split(' ').map(|cell| format!("{cell}{unit}")).collect::<Vec<_>>().join(" ");
        table(&[("a", &scaled(A)), ("b", &scaled(B))])
    };
    for test in ["'anova'", "'welch-t'", "'paired-t'", "'5x2cv-f'", "'5x2cv-t'", "'corrected-t'; folds = 5"] {
        let [plain, tiny, huge] = ["", "e-200", "e200"]
            .map(|unit| ask(&in_unit(unit), &format!("test = {test}")).unwrap()[0].p.unwrap());
        assert!((tiny / plain - 1.0).abs() < 1e-9 && (huge / plain - 1.0).abs() < 1e-9, "{test}");
    }
}
