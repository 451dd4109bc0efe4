//! Tests of single trees.

use numeric::Matrix;

use super::decision_tree::DecisionTree;
use super::exact::{Criterion, TreeFit};
use crate::testing::{accuracy, assert_close, reference, table, tied};
use crate::{Cache, Classifier, Learner, LearnerScores, Seed, TrainingSet};

fn sizes(tree: &TreeFit) -> Vec<u32> {
    tree.nodes().iter().map(|node| node.rows).collect()
}

/// The column and the threshold of each split, level by level.
#[derive(Debug, Default, PartialEq)]
struct SplitList {
    columns: Vec<u32>,
    thresholds: Vec<f64>,
}

fn splits(tree: &TreeFit) -> SplitList {
    let branches = tree.nodes().iter().filter_map(|node| node.branch);
    let (columns, thresholds) = branches.map(|branch| (branch.column, branch.threshold)).unzip();
    SplitList { columns, thresholds }
}

// The iris figures are MATLAB's, as GNU Octave's statistics package lists them.

#[test]
fn the_default_tree_matches_matlab_on_iris() {
    let train = table("iris").train(0..150);
    let tree = DecisionTree::default().fit(&train).unwrap();
    assert_eq!(sizes(&tree), [150, 50, 100, 54, 46, 48, 6, 47, 1]);
    assert_eq!(splits(&tree).columns, [2, 3, 2, 3]);
    assert_close(&splits(&tree).thresholds, &[2.45, 1.75, 4.95, 1.65], 1e-12);
    assert_eq!(accuracy(&tree.scores(&train.inputs), &train.labels), 0.98);
    assert_eq!(
        DecisionTree { merge_leaves: false, ..DecisionTree::default() }.fit(&train).unwrap().nodes().len(),
        11
    );
}

#[test]
fn a_limited_tree_matches_matlab_on_iris_sepals() {
    let iris = table("iris").train(0..150);
    let train = TrainingSet::new(iris.x().take_columns(&[0, 1]), iris.labels, iris.seed);
    let tree = DecisionTree { max_splits: Some(7), ..DecisionTree::default() }.fit(&train).unwrap();
    assert_eq!(sizes(&tree), [150, 52, 98, 7, 45, 43, 55, 38, 5, 43, 12, 2, 41]);
    assert_close(&splits(&tree).thresholds, &[5.45, 2.8, 6.15, 3.45, 7.05, 2.4], 1e-12);
}

#[test]
fn weighted_trees_have_scikit_learns_leaves() {
    let mut train = table("wdbc").train(0..569);
    train.class_weights = vec![0.7, 1.5];
    for (criterion, name) in [(Criterion::Gini, "gini"), (Criterion::Deviance, "entropy")] {
        let tree = DecisionTree { criterion, min_parent: 200, merge_leaves: false, max_splits: None };
        let shares: Vec<f64> = tree.fit(&train).unwrap().scores(&train.inputs).column(1).collect();
        assert_close(&shares, &reference(name), 1e-6);
    }
}

#[test]
fn a_full_tree_learns_exclusive_or() {
    let x = Matrix::from_rows(&[[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]);
    let train = TrainingSet::new(x, vec![0, 1, 1, 0], Seed::new(1));
    let tree = DecisionTree::presets()[3].settings.fit(&train).unwrap();
    assert_eq!(accuracy(&tree.scores(&train.inputs), &train.labels), 1.0);
}

#[test]
fn trees_pruned_from_a_larger_one_score_as_they_would_alone() {
    let (train, test) = (tied(1, 600, 6, 3), tied(2, 200, 6, 3).inputs);
    let models: Vec<DecisionTree> =
        DecisionTree::presets().into_iter().map(|preset| preset.settings).collect();
    let alone: Vec<_> =
        models.iter().map(|model| Ok(LearnerScores::of(&model.fit(&train).unwrap(), &test))).collect();
    assert_eq!(
        DecisionTree::fit_and_score(&models.iter().collect::<Vec<_>>(), &train, &test, &Cache::default()),
        alone
    );
}

#[test]
fn the_grower_agrees_with_its_plain_twin_with_or_without_histograms() {
    for case in 0..90 {
        let mut train = tied(case as u64, 20 + 3 * case, 1 + case % 7, [2, 3, 6, 11][case % 4]);
        train.class_weights = (0..train.classes).map(|class| 1.0 + (case % 3 * class) as f64 / 4.0).collect();
        let criterion =
            [Criterion::Gini, Criterion::Gini, Criterion::Gini, Criterion::Deviance, Criterion::Twoing]
                [case % 5];
        let tree =
            DecisionTree { criterion, max_splits: None, min_parent: 2 + case % 9, merge_leaves: false };
        let expected = plain_tree(&tree, &train);
        for memory in [1 << 30, 20_000, 0] {
            train.memory = memory;
            let fit = tree.fit(&train).unwrap();
            assert_eq!((sizes(&fit), splits(&fit)), expected, "case {case}");
        }
    }
}

/// Returns the node sizes and the splits of a tree that tries every threshold by the textbook's formulas.
fn plain_tree(tree: &DecisionTree, train: &TrainingSet) -> (Vec<u32>, SplitList) {
    let (mut sizes, mut splits) = (Vec::new(), SplitList::default());
    let mut queue = std::collections::VecDeque::from([(0..train.rows()).collect::<Vec<_>>()]);
    while let Some(rows) = queue.pop_front() {
        sizes.push(rows.len() as u32);
        if rows.len() < tree.min_parent || rows.iter().all(|&row| train.labels[row] == train.labels[rows[0]])
        {
            continue;
        }
        let (mut best, mut best_gain) = (None, -1.0);
        for column in 0..train.x().columns() {
            let mut values: Vec<f64> = rows.iter().map(|&row| train.x().row(row)[column]).collect();
            values.sort_by(f64::total_cmp);
            values.dedup();
            for threshold in values.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0) {
                let (left, right): (Vec<_>, Vec<_>) =
                    rows.iter().partition(|&&row| train.x().row(row)[column] < threshold);
                let gain = plain_gain(tree.criterion, train, [&rows, &left, &right]);
                if gain > best_gain + 1e-10 {
                    (best, best_gain) = (Some((column as u32, threshold, [left, right])), gain);
                }
            }
        }
        if let Some((column, threshold, children)) = best {
            splits.columns.push(column);
            splits.thresholds.push(threshold);
            queue.extend(children);
        }
    }
    (sizes, splits)
}

fn plain_gain(criterion: Criterion, train: &TrainingSet, parts: [&[usize]; 3]) -> f64 {
    let [(w, node), (w_left, left), (w_right, right)] = parts.map(|rows| {
        let mut totals = vec![0.0; train.classes];
        rows.iter().map(|&row| train.labels[row] as usize).for_each(|k| totals[k] += train.class_weights[k]);
        let weight: f64 = totals.iter().sum();
        (weight, totals.into_iter().map(|total| total / weight).collect::<Vec<_>>())
    });
    let gain_in = |impurity: fn(&[f64]) -> f64| {
        w * impurity(&node) - w_left * impurity(&left) - w_right * impurity(&right)
    };
    match criterion {
        Criterion::Gini => gain_in(|p| 1.0 - p.iter().map(|p| p * p).sum::<f64>()),
        Criterion::Deviance => gain_in(|p| p.iter().filter(|&&p| p > 0.0).map(|p| -p * p.ln()).sum()),
        Criterion::Twoing => {
            w_left * w_right / w * left.iter().zip(&right).map(|(a, b)| (a - b).abs()).sum::<f64>().powi(2)
        }
    }
}
