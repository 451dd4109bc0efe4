//! A pipeline: the settings of one run, as TOML. The doc comments here are the JSON schema's help.

mod analysis;
mod cohort;
mod collection;
mod differ;
mod evaluate;
mod hadamard;
mod kind;
mod layout;
mod load;
mod reading;
mod report;
mod search;
mod snippets;
mod source;
mod splits;
mod stage;
mod table;
mod train;
mod views;

use std::path::{Path, PathBuf};

pub use analysis::*;
pub use cohort::*;
pub use collection::*;
pub use differ::*;
pub use evaluate::*;
pub use hadamard::*;
pub use kind::TaskKind;
pub use layout::{CollectionFiles, files_below};
pub use load::explain;
pub use reading::*;
pub use report::*;
use schemars::JsonSchema;
pub use search::*;
use serde::{Deserialize, Serialize};
pub use snippets::*;
pub use source::*;
pub use splits::*;
pub use stage::Stage;
pub use table::*;
pub use train::*;
pub use views::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Pipeline {
    /// Names the run folder, `runs/<name>`. The default is the pipeline file's stem.
    pub name: String,
    /// Every random choice derives from this.
    pub seed: u64,
    /// A table of published figures to show beside the run's own: table, task, model, quantity,
    /// published, tolerance and note.
    pub published: Option<PathBuf>,
    /// Tables to import. Each is a task.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub table: Vec<TableSource>,
    /// Search scenarios to simulate.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub search: Vec<SearchSource>,
    /// Cohorts of patients to simulate.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cohort: Vec<CohortSource>,
    /// Tables to cut from a Hadamard matrix.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hadamard: Vec<HadamardSource>,
    /// Eye-tracking studies to simulate.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub snippets: Vec<SnippetsSource>,
    /// Pairs of tables to tell apart. Each is a task.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub differ: Vec<DifferSource>,
    /// Collections of documents, queries and judgements. Each is a task, of ranking.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub collection: Vec<CollectionSource>,
    pub splits: Splits,
    pub train: Train,
    pub evaluate: Evaluate,
    pub report: Report,
}

impl Default for Pipeline {
    fn default() -> Self {
        Self {
            name: String::new(),
            seed: 1,
            published: None,
            table: Vec::new(),
            search: Vec::new(),
            cohort: Vec::new(),
            hadamard: Vec::new(),
            snippets: Vec::new(),
            differ: Vec::new(),
            collection: Vec::new(),
            splits: Splits::default(),
            train: Train::default(),
            evaluate: Evaluate::default(),
            report: Report::default(),
        }
    }
}

impl Pipeline {
    fn sources(&self) -> impl Iterator<Item = &dyn Source> {
        fn each(sources: &[impl Source]) -> impl Iterator<Item = &dyn Source> {
            sources.iter().map(|source| source as &dyn Source)
        }
        each(&self.cohort)
            .chain(each(&self.table))
            .chain(each(&self.search))
            .chain(each(&self.hadamard))
            .chain(each(&self.snippets))
            .chain(each(&self.differ))
            .chain(each(&self.collection))
    }

    /// The tasks that featurize makes from gen's tables.
    pub fn tasks(&self) -> Vec<TaskPlan> {
        self.sources().flat_map(Source::tasks).collect()
    }

    /// The user's files that gen reads.
    pub fn inputs(&self) -> Vec<&Path> {
        self.sources().flat_map(Source::inputs).chain(self.published.as_deref()).collect()
    }

    /// The kind of its tasks. A pipeline has only one.
    pub fn kind(&self) -> TaskKind {
        if self.collection.is_empty() { TaskKind::Classification } else { TaskKind::Ranking }
    }
}
