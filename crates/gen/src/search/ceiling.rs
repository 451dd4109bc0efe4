//! The best accuracy that any classifier can have on a search task.

use pipeline::{FeatureSet, Process};

/// With equal classes the ceiling is 1 − ½ Σₓ min(P(x | complete), P(x | other)), over all rows x.
///
/// The sum runs over the click patterns of the first k results, taken by kind so that any length of
/// list is quick. With k clicks, both processes stop and write the same row. With fewer, a complete
/// search goes on, and its row is the same only if it then clicks nothing, the draws do not show that
/// it looked, and the clicks stand in the same places.
pub(super) fn ceiling(probabilities: &[f64], k: usize, features: FeatureSet, other: Process) -> f64 {
    let (first, rest) = probabilities.split_at(k);
    let all_clicked = |ranks: &[f64]| ranks.iter().product::<f64>();
    let none_clicked = |ranks: &[f64]| ranks.iter().map(|p| 1.0 - p).product::<f64>();
    let fewer_in_the_same_places = match other {
        // Ranks at their own positions are also packed only if they are 1, 2, …, m.
        Process::Ordered => (0..k).map(|m| all_clicked(&first[..m]) * none_clicked(&first[m..])).sum(),
        Process::Grouped | Process::Complete => 1.0 - all_clicked(first),
    };
    let goes_on_unseen =
        if features == FeatureSet::Basic || rest.is_empty() { none_clicked(rest) } else { 0.0 };
    1.0 - (all_clicked(first) + fewer_in_the_same_places * goes_on_unseen) / 2.0
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::RngExt;
    use seed::Seed;

    use super::super::process::Searcher;
    use super::*;

    /// Runs both processes on every one of the 2ⁿ click patterns.
    fn enumerated(probabilities: &[f64], k: usize, features: FeatureSet, other: Process) -> f64 {
        let mut rows = BTreeMap::<_, [f64; 2]>::new();
        for pattern in 0..1usize << probabilities.len() {
            let clicked = |index: usize| pattern >> index & 1 == 1;
            let chance: f64 = probabilities
                .iter()
                .enumerate()
                .map(|(i, p)| if clicked(i) { *p } else { 1.0 - p })
                .product();
            for (class, process) in [Process::Complete, other].into_iter().enumerate() {
                let (mut draws, mut clicks) = (Vec::new(), vec![0; probabilities.len()]);
                let mut outcomes = (0..).map(|index| f64::from(clicked(index)));
                let searcher = Searcher { process, k, probabilities: probabilities.to_vec() };
                searcher.search(
                    || outcomes.next().unwrap(),
                    |index, _, position, is_clicked| {
                        draws.extend((features == FeatureSet::Enhanced).then_some(is_clicked));
                        clicks[position] = usize::from(is_clicked) * (index + 1);
                    },
                );
                rows.entry((draws, clicks)).or_default()[class] += chance;
            }
        }
        rows.values().map(|[complete, other]| complete.max(*other) / 2.0).sum()
    }

    #[test]
    fn the_ceiling_equals_an_enumeration_of_every_click_pattern() {
        let mut rng = Seed::new(1).rng();
        for results in 1..=8 {
            let probabilities: Vec<f64> = (0..results).map(|_| rng.random_range(0.02..0.98)).collect();
            for k in 1..=results {
                for features in [FeatureSet::Basic, FeatureSet::Enhanced] {
                    for other in [Process::Ordered, Process::Grouped] {
                        let (quick, plain) = (
                            ceiling(&probabilities, k, features, other),
                            enumerated(&probabilities, k, features, other),
                        );
                        assert!((quick - plain).abs() < 1e-12, "{k} of {results}, {features:?}, {other:?}");
                    }
                }
            }
        }
    }

    #[test]
    fn ten_even_results_leave_eleven_patterns_in_doubt() {
        assert_eq!(ceiling(&[0.5; 10], 10, FeatureSet::Basic, Process::Ordered), 1.0 - 11.0 / 2048.0);
        assert_eq!(ceiling(&[0.5; 10], 10, FeatureSet::Enhanced, Process::Grouped), 0.5);
    }
}
