//! Each stage's view of a pipeline. A stage can read nothing else, and the view is what its hash covers, so a
//! setting cannot reach a stage without making it run again.

use std::collections::BTreeMap;
use std::path::PathBuf;

use frame::Damage;
use serde::Serialize;
use serde_json::json;

use crate::{
    CohortSource, CollectionSource, DifferSource, Evaluate, HadamardSource, Pipeline, Report, Scheme,
    SearchSource, SnippetsSource, Splits, Stage, TableSource, TaskKind, TaskPlan, Train,
};

/// The settings that one stage reads.
pub trait StageSettings: Serialize {
    /// The stage that reads them.
    const STAGE: Stage;

    /// Picks them from a pipeline.
    fn of(pipeline: &Pipeline) -> Self;
}

/// What gen imports and simulates.
#[derive(Serialize)]
pub struct GenSettings {
    pub table: Vec<TableSource>,
    pub search: Vec<SearchSource>,
    pub cohort: Vec<CohortSource>,
    pub hadamard: Vec<HadamardSource>,
    pub snippets: Vec<SnippetsSource>,
    pub differ: Vec<DifferSource>,
    pub collection: Vec<CollectionSource>,
    pub published: Option<PathBuf>,
}

/// How featurize makes tasks, splits and variants.
#[derive(Serialize)]
pub struct FeaturizeSettings {
    pub tasks: Vec<TaskPlan>,
    pub collection: Vec<CollectionSource>,
    pub splits: Splits,
    /// Whether the models cross-validate within every fold, so that fewer repeats can be afforded.
    pub has_inner_folds: bool,
    /// The schemes that tests need beside `main`.
    pub schemes: Vec<Scheme>,
    pub permutations: usize,
    /// Each kind of damage at each of its strengths.
    pub damages: Vec<(Damage, f64)>,
    /// The columns whose subgroups are scored apart.
    pub by: Vec<String>,
    /// The named sets of predictors.
    pub features: BTreeMap<String, Vec<String>>,
}

/// Which models train fits, and how.
#[derive(Clone, Serialize)]
pub struct TrainSettings {
    pub kind: TaskKind,
    pub tasks: Vec<TaskPlan>,
    pub collection: Vec<CollectionSource>,
    pub train: Train,
    /// The metric that searches improve. Unset where nothing is tuned, so that a new metric trains nothing.
    pub tuning_metric: Option<String>,
    /// The scheme on which each model is timed alone and scored on its training rows, if any is.
    pub diagnosed_scheme: Option<&'static str>,
    pub leave_one_group_out: bool,
}

/// How evaluate scores and compares the models.
#[derive(Serialize)]
pub struct EvaluateSettings {
    pub kind: TaskKind,
    pub tasks: Vec<TaskPlan>,
    pub differ: Vec<DifferSource>,
    pub evaluate: Evaluate,
    pub diagnosed_scheme: Option<&'static str>,
}

/// What refit needs to fit a model again, and to save it.
#[derive(Serialize)]
pub struct RefitSettings {
    pub training: TrainSettings,
    pub table: Vec<TableSource>,
}

/// How the page looks, and the settings that its Methods describe.
#[derive(Serialize)]
pub struct ReportSettings {
    pub kind: TaskKind,
    pub name: String,
    pub seed: u64,
    pub report: Report,
    pub tasks: Vec<TaskPlan>,
    pub collection: Vec<CollectionSource>,
    pub splits: Splits,
    pub train: Train,
    pub evaluate: Evaluate,
}

impl StageSettings for GenSettings {
    const STAGE: Stage = Stage::Gen;

    fn of(pipeline: &Pipeline) -> Self {
        let Pipeline { table, search, cohort, hadamard, snippets, differ, collection, published, .. } =
            pipeline.clone();
        Self { table, search, cohort, hadamard, snippets, differ, collection, published }
    }
}

impl StageSettings for FeaturizeSettings {
    const STAGE: Stage = Stage::Featurize;

    fn of(pipeline: &Pipeline) -> Self {
        let evaluate = &pipeline.evaluate;
        Self {
            tasks: pipeline.tasks(),
            collection: pipeline.collection.clone(),
            splits: pipeline.splits.clone(),
            has_inner_folds: pipeline.train.has_ensemble(),
            schemes: evaluate.schemes(),
            permutations: evaluate.permutations,
            damages: evaluate.damages().collect(),
            by: evaluate.by.clone(),
            features: evaluate.features.clone(),
        }
    }
}

impl StageSettings for TrainSettings {
    const STAGE: Stage = Stage::Train;

    fn of(pipeline: &Pipeline) -> Self {
        Self {
            kind: pipeline.kind(),
            tasks: pipeline.tasks(),
            collection: pipeline.collection.clone(),
            train: pipeline.train.clone(),
            tuning_metric: pipeline.evaluate.metric.clone().filter(|_| pipeline.train.tunes()),
            diagnosed_scheme: pipeline.diagnosed_scheme(),
            leave_one_group_out: pipeline.splits.leave_one_group_out,
        }
    }
}

impl StageSettings for EvaluateSettings {
    const STAGE: Stage = Stage::Evaluate;

    fn of(pipeline: &Pipeline) -> Self {
        Self {
            kind: pipeline.kind(),
            tasks: pipeline.tasks(),
            differ: pipeline.differ.clone(),
            evaluate: pipeline.evaluate.clone(),
            diagnosed_scheme: pipeline.diagnosed_scheme(),
        }
    }
}

impl StageSettings for RefitSettings {
    const STAGE: Stage = Stage::Refit;

    fn of(pipeline: &Pipeline) -> Self {
        Self { training: TrainSettings::of(pipeline), table: pipeline.table.clone() }
    }
}

impl StageSettings for ReportSettings {
    const STAGE: Stage = Stage::Report;

    fn of(pipeline: &Pipeline) -> Self {
        let Pipeline { name, seed, report, collection, splits, train, evaluate, .. } = pipeline.clone();
        Self {
            kind: pipeline.kind(),
            tasks: pipeline.tasks(),
            name,
            seed,
            report,
            collection,
            splits,
            train,
            evaluate,
        }
    }
}

impl Pipeline {
    /// Every stage's view, in order, for hashing. Paths lose their folders, so that a checkout that has moved
    /// stays up to date.
    pub fn views_as_json(&self) -> [serde_json::Value; Stage::ALL.len()] {
        let mut portable = self.clone();
        for path in portable.paths_mut() {
            *path = path.file_name().unwrap_or_default().to_string_lossy().as_ref().into();
        }
        [
            json!(GenSettings::of(&portable)),
            json!(FeaturizeSettings::of(&portable)),
            json!(TrainSettings::of(&portable)),
            json!(EvaluateSettings::of(&portable)),
            json!(RefitSettings::of(&portable)),
            json!(ReportSettings::of(&portable)),
        ]
    }

    fn diagnosed_scheme(&self) -> Option<&'static str> {
        (self.train.diagnose || !self.evaluate.stress.is_empty()).then(|| self.kind().diagnosed_scheme())
    }
}
