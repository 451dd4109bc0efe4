//! A task's schemes of splits, which all models share.

use std::fmt;

use artifact::records::Task;
use artifact::{EXTERNAL, MAIN, Split};
use error::{Error, Result};
use pipeline::{FeaturizeSettings, Scheme};
use seed::Seed;
use stats::folds;

use crate::findings::{Findings, counted, listed};
use crate::labels::Labels;
use crate::roles::group::Group;

/// A class with fewer rows or subjects than this has scores too rough to lean on.
const RARE: usize = 10;

#[derive(Clone, Copy)]
enum Method {
    Folds(usize),
    Unshuffled(usize),
    Holdout(f64),
    LeaveOneGroupOut,
}

pub struct Design<'a> {
    labels: &'a Labels,
    group: Option<&'a Group>,
    /// How the `main` scheme is drawn, and how often.
    method: Method,
    repeats: usize,
    others: Vec<Scheme>,
}

impl<'a> Design<'a> {
    /// Checks that the rows can be split as the pipeline asks, and names the rare classes.
    pub fn new(
        stage: &FeaturizeSettings,
        labels: &'a Labels,
        group: Option<&'a Group>,
        findings: &mut Findings,
    ) -> Result<Self> {
        let (settings, others) = (&stage.splits, stage.schemes.clone());
        let (units, unit) = group.map_or((labels.codes.len(), "row"), |group| (group.count, "subject"));
        let folds = settings.folds.min(units);
        let method = match settings.holdout {
            Some(share) => Method::Holdout(share),
            None if settings.leave_one_group_out => Method::LeaveOneGroupOut,
            None if settings.shuffle => Method::Folds(folds),
            None => Method::Unshuffled(folds),
        };
        if settings.leave_one_group_out && group.is_none() {
            return Err(Error::input("leaving one group out needs a subject column; name it with --group"));
        }
        if let Some(Scheme { name, folds, .. }) = others.iter().find(|scheme| scheme.folds > units) {
            let units = counted(units, unit);
            return Err(Error::input(format!(
                "the {name} test needs {folds} folds, and there are only {units}; leave it out"
            )));
        }
        let dealt = matches!(method, Method::Folds(_) | Method::Unshuffled(_));
        check_classes(labels, group, if dealt { folds } else { 0 }, findings)?;
        if dealt && folds < settings.folds {
            let message = format!("made {folds} folds in place of {}, one for each {unit}", settings.folds);
            findings.add("folds", None, message);
        }
        // With a fold for each unit, as without shuffling, every repeat would be the same.
        let varies = settings.is_random() && !(dealt && folds == units);
        let repeats =
            if varies { settings.repeats.unwrap_or(folds::default_repeats(labels.codes.len())) } else { 1 };
        Ok(Self { labels, group, method, repeats, others })
    }

    pub fn splits(&self, task: &Task, seed: Seed) -> Vec<Split> {
        let external: Vec<_> = (task.rows as u32..(task.rows + task.external_rows) as u32).collect();
        let others =
            self.others.iter().map(|scheme| (scheme.name, Method::Folds(scheme.folds), scheme.repeats));
        let mut splits = Vec::new();
        for (scheme, method, repeats) in std::iter::once((MAIN, self.method, self.repeats)).chain(others) {
            for repeat in 0..repeats {
                for (fold, test) in self.draw(method, seed.child(scheme).nth(repeat)).into_iter().enumerate()
                {
                    let (task, scheme, unused) = (task.task.clone(), scheme.into(), external.clone());
                    splits.push(Split { task, scheme, repeat, fold, test, unused });
                }
            }
        }
        if !external.is_empty() {
            splits.push(Split {
                task: task.task.clone(),
                scheme: EXTERNAL.into(),
                test: external,
                ..Split::default()
            });
        }
        splits
    }

    /// The test rows of each fold of one repeat.
    fn draw(&self, method: Method, seed: Seed) -> Vec<Vec<u32>> {
        let (labels, groups) = (&self.labels.codes, self.group.map(|group| group.codes.as_slice()));
        match method {
            Method::Folds(count) => folds::stratified(labels, groups, count, seed),
            Method::Unshuffled(count) => folds::unshuffled(labels, groups, count),
            Method::Holdout(share) => vec![folds::holdout(labels, groups, share, seed)],
            Method::LeaveOneGroupOut => folds::leave_one_group_out(groups.expect("the design has a group")),
        }
    }
}

impl fmt::Display for Design<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.method {
            Method::Folds(count) => write!(f, "stratified {count}-fold cross-validation")?,
            Method::Unshuffled(count) => write!(f, "unshuffled stratified {count}-fold cross-validation")?,
            Method::Holdout(share) => {
                write!(f, "stratified hold-out of {}%", (share * 1000.0).round() / 10.0)?
            }
            Method::LeaveOneGroupOut => write!(f, "leave-one-group-out cross-validation")?,
        }
        if let Some(group) = self.group {
            write!(f, ", grouped by {}", frame::transform::name_in_file(&group.column.name))?;
        }
        if self.repeats > 1 {
            write!(f, ", repeated {} times", self.repeats)?;
        }
        Ok(())
    }
}

/// Refuses unless two classes can each be both trained and tested on, and names those that are rare.
fn check_classes(
    labels: &Labels,
    group: Option<&Group>,
    folds: usize,
    findings: &mut Findings,
) -> Result<()> {
    let (units, unit) =
        group.map_or_else(|| (labels.sizes.clone(), "row"), |group| (subjects(labels, group), "subject"));
    let describe = |class: usize| format!("`{}` ({})", labels.classes[class], counted(units[class], unit));
    let those = |keep: &dyn Fn(usize) -> bool| {
        (0..units.len()).filter(|&class| keep(class)).map(describe).collect::<Vec<_>>()
    };
    let lone = those(&|class| units[class] < 2);
    if units.len() - lone.len() < 2 {
        let cure = match group {
            None => "add rows, or check --target".into(),
            Some(group) if group.is_of_copies() => {
                "a row and its copies count as one subject, so add different rows".into()
            }
            Some(group) => format!("add subjects, or if {} is no subject say --group none", group.name()),
        };
        return Err(Error::input(format!(
            "at least two classes need a {unit} to train on and another to test on, and these are too rare: {}; {cure}",
            listed(&lone)
        )));
    }
    let largest = labels.sizes.iter().max().expect("there are classes");
    let short = those(&|class| units[class] < folds);
    let rare = those(&|class| {
        units[class] >= folds && (units[class] < RARE || 100 * labels.sizes[class] < *largest)
    });
    if !short.is_empty() {
        let message = format!("too rare to be tested in each of {folds} folds: class {}", listed(&short));
        findings.add("rare-class", Some(&labels.column), message);
    }
    if !rare.is_empty() {
        let message = format!("rare, and so scored only roughly: class {}", listed(&rare));
        findings.add("rare-class", Some(&labels.column), message);
    }
    Ok(())
}

/// The number of subjects that have a row in each class.
fn subjects(labels: &Labels, group: &Group) -> Vec<usize> {
    let mut pairs: Vec<_> = group.codes.iter().copied().zip(labels.codes.iter().copied()).collect();
    pairs.sort_unstable();
    pairs.dedup();
    let mut counts = vec![0; labels.classes.len()];
    pairs.into_iter().for_each(|(_, class)| counts[class as usize] += 1);
    counts
}
