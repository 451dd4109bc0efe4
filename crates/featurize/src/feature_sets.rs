//! The named sets of predictors that a run compares, and the variants that train on each.

use std::collections::BTreeMap;

use artifact::NONE;
use artifact::records::{ColumnRole, FeatureSet, Role, Variant};
use error::{Error, Result, suggestion};
use frame::transform::name_in_file;

/// The name of the set of all predictors, unless the user has named that set.
const ALL: &str = "all";

/// Finds each set's predictors among a task's `columns`. The sets go from the smallest to that of all predictors.
pub(crate) fn resolve(
    task: &str,
    asked: &BTreeMap<String, Vec<String>>,
    columns: &[ColumnRole],
) -> Result<Vec<FeatureSet>> {
    let has_scores = columns.iter().any(|column| column.role == Role::Score);
    if asked.is_empty() && !has_scores {
        return Ok(Vec::new());
    }
    let all: Vec<String> =
        columns.iter().filter(|column| column.is_predictor()).map(|column| column.column.clone()).collect();
    let mut sets: Vec<FeatureSet> = Vec::new();
    for (name, patterns) in asked {
        let mut is_member = vec![false; all.len()];
        for pattern in patterns {
            let found = matching(pattern, &all, columns)
                .map_err(|why| Error::input(format!("the set of features `{name}`: {why}")))?;
            found.into_iter().for_each(|index| is_member[index] = true);
        }
        let predictors: Vec<_> =
            all.iter().zip(is_member).filter(|(_, own)| *own).map(|(name, _)| name.clone()).collect();
        if let Some(twin) = sets.iter().find(|set| set.predictors == predictors) {
            let twin = &twin.set;
            return Err(Error::input(format!(
                "the sets `{twin}` and `{name}` have the same predictors; leave one out"
            )));
        }
        let is_all = predictors == all;
        let is_score = |column: &ColumnRole| column.column == *name && column.role == Role::Score;
        if (name == ALL && !is_all) || columns.iter().any(is_score) {
            return Err(Error::input(format!(
                "`{name}` stands for all predictors or for a score; give the set of features another name"
            )));
        }
        let variant = if is_all { NONE.into() } else { format!("features-{name}") };
        sets.push(FeatureSet { task: task.into(), set: name.clone(), predictors, variant });
    }
    if sets.iter().all(|set| set.variant != NONE) {
        sets.push(FeatureSet { task: task.into(), set: ALL.into(), predictors: all, variant: NONE.into() });
    }
    sets.sort_by_key(|set| set.predictors.len());
    Ok(sets)
}

/// The variant that a set needs. All predictors need none.
pub(crate) fn variant(set: &FeatureSet) -> Option<Variant> {
    (set.variant != NONE).then(|| Variant {
        task: set.task.clone(),
        variant: set.variant.clone(),
        kind: Variant::FEATURE_SET.into(),
        strength: None,
        predictors: Some(set.predictors.clone()),
    })
}

/// The indices of the predictors that a name or a pattern stands for, or why there are none.
fn matching(pattern: &str, predictors: &[String], columns: &[ColumnRole]) -> Result<Vec<usize>, String> {
    let names = || predictors.iter().map(|name| name_in_file(name));
    if let Some(index) = frame::find_name(pattern, names()) {
        return Ok(vec![index]);
    }
    let found: Vec<_> =
        names().zip(0..).filter(|(name, _)| fits(pattern, name)).map(|(_, index)| index).collect();
    match columns.iter().find(|column| fits(pattern, name_in_file(&column.column))) {
        _ if !found.is_empty() => Ok(found),
        Some(ColumnRole { column, reason, .. }) => Err(format!(
            "`{column}` is no predictor ({reason}); take it out of the set, or make it one with --keep"
        )),
        None => Err(format!("no predictor matches `{pattern}`; {}", suggestion(pattern, names()))),
    }
}

/// Whether a name fits a pattern in which `*` stands for any text.
fn fits(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(start).and_then(|name| name.strip_suffix(end));
    between.is_some_and(|text| {
        middle.split('*').try_fold(text, |text, piece| Some(text.split_once(piece)?.1)).is_some()
    })
}

#[cfg(test)]
mod tests {
    use super::fits;

    #[test]
    fn a_star_stands_for_any_text_and_nothing_else_is_special() {
        assert!(
            ["acc_*", "*", "*_x_*", "a*x*mean", "acc_x_mean*"]
                .iter()
                .all(|pattern| fits(pattern, "acc_x_mean"))
        );
        assert!(
            !["acc_", "*_y_*", "a*mean*x", "acc_?_mean"].iter().any(|pattern| fits(pattern, "acc_x_mean"))
        );
        assert!(!fits("ab*ba", "aba"));
    }
}
