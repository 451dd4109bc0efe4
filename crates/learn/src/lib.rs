//! Classifiers and fitted preprocessing.
