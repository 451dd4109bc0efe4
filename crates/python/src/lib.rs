//! `bakeoff._native`, the compiled part of the Python package in `python/`.
//!
//! It hands arguments to the command line's parser and returns JSON; tables travel as Parquet files. The crate is
//! empty without its feature `extension`, which only maturin turns on, so that `cargo test` needs no Python.

#![cfg(feature = "extension")]

mod worker;

use pyo3::prelude::*;

// Elsewhere, two copies of mimalloc in one process, ours and pyarrow's, have not been tried.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use cli::embedded::{self, Call};
    use pyo3::exceptions::{PyRuntimeError, PyValueError};
    use pyo3::prelude::*;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `bakeoff` command, and returns its exit code.
    #[pyfunction]
    fn main(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| cli::main(arguments))
    }

    /// The flags of every command, as JSON.
    #[pyfunction]
    fn flags() -> String {
        embedded::flags().to_string()
    }

    /// Runs a command, tells `listener` its notes and its progress, and returns its results as JSON.
    #[pyfunction]
    fn call(
        arguments: Vec<OsString>,
        staging: PathBuf,
        prepares_only: bool,
        listener: &Bound<PyAny>,
    ) -> PyResult<String> {
        let mut call = Call::parse(arguments).map_err(to_exception)?;
        (call.staging, call.prepares_only) = (Some(staging), prepares_only);
        crate::worker::run(call, listener)?.map_err(to_exception)
    }

    /// Reads one topic of a run folder, as JSON.
    #[pyfunction]
    fn read(py: Python, folder: PathBuf, topic: String) -> PyResult<String> {
        py.detach(|| embedded::read(&folder, &topic).map(|value| value.to_string())).map_err(to_exception)
    }

    fn to_exception(error: bakeoff::Error) -> PyErr {
        let message = error.to_string();
        if error.is_input() { PyValueError::new_err(message) } else { PyRuntimeError::new_err(message) }
    }
}
