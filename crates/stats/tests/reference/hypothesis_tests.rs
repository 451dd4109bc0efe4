//! The tests against the answers that scripts/fixtures/hypothesis_tests.py stored.

use seed::Seed;
use serde_json::{Value, json};
use stats::distribution::*;
use stats::*;

const ALPHA: f64 = 0.05;

fn cases(section: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("../fixtures/hypothesis_tests.json")).unwrap();
    all[section].as_array().unwrap().clone()
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

/// To one part in a million, however small the number.
#[track_caller]
fn assert_close(found: f64, expected: &Value, case: &Value) {
    let expected = expected.as_f64().unwrap();
    let slack = if expected == 0.0 { 1e-15 } else { 1e-6 * expected.abs() };
    assert!((found - expected).abs() <= slack, "found {found}, not {expected}, in {case}");
}

/// Follows the script's recipes: size, distinct values and shift.
fn samples(recipes: &Value) -> Vec<Vec<f64>> {
    let mut state = 1_u64;
    let mut draw = |recipe: &[f64]| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as f64 % recipe[1] + recipe[2]
    };
    let recipes = recipes.as_array().unwrap().iter().map(numbers);
    recipes.map(|recipe| (0..recipe[0] as usize).map(|_| draw(&recipe)).collect()).collect()
}

fn run(test: &str, s: &[Vec<f64>]) -> Tested {
    fn each<T>(samples: &[Vec<f64>], convert: fn(&f64) -> T) -> Vec<Vec<T>> {
        samples.iter().map(|sample| sample.iter().map(convert).collect()).collect()
    }
    let placements = |at: usize| Placements::new(&[[s[at].clone(), s[at + 1].clone()]]);
    match test {
        "welch-t" => welch_t(&s[0], &s[1], ALPHA),
        "mann-whitney" => mann_whitney(&s[0], &s[1], MannWhitney::Auto, ALPHA),
        "mann-whitney-exact" => mann_whitney(&s[0], &s[1], MannWhitney::Exact, ALPHA),
        "mann-whitney-asymptotic" => mann_whitney(&s[0], &s[1], MannWhitney::Asymptotic, ALPHA),
        "permutation" => permutation(&s[0], &s[1], Seed::new(1)),
        "kolmogorov-smirnov" => kolmogorov_smirnov(&s[0], &s[1]),
        "paired-t" => paired_t(&s[0], &s[1], ALPHA),
        "wilcoxon" => wilcoxon(&s[0], &s[1], ALPHA),
        "sign" => sign(&s[0], &s[1], ALPHA),
        "paired-permutation" => paired_permutation(&s[0], &s[1], Seed::new(1)),
        "corrected-t" => corrected_t(&s[0], 1.0 / 9.0, ALPHA),
        "calibrated-t" => calibrated_t(&s[0], ALPHA),
        "5x2-t" => five_by_two_t(&s[0]),
        "5x2-f" => five_by_two_f(&s[0]),
        "anova" => anova(s),
        "kruskal-wallis" => kruskal_wallis(s),
        "friedman" => Ok(Ranking::new(s, ALPHA)?.friedman()),
        "nemenyi" => Ok(Ranking::new(s, ALPHA)?.nemenyi(0, s.len() - 1)),
        "bonferroni-dunn" => Ok(Ranking::new(s, ALPHA)?.bonferroni_dunn(0, s.len() - 1)),
        "cochran-q" => cochran_q(&each(s, |x| x % 2.0 == 1.0)),
        "chi-square" => chi_square(&each(s, |&x| x as usize)),
        "fisher" => fisher_exact([0, 1].map(|i| [0, 1].map(|j| s[i][j] as usize)), ALPHA),
        "delong" => delong(&placements(0)?, &placements(2)?, ALPHA),
        _ => panic!("no test is named {test}"),
    }
}

#[test]
fn every_test_matches_its_reference_on_tiny_tied_and_huge_samples() {
    for case in cases("tests") {
        let (test, samples) = (case["test"].as_str().unwrap(), samples(&case["samples"]));
        let found = if test == "bayesian-t" {
            let Posterior { a_greater, equivalent, b_greater, effect } =
                bayesian_t(&samples[0], 1.0 / 9.0, 1.0, ALPHA).unwrap();
            assert_close(a_greater + equivalent + b_greater, &json!(1), &case);
            json!({"a_greater": a_greater, "b_greater": b_greater, "low": effect.interval.unwrap().0})
        } else {
            let Outcome { statistic, df, p, effect, .. } = run(test, &samples).unwrap();
            let (low, high) = effect.interval.unzip();
            json!({"statistic": statistic, "df": df, "p": p.value(), "effect": effect.value, "low": low, "high": high})
        };
        for (field, expected) in case["expected"].as_object().unwrap() {
            assert_close(found[field].as_f64().unwrap(), expected, &case);
        }
    }
}

#[test]
fn mcnemar_matches_statsmodels_up_to_ten_million_disagreements() {
    for case in cases("mcnemar") {
        let counts = numbers(&case["counts"]);
        let counts = Discordance { only_a: counts[0] as usize, only_b: counts[1] as usize, rows: 20_000_000 };
        for (index, form) in [McNemar::MidP, McNemar::Exact, McNemar::ChiSquare].into_iter().enumerate() {
            assert_close(mcnemar(counts, form, ALPHA).unwrap().p.value(), &case["p"][index], &case);
        }
    }
}

#[test]
fn tails_match_mpmath_far_below_the_smallest_double() {
    for case in cases("tails") {
        let x = numbers(&case["arguments"]);
        let p = match case["name"].as_str().unwrap() {
            "normal" => normal_tail(x[0]),
            "t" => t_tail(x[0], x[1]),
            "f" => f_tail(x[0], x[1], x[2]),
            "chi-square" => chi_square_tail(x[0], x[1]),
            "range" => range_tail(x[0], x[1] as usize),
            _ => kolmogorov_tail(x[0]),
        };
        assert_close((p.ln() - case["ln"].as_f64().unwrap()).exp(), &json!(1), &case);
    }
}

#[test]
fn critical_values_of_t_match_scipy_at_any_degrees_of_freedom() {
    for case in cases("t-critical") {
        assert_close(
            t_critical(case["alpha"].as_f64().unwrap(), case["df"].as_f64().unwrap()),
            &case["t"],
            &case,
        );
    }
}

#[test]
fn adjustments_match_statsmodels() {
    for case in cases("adjusted") {
        let p = numbers(&case["p"]);
        for (name, adjusted) in [("holm", holm(&p)), ("fdr_bh", benjamini_hochberg(&p))] {
            adjusted.iter().enumerate().for_each(|(index, &p)| assert_close(p, &case[name][index], &case));
        }
    }
}
