//! Keys that do not stand plainly in a column: those written once for a block of rows, and those that
//! are part of a longer identifier.

use std::ops::Range;

use frame::{Column, Table, Values};
use rayon::prelude::*;

use crate::audit::roles::profile::{Flaw, Profile};
use crate::audit::thresholds::MIN_BLANK_KEYS;
use crate::levels::{Levels, share};
use crate::stack::missing;

const SEPARATORS: [char; 6] = ['_', '-', '/', '.', ':', ' '];
/// Of an identifier with more parts than this, only the start and the end are tried.
const MAX_PARTS: usize = 6;

/// Finds the key columns that name a subject on its first row only, [`filled_down`]. Unless the column is the
/// `group` that was asked for, a few blanks are taken for keys that were lost.
pub fn of_blocks(table: &Table, group: Option<&str>) -> Table {
    let fill = |(index, column): (usize, &Column)| {
        let is_key = || {
            let profile = Profile::of(column, index == 0);
            profile.hint.is_key() || profile.flaw == Some(Flaw::Identifier)
        };
        let is_wanted = group == Some(&column.name)
            || share(missing(&column.values), table.rows()) >= MIN_BLANK_KEYS && is_key();
        Some(Column::new(&column.name, is_wanted.then(|| filled_down(&column.values))??))
    };
    Table { columns: table.columns.par_iter().enumerate().filter_map(fill).collect() }
}

/// Gives each blank the value above it, if the column starts with a value and its values hardly repeat.
pub fn filled_down(values: &Values) -> Option<Values> {
    if missing(values) == 0 || values.is_missing(0) || !Levels::of(values).is_nearly_unique() {
        return None;
    }
    let heads = (0..values.len()).scan(0, |head, row| {
        *head = if values.is_missing(row) { *head } else { row as u32 };
        Some(*head)
    });
    Some(values.take(&heads.collect::<Vec<_>>()))
}

/// Cuts out the pieces of an identifier that may name a subject, as `S01` does in `S01_3`, `V3_S01` and `2024-S01-a`.
/// Of pieces that divide the rows alike, the first stands for all.
pub fn pieces(profile: &Profile) -> Vec<Column> {
    let (Values::Text { levels: texts, codes }, Some(Flaw::Identifier), Some(whole)) =
        (&profile.column.values, profile.flaw, &profile.levels)
    else {
        return Vec::new();
    };
    // People's names are no codes: two passengers who share a surname are not one subject.
    let is_phrase = |text: &&String| text.contains(' ') && !text.contains(|c: char| c.is_ascii_digit());
    if 2 * texts.iter().filter(is_phrase).count() > texts.len() {
        return Vec::new();
    }
    let parts: Vec<_> = texts.iter().map(|text| parts(text)).collect();
    let mut pieces: Vec<(Column, Levels)> = Vec::new();
    let mut cut = |name: String, chosen: &dyn Fn(usize) -> Range<usize>| {
        let piece = |&code: &u32| {
            let parts = parts.get(code as usize)?;
            let chosen = &parts[chosen(parts.len())];
            Some(&texts[code as usize][chosen[0].start..chosen[chosen.len() - 1].end])
        };
        let values = Values::text(codes.iter().map(piece));
        let levels = Levels::of(&values);
        if levels.count() < whole.count() && pieces.iter().all(|(_, other)| other.codes != levels.codes) {
            pieces.push((Column::new(format!("{} ({name})", profile.name()), values), levels));
        }
    };
    let counts = || whole.firsts.iter().map(|&row| parts[codes[row as usize] as usize].len());
    if counts().any(|count| count > 1) {
        cut("start".into(), &|count| 0..(count - 1).max(1));
        cut("end".into(), &|count| 1.min(count - 1)..count);
    }
    let shared = counts().min().filter(|count| (3..=MAX_PARTS).contains(count)).unwrap_or(0);
    for (first, last) in (1..=shared).flat_map(|first| (first..=shared).map(move |last| (first, last))) {
        let name = if first == last { format!("part {first}") } else { format!("parts {first} to {last}") };
        cut(name, &|_| first - 1..last);
    }
    pieces.into_iter().map(|(column, _)| column).collect()
}

/// Finds where the parts lie: between separators or, failing those, so that a letter after a digit starts one.
fn parts(text: &str) -> Vec<Range<usize>> {
    let mut gaps: Vec<_> = text.match_indices(SEPARATORS).map(|(at, _)| at..at + 1).collect();
    if gaps.is_empty() {
        let bytes = text.as_bytes();
        let is_start = |&at: &usize| bytes[at - 1].is_ascii_digit() && bytes[at].is_ascii_alphabetic();
        gaps.extend((1..bytes.len()).filter(is_start).map(|at| at..at));
    }
    let starts = std::iter::once(0).chain(gaps.iter().map(|gap| gap.end));
    let ends = gaps.iter().map(|gap| gap.start).chain([text.len()]);
    starts.zip(ends).map(|(start, end)| start..end).collect()
}
