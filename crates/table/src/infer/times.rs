//! A column of text as times of day or durations, in days.

use frame::schema::Scale;

use super::column::Inference;
use crate::Result;
use crate::cells::TextCells;
use crate::parse::time::WrittenTime;

/// What a cell of a column of times may hold.
#[derive(Clone, Copy)]
enum Time {
    Written(WrittenTime),
    /// A spreadsheet's own time of day, beside cells that were typed as text.
    Fraction(f64),
}

impl Time {
    fn parse(cell: &str) -> Option<Self> {
        let fraction = || cell.parse().ok().filter(|days| (0.0..1.0).contains(days)).map(Self::Fraction);
        WrittenTime::parse(cell).map(Self::Written).or_else(fraction)
    }

    fn days(self) -> f64 {
        match self {
            Self::Written(time) => time.days(),
            Self::Fraction(days) => days,
        }
    }
}

/// Returns each row's time in days, or `None` if the column is not one of times.
pub fn read(column: &mut Inference, cells: &TextCells) -> Result<Option<Vec<f64>>> {
    // The known table's column held hours, say, and no fractions of a day.
    let is_known_as_points = column.known_notation().is_some_and(|known| known.scale == Scale::Points);
    let could_be_time = |cell: &String| cell.contains(':') || cell.starts_with("PT");
    if is_known_as_points || !cells.spellings.iter().any(could_be_time) {
        return Ok(None);
    }
    let Some(parsed) = column.parse_each(cells, Time::parse) else { return Ok(None) };
    let counts = cells.counts();
    let written = parsed.spellings_where(|time| matches!(time, Time::Written(_)));
    let written_cells: usize = written.iter().map(|&index| counts[index]).sum();
    if 10 * written_cells <= parsed.readable_cells + parsed.unreadable_cells {
        return Ok(None);
    }
    if column.kind().is_none() {
        // A titre of `1:80` shows that `1:40` is one too.
        let is_ratio = |&index: &usize| {
            cells.spellings[index].split(':').all(|part| part.parse::<u32>().is_ok())
                && cells.spellings[index].starts_with("1:")
        };
        if !parsed.has_only_typos() || parsed.unreadable.iter().any(is_ratio) {
            return Ok(None);
        }
        let with_seconds =
            parsed.spellings_where(|time| matches!(time, Time::Written(time) if time.has_seconds));
        let too_long = parsed.spellings_where(
            |time| matches!(time, Time::Written(time) if !time.has_seconds && time.days() > 1.0),
        );
        if !with_seconds.is_empty() && !too_long.is_empty() {
            let (short, long) =
                (column.cite_one(cells, too_long[0]), column.cite_one(cells, with_seconds[0]));
            let predicate = format!(
                "has {short}, which may be hours or minutes, beside {long}, so it is read as text; write hours, minutes \
                 and seconds in every cell"
            );
            column.note("times", &predicate);
            return Ok(None);
        }
    }
    column.note_unreadable(cells, &parsed, "times")?;
    column.notation.scale = Scale::Fractions;
    Ok(Some(parsed.expand(cells, |time| Some(time.days()))))
}
