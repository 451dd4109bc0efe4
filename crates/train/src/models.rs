//! The models of a run: those that the pipeline chooses from the catalogue, and its own.

use artifact::records;
use artifact::records::ModelRole;
use error::{Error, Result, suggestion};
use learn::compose::Threshold;
use learn::compose::tune::{TunedModel, Tuning};
use learn::default_set::{self, ENSEMBLE};
use learn::{LearnerModel, LearnerSettings, Model, Preset, catalogue};
use pipeline::{TUNED, TaskKind, TrainSettings, explain};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Table;

use crate::calibrated::{self, Membership};
use crate::rankers::{self, UNLEARNED, is_unlearned};

/// The model that every run has as its baseline.
const BASELINE: &str = "majority";
/// A tuned model is harder to explain than any fixed one of its family.
const COMPLEXITY_OF_TUNING: usize = 9;

/// A named model of the run.
#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub role: ModelRole,
    pub description: String,
    pub complexity: usize,
    pub model: Model,
    /// Set where the final fit is of another model than the folds' fits.
    pub(crate) final_model: Option<Model>,
    pub(crate) membership: Membership,
    /// Why the default set leaves it out of the task in hand.
    pub(crate) left_out: Option<String>,
    /// Unset, it runs on every task.
    pub(crate) tasks: Option<Vec<String>>,
}

/// A model as a pipeline defines it. The catalogue's models are definitions too, with only `like`.
#[derive(Clone, Default, Deserialize)]
struct Definition {
    name: String,
    like: Option<String>,
    description: Option<String>,
    tasks: Option<Vec<String>>,
    #[serde(default)]
    preprocess: Table,
    tune: Option<Table>,
    /// These override the settings of the model that it is `like`, or its family's defaults.
    #[serde(flatten)]
    settings: Table,
}

/// The baseline, the chosen presets in the catalogue's order, the tuned models, the ensemble, then the pipeline's own.
pub fn entries(stage: &TrainSettings) -> Result<Vec<Entry>> {
    let refuse = |place: String| move |cause: String| Error::input(format!("{place}: {cause}"));
    let (mut definitions, mut own) = (Vec::new(), Vec::new());
    for (index, table) in stage.train.model.iter().enumerate() {
        let refuse = || refuse(format!("[[train.model]] number {}", index + 1));
        let definition = parse::<Definition>(table.clone()).map_err(refuse())?.inheriting(&definitions);
        own.push(definition.clone().entry(stage).map_err(refuse())?);
        definitions.push(definition);
    }
    let chosen = chosen(stage, &own)?.into_iter().map(|definition| definition.entry(stage));
    let mut entries = chosen.collect::<Result<Vec<_>, _>>().map_err(refuse("[train.preprocess]".into()))?;
    for entry in &mut entries {
        if let Some(default) =
            default_set::find(&entry.name).filter(|_| is_only_a_default(&entry.name, stage))
        {
            entry.join_default_set(default);
        }
    }
    if calibrated::has_ensemble(stage) {
        let preprocess =
            parse(stage.train.preprocess.clone()).map_err(refuse("[train.preprocess]".into()))?;
        entries.push(calibrated::ensemble(&preprocess));
    }
    for entry in own {
        if words(stage).contains(&entry.name) || entries.iter().any(|other| other.name == entry.name) {
            return Err(Error::input(format!(
                "[[train.model]]: the name `{}` is taken; choose another",
                entry.name
            )));
        }
        entries.push(entry);
    }
    for name in frame::groups::distinct(stage.tasks.iter().flat_map(|task| &task.scores)) {
        if entries.iter().any(|other| other.name == *name) {
            return Err(Error::input(format!(
                "the score `{name}` has the name of a model; rename the column"
            )));
        }
        entries.push(existing_score(name, stage).map_err(refuse(format!("the score `{name}`")))?);
    }
    let threshold = threshold(stage)?;
    entries.iter_mut().for_each(|entry| entry.calibrate(threshold, stage.kind));
    Ok(entries)
}

/// A logistic regression on one column. Of the shared preprocessing, only the weights and costs suit it.
fn existing_score(name: &str, stage: &TrainSettings) -> Result<Entry, String> {
    let mut stage = stage.clone();
    stage.train.preprocess.retain(|key, _| ["class_weights", "costs"].contains(&key));
    let tasks = stage.tasks.iter().filter(|task| task.scores.iter().any(|score| score == name));
    let definition = Definition {
        name: name.into(),
        like: Some("logistic".into()),
        description: Some(
            "an existing score, turned into probabilities by a logistic regression on it alone".into(),
        ),
        tasks: Some(tasks.map(|task| task.name.clone()).collect()),
        ..Definition::default()
    };
    Ok(Entry { role: ModelRole::Score, ..definition.entry(&stage)? })
}

/// Whether a preset is in the run for the default set's sake alone. One that is named runs as it is defined.
fn is_only_a_default(name: &str, stage: &TrainSettings) -> bool {
    let chooses_it = |word: &String| catalogue::choose(word).iter().any(|preset| preset.name == name);
    stage.kind == TaskKind::Classification
        && stage.train.models.iter().filter(|word| chooses_it(word)).all(|word| word == "default")
}

fn threshold(stage: &TrainSettings) -> Result<Option<Threshold>> {
    let Some(setting) = &stage.train.threshold else { return Ok(None) };
    if stage.kind == TaskKind::Ranking {
        return Err(Error::input("a collection is ranked, so it takes no threshold; leave that out"));
    }
    setting.to_string().parse().map(Some).map_err(Error::input)
}

/// Every word that `models` takes.
fn words(stage: &TrainSettings) -> Vec<String> {
    let mut rankers = rankers::available(stage);
    rankers.retain(|preset| catalogue::preset(preset.name).is_none());
    catalogue::words()
        .into_iter()
        .chain(rankers.iter().map(|preset| preset.name))
        .chain(rankers.iter().any(is_unlearned).then_some(UNLEARNED))
        .chain((stage.kind == TaskKind::Classification).then_some(ENSEMBLE))
        .map(String::from)
        .chain(catalogue::search_starts().iter().map(|start| format!("{}{TUNED}", start.settings.family())))
        .collect()
}

fn chosen(stage: &TrainSettings, own: &[Entry]) -> Result<Vec<Definition>> {
    let (asked, words) = (&stage.train.models, words(stage));
    if let Some(word) =
        asked.iter().find(|word| !words.contains(word) && !own.iter().any(|entry| entry.name == **word))
    {
        if rankers::presets().iter().any(|preset| preset.name == word) {
            return Err(Error::input(format!(
                "`{word}` ranks documents; give it a BEIR or TREC folder, with LSI on for `lsi`"
            )));
        }
        let hint = suggestion(word, words.iter().map(String::as_str));
        return Err(Error::input(format!(
            "there is no model `{word}`; {hint} (`bakeoff models` lists them)"
        )));
    }
    let named: Vec<_> = asked.iter().flat_map(|word| rankers::choose(word, stage)).collect();
    let is_chosen = |preset: &Preset<LearnerSettings>| preset.name == BASELINE || named.contains(preset);
    let presets = rankers::available(stage).into_iter().filter(is_chosen).map(|preset| Definition {
        tasks: is_unlearned(&preset).then(|| rankers::tasks(&preset, stage)),
        name: preset.name.into(),
        like: Some(preset.name.into()),
        description: Some(preset.description.into()),
        ..Definition::default()
    });
    let tuned = catalogue::search_starts().into_iter().filter_map(|start| {
        let family = start.settings.family();
        let name = format!("{family}{TUNED}");
        let has_family = || named.iter().any(|preset| preset.settings.family() == family);
        let is_wanted = asked.contains(&name) || (stage.train.tune && has_family());
        is_wanted.then(|| Definition {
            name,
            like: Some(start.name.into()),
            description: Some(format!(
                "the best {family} settings of a Bayesian search within the training rows"
            )),
            tune: Some(Table::new()),
            ..Definition::default()
        })
    });
    Ok(presets.chain(tuned).collect())
}

impl Definition {
    /// A model that is `like` an earlier one of the pipeline starts from its settings and preprocessing.
    fn inheriting(self, earlier: &[Self]) -> Self {
        let Some(parent) = earlier.iter().find(|parent| self.like.as_ref() == Some(&parent.name)) else {
            return self;
        };
        Self {
            like: parent.like.clone(),
            settings: overlaid(parent.settings.clone(), &self.settings),
            preprocess: overlaid(parent.preprocess.clone(), &self.preprocess),
            ..self
        }
    }

    fn entry(self, stage: &TrainSettings) -> Result<Entry, String> {
        let like = self.like.as_deref().map(|name| preset(name, stage)).transpose()?;
        let model = self.model(like.as_ref(), stage)?;
        model.check().map_err(|cause| cause.to_string())?;
        let tasks: Vec<_> =
            self.tasks.iter().flat_map(|_| &stage.tasks).map(|task| task.name.clone()).collect();
        if let Some(task) = self.tasks.iter().flatten().find(|task| !tasks.contains(task)) {
            return Err(format!(
                "there is no task `{task}`; {}",
                suggestion(task, tasks.iter().map(String::as_str))
            ));
        }

        let family =
            || catalogue::presets().into_iter().filter(|preset| preset.settings.family() == model.family());
        let complexity = like.as_ref().map_or_else(
            || family().map(|preset| preset.complexity).max().unwrap_or(0),
            |preset| preset.complexity,
        );
        let changes =
            self.settings.iter().chain(&self.preprocess).map(|(key, value)| format!("{key} = {value}"));
        let phrases = self
            .like
            .iter()
            .map(|like| format!("like {like}"))
            .chain(changes)
            .chain(self.tune.iter().map(|_| "tuned".into()));
        Ok(Entry {
            description: self.description.clone().unwrap_or_else(|| phrases.collect::<Vec<_>>().join(", ")),
            complexity: complexity + self.tune.map_or(0, |_| COMPLEXITY_OF_TUNING),
            role: if self.name == BASELINE { ModelRole::Baseline } else { ModelRole::Contestant },
            name: self.name,
            tasks: self.tasks,
            final_model: None,
            membership: Membership::Named,
            left_out: None,
            model,
        })
    }

    fn model(&self, like: Option<&Preset<LearnerSettings>>, stage: &TrainSettings) -> Result<Model, String> {
        let base = match like {
            Some(preset) => serde_json::json!(preset.settings),
            None if self.settings.contains_key("family") => serde_json::json!({}),
            None => return Err("it needs a `family`, or a model to be `like`".into()),
        };
        let settings = with_changes(base, &self.settings)?;
        // The baseline stands for chance, which class weights and costs must not move. An unlearned ranker
        // needs its column where it is.
        let shared = if self.name == BASELINE || like.is_some_and(is_unlearned) {
            Table::new()
        } else {
            stage.train.preprocess.clone()
        };
        let mut tune: Option<Tuning> = self.tune.clone().map(parse).transpose()?;
        let learner = LearnerModel { settings, preprocess: parse(overlaid(shared, &self.preprocess))? };
        let metric = rankers::tuning_metric(stage);
        if let (Some(tuning), Some(metric), Some(given)) = (&mut tune, metric, &self.tune) {
            // A search improves the ranking metric, unless it has its own or cannot compute that one.
            let ranked = TunedModel {
                learner: learner.clone(),
                tuning: Tuning { metric: metric.into(), ..tuning.clone() },
            };
            if !given.contains_key("metric") && ranked.check().is_ok() {
                *tuning = ranked.tuning;
            }
        }
        Ok(match tune {
            Some(tuning) => Model::Tuned(TunedModel { learner, tuning }),
            None => Model::Learner(learner),
        })
    }
}

fn overlaid(base: Table, changes: &Table) -> Table {
    base.into_iter().chain(changes.clone()).collect()
}

fn preset(name: &str, stage: &TrainSettings) -> Result<Preset<LearnerSettings>, String> {
    let presets = rankers::available(stage);
    let hint = || suggestion(name, presets.iter().map(|preset| preset.name));
    let found = presets.iter().find(|preset| preset.name == name);
    found.cloned().ok_or_else(|| format!("there is no model `{name}`; {}", hint()))
}

/// The changes are made in JSON, which unlike TOML can hold a preset's unset settings.
fn with_changes(mut settings: serde_json::Value, changes: &Table) -> Result<LearnerSettings, String> {
    changes.iter().for_each(|(key, value)| settings[key] = serde_json::json!(value));
    serde_json::from_value(settings).map_err(|cause| explain(&serde::de::Error::custom(cause)))
}

fn parse<T: DeserializeOwned>(table: Table) -> Result<T, String> {
    table.try_into().map_err(|cause| explain(&cause))
}

impl Entry {
    pub(crate) fn runs_on(&self, task: &str) -> bool {
        self.tasks.as_ref().is_none_or(|tasks| tasks.iter().any(|name| name == task))
    }

    pub(crate) fn record(&self) -> records::Model {
        let facts = self.model.facts();
        records::Model {
            model: self.name.clone(),
            role: self.role,
            family: self.model.family().into(),
            description: self.description.clone(),
            settings: serde_json::json!(self.model).to_string(),
            probabilities: self.model.gives_probabilities(),
            calibrated: self.model.as_calibrated().is_some() || self.role == ModelRole::Score,
            labels_only: false,
            complexity: self.complexity,
            transparency: facts.transparency.into(),
            incremental: facts.incremental,
            parameters: facts.parameters.into(),
            attributes: facts.attributes.into(),
        }
    }
}
