//! Hypothesis tests.
//!
//! Every test is two-sided unless it says otherwise, takes finite values, and gives an [`Outcome`] or says why it is
//! [`Undefined`]. Samples that do not differ at all give p = 1.

mod adjust;
mod delong;
mod friedman;
mod independence;
mod mcnemar;
mod means;
mod outcome;
mod permutation;
mod rank_sum;
mod resampled;
mod signed_rank;
mod smirnov;

pub use adjust::{benjamini_hochberg, holm};
pub use delong::{Placements, delong};
pub use friedman::Ranking;
pub use independence::{chi_square, fisher_exact};
pub use mcnemar::{Discordance, McNemar, clustered_mcnemar, cochran_q, mcnemar};
pub use means::{anova, paired_t, welch_t};
pub(crate) use outcome::require;
pub use outcome::{Effect, Outcome, Tested, Undefined};
pub use permutation::{paired_permutation, permutation};
pub use rank_sum::{MannWhitney, classifier_two_sample, kruskal_wallis, mann_whitney};
pub use resampled::{Posterior, bayesian_t, calibrated_t, corrected_t, five_by_two_f, five_by_two_t};
pub use signed_rank::{sign, wilcoxon};
pub use smirnov::kolmogorov_smirnov;
