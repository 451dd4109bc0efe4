//! What holds for every test, and each shortcut against its plain twin.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use seed::Seed;
use stats::describe::{Summary, differences, quantile, sorted};
use stats::*;

const ALPHA: f64 = 0.05;

/// Every test, on two samples of ten values.
fn all_tests(a: &[f64], b: &[f64]) -> Vec<Tested> {
    let d = differences(a, b);
    let right = [a, b].map(|sample| sample.iter().map(|&x| x > 1.0).collect::<Vec<_>>());
    let counts = Discordance::of(&right[0], &right[1]);
    let placements = |x: &[f64]| Placements::new(&[[x[..4].to_vec(), x[4..].to_vec()]]).unwrap();
    let ranking = Ranking::new(&[a, b], ALPHA).unwrap();
    vec![
        paired_t(a, b, ALPHA),
        welch_t(a, b, ALPHA),
        anova(&[a, b]),
        kruskal_wallis(&[a, b]),
        mann_whitney(a, b, MannWhitney::Exact, ALPHA),
        mann_whitney(a, b, MannWhitney::Asymptotic, ALPHA),
        kolmogorov_smirnov(a, b),
        wilcoxon(a, b, ALPHA),
        sign(a, b, ALPHA),
        paired_permutation(a, b, Seed::new(1)),
        permutation(a, b, Seed::new(1)),
        mcnemar(counts, McNemar::MidP, ALPHA),
        mcnemar(counts, McNemar::Exact, ALPHA),
        mcnemar(counts, McNemar::ChiSquare, ALPHA),
        clustered_mcnemar(&d, ALPHA),
        cochran_q(&right),
        corrected_t(&d, 0.25, ALPHA),
        calibrated_t(&d.repeat(10), ALPHA),
        five_by_two_t(&d),
        five_by_two_f(&d),
        delong(&placements(a), &placements(b), ALPHA),
        Ok(ranking.friedman()),
        Ok(ranking.iman_davenport()),
        Ok(ranking.nemenyi(0, 1)),
        Ok(ranking.bonferroni_dunn(0, 1)),
    ]
}

fn tied(size: impl Into<proptest::collection::SizeRange>) -> impl Strategy<Value = Vec<f64>> {
    vec((0..4).prop_map(f64::from), size)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn identical_samples_give_p_of_one(sample in prop_oneof![tied(10), Just(vec![0.1; 10])]) {
        for outcome in all_tests(&sample, &sample).into_iter().map(Result::unwrap) {
            prop_assert!(outcome.p.value() > 1.0 - 1e-12, "{outcome:?}");
        }
    }

    #[test]
    fn the_order_of_two_samples_does_not_change_p(a in tied(10), b in tied(10)) {
        for pair in all_tests(&a, &b).into_iter().zip(all_tests(&b, &a)) {
            let (Ok(forward), Ok(backward)) = pair else { continue };
            prop_assert!((forward.p.ln() - backward.p.ln()).abs() < 1e-9, "{forward:?} {backward:?}");
            let Effect { value, interval, .. } = forward.effect;
            prop_assert!(interval.is_none_or(|(low, high)| low <= value && value <= high), "{forward:?}");
        }
    }

    #[test]
    fn the_pseudomedian_and_its_interval_are_order_statistics_of_all_pairs_means(d in tied(20)) {
        let means = sorted((0..20).flat_map(|i| (i..20).map(move |j| (i, j))).map(|(i, j)| (d[i] + d[j]) / 2.0).collect());
        let effect = wilcoxon(&d, &[0.0; 20], ALPHA).unwrap().effect;
        // Tables give 52 as the critical rank sum of 20 pairs.
        prop_assert_eq!((effect.value, effect.interval), (quantile(&means, 0.5), Some((means[52], means[209 - 52]))));
    }

    #[test]
    fn selected_quartiles_are_those_of_the_sorted_values(values in tied(1..30)) {
        let expected = [0.25, 0.5, 0.75].map(|share| quantile(&sorted(values.clone()), share));
        prop_assert_eq!(Summary::of(&values).unwrap().quartiles, expected);
    }

    #[test]
    fn subjects_of_one_row_give_the_plain_mcnemar(rows in vec(any::<(bool, bool)>(), 2..60)) {
        let d: Vec<_> = rows.iter().map(|&(a, b)| f64::from(a) - f64::from(b)).collect();
        let (a, b): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        let plain = mcnemar(Discordance::of(&a, &b), McNemar::ChiSquare, ALPHA).unwrap();
        prop_assert_eq!(clustered_mcnemar(&d, ALPHA).unwrap().p, plain.p);
    }
}

#[test]
fn drawn_arrangements_agree_with_the_exact_answer() {
    // On ranks, the permutation tests of a mean are the rank tests.
    let (a, b): (Vec<_>, Vec<_>) = (1..=40).map(f64::from).partition(|x| (x * x * 7.0) % 53.0 < x + 3.0);
    let signed: Vec<_> = a.iter().copied().chain(b.iter().map(|x| -x)).collect();
    for (drawn, exact) in [
        (permutation(&a, &b, Seed::new(1)), mann_whitney(&a, &b, MannWhitney::Exact, ALPHA)),
        (paired_permutation(&signed, &[0.0; 40], Seed::new(1)), wilcoxon(&signed, &[0.0; 40], ALPHA)),
    ] {
        let (drawn, exact) = (drawn.unwrap(), exact.unwrap().p.value());
        assert!(drawn.method.contains("random"));
        assert!(
            (drawn.p.value() - exact).abs() < 4.0 * (2.0 * exact / 1e4).sqrt() + 2e-4,
            "{drawn:?} {exact}"
        );
    }
}

#[test]
fn a_difference_that_never_varies_has_no_t() {
    assert!(paired_t(&[0.95, 0.9, 0.85], &[0.9, 0.85, 0.8], ALPHA).is_err());
}

#[test]
fn wilcoxon_gives_fractions_the_p_of_percentages() {
    let (a, b) = ([30.0, 20.0, 70.0, 90.0, 60.0, 45.0], [20.0, 30.0, 60.0, 80.0, 70.0, 10.0]);
    let fractions = wilcoxon(&a.map(|x| x / 100.0), &b.map(|x| x / 100.0), ALPHA).unwrap();
    assert_eq!(fractions.p, wilcoxon(&a, &b, ALPHA).unwrap().p);
}

#[test]
fn a_kolmogorov_smirnov_p_that_underflows_falls_back_on_its_limit() {
    let half: Vec<_> = (0..2000).map(|i| f64::from(i % 2)).collect();
    let outcome = kolmogorov_smirnov(&[0.0; 2000], &half).unwrap();
    // 2 exp(−2 · 1000 · 0.5²)
    assert!((outcome.p.ln() - (2_f64.ln() - 500.0)).abs() < 1e-9, "{outcome:?}");
}
