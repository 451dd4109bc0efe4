//! Reading users' tables: formats, column kinds and row-wise transforms.

pub mod transform;
