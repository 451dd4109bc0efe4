//! All that the command writes: results to standard output, and notes and progress to standard error. The user's
//! own text passes through here, so here its control characters are made harmless.

use std::io::{self, IsTerminal, Write, stderr, stdout};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use bakeoff::frame::safe_text::without_controls;
use bakeoff::{Error, Event, Observer, Result, Run};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use crate::text_table::TextTable;

const BOLD: &str = "\u{1b}[1m";
const DIM: &str = "\u{1b}[2m";
const RESET: &str = "\u{1b}[0m";
/// How often the bar is drawn anew on a terminal, and how often a line is written anywhere else.
const BETWEEN_BARS: Duration = Duration::from_millis(100);
const BETWEEN_LINES: Duration = Duration::from_millis(1800);
/// The quick jobs end first, so a smaller share of the work says little about the rest.
const ENOUGH_TO_ESTIMATE: f64 = 0.1;
const BAR_STEPS: u64 = 1000;

/// Prints a result.
pub fn print(text: &str) -> Result<()> {
    write_out(&without_controls(text))
}

/// Prints the short leaderboard and the verdict of a finished run, then where its report is.
pub fn print_digest(run: &Run) -> Result<()> {
    let digest = bakeoff::digest(run)?;
    let table = TextTable::new(digest.headings, digest.rows).with_numbers_in(digest.numeric).to_string();
    let has_colour =
        stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let styled = |(index, line): (usize, &str)| match index {
        0 if has_colour => format!("{DIM}{line}{RESET}"),
        1 if has_colour && digest.leads_with_winner => format!("{BOLD}{line}{RESET}"),
        _ => line.into(),
    };
    let mut lines: Vec<_> = table.lines().enumerate().map(styled).collect();
    lines.extend(digest.footnote.map(|footnote| format!("      {footnote}")));
    let report = format!("Report: {}", bakeoff::report_path(run).display());
    let paragraphs = [digest.paragraphs, vec![report]].concat().join("\n\n");
    write_out(&format!("{}\n\n{}", lines.join("\n"), without_controls(&paragraphs)))
}

/// A reader that closed the pipe, as `head` does, has all that it wants.
fn write_out(text: &str) -> Result<()> {
    match writeln!(stdout(), "{}", text.trim_end()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::write("standard output".as_ref(), cause))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error. If that is closed, it is no reason to stop.
pub fn note(text: &str) {
    let _ = writeln!(stderr(), "{}", without_controls(text));
}

/// Shows notes and progress on standard error: a bar on a terminal, and plain lines otherwise.
#[derive(Default)]
pub struct Terminal {
    gauge: Mutex<Option<Gauge>>,
}

impl Observer for Terminal {
    fn notify(&self, event: Event) {
        let Ok(mut gauge) = self.gauge.lock() else { return };
        match event {
            Event::Note(text) => match &*gauge {
                Some(gauge) => gauge.bar.suspend(|| note(text)),
                None => note(text),
            },
            Event::Progress { stage, done, activity } => {
                let bar = &gauge.get_or_insert_with(|| Gauge::start(stage)).bar;
                bar.set_position((done * BAR_STEPS as f64) as u64);
                bar.set_message(without_controls(activity).into_owned());
            }
            Event::ProgressEnded => *gauge = None,
            _ => {}
        }
    }
}

/// The progress of one stage. A thread of its own shows it, so that it moves even during one long fit.
struct Gauge {
    bar: ProgressBar,
    /// Dropping it ends the thread.
    _alive: Sender<()>,
}

impl Gauge {
    fn start(stage: &str) -> Self {
        let style = ProgressStyle::with_template("{prefix}: [{bar:30}] {status} {wide_msg}")
            .expect("the template is valid")
            .progress_chars("=> ")
            .with_key("status", |state: &indicatif::ProgressState, out: &mut dyn std::fmt::Write| {
                let _ = out.write_str(&status(state.fraction().into(), state.elapsed()));
            });
        let bar = ProgressBar::new(BAR_STEPS).with_style(style).with_prefix(stage.to_owned());
        let (alive, ended) = mpsc::channel();
        let (shown, start) = (bar.clone(), Instant::now());
        std::thread::spawn(move || {
            let pause = if shown.is_hidden() { BETWEEN_LINES } else { BETWEEN_BARS };
            while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                if shown.is_hidden() {
                    let status = status(shown.position() as f64 / BAR_STEPS as f64, start.elapsed());
                    note(&format!("{}: {status} {}", shown.prefix(), shown.message()));
                }
                shown.tick();
            }
        });
        Self { bar, _alive: alive }
    }
}

impl Drop for Gauge {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// The time left goes by the mean pace so far. Jobs differ a thousandfold in size, so the recent pace misleads.
fn status(done: f64, elapsed: Duration) -> String {
    let so_far = format!("{}% in {} s", (100.0 * done) as u32, elapsed.as_secs());
    if done < ENOUGH_TO_ESTIMATE {
        return format!("{so_far};");
    }
    format!("{so_far}, about {} left;", HumanDuration(elapsed.mul_f64((1.0 - done).max(0.0) / done)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_follows_the_mean_pace_once_enough_is_done() {
        let after_a_minute = |done| status(done, Duration::from_secs(60));
        assert_eq!(after_a_minute(0.0625), "6% in 60 s;");
        assert_eq!(after_a_minute(0.25), "25% in 60 s, about 3 minutes left;");
        assert_eq!(after_a_minute(0.75), "75% in 60 s, about 20 seconds left;");
    }
}
