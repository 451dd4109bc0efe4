//! Rows that depend on their neighbours: a series in time, or overlapping windows of a signal.
//!
//! Random folds put a test row's neighbours into training, and a model can score by looking them up. The audit
//! tries the table's times, then the order of its rows. It takes an order along which rows are alike and the probe's
//! score falls. A table that is merely sorted has neither.

mod sequence;

use artifact::records::Task;
use error::{Error, Result};
use frame::transform::{self, CalendarPart};
use frame::{Column, Hint, Table, Transform, Values};
use learn::RowOrder;

use self::sequence::Sequence;
use super::copies::MadeGroup;
use super::probe::Probe;
use super::roles::numbers::is_uniform;
use super::roles::profile::{Flaw, Profile};
use super::subjects::group::Group;
use super::thresholds::{MAX_GAP_SHARE, MIN_FALL, MIN_SERIAL_VALUES, NEARLY_ALL};
use crate::findings::{named, typed};
use crate::levels::{Levels, share};
use crate::stack::missing;

/// At most this many columns of times, and as many running numbers, are tried.
const MAX_KEYS: usize = 2;

/// How the splits follow the order of the rows.
#[derive(Clone, Default)]
pub struct Order {
    pub rows: RowOrder,
    /// The column that gives the order. Unset, it is that of the file.
    pub column: Option<String>,
}

/// What the audit found of the rows' dependence.
#[derive(Default)]
pub struct Dependence {
    pub order: Order,
    /// Set where the table strings separate recordings together.
    pub recordings: Option<MadeGroup>,
}

impl Order {
    /// Splits by a column that the user named.
    pub fn by_time(column: &Column) -> Result<Self> {
        let times = column.values.numbers().ok_or_else(|| {
            Error::input(format!(
                "the time {} holds text, which has no order; write it as dates or numbers, or say --kind {}=date",
                named(&column.name),
                typed(&column.name)
            ))
        })?;
        Ok(Self { rows: RowOrder::Time { times: times.to_vec() }, column: Some(column.name.clone()) })
    }

    /// Splits by blocks of the file's rows, as the user asked. Unset, the `gap` is measured.
    pub fn by_blocks(gap: Option<u32>, probe: Probe) -> Self {
        let sequence = Sequence::new(&row_numbers(probe), probe);
        let reach = gap.map_or_else(|| sequence.reach(&sequence.serial_columns()), |gap| gap as usize);
        Self { rows: blocks(&sequence, reach), column: None }
    }

    pub fn is_random(&self) -> bool {
        self.rows == RowOrder::Random
    }
}

/// Looks for dependence along the columns of times among the `profiles`, and then along the rows.
pub fn find(profiles: &[&Profile], probe: Probe, earlier: Option<&Group>) -> Dependence {
    let is_complete = |profile: &&&Profile| {
        let values = &profile.column.values;
        values.numbers().is_some() && 1.0 - share(missing(values), values.len()) >= NEARLY_ALL
    };
    let is_sorted = |profile: &Profile| profile.column.values.numbers().is_some_and(is_sorted);
    let mut times: Vec<_> = profiles.iter().filter(|profile| is_time(profile)).filter(is_complete).collect();
    times.sort_by_key(|profile| !is_sorted(profile));
    // A table may have been shuffled after its rows were numbered.
    let is_running_number =
        |profile: &&&Profile| profile.flaw == Some(Flaw::Identifier) && !is_sorted(profile);
    let running_numbers = profiles.iter().filter(is_running_number).filter(is_complete).take(MAX_KEYS);

    let mut by_time =
        times.into_iter().take(MAX_KEYS).filter_map(|profile| along_time(profile, probe, earlier));
    let keys = std::iter::once(None).chain(running_numbers.map(|profile| Some(profile.column)));
    by_time
        .next()
        .or_else(|| keys.filter_map(|key| along_rows(key, probe, earlier)).next())
        .unwrap_or_default()
}

/// Whether the numbers that are not missing rise or fall throughout.
fn is_sorted(keys: &[f64]) -> bool {
    let present = || keys.iter().filter(|key| !key.is_nan());
    present().is_sorted() || present().rev().is_sorted()
}

fn is_time(profile: &Profile) -> bool {
    let is_date = matches!(profile.column.values, Values::Date(_));
    (is_date && profile.hint != Hint::Birth || profile.hint == Hint::Time)
        && Levels::of(&profile.column.values).count() >= MIN_SERIAL_VALUES
}

fn along_time(profile: &Profile, probe: Probe, earlier: Option<&Group>) -> Option<Dependence> {
    let order = Order::by_time(profile.column).ok()?;
    let times = profile.column.values.numbers()?;
    // The time itself is no evidence that the rows along it are alike.
    let others: Vec<_> =
        probe.predictors.iter().copied().filter(|column| column.name != profile.name()).collect();
    let sequence = Sequence::new(times, Probe { predictors: &others, ..probe });
    let serial = sequence.serial_columns();
    // A number that is only called a time may be a duration, unless the rows were written down in its order, or it
    // is spread evenly and the rows along it are alike.
    let is_date = matches!(profile.column.values, Values::Date(_));
    let in_order = || sequence.rows.iter().map(|&row| times[row as usize]).collect::<Vec<_>>();
    let is_clock = is_date || is_sorted(times) || !serial.is_empty() && is_uniform(&in_order());
    if others.is_empty() || !is_clock || sequence.is_sorted_by_label() {
        return None;
    }
    // A season or a weekday recurs, so the probe must be able to learn it.
    let parts: Vec<Column> = calendar_parts(profile.column).into_iter().map(|(_, part)| part).collect();
    let predictors: Vec<_> = probe.predictors.iter().copied().chain(&parts).collect();
    let probe = Probe { predictors: &predictors, ..probe };
    let fall = probe.later_rows(&sequence.rows, &order.rows, profile.name());
    let fall_in_blocks = || probe.blocks(&sequence.rows, &blocks(&sequence, sequence.reach(&serial)));
    let is_enough = match serial.is_empty() {
        // The last steps alone can go well by luck, and blocks test every row.
        false => fall.matters() || sequence.label_persists() && fall_in_blocks().matters(),
        // A date by which the rows are neither sorted nor alike may be any fact about them, and must show more.
        true => fall.matters() && (is_sorted(times) || fall.size() >= 2.0 * MIN_FALL),
    };
    is_enough.then(|| Dependence { order, recordings: recordings(&sequence, &serial, earlier) })
}

/// Tries the order of a running number, or without a `key` that of the file.
fn along_rows(key: Option<&Column>, probe: Probe, earlier: Option<&Group>) -> Option<Dependence> {
    let sequence = match key {
        Some(column) => {
            Sequence::new(column.values.numbers().filter(|_| missing(&column.values) == 0)?, probe)
        }
        None => Sequence::new(&row_numbers(probe), probe),
    };
    let serial = if sequence.label_persists() { sequence.serial_columns() } else { Vec::new() };
    if serial.is_empty() {
        return None;
    }
    if let Some(made) = recordings(&sequence, &serial, earlier) {
        let fall = probe.new_groups(&sequence.rows, &made.group.codes);
        return fall.matters().then(|| Dependence { order: Order::default(), recordings: Some(made) });
    }
    let order =
        Order { rows: blocks(&sequence, sequence.reach(&serial)), column: key.map(|key| key.name.clone()) };
    let fall = probe.blocks(&sequence.rows, &order.rows);
    fall.matters().then_some(Dependence { order, recordings: None })
}

fn row_numbers(probe: Probe) -> Vec<f64> {
    (0..probe.labels.codes.len()).map(|row| row as f64).collect()
}

/// Makes blocks whose gap holds `reach` rows. In a table that is sorted by its label, each class is cut on its own.
fn blocks(sequence: &Sequence, reach: usize) -> RowOrder {
    if !sequence.is_sorted_by_label() {
        return RowOrder::Blocks { positions: sequence.positions(), gap: reach as u32 };
    }
    let (positions, spacing) = sequence.positions_within_classes();
    let limit = (2.0 * MAX_GAP_SHARE * positions.len() as f64) as usize;
    RowOrder::Blocks { positions, gap: (reach * spacing).min(limit.max(reach)) as u32 }
}

fn recordings(sequence: &Sequence, serial: &[&Column], earlier: Option<&Group>) -> Option<MadeGroup> {
    let group = Group::joined(Task::RECORDING, &sequence.recordings(serial)?, earlier);
    let reason = format!(
        "adjacent rows are much alike, except where the label changes, so each of the {} runs of one label counts \
         as one subject",
        group.count
    );
    (earlier.is_none() || group.is_divisible(earlier)).then_some(MadeGroup { group, reason })
}

/// Lists the calendar parts of a column of dates that vary, each with the transform that makes it.
pub fn calendar_parts(column: &Column) -> Vec<(Transform, Column)> {
    if !matches!(column.values, Values::Date(_)) {
        return Vec::new();
    }
    let mut table = Table { columns: vec![column.clone()] };
    let transforms = CalendarPart::ALL.map(|part| Transform::Calendar { column: column.name.clone(), part });
    transform::apply(&mut table, &transforms).expect("dates are numbers");
    let parts = transforms.into_iter().zip(table.columns.into_iter().skip(1));
    parts.filter(|(_, part)| Levels::of(&part.values).count() > 1).collect()
}
