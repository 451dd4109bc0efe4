//! Progress on standard error: a bar with an ETA on a terminal, plain lines otherwise.

use std::fmt::Display;
use std::io::{IsTerminal, Write, stderr};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

const BETWEEN_LINES: Duration = Duration::from_secs(5);

/// A closed standard error is no reason to stop a run.
pub fn say(quiet: bool, message: impl Display) {
    if !quiet {
        let _ = writeln!(stderr(), "{message}");
    }
}

/// It can be shared between threads, and clears itself when dropped.
pub struct Progress {
    bar: ProgressBar,
    /// When the last plain line went out. None where no lines are wanted.
    last_line: Option<Mutex<Instant>>,
}

impl Progress {
    pub fn new(label: &str, total: u64, quiet: bool) -> Self {
        let is_terminal = stderr().is_terminal();
        let target =
            if is_terminal && !quiet { ProgressDrawTarget::stderr() } else { ProgressDrawTarget::hidden() };
        let style = ProgressStyle::with_template("{prefix}: [{bar:30}] {percent:>3}%, {eta} left");
        let bar = ProgressBar::with_draw_target(Some(total), target)
            .with_style(style.expect("the template is valid").progress_chars("=> "))
            .with_prefix(label.to_owned())
            .with_finish(ProgressFinish::AndClear);
        Self { bar, last_line: (!is_terminal && !quiet).then(|| Mutex::new(Instant::now())) }
    }

    /// Takes work that turned out not to be needed off the total, so that it does not sway the ETA.
    pub fn skip(&self, units: u64) {
        self.bar.dec_length(units);
    }

    pub fn advance(&self, units: u64) {
        self.bar.inc(units);
        let Some(Ok(mut last_line)) = self.last_line.as_ref().map(Mutex::lock) else { return };
        if last_line.elapsed() >= BETWEEN_LINES {
            *last_line = Instant::now();
            let percent = 100 * self.bar.position() / self.bar.length().unwrap_or(1).max(1);
            say(
                false,
                format_args!(
                    "{}: {percent}%, about {} left",
                    self.bar.prefix(),
                    HumanDuration(self.bar.eta())
                ),
            );
        }
    }
}
