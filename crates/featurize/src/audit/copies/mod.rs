//! Rows that are no new information: exact copies, clumps of near copies, and rows that were interpolated.
//!
//! A model can score on those by memory alone. Copies and clumps are kept on one side of every split, and
//! interpolated rows are left out.

mod clumps;
mod exact;
pub mod interpolated;
mod points;

use artifact::records::Task;
use frame::hint::words;
use frame::{Column, Values};

pub use self::exact::row_hashes;
use super::probe::Probe;
use super::subjects::group::Group;
use super::thresholds::MANY_SUBJECTS;
use crate::levels::Levels;

/// Words that name a coordinate on a map.
const COORDINATES: [&str; 8] = ["lat", "latitude", "lon", "long", "lng", "longitude", "easting", "northing"];

/// A group that the audit made, and why.
pub struct MadeGroup {
    pub group: Group,
    pub reason: String,
}

/// The sets of rows that are equal in every predictor.
pub struct EqualRows(Levels);

impl EqualRows {
    /// Finds the sets.
    pub fn of(predictors: &[&Column], rows: usize) -> Self {
        Self(exact::equal_rows(predictors, rows))
    }

    /// Widens the `earlier` group so that exact copies stay together, if the table has them.
    pub fn group_copies(&self, probe: Probe, earlier: Option<&Group>) -> Option<MadeGroup> {
        let group = Group::joined(Task::COPY_OF, &exact::find(&self.0, probe)?, earlier);
        let (rows, copies) = (self.0.codes.len(), self.0.codes.len() - self.0.count());
        let reason = format!(
            "{copies} of {rows} rows copy an earlier one, so each row and its copies count as one subject; \
             scores and probabilities hold at this table's class shares, copies included"
        );
        (earlier.is_none() || group.is_divisible(earlier)).then_some(MadeGroup { group, reason })
    }

    /// Widens the `earlier` group so that clumps stay together, if the table has them. They are sought on the
    /// map, and failing that in all the predictors.
    pub fn group_clumps(&self, probe: Probe, earlier: Option<&Group>) -> Option<MadeGroup> {
        // The rows of one level of a fine category lie together, and holding a level out always costs what it says.
        // Whether its levels are subjects was judged before.
        let is_fine_category = |column: &Column| matches!(&column.values, Values::Text { levels, .. } if levels.len() >= MANY_SUBJECTS);
        let predictors: Vec<_> =
            probe.predictors.iter().copied().filter(|column| !is_fine_category(column)).collect();
        if predictors.is_empty() {
            return None;
        }
        let probe = Probe { predictors: &predictors, ..probe };
        let is_coordinate = |column: &&Column| {
            column.values.numbers().is_some()
                && words(&column.name).iter().any(|word| COORDINATES.contains(&&**word))
        };
        let coordinates: Vec<_> = probe.predictors.iter().copied().filter(is_coordinate).collect();
        let on_map =
            if coordinates.len() >= 2 { clumps::find(&coordinates, &self.0.firsts, probe) } else { None };
        let clumps = on_map.or_else(|| clumps::find(probe.predictors, &self.0.firsts, probe))?;
        let with_copies: Vec<u32> =
            self.0.codes.iter().map(|&level| clumps[self.0.firsts[level as usize] as usize]).collect();
        let group = Group::joined(Task::CLUMP, &with_copies, earlier);
        let reason = format!(
            "the {} rows come in {} clumps of near copies, so each clump counts as one subject",
            group.codes.len(),
            group.count
        );
        group.is_divisible(earlier).then_some(MadeGroup { group, reason })
    }
}
