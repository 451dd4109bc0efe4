//! Classification metrics and statistical tests.
