//! The stages of a pipeline.

use std::fmt;

/// A step of a run, with a folder and a command of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Gen,
    Featurize,
    Train,
    Evaluate,
    Refit,
    Report,
}

impl Stage {
    /// In the order that they run.
    pub const ALL: [Self; 6] =
        [Self::Gen, Self::Featurize, Self::Train, Self::Evaluate, Self::Refit, Self::Report];

    /// The stage's subcommand, and its folder in a run.
    pub fn name(self) -> &'static str {
        ["gen", "featurize", "train", "evaluate", "refit", "report"][self as usize]
    }

    /// The path of the file that lists what the stage wrote.
    pub fn manifest(self) -> String {
        format!("provenance/{self}.parquet")
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
