//! Whether each class has enough rows or subjects to be trained and tested on.

use artifact::records::Task;
use error::{Error, Result};

use crate::audit::subjects::group::Group;
use crate::audit::thresholds::{CLEAR_MAJORITY, RARE_CLASS, RARE_CLASS_SHARE};
use crate::findings::{Findings, counted, listed, named};
use crate::labels::Labels;
use crate::levels::share;

/// Refuses unless two classes can each be both trained and tested on, and names those that are rare.
pub fn check(labels: &Labels, group: Option<&Group>, folds: usize, findings: &mut Findings) -> Result<()> {
    let (units, unit) =
        group.map_or_else(|| (labels.sizes.clone(), "row"), |group| (subjects(labels, group), "subject"));
    let describe = |class: usize| format!("`{}` ({})", labels.classes[class], counted(units[class], unit));
    let those = |keep: &dyn Fn(usize) -> bool| {
        (0..units.len()).filter(|&class| keep(class)).map(describe).collect::<Vec<_>>()
    };
    let lone = those(&|class| units[class] < 2);
    if units.len() - lone.len() < 2 {
        let hint = match group.map(|group| &group.column.name) {
            None => "add rows, or check --target".into(),
            Some(name) if name == Task::COPY_OF => {
                "a row and its copies count as one subject, so add different rows".into()
            }
            Some(name) => format!("add subjects, or if {} is no subject say --group none", named(name)),
        };
        return Err(Error::input(format!(
            "at least two classes need a {unit} to train on and another to test on, and these are too rare: {}; {hint}",
            listed(&lone)
        )));
    }
    let largest = *labels.sizes.iter().max().expect("there are classes");
    // A class that most subjects have is not rare for there being few subjects, as with three hospitals.
    let is_widespread =
        |class: usize| group.is_some_and(|group| share(units[class], group.count) >= CLEAR_MAJORITY);
    let rare_as = |class: usize| {
        let rows = labels.sizes[class];
        if units[class] < RARE_CLASS && !is_widespread(class) {
            Some(describe(class))
        } else {
            (rows < RARE_CLASS || share(rows, largest) < RARE_CLASS_SHARE)
                .then(|| format!("`{}` ({})", labels.classes[class], counted(rows, "row")))
        }
    };
    let short = those(&|class| units[class] < folds);
    let rare: Vec<_> = (0..units.len()).filter(|&class| units[class] >= folds).filter_map(rare_as).collect();
    if !short.is_empty() {
        let message = format!("too rare to be tested in each of {folds} folds: class {}", listed(&short));
        findings.add("rare-class", Some(&labels.column), message);
    }
    if !rare.is_empty() {
        let message = format!("too small to be scored more than roughly: class {}", listed(&rare));
        findings.add("rare-class", Some(&labels.column), message);
    }
    Ok(())
}

/// Counts the subjects that have a row in each class.
fn subjects(labels: &Labels, group: &Group) -> Vec<usize> {
    let mut pairs: Vec<_> = group.codes.iter().copied().zip(labels.codes.iter().copied()).collect();
    pairs.sort_unstable();
    pairs.dedup();
    let mut counts = vec![0; labels.classes.len()];
    pairs.into_iter().for_each(|(_, class)| counts[class as usize] += 1);
    counts
}
