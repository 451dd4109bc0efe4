//! The retrieval profiles of the search processes: Figure 8 of Di Caprio and Santos-Arteaga (2021).

use artifact::records::ClickProfile;
use error::Result;

use crate::document::{Figure, Section};
use crate::figure::{Axis, Mark, Pen, Plot, Series};
use crate::results::Results;
use crate::words::Style;
use frame::groups::{distinct, grouped};

/// Draws that are closer than one over this fall on the same dot.
const RESOLUTION: f64 = 150.0;

pub fn clicks(results: &Results) -> Result<Section> {
    let points = results.run.read::<ClickProfile>()?;
    let y = Axis::over("Click cell", points.iter().map(|point| point.click as f64), Style::General);
    let scatter = |(table, points): (&str, Vec<&ClickProfile>)| {
        let dots =
            distinct(points.iter().map(|point| ((point.draw * RESOLUTION).round() as i64, point.click)));
        let dots = dots.into_iter().map(|(draw, click)| (draw as f64 / RESOLUTION, click as f64));
        let series = vec![Series::new("", dots, Pen::SERIES[0], Mark::Dots)];
        let plot = Plot { x: Axis::unit("Draw"), y: y.clone(), series };
        Figure::new(format!("profile-{table}"), format!("{table} (synthetic)."), plot.draw())
    };
    let figures: Vec<_> = grouped(&points, |point| &*point.table).into_iter().take(12).map(scatter).collect();
    Ok(Section::new("Retrieval profiles").with(figures).introduced(
        "Each position's draw against its click cell, as in the paper's Figure 8. The ordered process leaves a \
         click at its own rank, so a low draw always has an empty cell. The others pack their clicks to the left, \
         which breaks that link.",
    ))
}
