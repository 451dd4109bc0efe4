//! The errors of this crate.

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model could not be fitted, or could not predict.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// A setting is out of range. The message names it and says what it must be.
    #[error("{0}")]
    Setting(String),
    /// The model cannot be fitted to these rows. The message says why.
    #[error("{0}")]
    Unfit(String),
}

/// Returns [`Error::Setting`] with the message `rule` unless `holds`.
pub(crate) fn require(holds: bool, rule: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Setting(rule.into())) }
}

/// Refuses the setting called `name` unless it is a finite number above 0.
pub(crate) fn require_positive(name: &str, value: f64) -> Result<()> {
    require(value.is_finite() && value > 0.0, &format!("{name} must be a number above 0"))
}
