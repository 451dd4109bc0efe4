//! What a paper needs: added value, existing scores, external validation, subgroups and true methods.

use artifact::records::*;
use rand::RngExt;

use crate::Scratch;

/// A synthetic cohort. `a` and `b_1` tell the outcome, `b_2` does not, and `old` is a score that falls as `a` rises.
fn write_cohort(scratch: &Scratch, name: &str, rows: usize) {
    let mut rng = seed::Seed::new(1).child(name).rng();
    let row = |_| {
        let [a, b_1, b_2]: [f64; 3] = std::array::from_fn(|_| rng.random_range(-2.0..2.0));
        let is_case = rng.random_bool(1.0 / (1.0 + (1.0 - a - 1.5 * b_1).exp()));
        let (sex, day) = (["f", "m"][rng.random_range(0..2)], rng.random_range(1..29));
        format!(
            "{a:.3},{b_1:.3},{b_2:.3},{:.3},{sex},2024-0{}-{day:02},{}\n",
            50.0 - 10.0 * a,
            rng.random_range(1..4),
            u8::from(is_case)
        )
    };
    scratch.write(name, &format!("a,b_1,b_2,old,sex,seen,y\n{}", (0..rows).map(row).collect::<String>()));
}

fn external<R: artifact::Record>(scratch: &Scratch) -> Vec<R> {
    scratch.open("runs/t").read_from(&external_path::<R>()).unwrap()
}

const COMPARE: &str = "compare t.csv --target y --models logistic,tree-coarse --repeats 2 --metric auc";

#[test]
fn a_useful_set_is_shown_to_add_and_an_existing_score_competes() {
    let scratch = Scratch::new();
    write_cohort(&scratch, "t.csv", 500);
    write_cohort(&scratch, "other.csv", 300);
    let said = scratch
        .run(&format!("{COMPARE} --score old --features a=a --features useful=a,*_1 --test other.csv"));
    assert!(said.stdout.contains("better than"), "{}", said.stdout);

    for rows in [scratch.read::<SetDifference>("runs/t"), external(&scratch)] {
        let pair = |a: &str, b: &str| rows.iter().find(|row| row.a == a && row.b == b).unwrap();
        assert_eq!(rows.len(), 6);
        assert!(pair("useful", "a").low > 0.0 && pair("all", "old").p < 0.001);
        assert!(pair("all", "useful").low < 0.0 && pair("all", "useful").p > 0.05);
    }
    // The score ranks the rows just as a logistic regression on `a` does.
    let scores: Vec<SetScore> = scratch.read("runs/t");
    let value = |set: &str| scores.iter().find(|score| score.set == set).unwrap().value.unwrap();
    assert!((value("old") - value("a")).abs() < 1e-3);
    assert!(scratch.read::<Standing>("runs/t").iter().any(|row| row.model == "old" && row.rank.is_some()));
    assert!(
        scratch.read::<ColumnRole>("runs/t").iter().any(|row| row.column == "old" && row.role == Role::Score)
    );
}

#[test]
fn where_a_score_wins_the_best_model_is_saved() {
    let scratch = Scratch::new();
    write_cohort(&scratch, "t.csv", 300);
    scratch.run(&format!("{COMPARE} --score b_1 --drop a,old"));
    assert_eq!(scratch.read::<Verdict>("runs/t")[0].best, "b_1");
    scratch.run("predict runs/t t.csv --out p.csv");
}

#[test]
fn a_set_or_a_score_that_cannot_be_is_refused_with_the_cure() {
    let scratch = Scratch::new();
    write_cohort(&scratch, "t.csv", 60);
    scratch.refuses(&format!("{COMPARE} --features x=b_3"), &["`x`", "b_3", "`b_1`"]);
    scratch.refuses(&format!("{COMPARE} --features x=old --score old"), &["`old` is no predictor"]);
    scratch.refuses(&format!("{COMPARE} --features all=a"), &["another name"]);
    scratch.refuses(&format!("{COMPARE} --features a"), &["basic=age,sex"]);
    scratch.refuses(&format!("{COMPARE} --score sex"), &["`sex` does not hold numbers"]);
}

#[test]
fn the_external_table_gets_figures_of_its_own_and_the_folds_keep_theirs() {
    let scratch = Scratch::new();
    write_cohort(&scratch, "t.csv", 400);
    write_cohort(&scratch, "other.csv", 150);
    scratch.run(&format!("{COMPARE} --drop old --by sex,seen --test other.csv"));
    let total = |cells: Vec<Confusion>| {
        cells.iter().filter(|cell| cell.model == "logistic").map(|cell| cell.mean).sum::<f64>()
    };
    assert_eq!([total(scratch.read("runs/t")), total(external(&scratch))], [400.0, 150.0]);
    assert!(
        external::<ClassScore>(&scratch)
            .iter()
            .any(|row| row.metric == "calibration-slope" && row.low < row.value)
    );
    assert!(
        external::<Comparison>(&scratch)
            .iter()
            .any(|row| row.test == "delong" && row.n == 150 && !row.stratified)
    );
    let subgroups: Vec<Subgroup> = external(&scratch);
    assert_eq!(
        frame::groups::distinct(subgroups.iter().map(|row| &*row.level)),
        ["f", "m", "2024-01", "2024-02", "2024-03"]
    );
    assert!(subgroups.iter().any(|row| row.model == "majority"));
}

#[test]
fn the_methods_say_what_ran() {
    let scratch = Scratch::new();
    scratch.run(
        "compare penguins.csv --target sex --models logistic,knn-tuned --repeats 2 --tests delong --impute knn \
         --log body_mass_g --top 3 --cost male,female,2 --folds 3",
    );
    let page = scratch.text("runs/penguins/report/index.html").replace("&#39;", "'");
    let methods = &page[page.find("<h2>Methods").unwrap()..];
    for phrase in [
        "as the positive one",
        "natural logarithm of body_mass_g",
        "from the 5 nearest rows",
        "best 3 predictors by one-way ANOVA",
        "a cost of 2 for calling male female",
        "logistic regression (logistic)",
        "Bayesian optimisation over up to 30 candidates",
        "the mid-p McNemar test",
        "DeLong's test, stratified by fold",
    ] {
        assert!(methods.contains(phrase), "{phrase}");
    }
}

#[test]
fn extreme_magnitudes_never_print_as_inf() {
    let scratch = Scratch::new();
    let rows =
        (0..80).map(|row| format!("{}.37e300,{}\n", row * 37 % 80, u8::from(row * 37 % 80 + row % 9 > 44)));
    scratch.write("t.csv", &format!("x,y\n{}", rows.collect::<String>()));
    scratch.run("compare t.csv --target y --models logistic,tree-coarse --repeats 1 --keep x --by x");
    let page = scratch.text("runs/t/report/index.html");
    assert!(page.split(|c: char| !c.is_alphabetic()).all(|word| word != "inf" && word != "NaN"));
    assert!(!page.contains(&"0".repeat(40)));
}
