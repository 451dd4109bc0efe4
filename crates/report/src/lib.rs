//! Stage 5 of bakeoff: the HTML report, its tables and its figures.
