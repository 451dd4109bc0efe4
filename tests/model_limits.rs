//! Tables and settings at the limits of what the models can take.

use artifact::records::{Coefficient, Fit, TreeNode};
use rand::RngExt;

use crate::Scratch;

/// Writes a table whose class changes where `dose` passes 3, with every number times 10 to the power `exponent`.
fn write_doses(scratch: &Scratch, name: &str, exponent: i32) {
    let mut rng = seed::Seed::new(1).rng();
    let mut text = String::from("dose,noise,y\n");
    for _ in 0..120 {
        let (dose, noise) = (rng.random_range(1.0..5.0_f64), rng.random_range(1.0..5.0_f64));
        let class = if dose + rng.random_range(-0.5..0.5) > 3.0 { "high" } else { "low" };
        text += &format!("{dose:.4}e{exponent},{noise:.4}e{exponent},{class}\n");
    }
    scratch.write(&format!("{name}.csv"), &text);
}

#[test]
fn a_rescaled_table_is_explained_in_the_users_own_units() {
    let scratch = Scratch::new();
    // The coefficient of `dose`, and the threshold of the tree's first split, both for an exponent of 0.
    let explain = |name: &str, exponent: i32| {
        write_doses(&scratch, name, exponent);
        scratch.run(&format!("compare {name}.csv --target y --models logistic,tree-coarse --repeats 1"));
        let (run, unit) = (format!("runs/{name}"), 10.0_f64.powi(exponent));
        let coefficient =
            scratch.read::<Coefficient>(&run).into_iter().find(|found| found.term == "dose").unwrap();
        let condition = scratch.read::<TreeNode>(&run).into_iter().find_map(|node| node.condition).unwrap();
        let threshold: f64 = condition.strip_prefix("dose < ").unwrap().parse().unwrap();
        [coefficient.coefficient * unit, threshold / unit]
    };
    let ordinary = explain("ordinary", 0);
    for (name, exponent) in [("tiny", -250), ("huge", 306)] {
        for (found, expected) in explain(name, exponent).into_iter().zip(ordinary) {
            assert!((found / expected - 1.0).abs() < 1e-4, "{name}: {found} is not {expected}");
        }
    }
}

#[test]
fn a_model_that_would_exhaust_the_memory_or_never_end_does_not_start() {
    let scratch = Scratch::new();
    let pipeline = |model: &str| {
        let head = "[[table]]\npath = 'iris.csv'\ntarget = 'species'\n[splits]\nrepeats = 1\n";
        format!("{head}[train]\nmodels = ['logistic']\n[[train.model]]\nname = 'large'\n{model}")
    };
    let search = "tune = { search = 'random', steps = 2, space = [{ key = 'trees', over = { log-integer = [1, 1e7] } }] }";
    for (index, (model, reason)) in [
        ("like = 'network-wide'\nhidden = [3000, 2500]".to_owned(), "GiB of memory"),
        ("like = 'subspace-discriminant'\nlearners = 80000000".to_owned(), "GiB of memory"),
        (format!("like = 'bagged-trees'\n{search}"), "GiB of memory"),
        ("like = 'logistic'\ntune = { folds = 1000000000000 }".to_owned(), "hours"),
    ]
    .into_iter()
    .enumerate()
    {
        scratch.write("large.toml", &pipeline(&model));
        let said = scratch.run(&format!("run large.toml --out run{index}"));
        assert!(said.stderr.contains(reason) && said.stderr.contains("--insist"), "{model}: {}", said.stderr);
        for fit in scratch.read::<Fit>(&format!("run{index}")) {
            assert_eq!(fit.has_predictions(), fit.model != "large", "{model}");
        }
    }
    scratch.write(
        "large.toml",
        &pipeline("like = 'logistic'\ntune = { search = 'genetic', population = 4000000000 }"),
    );
    scratch.refuses("run large.toml", &["tune.population"]);
}
