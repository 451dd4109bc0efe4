//! Tokens, the inverted index and retrieval models. This crate touches no files.
//!
//! An [`Analyser`] turns text into terms, and an [`Index`] lists the documents that have each. An
//! [`Engine`] adds the latent semantic space, and gives a query's candidates with their features.

mod analyser;
mod boolean;
mod engine;
mod features;
mod hashed;
mod index;
mod lsi;
mod markup;
#[cfg(test)]
mod tests;
pub mod trec;

pub use analyser::Analyser;
pub use boolean::SyntaxError;
pub use engine::{Candidates, Engine};
pub use features::feature_names;
pub use hashed::hashed_terms;
pub use index::{Census, Index};
pub use lsi::{MAX_DOCUMENTS as LSI_DOCUMENTS, MAX_TERMS as LSI_TERMS};
pub use markup::strip_tags;
