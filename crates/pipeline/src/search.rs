//! `[[search]]`: the search processes of Di Caprio and Santos-Arteaga (2021).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Source, TaskPlan, TaskTable};

const MAX_RESULTS: usize = 1000;
const MAX_QUERIES: usize = 1_000_000_000;

/// A scenario. Each of its tasks tells `complete` searches from those of another process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SearchSource {
    /// Starts the names of its tables, `<name>-<process>`, and tasks, `<name>-<features>-<process>`.
    pub name: String,
    /// How many results a searcher looks at, or, in the complete process, wants to click.
    pub k: usize,
    /// The length of the list. The default is 10, or the length of `click`.
    pub results: Option<usize>,
    /// The probability of a click on a result that is looked at: one number, or one for each rank.
    #[serde(default = "even_odds")]
    pub click: Click,
    /// How many queries each process makes.
    #[serde(default = "papers_queries")]
    pub queries: usize,
    /// The processes to tell from `complete`.
    #[serde(default = "other_processes")]
    pub processes: Vec<Process>,
    #[serde(default = "feature_sets")]
    pub features: Vec<FeatureSet>,
    /// Measure each rank's click-through rate on this many queries, which are not stored.
    pub rate_queries: Option<usize>,
    /// Keep the points that pair draws with clicks, for the report.
    #[serde(default)]
    pub profile: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a probability, or a list with one for each rank")]
pub enum Click {
    Same(f64),
    ByRank(Vec<f64>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Process {
    /// Looks at the first k results, and writes each clicked rank at that rank's position.
    Ordered,
    /// Looks at the first k results, and packs the clicked ranks to the left.
    Grouped,
    /// Looks until it has k clicks, and packs the clicked ranks to the left.
    Complete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FeatureSet {
    /// The clicks.
    Basic,
    /// The clicks and the draws.
    Enhanced,
}

fn even_odds() -> Click {
    Click::Same(0.5)
}

fn papers_queries() -> usize {
    2000
}

fn other_processes() -> Vec<Process> {
    vec![Process::Grouped, Process::Ordered]
}

fn feature_sets() -> Vec<FeatureSet> {
    vec![FeatureSet::Basic, FeatureSet::Enhanced]
}

impl SearchSource {
    pub fn results(&self) -> usize {
        self.results.unwrap_or(if let Click::ByRank(each) = &self.click { each.len() } else { 10 })
    }

    /// The click probability of each rank.
    pub fn probabilities(&self) -> Vec<f64> {
        match &self.click {
            Click::Same(p) => vec![*p; self.results()],
            Click::ByRank(each) => each.clone(),
        }
    }

    pub fn draw_columns(&self) -> Vec<String> {
        (1..=self.results()).map(|rank| format!("draw_{rank}")).collect()
    }

    pub fn click_columns(&self) -> Vec<String> {
        (1..=self.results()).map(|rank| format!("click_{rank}")).collect()
    }

    pub fn table_name(&self, process: Process) -> String {
        format!("{}-{process:?}", self.name).to_lowercase()
    }

    pub fn task_name(&self, features: FeatureSet, process: Process) -> String {
        format!("{}-{features:?}-{process:?}", self.name).to_lowercase()
    }

    /// What sets each task apart.
    pub fn settings_of_tasks(&self) -> impl Iterator<Item = (FeatureSet, Process)> {
        self.features
            .iter()
            .flat_map(|&features| self.processes.iter().map(move |&process| (features, process)))
    }

    fn task(&self, features: FeatureSet, process: Process) -> TaskPlan {
        let table =
            |process, label: &str| TaskTable { name: self.table_name(process), label: Some(label.into()) };
        let (draws, clicks) = (self.draw_columns(), self.click_columns());
        // The paper keeps constant columns, and their number enters the kernel scales.
        let (keep, drop) = if features == FeatureSet::Basic {
            (clicks, draws)
        } else {
            ([draws, clicks].concat(), Vec::new())
        };
        TaskPlan {
            name: self.task_name(features, process),
            tables: vec![table(Process::Complete, "complete"), table(process, "other")],
            target: "process".into(),
            positive: Some("complete".into()),
            group: Some("none".into()),
            keep,
            drop,
            synthetic: true,
            ..TaskPlan::default()
        }
    }

    fn check_ranges(&self) -> Result<(), String> {
        let results = self.results();
        if !(1..=MAX_RESULTS).contains(&results) {
            return Err(format!("results is {results}; it must be from 1 to {MAX_RESULTS}"));
        }
        if !(1..=results).contains(&self.k) {
            return Err(format!("k is {}; it must be from 1 to the {results} results", self.k));
        }
        let probabilities = self.probabilities();
        if probabilities.len() != results {
            return Err(format!(
                "click lists {} probabilities for {results} results; give one for each",
                probabilities.len()
            ));
        }
        if let Some(p) = probabilities.iter().find(|p| !(0.0..=1.0).contains(*p)) {
            return Err(format!("click holds {p}; a probability must be from 0 to 1"));
        }
        if !std::iter::once(self.queries)
            .chain(self.rate_queries)
            .all(|queries| (1..=MAX_QUERIES).contains(&queries))
        {
            return Err(format!("a number of queries must be from 1 to {MAX_QUERIES}"));
        }
        if self.processes.contains(&Process::Complete) {
            return Err(
                "`complete` is the first class of every task; list only `ordered` and `grouped` in processes"
                    .into(),
            );
        }
        Ok(())
    }
}

impl Source for SearchSource {
    fn tasks(&self) -> Vec<TaskPlan> {
        self.settings_of_tasks().map(|(features, process)| self.task(features, process)).collect()
    }

    fn check(&self) -> Result<(), String> {
        self.check_ranges().map_err(|cause| format!("[[search]] `{}`: {cause}", self.name))
    }
}
