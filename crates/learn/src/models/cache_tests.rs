//! Tests of the families that keep work in a [`Cache`].

use std::sync::Arc;

use serde_json::{Value, json};

use crate::testing::tied;
use crate::{Cache, LearnerScores, LearnerSettings};

/// The steps of a search in each family. The second needs no more than the first has made; the third does.
fn searches() -> Vec<Vec<LearnerSettings>> {
    let of_family = |family: &str, steps: Value| -> Vec<LearnerSettings> {
        let mut steps: Vec<Value> = serde_json::from_value(steps).unwrap();
        steps.iter_mut().for_each(|step| step["family"] = family.into());
        serde_json::from_value(steps.into()).unwrap()
    };
    vec![
        of_family(
            "svm",
            json!([
                {"c": 3}, {"kernel": "linear"}, {"standardise": false}, {"standardise": false, "scale": 40},
                {"standardise": false, "kernel": "polynomial", "scale": 90},
            ]),
        ),
        of_family(
            "knn",
            json!([
                {"k": 9}, {"k": 2, "weighting": "inverse"}, {"k": 50}, {"k": 3, "metric": "hamming"}, {"k": 900},
            ]),
        ),
        of_family("tree", json!([{"max_splits": 12}, {"max_splits": 3}, {"max_splits": 40}, {}])),
        of_family(
            "bag",
            json!([
                {"trees": 9, "max_splits": 12}, {"trees": 4, "max_splits": 5}, {"trees": 20, "max_splits": 7},
                {"trees": 12, "max_splits": 500}, {"trees": 30, "max_splits": 900}, {"trees": 5},
            ]),
        ),
        of_family(
            "boost",
            json!([{"trees": 9}, {"trees": 4}, {"trees": 12}, {"trees": 4, "learning_rate": 0.5}]),
        ),
    ]
}

#[test]
fn a_step_scores_as_it_would_alone_whatever_came_before() {
    let (train, test) = (tied(1, 150, 6, 3), tied(2, 40, 6, 3).inputs);
    for steps in searches() {
        let alone: Vec<_> =
            steps.iter().map(|step| Ok(LearnerScores::of(&step.fit(&train).unwrap(), &test))).collect();
        for cache in [0, 20_000, 1 << 30].map(Cache::new) {
            let score =
                |steps: &[&LearnerSettings]| LearnerSettings::fit_and_score(steps, &train, &test, &cache);
            let one_by_one: Vec<_> = steps.iter().flat_map(|step| score(&[step])).collect();
            assert!(one_by_one == alone, "{steps:?}");
            assert!(score(&steps.iter().collect::<Vec<_>>()) == alone, "{steps:?}");
        }
    }
}

/// New work replaces or joins the old, so a step that leaves the very same object in the cache made none.
#[test]
fn a_step_makes_new_work_only_when_the_cache_holds_too_little() {
    let (train, test) = (tied(1, 150, 6, 3), tied(2, 40, 6, 3).inputs);
    for steps in searches() {
        let cache = Cache::new(1 << 30);
        let [first, second, third] = [0, 1, 2].map(|step| {
            LearnerSettings::fit_and_score(&[&steps[step]], &train, &test, &cache);
            cache.contents()
        });
        assert_eq!((first.len(), second.len()), (1, 1), "{steps:?}");
        assert!(Arc::ptr_eq(&first[0], &second[0]), "the second step did not reuse the work: {steps:?}");
        assert!(
            third.iter().any(|work| !Arc::ptr_eq(work, &first[0])),
            "the third step kept nothing: {steps:?}"
        );
    }
}
