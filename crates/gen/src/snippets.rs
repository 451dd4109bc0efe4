//! A synthetic eye-tracking study of search-result snippets. The design and the columns are Jiang's.
//! The sizes of the effects are our own guesses, made once and not fitted to that paper's scores.

use crate::Run;
use artifact::Output;
use artifact::records::table_path;
use error::Result;
use frame::sequences::SequenceLayout;
use frame::{Column, Table, Values};
use pipeline::SnippetsSource;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;
use seed::Rng;

const TASKS: usize = 12;
const RANKS: usize = 10;
/// The share of trials in which the tracker lost the eyes, so that the fixation times are missing.
const LOST: f64 = 0.08;
/// Each length, the log of its factor on the time spent on a snippet, and the chance of scrolling.
const LENGTHS: [(&str, f64, f64); 3] = [("short", -0.4, 0.2), ("medium", 0.0, 0.3), ("long", 0.4, 0.5)];
/// The parts of a result, and the median milliseconds spent on each.
const AREAS: [(&str, f64); 3] = [("title", 600.0), ("URL", 250.0), ("snippet", 700.0)];

pub(crate) fn run(run: &Run, output: &Output) -> Result<()> {
    for source in &run.settings.snippets {
        let rng = &mut run.seed().child("snippets").rng();
        let trials: Vec<_> = (0..source.people).flat_map(|subject| trials_of(subject, rng)).collect();
        let long = long_table(&trials);
        let layout =
            SequenceLayout::find(&long, &SnippetsSource::sequence(), SnippetsSource::TARGET, &source.drop)?;
        output.write_table(
            &table_path(&source.name),
            &crate::sequences::collapse(output, &source.name, &layout, &long)?,
        )?;
    }
    Ok(())
}

struct SearchTrial {
    subject: usize,
    is_navigational: bool,
    length: &'static str,
    satisfaction: f64,
    scrolled: bool,
    is_lost: bool,
    /// Milliseconds on each area of each result that was looked at, from the top.
    looks: Vec<[f64; 3]>,
}

/// A person has a reading pace, and meets each length twice in each kind of task, in random order.
fn trials_of(subject: usize, rng: &mut Rng) -> Vec<SearchTrial> {
    let normal = |rng: &mut Rng, sd: f64| sd * rng.sample::<f64, _>(StandardNormal);
    let (pace, contentment) = (normal(rng, 0.35), normal(rng, 0.6));
    let mut conditions: Vec<_> = (0..TASKS).map(|task| (LENGTHS[task % 3], task >= TASKS / 2)).collect();
    conditions.shuffle(rng);
    let trial = |((length, reading, scrolling), is_navigational): ((&'static str, f64, f64), bool)| {
        let effort = pace + normal(rng, 0.3) - 0.3 * f64::from(is_navigational);
        let shifts = [0.0, 0.0, reading];
        let looks = (0..rng.random_range(1..=4)).map(|_| {
            [0, 1, 2].map(|area| (AREAS[area].1 * (effort + shifts[area] + normal(rng, 0.6)).exp()).ceil())
        });
        SearchTrial {
            looks: looks.collect(),
            subject,
            is_navigational,
            length,
            satisfaction: (5.0 + contentment + 0.5 * reading + normal(rng, 1.0)).round().clamp(1.0, 7.0),
            scrolled: rng.random_bool(scrolling),
            is_lost: rng.random_bool(LOST),
        }
    };
    conditions.into_iter().map(trial).collect()
}

/// A row for each rank of each trial. As in the paper, a result that was not looked at has zeros.
fn long_table(trials: &[SearchTrial]) -> Table {
    let rows = || {
        trials.iter().enumerate().flat_map(|(index, trial)| (0..RANKS).map(move |rank| (index, trial, rank)))
    };
    let number = |name: &str, cell: &dyn Fn(&SearchTrial, usize) -> f64| {
        Column::new(name, Values::Number(rows().map(|(_, trial, rank)| cell(trial, rank)).collect()))
    };
    let text = |name: &str, cell: &dyn Fn(usize, &SearchTrial) -> String| {
        let cells: Vec<_> = rows().map(|(index, trial, _)| cell(index, trial)).collect();
        Column::new(name, Values::text(cells.iter().map(|cell| Some(cell.as_str()))))
    };
    let sequence = SnippetsSource::sequence();
    let mut columns = vec![
        text(&sequence.id, &|index, _| format!("trial-{}", index + 1)),
        number(&sequence.step, &|_, rank| rank as f64 + 1.0),
        text(SnippetsSource::SUBJECT, &|_, trial| format!("P{:02}", trial.subject + 1)),
        text(SnippetsSource::TARGET, &|_, trial| trial.length.into()),
        text("Task_type", &|_, trial| if trial.is_navigational { "nav" } else { "info" }.into()),
        number("Satisfaction", &|trial, _| trial.satisfaction),
        text("scroll", &|_, trial| if trial.scrolled { "yes" } else { "no" }.into()),
    ];
    let parts = AREAS
        .iter()
        .enumerate()
        .map(|(area, (name, _))| (*name, area..area + 1))
        .chain([("total", 0..AREAS.len())]);
    for (name, areas) in parts {
        let time = |look: &[f64; 3]| look[areas.clone()].iter().sum::<f64>();
        let unless_lost = |trial: &SearchTrial, value: f64| if trial.is_lost { f64::NAN } else { value };
        columns.push(number(&format!("Fixation_{name}"), &|trial, _| {
            unless_lost(trial, trial.looks.iter().map(time).sum())
        }));
        columns.push(number(&format!("Log10_{name}"), &|trial, rank| {
            unless_lost(trial, trial.looks.get(rank).map_or(0.0, |look| time(look).log10()))
        }));
    }
    Table { columns }
}
