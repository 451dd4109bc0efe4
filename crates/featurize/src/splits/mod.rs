//! A task's schemes of splits, which all models share.

pub mod alternatives;
pub mod best_of;
mod classes;

use std::fmt;

use artifact::records::Task;
use artifact::{EXTERNAL, MAIN, Split};
use error::{Error, Result};
use frame::transform::{name_in_file, name_in_run};
use frame::{Column, MISSING};
use learn::{Resampling, RowOrder};
use pipeline::{FeaturizeSettings, Scheme, TaskPlan};
use seed::Seed;
use stats::folds;
use stats::ordered_folds::TrainTest;

use crate::audit::Audited;
use crate::audit::subjects::group::Group;
use crate::findings::{Findings, counted, named};
use crate::labels::cells;
use crate::levels::Levels;

/// The values of a column of folds whose rows are never tested. scikit-learn's `PredefinedSplit` uses −1.
const ALWAYS_TRAINS: [&str; 3] = ["-1", "train", "training"];
/// A column of folds with more values than this is more likely an identifier.
const MAX_GIVEN_FOLDS: usize = 1000;

/// How the test rows of a scheme are chosen.
#[derive(Clone)]
enum Method {
    Folds(usize),
    Unshuffled(usize),
    Holdout(f64),
    LeaveOneGroupOut,
    /// The user's own folds, from the named column.
    Given {
        column: String,
        tests: Vec<Vec<u32>>,
    },
}

/// How a task's rows are split.
pub struct Splitter {
    labels: Vec<u32>,
    resampling: Resampling,
    /// The names of the columns that give the group and the order.
    group: Option<String>,
    order: Option<String>,
    /// How the `main` scheme is drawn, and how often.
    method: Method,
    repeats: usize,
    others: Vec<Scheme>,
    seed: Seed,
}

impl Splitter {
    /// Checks that the rows can be split as the pipeline asks, and names the rare classes.
    pub fn new(
        stage: &FeaturizeSettings,
        plan: &TaskPlan,
        audited: &Audited,
        seed: Seed,
        findings: &mut Findings,
    ) -> Result<Self> {
        let (settings, labels, group) = (&stage.splits, &audited.labels, audited.group.as_ref());
        let (units, unit) = group.map_or((labels.codes.len(), "row"), |group| (group.count, "subject"));
        let folds = if audited.order.is_random() { settings.folds.min(units) } else { settings.folds };
        let given = plan.fold.as_ref().and_then(|name| audited.table.column(name_in_run(name)));
        let method = match (given, settings.holdout) {
            (Some(column), _) => given_folds(column, group, findings)?,
            (None, Some(share)) => Method::Holdout(share),
            (None, None) if settings.leave_one_group_out => Method::LeaveOneGroupOut,
            (None, None) if settings.shuffle => Method::Folds(folds),
            (None, None) => Method::Unshuffled(folds),
        };
        if settings.leave_one_group_out && group.is_none() {
            return Err(Error::input("leaving one group out needs a subject column; name it with --group"));
        }
        for Scheme { name, folds, .. } in &stage.schemes {
            if !audited.order.is_random() {
                return Err(Error::input(format!(
                    "the {name} test needs random folds, and these rows are split by time or blocks; leave it out, \
                     or say --time none if the rows are independent"
                )));
            }
            if *folds > units {
                let units = counted(units, unit);
                return Err(Error::input(format!(
                    "the {name} test needs {folds} folds, and there are only {units}; leave it out"
                )));
            }
        }
        let is_dealt =
            matches!(method, Method::Folds(_) | Method::Unshuffled(_)) && audited.order.is_random();
        classes::check(labels, group, if is_dealt { folds } else { 0 }, findings)?;
        if is_dealt && folds < settings.folds {
            findings.add(
                "folds",
                None,
                format!("made {folds} folds in place of {}, one for each {unit}", settings.folds),
            );
        }
        // With a fold for each unit, as without shuffling, every repeat would be the same.
        let varies = settings.is_random()
            && audited.order.is_random()
            && given.is_none()
            && !(is_dealt && folds == units);
        let design = Self {
            labels: labels.codes.clone(),
            resampling: Resampling {
                groups: group.map(|group| group.codes.clone()),
                order: audited.order.rows.clone(),
            },
            group: group.map(|group| group.column.name.clone()),
            order: audited.order.column.clone(),
            method,
            repeats: if varies {
                let rows = labels.codes.len();
                settings.repeats.unwrap_or_else(|| match stage.has_inner_folds {
                    true => folds::default_nested_repeats(rows, audited.roles.predictors().count()),
                    false => folds::default_repeats(rows),
                })
            } else {
                1
            },
            others: stage.schemes.clone(),
            seed,
        };
        design.require_splits().map(|()| design)
    }

    /// Counts the splits of one repeat of `main`.
    fn split_count(&self) -> usize {
        self.draw(&self.method, &self.resampling, self.seed.child(MAIN).nth(0)).len()
    }

    /// Refuses times or blocks that allow no split.
    fn require_splits(&self) -> Result<()> {
        if self.resampling.order != RowOrder::Random && self.split_count() == 0 {
            return Err(Error::input(match &self.order {
                Some(time) => format!(
                    "the rows cannot be divided into earlier and later ones by {}; name another --time",
                    named(time)
                ),
                None => {
                    "the rows are too few for blocks with a gap; lower --gap, or leave out --blocks".into()
                }
            }));
        }
        Ok(())
    }

    /// Makes the splits of `main`, of the schemes that tests need, and of the external table.
    pub fn splits(&self, task: &Task) -> Vec<Split> {
        let mut splits = self.scheme(task, MAIN, &self.method, &self.resampling, self.repeats);
        for Scheme { name, folds, repeats } in &self.others {
            splits.extend(self.scheme(task, name, &Method::Folds(*folds), &self.resampling, *repeats));
        }
        if task.external_rows > 0 {
            let test = external_rows(task).collect();
            splits.push(Split { task: task.task.clone(), scheme: EXTERNAL.into(), test, ..Split::default() });
        }
        splits
    }

    /// Makes one repeat of random folds that keep another group together, or no group.
    fn splits_by(&self, task: &Task, scheme: &str, group: Option<&Group>) -> Vec<Split> {
        let resampling =
            Resampling { groups: group.map(|group| group.codes.clone()), order: RowOrder::Random };
        let count = match self.method {
            Method::Folds(count) => count,
            _ => pipeline::Splits::default().folds,
        };
        self.scheme(task, scheme, &Method::Folds(count), &resampling, 1)
    }

    fn scheme(
        &self,
        task: &Task,
        scheme: &str,
        method: &Method,
        resampling: &Resampling,
        repeats: usize,
    ) -> Vec<Split> {
        let mut splits = Vec::new();
        for repeat in 0..repeats {
            let drawn = self.draw(method, resampling, self.seed.child(scheme).nth(repeat));
            for (fold, TestRows { test, mut unused }) in drawn.into_iter().enumerate() {
                unused.extend(external_rows(task));
                splits.push(Split {
                    task: task.task.clone(),
                    scheme: scheme.into(),
                    repeat,
                    fold,
                    test,
                    unused,
                });
            }
        }
        splits
    }

    /// Draws the splits of one repeat.
    fn draw(&self, method: &Method, resampling: &Resampling, seed: Seed) -> Vec<TestRows> {
        let (labels, groups) = (&self.labels, resampling.groups.as_deref());
        let is_ordered = resampling.order != RowOrder::Random;
        let of_ordered = |split: TrainTest| TestRows::of(split, labels.len());
        let tests = match method {
            Method::Folds(count) if is_ordered => {
                return resampling.folds(labels, *count, seed).into_iter().map(of_ordered).collect();
            }
            Method::Holdout(share) if is_ordered => {
                return resampling.holdout(labels, *share, seed).into_iter().map(of_ordered).collect();
            }
            Method::Folds(count) => folds::stratified(labels, groups, *count, seed),
            Method::Unshuffled(count) => folds::unshuffled(labels, groups, *count),
            Method::Holdout(share) => vec![folds::holdout(labels, groups, *share, seed)],
            Method::LeaveOneGroupOut => folds::leave_one_group_out(groups.expect("the design has a group")),
            Method::Given { tests, .. } => tests.clone(),
        };
        tests.into_iter().map(|test| TestRows { test, unused: Vec::new() }).collect()
    }
}

/// The rows of one split that do not train.
struct TestRows {
    test: Vec<u32>,
    unused: Vec<u32>,
}

impl TestRows {
    fn of(TrainTest { train, test }: TrainTest, rows: usize) -> Self {
        let mut is_used = vec![false; rows];
        train.iter().chain(&test).for_each(|&row| is_used[row as usize] = true);
        Self { test, unused: (0..rows as u32).filter(|&row| !is_used[row as usize]).collect() }
    }
}

fn external_rows(task: &Task) -> std::ops::Range<u32> {
    task.rows as u32..(task.rows + task.external_rows) as u32
}

/// Reads the user's folds from a column, and warns if they divide a subject.
fn given_folds(column: &Column, group: Option<&Group>, findings: &mut Findings) -> Result<Method> {
    let (name, levels) = (named(&column.name), Levels::of(&column.values));
    let spelt = frame::as_text(&column.values.take(&levels.firsts));
    let is_tested = |value: &str| !ALWAYS_TRAINS.iter().any(|word| word.eq_ignore_ascii_case(value));
    let tests: Vec<Vec<u32>> = levels
        .members()
        .into_iter()
        .zip(cells(&spelt))
        .filter(|(_, value)| is_tested(value))
        .map(|(rows, _)| rows)
        .collect();
    if tests.first().is_none_or(|test| test.len() == levels.codes.len()) || tests.len() > MAX_GIVEN_FOLDS {
        return Err(Error::input(format!(
            "{name} makes {}; it needs from 2 to {MAX_GIVEN_FOLDS} values, or one beside `train`; check --fold",
            counted(tests.len(), "fold")
        )));
    }
    if let Some(group) = group {
        let mut fold_of = vec![MISSING; levels.codes.len()];
        tests
            .iter()
            .zip(0..)
            .for_each(|(test, fold)| test.iter().for_each(|&row| fold_of[row as usize] = fold));
        if !Levels::of_codes(group.codes.clone()).nests_in(&fold_of) {
            let message = format!(
                "the folds in {name} divide the rows of one {}, so scores may not hold for new subjects \
                 (without --fold they stay together)",
                named(&group.column.name)
            );
            findings.add("ungrouped", Some(&column.name), message);
        }
    }
    Ok(Method::Given { column: column.name.clone(), tests })
}

impl fmt::Display for Splitter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let percent = |share: f64| (share * 1000.0).round() / 10.0;
        let order = self.order.as_deref().map_or("row", name_in_file);
        match (&self.resampling.order, &self.method) {
            (RowOrder::Time { .. }, Method::Holdout(share)) => {
                write!(f, "hold-out of the latest {}% by {order}", percent(*share))?
            }
            (RowOrder::Time { .. }, _) => {
                write!(f, "forward validation in {} by {order}", counted(self.split_count(), "step"))?
            }
            (RowOrder::Blocks { gap, .. }, Method::Holdout(share)) => {
                write!(f, "hold-out of the last {}% of the rows, with a gap of {gap}", percent(*share))?
            }
            (RowOrder::Blocks { gap, .. }, _) => write!(
                f,
                "cross-validation in {} of adjacent rows, with a gap of {gap}",
                counted(self.split_count(), "block")
            )?,
            (_, Method::Folds(count)) => write!(f, "stratified {count}-fold cross-validation")?,
            (_, Method::Unshuffled(count)) => {
                write!(f, "unshuffled stratified {count}-fold cross-validation")?
            }
            (_, Method::Holdout(share)) => write!(f, "stratified hold-out of {}%", percent(*share))?,
            (_, Method::LeaveOneGroupOut) => write!(f, "leave-one-group-out cross-validation")?,
            (_, Method::Given { column, tests }) => {
                return write!(
                    f,
                    "validation on the {} in {}",
                    counted(tests.len(), "fold"),
                    name_in_file(column)
                );
            }
        }
        if let Some(group) = &self.group {
            write!(f, ", grouped by {}", name_in_file(group))?;
        }
        if self.repeats > 1 {
            write!(f, ", repeated {} times", self.repeats)?;
        }
        Ok(())
    }
}
