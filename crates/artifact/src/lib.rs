//! The files between bakeoff's stages: schemas, atomic writes, provenance and pipeline settings.
