//! Errors, classed by whose fault they are.

mod hints;

use std::path::{Path, PathBuf};

pub use hints::{nearest, suggestion};

type Cause = Box<dyn std::error::Error + Send + Sync>;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The user's files or settings are at fault; the message names the place and the cure.
    #[error("{0}")]
    Input(Cause),
    /// The input was fine and the work still failed.
    #[error("{0}")]
    Failed(Cause),
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: Cause },
    #[error("cannot read {}: {cause}; run the pipeline again with --force", path.display())]
    Damaged { path: PathBuf, cause: Cause },
    /// The caller asked the work to stop.
    #[error("the work was cancelled; the same command resumes it")]
    Cancelled,
}

impl Error {
    pub fn input(cause: impl Into<Cause>) -> Self {
        Self::Input(cause.into())
    }

    pub fn failed(cause: impl Into<Cause>) -> Self {
        Self::Failed(cause.into())
    }

    pub fn write(path: &Path, cause: impl Into<Cause>) -> Self {
        Self::Write { path: path.into(), cause: cause.into() }
    }

    pub fn damaged(path: &Path, cause: impl Into<Cause>) -> Self {
        Self::Damaged { path: path.into(), cause: cause.into() }
    }

    /// Puts the place where an input was at fault, such as a file's name, in front of the message.
    pub fn within(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Input(cause) => Self::input(format!("{place}: {cause}")),
            other => other,
        }
    }

    /// Whether the user can cure this by changing a file or a flag.
    pub fn is_input(&self) -> bool {
        matches!(self, Self::Input(_) | Self::Damaged { .. })
    }
}
