//! One query of a search process.

use pipeline::Process;

/// A searcher and a ranked list.
pub(super) struct Searcher {
    pub process: Process,
    pub k: usize,
    /// The click probability of each rank.
    pub probabilities: Vec<f64>,
}

impl Searcher {
    /// Walks down the list. A result is clicked when its uniform draw exceeds 1 − p. For each result
    /// that is looked at, `look` gets its index, its draw, the position where a click on it belongs,
    /// and whether it was clicked.
    #[inline]
    pub fn search(&self, mut draw: impl FnMut() -> f64, mut look: impl FnMut(usize, f64, usize, bool)) {
        let reach = if self.process == Process::Complete { self.probabilities.len() } else { self.k };
        let mut clicks = 0;
        for (index, p) in self.probabilities[..reach].iter().enumerate() {
            let draw = draw();
            let is_clicked = draw > 1.0 - p;
            look(index, draw, if self.process == Process::Ordered { index } else { clicks }, is_clicked);
            clicks += usize::from(is_clicked);
            if clicks == self.k {
                return;
            }
        }
    }
}
