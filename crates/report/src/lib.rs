//! Stage 5 of bakeoff: the HTML report, its tables and its figures.
//!
//! `sections` turns the earlier stages' records into a `document`, which renders as one page and as
//! a file for each table and figure. No statistic is computed here.

mod digest;
mod document;
mod figure;
mod index;
mod results;
mod sections;
mod vocabulary;
mod words;

use std::collections::HashSet;

use artifact::records::{Summary, Verdict};
use artifact::{Output, StageRun, file_name};
pub use digest::{Digest, digest};
use error::Result;
pub use index::index;
use rayon::prelude::*;

use crate::document::{Page, Section};
use crate::results::Results;
pub use crate::sections::check_sweep as check_data;
use frame::safe_text::without_controls;

/// A run, as this stage sees it.
type Run<'a> = StageRun<'a, pipeline::ReportSettings>;

/// The page, within the run folder.
pub const PAGE: &str = "report/index.html";
/// Small enough to mail.
const LARGEST_PAGE: usize = 4_500_000;

/// Writes the page, each of its tables and figures, and the summary.
pub fn run(run: &Run, output: &Output) -> Result<()> {
    let mut results = Results::read(run)?;
    let (mut page, html) = fitting_page(&mut results)?;
    let exhibits = page.sections.iter_mut().flat_map(Section::exhibits);
    let files: Vec<_> = exhibits.flat_map(|exhibit| exhibit.files()).collect();
    files
        .par_iter()
        .try_for_each(|(path, text)| output.write_text(&format!("report/{path}"), &without_controls(text)))?;
    if run.settings.report.sweep.is_some() {
        output.write(&sections::sweep_points(&results)?)?;
    }
    output.write(&results.verdicts.iter().map(summary).collect::<Vec<_>>())?;
    output.write_text(PAGE, &html)
}

/// The page with the most detail that suits the number of tasks and stays within the size limit.
fn fitting_page(results: &mut Results) -> Result<(Page, String)> {
    loop {
        let mut page = sections::page(results)?;
        name_files(&mut page);
        let html = page.html()?;
        match results.detail.less() {
            Some(less) if html.len() > LARGEST_PAGE => results.detail = less,
            _ => return Ok((page, html)),
        }
    }
}

/// Makes each exhibit's name safe, and distinct even where file names ignore letter case.
fn name_files(page: &mut Page) {
    let mut taken = HashSet::new();
    for mut exhibit in page.sections.iter_mut().flat_map(Section::exhibits) {
        let name = exhibit.name();
        *name = file_name(name);
        while !taken.insert(name.to_lowercase()) {
            *name += &format!("-{}", taken.len());
        }
    }
}

fn summary(verdict: &Verdict) -> Summary {
    let Verdict { task, metric, best, estimate, low, high, beats_chance, text, .. } = verdict.clone();
    Summary { task, metric, best, estimate, low, high, beats_chance, text }
}
