//! Why a model has no fit.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// A setting is out of range. The message names it and says what it must be.
    #[error("{0}")]
    Setting(String),
    /// The model cannot be fitted to these rows. The message says why.
    #[error("{0}")]
    Unfit(String),
}

/// Refuses a setting unless `holds`.
pub(crate) fn require(holds: bool, rule: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Setting(rule.into())) }
}
