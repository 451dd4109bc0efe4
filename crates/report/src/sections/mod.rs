//! What the page says. A section is a function in one of the lists below; an empty one is left out.

mod citations;
mod collection;
mod comparisons;
mod confusion;
mod curves;
mod data;
mod decision;
mod explanation;
mod external;
mod feature_sets;
mod findings;
mod leaderboard;
mod levels;
mod methods;
mod overview;
mod profiles;
mod published;
mod sample_size;
mod stress;
mod subgroups;
mod sweep;
mod tripod;
mod tuning;
mod verdict;

pub use decision::summary as threshold;
use error::Result;
pub use feature_sets::summary as added_value;
pub use leaderboard::{gap, standing};
pub use overview::name as task_name;
use pipeline::TaskKind;
pub use sweep::{check as check_sweep, points as sweep_points};

use crate::document::{Page, Section};
use crate::results::{Results, TaskResults};
use crate::words::{capitalised, clipped, counted};

type RunSection = fn(&Results) -> Result<Section>;
type TaskSection = fn(&TaskResults) -> Result<Section>;

/// The opening of a page with several tasks.
const OPENING: &[RunSection] = &[overview::verdicts, findings::of_run];

/// What a study adds.
const STUDY: &[RunSection] = &[published::tables, profiles::clicks, sweep::figures];

/// What is said of several tasks together.
const ACROSS: &[RunSection] = &[overview::scores, overview::ranks, comparisons::of_run];

/// What is said of each task, with the least detail at which it appears.
const TASK: &[(Detail, TaskSection)] = &[
    (Detail::Least, verdict::section),
    (Detail::Full, findings::of_task),
    (Detail::Least, leaderboard::section),
    (Detail::Full, decision::section),
    (Detail::Least, feature_sets::section),
    (Detail::Brief, leaderboard::schemes),
    (Detail::Brief, comparisons::of_task),
    (Detail::Brief, confusion::section),
    (Detail::Brief, curves::section),
    (Detail::Brief, subgroups::section),
    (Detail::Brief, external::section),
    (Detail::Brief, tuning::section),
    (Detail::Brief, stress::damage),
    (Detail::Brief, stress::diagnoses),
    (Detail::Full, explanation::importance),
    (Detail::Full, explanation::odds_ratios),
    (Detail::Full, explanation::simple_model),
    (Detail::Full, data::section),
    (Detail::Full, sample_size::section),
    (Detail::Full, tripod::section),
];

/// The same for a collection.
const COLLECTION: &[(Detail, TaskSection)] = &[
    (Detail::Least, verdict::section),
    (Detail::Full, findings::of_task),
    (Detail::Least, leaderboard::section),
    (Detail::Brief, collection::accuracy),
    (Detail::Brief, comparisons::of_task),
    (Detail::Brief, tuning::section),
    (Detail::Brief, stress::damage),
    (Detail::Brief, stress::diagnoses),
    (Detail::Full, explanation::simple_model),
    (Detail::Full, collection::section),
];

/// How much is said of each task.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Detail {
    Overview,
    Least,
    Brief,
    Full,
}

impl Detail {
    pub fn for_tasks(tasks: usize) -> Self {
        match tasks {
            0..=8 => Self::Full,
            9..=24 => Self::Brief,
            25..=200 => Self::Least,
            _ => Self::Overview,
        }
    }

    pub fn less(self) -> Option<Self> {
        [Self::Brief, Self::Least, Self::Overview].into_iter().find(|other| *other < self)
    }

    /// How many of the best models have their confusion matrices and curves shown.
    pub fn leaders(self) -> usize {
        if self == Self::Full { 3 } else { 1 }
    }
}

pub fn page(results: &Results) -> Result<Page> {
    let all = |list: &[RunSection]| list.iter().map(|section| section(results)).collect::<Result<Vec<_>>>();
    let mut sections = match results.each_task().collect::<Vec<_>>().as_slice() {
        [task] => vec![of_task(task)?, all(STUDY)?],
        _ => vec![all(OPENING)?, all(STUDY)?, all(ACROSS)?, vec![task_by_task(results)?]],
    };
    sections.push(vec![methods::section(results)?]);

    let pipeline = &results.run.settings;
    let about = pipeline.report.about.iter().flat_map(|about| about.split("\n\n"));
    Ok(Page {
        title: pipeline.report.title.clone().unwrap_or_else(|| pipeline.name.clone()),
        subtitle: subtitle(results),
        about: about.map(String::from).collect(),
        sections: sections.into_iter().flatten().filter(|section| !section.is_empty()).collect(),
    })
}

fn of_task(task: &TaskResults) -> Result<Vec<Section>> {
    let sections = match task.results.run.settings.kind {
        TaskKind::Classification => TASK,
        TaskKind::Ranking => COLLECTION,
    };
    sections
        .iter()
        .filter(|(least, _)| *least <= task.results.detail)
        .map(|(_, section)| section(task))
        .collect()
}

/// A fold for each task. Its files carry the task's name.
fn task_by_task(results: &Results) -> Result<Section> {
    let mut all = Section::new("Task by task");
    for task in results.each_task() {
        let mut fold = Section::new(overview::name(task.task));
        for section in of_task(&task)? {
            fold.absorb(section, &format!("{}-", task.task.task));
        }
        all.add(fold);
    }
    Ok(match results.detail {
        Detail::Full => all,
        _ => all.introduced(
            "With this many tasks the page gives less of each; the run's Parquet files hold the rest.",
        ),
    })
}

fn subtitle(results: &Results) -> String {
    let synthetic = results.tasks.iter().filter(|task| task.synthetic).count();
    let subject = match results.tasks.as_slice() {
        [task] if results.run.settings.kind == TaskKind::Classification => format!(
            "Predicting {} from {}: {}, {}.",
            clipped(&task.target, 120),
            counted(task.predictors, "column"),
            counted(task.rows, "row"),
            counted(task.classes.len(), "class")
        ),
        tasks => format!(
            "{}s compared on {}.",
            capitalised(results.words.model),
            counted(tasks.len(), results.words.task)
        ),
    };
    match synthetic {
        0 => subject,
        _ if synthetic == results.tasks.len() => format!("{subject} The data are synthetic."),
        _ => format!("{subject} The data of {} are synthetic.", counted(synthetic, "task")),
    }
}
