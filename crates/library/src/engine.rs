//! The threads, the memory and the observer with which all work is done.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use artifact::{Options, Run};
use error::{Error, Result};
use progress::{Cancel, Event, Observer};
use rayon::{ThreadPool, ThreadPoolBuilder};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

const MAX_THREADS: usize = 1024;

/// How much of the machine to use. Neither setting changes a result.
#[derive(Clone, Copy, Debug, Default)]
pub struct Resources {
    /// How many threads to use. The default is one for each core.
    pub threads: Option<NonZeroUsize>,
    /// The bytes that caches and buffers may take. The default is a quarter of what this process may use.
    pub memory: Option<usize>,
}

/// The entry point of the library. Its methods block until their work is done.
pub struct Bakeoff {
    pool: ThreadPool,
    pub(crate) options: Options,
    cancel: Cancel,
}

impl Bakeoff {
    /// Starts the threads.
    pub fn new(resources: Resources) -> Result<Self> {
        let cancel = Cancel::default();
        let watched = cancel.clone();
        let pool = ThreadPoolBuilder::new()
            .num_threads(resources.threads.map_or(0, |threads| threads.get().min(MAX_THREADS)))
            .start_handler(move |_| watched.watch_on_this_thread())
            .build()
            .map_err(Error::failed)?;
        // The tables themselves need room too.
        let memory =
            resources.memory.or_else(|| Some(memory_limit()? / 4)).unwrap_or(Options::default().memory);
        Ok(Self { pool, options: Options { memory, ..Options::default() }, cancel })
    }

    /// Sends notes and progress to `observer`. Without one they are dropped.
    pub fn with_observer(mut self, observer: impl Observer + 'static) -> Self {
        self.options.observer = Arc::new(observer);
        self
    }

    /// A switch with which another thread can stop the work. The method at work then returns
    /// [`Error::Cancelled`], as does every later one. A run that is cancelled can be resumed.
    pub fn cancel_switch(&self) -> Cancel {
        self.cancel.clone()
    }

    /// Opens a run folder to read it.
    pub fn open(&self, folder: &Path) -> Result<Run> {
        Run::open(folder, self.options.clone())
    }

    /// Does `work` on the pool's threads. A cancellation or a panic comes back as an error.
    pub(crate) fn work<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let checked = || {
            progress::checkpoint();
            work()
        };
        match catch_unwind(AssertUnwindSafe(|| self.pool.install(checked))) {
            Ok(Ok(result)) => Ok(result),
            _ if self.cancel.is_cancelled() => Err(Error::Cancelled),
            Ok(Err(error)) => Err(error),
            Err(panic) => {
                let message =
                    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                let message = message.unwrap_or("no message");
                Err(Error::failed(format!("an internal error stopped bakeoff ({message}); please report it")))
            }
        }
    }

    pub(crate) fn note(&self, message: &str) {
        self.options.observer.notify(Event::Note(message));
    }
}

/// The machine's memory, or the limit of this process's own control group, as under Slurm, systemd or Docker.
/// None if the system does not tell.
fn memory_limit() -> Option<usize> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let of_own_group = sysinfo::get_current_pid().ok().and_then(|pid| {
        let bare = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, bare);
        system.process(pid)?.cgroup_limits()
    });
    let limits = of_own_group.or_else(|| system.cgroup_limits());
    Some(limits.map_or(system.total_memory(), |limits| limits.total_memory) as usize)
}
