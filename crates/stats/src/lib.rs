//! Classification metrics and statistical tests.
//!
//! Every test is two-sided unless it says otherwise, takes finite values, and gives an [`Outcome`] or says why it is
//! [`Undefined`]. Samples that do not differ at all give p = 1.
//!
//! ```
//! let (before, after) = ([7.1, 6.4, 8.0, 5.9, 7.7], [6.2, 6.1, 7.1, 5.8, 6.9]);
//! let outcome = stats::paired_t(&before, &after, 0.05)?;
//! let (low, high) = outcome.effect.interval.unwrap();
//! assert!(outcome.p.value() < 0.05 && 0.0 < low && high < 1.1);
//! # Ok::<(), stats::Undefined>(())
//! ```

mod adjust;
pub mod bootstrap;
pub mod curves;
mod delong;
pub mod describe;
pub mod distribution;
pub mod folds;
mod friedman;
mod independence;
mod mcnemar;
mod means;
pub mod metrics;
pub mod ordered_folds;
mod outcome;
mod permutation;
mod rank_sum;
mod recalibration;
mod resampled;
pub mod selection;
mod signed_rank;
mod smirnov;

pub use adjust::{benjamini_hochberg, holm};
pub use delong::{Placements, delong};
pub use friedman::Ranking;
pub use independence::{chi_square, fisher_exact};
pub use mcnemar::{Discordance, McNemar, clustered_mcnemar, cochran_q, mcnemar};
pub use means::{anova, paired_t, welch_t};
pub use outcome::{Effect, Outcome, P, Tested, Undefined};
pub use permutation::{paired_permutation, permutation};
pub use rank_sum::{MannWhitney, classifier_two_sample, kruskal_wallis, mann_whitney};
pub use resampled::{Posterior, bayesian_t, calibrated_t, corrected_t, five_by_two_f, five_by_two_t};
pub use signed_rank::{sign, wilcoxon};
pub use smirnov::kolmogorov_smirnov;
