//! The tree and the logistic regression that tie with the winner, in the user's own columns and units.

use artifact::privacy::People;
use artifact::records::{Coefficient, TreeNode, Verdict};
use learn::models::trees::Branch;
use learn::preprocess::Meaning;
use learn::{LearnerFit, TrainedLearner, argmax};

use super::Refit;
use crate::Entry;

/// A larger tree cannot be read as a whole.
const MAX_NODES: usize = 63;

impl Refit<'_> {
    pub(super) fn simple_models(
        &self,
        verdict: &Verdict,
        entries: &[Entry],
    ) -> (Vec<Coefficient>, Vec<TreeNode>) {
        let simplest = |family: &str| {
            let tied = entries.iter().filter(|entry| verdict.tied.contains(&entry.name));
            let entry =
                tied.filter(|entry| entry.model.family() == family).min_by_key(|entry| entry.complexity)?;
            // Both families scale for themselves or not at all, so this only brings back the columns' units.
            let mut model = entry.for_task(self.task)?.model;
            for learner in model.learners_mut() {
                learner.preprocess.standardise &= learner.preprocess.pca.is_some();
            }
            let trained = self.fit(&model, &self.rows()).ok()?;
            Some((entry.name.as_str(), trained.learners().pop()?.clone()))
        };
        let (coefficients, nodes) = rayon::join(
            || simplest("logistic").map(|(name, trained)| self.coefficients(name, &trained)),
            || simplest("tree").map(|(name, trained)| self.nodes(name, &trained)),
        );
        (coefficients.unwrap_or_default(), nodes.unwrap_or_default())
    }

    fn coefficients(&self, model: &str, trained: &TrainedLearner) -> Vec<Coefficient> {
        let LearnerFit::Logistic(fit) = &trained.fit else { return Vec::new() };
        let (mut linear, meanings) = (fit.coefficients(), trained.preprocessor.meanings());
        for weights in linear.weights.iter_rows_mut() {
            weights
                .iter_mut()
                .zip(&meanings)
                .for_each(|(weight, &meaning)| *weight /= trained.preprocessor.unit(meaning));
        }
        let terms = meanings.into_iter().map(|meaning| self.term(meaning, "="));
        let terms: Vec<_> = std::iter::once("(intercept)".into()).chain(terms).collect();
        let mut coefficients = Vec::new();
        for (output, (weights, intercept)) in linear.weights.iter_rows().zip(&linear.intercepts).enumerate() {
            // Two classes have one row, for the second. It is turned round where the first is the positive one.
            let (class, sign) = match &self.task.positive {
                Some(positive) => (positive, if *positive == self.task.classes[0] { -1.0 } else { 1.0 }),
                None => {
                    (self.class(trained, output + trained.classes().len() - linear.intercepts.len()), 1.0)
                }
            };
            coefficients.extend(terms.iter().zip(std::iter::once(intercept).chain(weights)).map(
                |(term, weight)| {
                    let (task, model) = (self.task.task.clone(), model.into());
                    Coefficient {
                        task,
                        model,
                        class: class.clone(),
                        term: term.clone(),
                        coefficient: sign * weight,
                    }
                },
            ));
        }
        coefficients
    }

    fn nodes(&self, model: &str, trained: &TrainedLearner) -> Vec<TreeNode> {
        let LearnerFit::Tree(tree) = &trained.fit else { return Vec::new() };
        if tree.nodes().len() > MAX_NODES {
            return Vec::new();
        }
        let meanings = trained.preprocessor.meanings();
        let inputs = trained.preprocessor.apply(self.data.dataset.features.take_rows(&self.rows()));
        let subjects = self.data.dataset.resampling.take_rows(&self.rows()).groups;
        let people = People::new(subjects.as_deref());
        let (mut nodes, mut pending) =
            (Vec::new(), vec![(0, 0, None, Vec::from_iter(0..inputs.rows() as u32))]);
        while let Some((position, depth, condition, rows)) = pending.pop() {
            let (node, shares) = (tree.nodes()[position], tree.shares(position));
            let divide = |branch: Branch| {
                let is_below =
                    |&row: &u32| inputs.dense.row(row as usize)[branch.column as usize] < branch.threshold;
                let (below, above): (Vec<u32>, Vec<u32>) = rows.iter().copied().partition(is_below);
                (branch, [below, above])
            };
            // A branch that sets a few people apart would show their outcomes, so the tree stops short of it.
            let branch = node.branch.map(divide).filter(|(_, sides)| people.are_enough_in_each(sides));
            nodes.push(TreeNode {
                task: self.task.task.clone(),
                model: model.into(),
                depth,
                condition,
                predicted: self.class(trained, argmax(shares)).clone(),
                share: shares[argmax(shares)],
                rows: node.rows as usize,
                leaf: branch.is_none(),
                pruned: branch.is_none() && node.branch.is_some(),
            });
            if let Some((Branch { column, threshold, children }, rows)) = branch {
                let meaning = meanings[column as usize];
                let cut = threshold * trained.preprocessor.unit(meaning);
                let sides = children.into_iter().zip(self.conditions(meaning, cut)).zip(rows);
                pending.extend(
                    sides
                        .rev()
                        .map(|((child, condition), rows)| (child as usize, depth + 1, Some(condition), rows)),
                );
            }
        }
        nodes
    }

    /// What leads to a branch's first child, and to its second.
    fn conditions(&self, meaning: Meaning, cut: f64) -> [String; 2] {
        if let Meaning::Level { .. } = meaning {
            return ["≠", "="].map(|relation| self.term(meaning, relation));
        }
        // Six digits hide the rounding error of a midpoint.
        let cut: f64 = format!("{cut:.5e}").parse().expect("a number reads back");
        // Written out in full, an extreme value would take hundreds of digits.
        let cut = if cut == 0.0 || (1e-20..1e20).contains(&cut.abs()) {
            format!("{cut}")
        } else {
            format!("{cut:e}")
        };
        ["<", "≥"].map(|relation| format!("{} {relation} {cut}", self.term(meaning, "=")))
    }

    fn term(&self, meaning: Meaning, relation: &str) -> String {
        let name = |column: usize| &self.data.predictors[column];
        match meaning {
            Meaning::Value { column } if self.data.levels[column].is_some() => {
                format!("{} (its code)", name(column))
            }
            Meaning::Value { column } => name(column).clone(),
            Meaning::Level { column, level } => {
                let level = level
                    .zip(self.data.levels[column].as_ref())
                    .map(|(level, levels)| levels[level as usize].as_str());
                format!("{} {relation} {}", name(column), level.unwrap_or("(a rare level)"))
            }
            Meaning::TextScore { column } => format!("{} (the score of its words)", name(column)),
            Meaning::Component(component) => format!("(principal component {})", component + 1),
        }
    }

    fn class(&self, trained: &TrainedLearner, own: usize) -> &String {
        &self.task.classes[trained.classes()[own] as usize]
    }
}
