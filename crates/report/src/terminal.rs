//! A finished run in a few lines, for standard output.

use artifact::records::Standing;
use artifact::{MAJORITY, Run};
use error::Result;
use unicode_width::UnicodeWidthStr;

use crate::results::{Results, TaskResults};
use crate::sections::standing;
use crate::words::{Style, clipped, count, counted};

/// The leaderboard's length, beside the baseline and the simplest tied model.
const SHOWN: usize = 10;
const BOLD: &str = "\u{1b}[1m";
const DIM: &str = "\u{1b}[2m";
const RESET: &str = "\u{1b}[0m";

/// A line of a table, and the escape code that it is shown in.
type Line = (Vec<String>, &'static str);

/// The short leaderboard and the verdict, or one line for each of several tasks, then the page's path.
pub fn terminal(run: &Run, colour: bool) -> Result<String> {
    let results = Results::read(run)?;
    let text = match results.each_task().collect::<Vec<_>>().as_slice() {
        [task] => leaderboard(task, colour)?,
        tasks => verdicts(&results, tasks, colour),
    };
    let synthetic =
        if results.tasks.iter().all(|task| task.synthetic) { "The data are synthetic.\n" } else { "" };
    Ok(format!("{text}\n{synthetic}Report: {}\n", clipped(&run.path(crate::PAGE).to_string_lossy(), 4096)))
}

fn leaderboard(task: &TaskResults, colour: bool) -> Result<String> {
    let (standings, style) = (task.standings()?, task.results.style(task.metric()));
    let is_simplest = |row: &Standing| task.verdict.is_some_and(|verdict| verdict.simplest == row.model);
    let is_shown =
        |(place, row): &(usize, &Standing)| *place < SHOWN || row.model == MAJORITY || is_simplest(row);
    let headings = ["rank", "model", task.results.label(task.metric()), &task.results.interval(), ""];
    let mut lines = vec![(headings.map(String::from).into(), DIM)];
    for (place, row) in standings.iter().enumerate().filter(is_shown) {
        let [score, interval] = estimate(row.value, row.low, row.high, style);
        let cells = vec![
            row.rank.map(count).unwrap_or_default(),
            row.model.clone(),
            score,
            interval,
            standing(task, row),
        ];
        lines.push((cells, if place == 0 { BOLD } else { "" }));
    }
    let mut text = aligned(&lines, &[0, 2, 3], colour);
    let (more, unscored) =
        (standings.len() + 1 - lines.len(), standings.iter().filter(|row| row.rank.is_none()).count());
    if more > 0 {
        let unscored = if unscored > 0 { format!(" ({unscored} without a score)") } else { String::new() };
        text += &format!("      and {}{unscored} in the report\n", counted(more, "more model"));
    }
    let verdict = task.verdict.map_or("No model could be scored.", |verdict| &verdict.text);
    Ok(format!("{text}\n{}\n", clipped(verdict, 4096)))
}

fn verdicts(results: &Results, tasks: &[TaskResults], colour: bool) -> String {
    let is_mixed = results.tasks.iter().any(|task| !task.synthetic);
    let headings =
        ["task", "leader", "metric", &format!("on new {}", results.units()), &results.interval(), "tied", ""];
    let mut lines = vec![(headings.map(String::from).into(), DIM)];
    for TaskResults { task, verdict, .. } in tasks {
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
                cells.extend((!verdict.beats_chance).then(|| "not shown to beat guessing".into()));
            }
            None => cells.push("none scored".into()),
        }
        lines.push((cells, ""));
    }
    aligned(&lines, &[3, 4, 5], colour)
}

fn estimate(value: Option<f64>, low: Option<f64>, high: Option<f64>, style: Style) -> [String; 2] {
    let interval = low.zip(high).map(|(low, high)| style.range(low, high));
    [value.map(|value| style.show(value)), interval].map(Option::unwrap_or_default)
}

/// Pads the cells into columns. Those listed in `numeric` align to the right.
fn aligned(lines: &[Line], numeric: &[usize], colour: bool) -> String {
    let cell =
        |line: &Line, column: usize| line.0.get(column).map(|cell| clipped(cell, 48)).unwrap_or_default();
    let width = |column| lines.iter().map(|line| cell(line, column).width()).max().unwrap_or(0);
    let widths: Vec<_> = (0..lines[0].0.len()).map(width).collect();
    let show = |line: &Line| {
        let padded = |(column, width): (usize, &usize)| {
            let text = cell(line, column);
            let padding = " ".repeat(width - text.width());
            if numeric.contains(&column) { padding + &text } else { text + &padding }
        };
        let text = widths.iter().enumerate().map(padded).collect::<Vec<_>>().join("  ");
        let (start, end) = if colour && !line.1.is_empty() { (line.1, RESET) } else { ("", "") };
        format!("{start}{}{end}\n", text.trim_end())
    };
    lines.iter().map(show).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_under_wide_letters_and_escape_codes_need_colour() {
        let lines = [(vec!["年齢".into(), "1".into()], BOLD), (vec!["a\u{1b}b".into(), "10".into()], "")];
        assert_eq!(aligned(&lines, &[1], false), "年齢   1\na b   10\n");
        assert!(aligned(&lines, &[1], true).starts_with(BOLD));
    }
}
