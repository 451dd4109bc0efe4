//! The questions that a tree may ask of the training rows, and how candidates are drawn from them.

use rand::RngExt;
use rand::seq::SliceRandom;
use seed::Rng;

use super::fit::Question;
use crate::TrainingSet;
use crate::models::trees::bins::{BinKind, Binned, BinnedColumn};

/// This many candidates are tried at once, one in each lane of a vector.
pub(super) const LANES: usize = 32;
/// A level tells nothing of the other levels, as a threshold does of those near it, so a category gets this many
/// candidates for each that a number gets.
const CANDIDATES_PER_CATEGORY: usize = 3;

/// The training rows, binned and laid out for trying many questions at once.
pub(super) struct QuestionPool {
    pub columns: Vec<ByteColumn>,
    pub blocks: Vec<LaneBlock>,
}

/// A column with each value replaced by its bin.
pub(super) struct ByteColumn {
    kind: BinKind,
    pub bins: Vec<u8>,
    /// The last bin, which is for missing values.
    missing_bin: u8,
    has_missing: bool,
    /// How many different questions it allows.
    questions: usize,
}

/// Some lanes, each tied to a column.
pub(super) struct LaneBlock {
    lanes: [Lane; LANES],
    /// For each row, its bin in each lane's column.
    pub rows: Vec<[u8; LANES]>,
}

/// A lane draws from `count` of its column's questions, so that the lanes of one column spread over its range.
#[derive(Clone, Copy)]
struct Lane {
    column: usize,
    first: usize,
    count: usize,
}

/// Whether a row's bin in a column is from `low` to `low + width`.
#[derive(Clone, Copy, Default)]
pub(super) struct BinQuestion {
    pub column: usize,
    pub low: u8,
    pub width: u8,
}

/// Whether `bin` is from `low` to `low + width`.
#[inline(always)]
pub(super) fn is_within(bin: u8, low: u8, width: u8) -> bool {
    bin.wrapping_sub(low) <= width
}

impl QuestionPool {
    /// Gives every column a lane, and then shares more out until there are `candidates`.
    pub fn new(train: &TrainingSet, candidates: usize) -> Self {
        let columns: Vec<_> = Binned::columns(train).into_iter().map(ByteColumn::new).collect();
        let mut order: Vec<usize> = (0..columns.len()).filter(|&j| columns[j].questions > 0).collect();
        order.shuffle(&mut train.seed.child("lanes").rng());

        let wanted = candidates.max(order.len()).next_multiple_of(LANES);
        let mut spare = wanted.min(order.iter().map(|&j| columns[j].questions).sum()) - order.len();
        let mut copies = vec![1; columns.len()];
        for &j in order.iter().cycle() {
            if spare == 0 {
                break;
            }
            let more = columns[j].candidates_per_turn().min(columns[j].questions - copies[j]).min(spare);
            copies[j] += more;
            spare -= more;
        }
        let mut lanes = Vec::new();
        for &column in &order {
            let start = |copy: usize| copy * columns[column].questions / copies[column];
            let lane = |copy| Lane { column, first: start(copy), count: start(copy + 1) - start(copy) };
            lanes.extend((0..copies[column]).map(lane));
        }
        let block = |own: &[Lane]| {
            let lanes: [Lane; LANES] = std::array::from_fn(|lane| own[lane % own.len()]);
            let rows = (0..train.rows()).map(|row| lanes.map(|lane| columns[lane.column].bins[row]));
            LaneBlock { lanes, rows: rows.collect() }
        };
        Self { blocks: lanes.chunks(LANES).map(block).collect(), columns }
    }

    /// Draws a question for each lane of a block.
    pub fn draw(&self, block: &LaneBlock, rng: &mut Rng) -> [BinQuestion; LANES] {
        let mut random = [0_u16; LANES];
        rng.fill(&mut random);
        std::array::from_fn(|index| {
            let Lane { column, first, count } = block.lanes[index];
            let number = first + ((usize::from(random[index]) * count) >> u16::BITS);
            let (low, high) = self.columns[column].bins_of_question(number as u8, random[index] & 1 == 1);
            BinQuestion { column, low, width: high - low }
        })
    }

    /// Returns the same question about values.
    pub fn in_values(&self, BinQuestion { column, low, width }: BinQuestion) -> Question {
        let ByteColumn { kind, missing_bin, has_missing, .. } = &self.columns[column];
        let mut if_missing = low + width == *missing_bin;
        let (low, high) = match kind {
            _ if low == *missing_bin => (f64::MAX, f64::MIN),
            BinKind::Category => (low.into(), low.into()),
            BinKind::Number { thresholds } => {
                // Where no training row lacked a value, a new row that does goes with the middle bin.
                if_missing |= !has_missing && low <= missing_bin / 2;
                (thresholds[low as usize - 1], f64::MAX)
            }
        };
        Question { column: column as u32, low, high, if_missing }
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        self.columns[0].bins.len() * (self.columns.len() + self.blocks.len() * LANES)
    }
}

impl ByteColumn {
    fn new(BinnedColumn { kind, bins, slots }: BinnedColumn) -> Self {
        let missing_bin = u8::try_from(slots.len() - 1).expect("bins and levels are limited to a byte");
        let bins: Vec<u8> = bins.iter().map(|bin| bin as u8).collect();
        let has_missing = bins.contains(&missing_bin);
        let used_bins = usize::from(missing_bin) + usize::from(has_missing);
        let questions = match kind {
            BinKind::Category if used_bins > 2 => used_bins,
            BinKind::Category | BinKind::Number { .. } => used_bins - 1,
        };
        Self { kind, bins, missing_bin, has_missing, questions }
    }

    fn candidates_per_turn(&self) -> usize {
        match self.kind {
            BinKind::Category => CANDIDATES_PER_CATEGORY,
            BinKind::Number { .. } => 1,
        }
    }

    /// The lowest and the highest bin that answer yes to the question with this number: one level of a category,
    /// or all of a number's bins above a threshold.
    fn bins_of_question(&self, number: u8, missing_is_high: bool) -> (u8, u8) {
        match self.kind {
            BinKind::Category => (number, number),
            BinKind::Number { .. } => {
                let highest = self.missing_bin - u8::from(!(self.has_missing && missing_is_high));
                (number + 1, highest.max(number + 1))
            }
        }
    }
}
