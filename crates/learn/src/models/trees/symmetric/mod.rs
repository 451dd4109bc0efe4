//! Gradient boosting with symmetric trees, which ask one question at each depth, as in CatBoost (Prokhorenkova and
//! others 2018). Each question is the best of some random ones, as in extremely randomised trees. Both choices
//! make a tree weaker and the sum of many smoother, which suits small tables.
//!
//! `questions` draws the candidates, `search` finds the best, and `booster` fits the leaves round by round.

mod booster;
mod family;
mod fit;
mod questions;
mod search;
#[cfg(test)]
mod tests;

pub use family::SymmetricBoosting;
pub use fit::SymmetricFit;
