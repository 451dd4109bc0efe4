//! Turning a library's panic on a damaged file into an error.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::Result;

thread_local! {
    /// Whether a panic on this thread will be reported as an error, and so must not be printed.
    static IS_EXPECTED: Cell<bool> = const { Cell::new(false) };
}

/// Runs a library's decoder on this thread. If it panics, the error says that the contents are inconsistent.
pub fn catch<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    static INSTALL_HOOK: Once = Once::new();
    INSTALL_HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_EXPECTED.get() {
                print(panic);
            }
        }));
    });
    let was_expected = IS_EXPECTED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_EXPECTED.set(was_expected);
    outcome.unwrap_or_else(|_| Err("its contents are inconsistent".into()))
}

/// Does what [`catch`] does for a decoder that works in parallel. It gets as many threads as the caller has.
pub fn catch_in_parallel<T: Send>(decode: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(rayon::current_num_threads())
        .start_handler(|_| IS_EXPECTED.set(true))
        .build()
        .map_err(|cause| cause.to_string())?;
    pool.install(|| catch(decode))
}
