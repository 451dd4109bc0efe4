//! One page that leads to the reports of all finished runs in a folder.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use artifact::records::Summary;
use artifact::{Options, Run, write_atomically};
use error::{Error, Result};

use crate::document::{Block, Cell, GENERATOR, Page, Section, Table, url};
use crate::results::Results;
use crate::words::counted;

/// Marks the index, which a run's own page would otherwise pass for.
const TITLE: &str = "Studies";

/// Writes `index.html` in the folder, unless someone else's is there, and gives its path.
pub fn index(folder: &Path) -> Result<PathBuf> {
    let refuse = |why: String| {
        Error::input(format!("{}: {why}; name a folder of runs, such as `runs`", folder.display()))
    };
    let entries = fs::read_dir(folder).map_err(|cause| refuse(cause.to_string()))?;
    let mut runs: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    runs.sort();
    // Whatever cannot be read as a finished run is not one.
    let sections: Vec<_> = runs.iter().filter_map(|run| section(run).ok()).collect();
    if sections.is_empty() {
        return Err(refuse("it holds no finished run".into()));
    }

    let path = folder.join("index.html");
    let is_ours =
        |page: String| page.contains(GENERATOR) && page.contains(&format!("<title>{TITLE}</title>"));
    if path.symlink_metadata().is_ok() && !fs::read_to_string(&path).is_ok_and(is_ours) {
        return Err(Error::input(format!(
            "{} exists and bakeoff did not write it; move it away",
            path.display()
        )));
    }
    let subtitle = format!("The verdicts of {}.", counted(sections.len(), "run"));
    let html = Page { title: TITLE.into(), subtitle, about: Vec::new(), sections }.html()?;
    write_atomically(&path, |file| file.write_all(html.as_bytes()))?;
    Ok(path)
}

fn section(folder: &Path) -> Result<Section> {
    let opened = Run::open(folder, Options::default())?;
    let run = opened.view();
    let (summaries, results) = (run.read::<Summary>()?, Results::read(&run)?);
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let task = |row: &Summary| results.tasks.iter().find(|task| task.task == row.task);
    let table = Table::of("", "The leading model of each task, and its score on new rows.", &summaries)
        .marking(|row| row.beats_chance)
        .column("Task", |row| task(row).map(crate::sections::task_name))
        .column("Leader", |row| Cell::from(&*row.best))
        .column("Metric", |row| Cell::from(results.label(&row.metric)))
        .column("Estimate", |row| Cell::number(row.estimate, results.style(&row.metric)))
        .column(&results.interval(), |row| {
            Cell::interval(row.estimate, row.low, row.high, results.style(&row.metric))
        })
        .column("Beats guessing", |row| row.beats_chance);

    let report = &run.settings.report;
    let opening = report.about.iter().flat_map(|about| about.split("\n\n")).next().unwrap_or_default();
    let section = Section::new(report.title.as_deref().unwrap_or(&name))
        .with(Block::Paragraph(opening.into()))
        .with(Block::Link {
            text: format!("The report of {name}"),
            url: format!("{}/{}", url(&name), crate::PAGE),
        });
    Ok(match summaries.len() {
        0..=20 => section.with(table),
        tasks => section.with(Section::new(counted(tasks, "task")).with(table)),
    })
}
