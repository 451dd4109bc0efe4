//! bakeoff as a library: which classifier is best, is the difference real, and how well will the winner do on
//! new rows.
//!
//! [`Bakeoff`] is the entry point. It owns a thread pool, sends notes and progress to an [`Observer`], can be
//! cancelled, and prints nothing. The command line and the Python package are thin callers of it.
//!
//! ```
//! use bakeoff::frame::{Column, Table, Values};
//! use bakeoff::records::Verdict;
//! use bakeoff::{Bakeoff, Data, Request, Resources};
//!
//! // A synthetic table in which a dose above 0.5 decides the outcome.
//! let doses: Vec<f64> = (0..80).map(|row| f64::from(row * 37 % 80) / 80.0).collect();
//! let outcomes = doses.iter().map(|&dose| Some(if dose > 0.5 { "cured" } else { "ill" }));
//! let outcome = Column::new("outcome", Values::text(outcomes));
//! let table = Table { columns: vec![Column::new("dose", Values::Number(doses)), outcome] };
//!
//! let mut request = Request::table(Data::from_table("trial", table), "outcome");
//! request.pipeline.train.models = vec!["logistic".into(), "tree-coarse".into()];
//! # let scratch = tempfile::tempdir().unwrap();
//! # request.folder = Some(scratch.path().into());
//! let run = Bakeoff::new(Resources::default())?.compare(request)?;
//!
//! let verdict = &run.read::<Verdict>()?[0];
//! assert!(verdict.beats_chance && verdict.estimate > Some(0.9));
//! # Ok::<(), bakeoff::Error>(())
//! ```
//!
//! A [`Run`] reads any file of the run folder as [`records`].

#![warn(missing_docs)]

pub mod catalogue;
mod differ;
mod engine;
mod hypothesis;
mod model;
mod replace;
mod request;
mod schema;
mod search;
mod stages;

pub use artifact::{Record, Run, Shard, records};
pub use differ::Difference;
pub use engine::{Bakeoff, Resources};
pub use error::{Error, Result, suggestion};
pub use evaluate::{Analysed, Test};
pub use frame;
pub use hypothesis::TestRequest;
pub use model::ModelChoice;
pub use pipeline;
pub use predict::SavedModel;
pub use progress::{Cancel, Event, Observer};
pub use report::{Digest, index};
pub use request::{Data, Request};
pub use schema::schema;
pub use search::Hit;
pub use stages::{digest, model_names, report_path};
pub use stats::P;
