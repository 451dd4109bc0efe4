//! A finished run in a few lines, for a terminal or a notebook.

use artifact::records::Standing;
use error::Result;

use crate::Run;
use crate::results::{Results, TaskResults, TestRows};
use crate::sections::{added_value, gap, standing, threshold};
use crate::words::{Style, clipped, count, counted};

/// The leaderboard's length, beside the baseline and the simplest tied model.
const SHOWN: usize = 10;
/// A longer name is cut short.
const MAX_NAME_LENGTH: usize = 48;

/// The short leaderboard and the verdict, or a row for each of several tasks.
#[derive(Clone, Debug, Default)]
pub struct Digest {
    /// The table's column headings.
    pub headings: Vec<String>,
    /// The indices of the columns that hold numbers.
    pub numeric: Vec<usize>,
    /// The table's rows. A row may be shorter than the headings.
    pub rows: Vec<Vec<String>>,
    /// Whether the first row is the winner's.
    pub leads_with_winner: bool,
    /// What the table leaves out.
    pub footnote: Option<String>,
    /// The sentences that follow the table.
    pub paragraphs: Vec<String>,
}

/// Sums up a finished run.
pub fn digest(run: &Run) -> Result<Digest> {
    let results = Results::read(run)?;
    let mut digest = match results.each_task().collect::<Vec<_>>().as_slice() {
        [task] => leaderboard(task)?,
        tasks => verdicts(&results, tasks),
    };
    digest.rows.iter_mut().flatten().for_each(|cell| *cell = clipped(cell, MAX_NAME_LENGTH));
    if let [task] = results.each_task().collect::<Vec<_>>().as_slice() {
        digest.paragraphs.extend(threshold(task)?.map(|text| clipped(&text, 4096)));
        for rows in [TestRows::HeldOut, TestRows::External] {
            digest.paragraphs.extend(added_value(task, rows)?.map(|text| clipped(&text, 4096)));
        }
    }
    digest.paragraphs.extend(choice_of_metric(&results));
    if results.tasks.iter().all(|task| task.synthetic) {
        digest.paragraphs.push("The data are synthetic.".into());
    }
    Ok(digest)
}

/// Names the metric and its flag, where the user chose none and the verdict has not said why.
fn choice_of_metric(results: &Results) -> Option<String> {
    let [verdict] = &results.verdicts[..] else { return None };
    let is_unsaid = results.run.settings.evaluate.metric.is_none() && !verdict.text.contains("--metric");
    is_unsaid.then(|| format!("The metric is {}; --metric chooses another.", results.label(&verdict.metric)))
}

fn leaderboard(task: &TaskResults) -> Result<Digest> {
    let (standings, style) = (task.standings()?, task.results.style(task.metric()));
    let is_simplest = |row: &Standing| task.verdict.is_some_and(|verdict| verdict.simplest == row.model);
    let is_shown =
        |(index, row): &(usize, &Standing)| *index < SHOWN || row.is_baseline() || is_simplest(row);
    let cells = |(_, row): (usize, &Standing)| {
        let [score, interval] = estimate(row.value, row.low, row.high, style);
        let behind = gap(row).map(|[gap, low, high]| {
            let [gap, range] = [style.show(gap), style.range(low, high)].map(|text| text.replace('%', ""));
            format!("{gap} ({range})")
        });
        let mut cells = vec![row.rank.map(count).unwrap_or_default(), row.model.clone()];
        cells.extend(task.criterion().map(|criterion| {
            row.criterion_value.map(|value| task.results.style(criterion).show(value)).unwrap_or_default()
        }));
        cells.extend([score, interval, behind.unwrap_or_default(), standing(task, row)]);
        cells
    };
    let rows: Vec<_> = standings.iter().enumerate().filter(is_shown).map(cells).collect();
    let unscored = match standings.iter().filter(|row| row.rank.is_none()).count() {
        0 => String::new(),
        unscored => format!(" ({unscored} without a score)"),
    };
    let more = standings.len() - rows.len();
    let interval = task.results.interval();
    let mut headings = vec!["rank", "model"];
    headings.extend(task.criterion().map(|criterion| task.results.label(criterion)));
    headings.extend([task.results.label(task.metric()), &interval, "behind the leader", ""]);
    Ok(Digest {
        numeric: std::iter::once(0).chain(2..headings.len() - 1).collect(),
        headings: headings.into_iter().map(String::from).collect(),
        rows,
        leads_with_winner: true,
        footnote: (more > 0).then(|| format!("and {}{unscored} in the report", counted(more, "more model"))),
        paragraphs: vec![clipped(
            task.verdict.map_or("No model could be scored.", |verdict| &verdict.text),
            4096,
        )],
    })
}

fn verdicts(results: &Results, tasks: &[TaskResults]) -> Digest {
    let is_mixed = results.tasks.iter().any(|task| !task.synthetic);
    let cells = |TaskResults { task, verdict, .. }: &TaskResults| {
        let mut cells = vec![if is_mixed { crate::sections::task_name(task) } else { task.task.clone() }];
        match verdict {
            Some(verdict) => {
                cells.extend([verdict.best.clone(), results.label(&verdict.metric).into()]);
                cells.extend(estimate(
                    verdict.estimate,
                    verdict.low,
                    verdict.high,
                    results.style(&verdict.metric),
                ));
                cells.push(count(verdict.tied.len().saturating_sub(1)));
                let doubt = (!verdict.beats_chance).then(|| "not shown to beat guessing".into());
                cells.extend(doubt.or_else(|| Some(format!("{} is saved", verdict.saved.as_ref()?))));
            }
            None => cells.push("none scored".into()),
        }
        cells
    };
    let headings = [
        "task",
        "leader",
        "metric",
        &format!("on new {}", results.words.units),
        &results.interval(),
        "tied",
        "",
    ];
    Digest {
        headings: headings.map(String::from).into(),
        numeric: vec![3, 4, 5],
        rows: tasks.iter().map(cells).collect(),
        ..Digest::default()
    }
}

fn estimate(value: Option<f64>, low: Option<f64>, high: Option<f64>, style: Style) -> [String; 2] {
    let interval = low.zip(high).map(|(low, high)| style.range(low, high));
    [value.map(|value| style.show(value)), interval].map(Option::unwrap_or_default)
}
