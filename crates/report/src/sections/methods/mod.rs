//! The methods, written from what was really run, and the command that repeats the run.

mod analysis;
mod data;
mod models;
mod preprocessing;

use std::collections::BTreeSet;

use artifact::records::{Model, Task};
use error::Result;

pub use self::models::decides_by_costs;
use super::Detail;
use super::citations::Work;
use crate::Run;
use crate::document::{Block, Cell, Section, Table};
use crate::results::{OfTask, Results};
use crate::words::listed;

pub fn section(results: &Results) -> Result<Section> {
    let models = results.run.read::<Model>()?;
    let mut methods = Methods { results, cited: BTreeSet::new() };
    let paragraphs = [
        [methods.data()?, methods.preprocessing(&models)].concat(),
        methods.training(&models)?,
        [methods.verdict(), methods.study()?].concat(),
        methods.extras()?,
    ];
    let mut section = Section::new("Methods");
    for sentences in paragraphs {
        section.add(Block::Paragraph(sentences.join(" ")));
    }
    let table = Table::of("models", "The models that were run.", &models)
        .column("Model", |model| Cell::from(&*model.model))
        .column("Method", |model| Cell::from(models::usual_name(model)))
        .column("Description", |model| Cell::from(&*model.description));
    Ok(section
        .with(Section::new("The models").with(table))
        .with(Block::Heading("References".into()))
        .with(Block::References(methods.cited.iter().map(|work| work.entry.into()).collect()))
        .with(Block::Heading("To repeat this run".into()))
        .with(Block::Code(command(results.run))))
}

fn command(run: &Run) -> String {
    let pipeline = run.path("provenance/pipeline.toml").to_string_lossy().into_owned();
    let pipeline = if pipeline.starts_with('-') { format!("./{pipeline}") } else { pipeline };
    format!("bakeoff run {}", shlex::try_quote(&pipeline).expect("a folder's name holds no nul"))
}

/// The sentences of the methods, and the works that they have cited so far.
struct Methods<'a> {
    results: &'a Results<'a>,
    cited: BTreeSet<Work>,
}

impl Methods<'_> {
    fn cite(&mut self, work: Work) -> String {
        self.cited.insert(work);
        format!(" ({})", work.short)
    }

    /// Which tasks a sentence is about, where that is not all of them.
    fn of(&self, tasks: &[&Task]) -> String {
        let names: Vec<_> = tasks.iter().map(|task| &task.task).collect();
        if names.len() == self.results.tasks.len() {
            String::new()
        } else {
            format!(" of {}", listed(&names))
        }
    }

    /// Whether the page shows such a record, among those that need full detail.
    fn shows<R: OfTask>(&self, is_wanted: impl Fn(&R) -> bool) -> Result<bool> {
        let mut found = false;
        for task in self.results.each_task().filter(|_| self.results.detail == Detail::Full) {
            found |= task.read::<R>()?.iter().any(&is_wanted);
        }
        Ok(found)
    }
}
