//! Running a command on a thread of its own, while Python's thread shows the progress and watches for Ctrl-C.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use bakeoff::{Bakeoff, Error, Event, Result};
use cli::embedded::Call;
use pyo3::prelude::*;

/// How often Python gets to run its signal handlers and to draw.
const BETWEEN_CHECKS: Duration = Duration::from_millis(100);
/// How long cancelled work is waited for. Work that is slower to reach a checkpoint ends in the background, and
/// holds the run folder's lock until it has.
const WAIT_FOR_CANCEL: Duration = Duration::from_millis(500);

enum Message {
    Note(String),
    Progress(Progress),
    Finished(Result<String>),
}

struct Progress {
    stage: String,
    done: f64,
    activity: String,
}

/// What happened since Python last looked.
#[derive(Default)]
struct News {
    notes: Vec<String>,
    progress: Option<Progress>,
    result: Option<Result<String>>,
}

/// Returns the command's own result, unless Python raised an exception, such as `KeyboardInterrupt`, meanwhile.
pub fn run(call: Call, listener: &Bound<PyAny>) -> PyResult<Result<String>> {
    let (sender, mut receiver) = mpsc::channel();
    let events = sender.clone();
    let observer = move |event: Event| {
        let message = match event {
            Event::Note(text) => Message::Note(text.into()),
            Event::Progress { stage, done, activity } => {
                Message::Progress(Progress { stage: stage.into(), done, activity: activity.into() })
            }
            _ => return,
        };
        // After an interruption nobody listens.
        let _ = events.send(message);
    };
    let bakeoff = match Bakeoff::new(call.resources()) {
        Ok(bakeoff) => bakeoff.with_observer(observer),
        Err(error) => return Ok(Err(error)),
    };
    let cancel = bakeoff.cancel_switch();
    std::thread::Builder::new().spawn(move || {
        sender.send(Message::Finished(call.run(&bakeoff).map(|value| value.to_string()))).is_ok()
    })?;

    let py = listener.py();
    loop {
        let News { notes, progress, result } = py.detach(|| collect(&mut receiver, BETWEEN_CHECKS));
        if let Err(exception) = py.check_signals().and_then(|()| show(listener, notes, progress)) {
            cancel.cancel();
            py.detach(|| collect(&mut receiver, WAIT_FOR_CANCEL));
            return Err(exception);
        }
        if let Some(result) = result {
            return Ok(result);
        }
    }
}

/// Gathers messages until the work ends or the time is up. A receiver can cross to another thread only as `&mut`.
fn collect(receiver: &mut Receiver<Message>, time: Duration) -> News {
    let (mut news, deadline) = (News::default(), Instant::now() + time);
    while news.result.is_none()
        && let Some(left) = deadline.checked_duration_since(Instant::now())
    {
        match receiver.recv_timeout(left) {
            Ok(Message::Note(text)) => news.notes.push(text),
            Ok(Message::Progress(progress)) => news.progress = Some(progress),
            Ok(Message::Finished(result)) => news.result = Some(result),
            Err(RecvTimeoutError::Timeout) => break,
            Err(RecvTimeoutError::Disconnected) => {
                news.result = Some(Err(Error::failed("an internal error stopped bakeoff; please report it")));
            }
        }
    }
    news
}

fn show(listener: &Bound<PyAny>, notes: Vec<String>, progress: Option<Progress>) -> PyResult<()> {
    for note in notes {
        listener.call_method1("note", (bakeoff::frame::safe_text::without_controls(&note).as_ref(),))?;
    }
    if let Some(Progress { stage, done, activity }) = progress {
        listener.call_method1("progress", (stage, done, activity))?;
    }
    Ok(())
}
