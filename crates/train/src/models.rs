//! The models of a run: those that the pipeline chooses from the catalogue, and its own.

use artifact::pipeline::explain;
use artifact::{Error, MAJORITY, Pipeline, Result, records, suggestion};
use learn::preprocess::Preprocess;
use learn::{Learner, Model, Preset, Settings, catalogue};
use serde::de::DeserializeOwned;
use toml::{Table, Value};

/// A named model of the run.
#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub description: String,
    pub complexity: usize,
    pub model: Model,
}

/// The baseline, then the chosen presets in the catalogue's order, then the pipeline's own models.
pub fn entries(pipeline: &Pipeline) -> Result<Vec<Entry>> {
    let train = &pipeline.train;
    let refuse = |place: &str, cause: String| Error::input(format!("{place}: {cause}"));
    let preprocess: Preprocess =
        parse(train.preprocess.clone()).map_err(|cause| refuse("[train.preprocess]", cause))?;
    preprocess.check().map_err(|cause| refuse("[train.preprocess]", cause.to_string()))?;
    let own = train.model.iter().enumerate().map(|(index, definition)| {
        own_entry(definition.clone(), &train.preprocess)
            .map_err(|cause| refuse(&format!("[[train.model]] number {}", index + 1), cause))
    });
    let own = own.collect::<Result<Vec<_>>>()?;

    let mut chosen = vec![MAJORITY];
    for word in train.models.iter().filter(|word| !own.iter().any(|entry| entry.name == **word)) {
        let presets = catalogue::choose(word);
        if presets.is_empty() {
            let cure = suggestion(word, catalogue::words());
            return Err(Error::input(format!(
                "there is no model `{word}`; {cure} (`bakeoff models` lists them)"
            )));
        }
        chosen.extend(presets.iter().map(|preset| preset.name));
    }
    let presets = Settings::presets().into_iter().filter(|preset| chosen.contains(&preset.name));
    let mut entries: Vec<_> = presets.map(|preset| preset_entry(preset, &preprocess)).collect();
    for entry in own {
        if catalogue::words().contains(&entry.name.as_str())
            || entries.iter().any(|other| other.name == entry.name)
        {
            return Err(refuse(
                "[[train.model]]",
                format!("the name `{}` is taken; choose another", entry.name),
            ));
        }
        entries.push(entry);
    }
    Ok(entries)
}

fn preset_entry(preset: Preset<Settings>, preprocess: &Preprocess) -> Entry {
    // The baseline stands for chance, which class weights and costs must not move.
    let preprocess = if preset.name == MAJORITY { Preprocess::default() } else { preprocess.clone() };
    Entry {
        name: preset.name.into(),
        description: preset.description.into(),
        complexity: preset.complexity,
        model: Model { settings: preset.settings, preprocess },
    }
}

/// The keys that are not the definition's own override the settings of the model that it is `like`,
/// or its family's defaults.
fn own_entry(mut definition: Table, shared: &Table) -> Result<Entry, String> {
    let mut text = |key: &str| {
        definition
            .remove(key)
            .map(|value| value.try_into::<String>().map_err(|_| format!("`{key}` must be text")))
            .transpose()
    };
    let name = text("name")?.filter(|name| !name.is_empty()).ok_or("it needs a `name`")?;
    let (like, description) = (text("like")?, text("description")?);
    let like = like.map(|like| {
        let names = || Settings::presets().into_iter().map(|preset| preset.name);
        catalogue::preset(&like)
            .ok_or_else(|| format!("there is no model `{like}`; {}", suggestion(&like, names())))
    });
    let like = like.transpose()?;

    let mut preprocess = shared.clone();
    preprocess.extend(
        definition
            .remove("preprocess")
            .map_or(Ok(Table::new()), Value::try_into)
            .map_err(|_| "`preprocess` must be a table")?,
    );
    let mut settings = match &like {
        Some(preset) => Table::try_from(&preset.settings).map_err(|cause| cause.to_string())?,
        None if definition.contains_key("family") => Table::new(),
        None => return Err("it needs a `family`, or a model to be `like`".into()),
    };
    let changes: Vec<_> = definition.iter().map(|(key, value)| format!("{key} = {value}")).collect();
    settings.extend(definition);
    let model = Model { settings: parse(settings)?, preprocess: parse(preprocess)? };
    model.check().map_err(|cause| cause.to_string())?;

    let family =
        Settings::presets().into_iter().filter(|preset| preset.settings.family() == model.settings.family());
    let complexity = family.map(|preset| preset.complexity).max().unwrap_or(0);
    let described =
        like.iter().map(|preset| format!("like {}", preset.name)).chain(changes).collect::<Vec<_>>();
    Ok(Entry {
        name,
        description: description.unwrap_or_else(|| described.join(", ")),
        complexity: like.map_or(complexity, |preset| preset.complexity),
        model,
    })
}

fn parse<T: DeserializeOwned>(table: Table) -> Result<T, String> {
    table.try_into().map_err(|cause| explain(&cause))
}

impl Entry {
    pub(crate) fn record(&self) -> records::Model {
        records::Model {
            model: self.name.clone(),
            family: self.model.settings.family().into(),
            description: self.description.clone(),
            settings: serde_json::json!(self.model).to_string(),
            probabilities: self.model.settings.gives_probabilities(),
            complexity: self.complexity,
        }
    }
}
