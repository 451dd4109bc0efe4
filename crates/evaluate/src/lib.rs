//! Stage 4 of bakeoff: metrics, intervals, tests and verdicts.
