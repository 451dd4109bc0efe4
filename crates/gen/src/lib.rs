//! Stage 1 of bakeoff: simulate a study or import a table.
