//! Charts as SVG, in colours that stay apart under colour blindness and lines that do so in grey.

mod axis;
mod canvas;
mod heatmap;
mod intervals;
mod plot;
mod ranks;

pub use axis::{Axis, extent, share_between};
pub use canvas::Pen;
pub use heatmap::{Heatmap, Square};
pub use intervals::{Estimate, intervals, strip};
pub use plot::{Mark, Plot, Series};
pub use ranks::critical_difference;

/// The width that fits a phone, and three abreast on a laptop.
const NARROW: f64 = 340.0;

pub struct Drawing {
    pub svg: String,
    pub width: f64,
}

impl Drawing {
    /// Whether it needs a row to itself.
    pub fn is_wide(&self) -> bool {
        self.width > 1.15 * NARROW
    }
}
