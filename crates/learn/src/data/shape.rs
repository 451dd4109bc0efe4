//! The size of a table, from which time and memory are estimated.

/// The size of a set of training rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub columns: usize,
    /// The number of classes.
    pub classes: usize,
}

impl Shape {
    /// The bytes of one copy of the table, in double precision.
    pub fn bytes(self) -> f64 {
        8.0 * self.rows as f64 * self.columns as f64
    }

    /// The number of scores that a model needs for each row: one for two classes, and else one for each
    /// class.
    pub fn outputs(self) -> usize {
        if self.classes > 2 { self.classes } else { 1 }
    }
}
