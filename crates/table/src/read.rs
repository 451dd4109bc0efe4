//! The entry points: from a source and its settings to a table.

use error::{Error, Result};
use frame::names::pair;
use pipeline::Reading;

use crate::imported::Imported;
use crate::request::{KnownTable, NamedColumns, Purpose, Request};
use crate::source::Source;
use crate::{formats, infer};

/// Reads a table of at least one row. The file decides whatever `reading` leaves open.
pub fn read<'a>(source: impl Into<Source<'a>>, reading: &Reading) -> Result<Imported> {
    read_named(source, reading, &NamedColumns::default())
}

/// Reads a table some of whose columns are `named` by the settings of a command.
///
/// It is no error for a named column to be absent: the caller knows better what to say.
pub fn read_named<'a>(
    source: impl Into<Source<'a>>,
    reading: &Reading,
    named: &NamedColumns,
) -> Result<Imported> {
    let known = &KnownTable::default();
    run(source.into(), Request { purpose: Purpose::First, reading: reading.clone(), named, known })
}

/// Reads a second table with the columns and the settings of a `known` one.
///
/// A column that the known table has takes its name, its kind and the spelling of its levels from there. One
/// that cannot be read as that kind stays text, with a note. The known table's encoding, decimal mark and date
/// order decide only what this file leaves open.
pub fn read_like<'a>(source: impl Into<Source<'a>>, known: &KnownTable) -> Result<Imported> {
    let reading = Reading { encoding: None, decimal: None, dates: None, ..known.reading.clone() };
    run(source.into(), Request { purpose: Purpose::Second, reading, named: &NamedColumns::default(), known })
}

/// Reads rows to predict, as [`read_like`] does, but leaves none out: not a blank one, nor a total.
///
/// The file has settings of its own, `overrides`. Of the known table's, the header, the orientation and the
/// codes for missing values carry over.
pub fn read_new_rows<'a>(
    source: impl Into<Source<'a>>,
    overrides: &Reading,
    known: &KnownTable,
) -> Result<Imported> {
    let earlier = &known.reading;
    let added_codes = overrides.missing.clone().unwrap_or_default();
    let mut missing_in = earlier.missing_in.clone();
    missing_in.values_mut().for_each(|codes| codes.extend_from_slice(&added_codes));
    missing_in.extend(overrides.missing_in.clone());
    let reading = Reading {
        header: overrides.header.or(earlier.header),
        transpose: overrides.transpose || earlier.transpose,
        missing: Some([earlier.missing.clone().unwrap_or_default(), added_codes].concat()),
        missing_in,
        ..overrides.clone()
    };
    run(source.into(), Request { purpose: Purpose::NewRows, reading, named: &NamedColumns::default(), known })
}

fn run(source: Source, mut request: Request) -> Result<Imported> {
    let in_source = |cause| Error::input(format!("{source}: {cause}"));
    let contents = formats::Contents::load(source).map_err(in_source)?;
    if request.known.reading.transpose {
        // A table that follows a transposed one may lie either way. The names in its header tell which.
        request.reading.transpose = false;
        if let Ok(raw) = formats::read(&contents, &request) {
            let names: Vec<_> = raw.columns.iter().map(|column| column.heading.name.as_str()).collect();
            let partners = pair(&request.sought_names(), &names);
            if 2 * partners.iter().flatten().count() > partners.len() {
                return infer::table(raw, &request).map_err(in_source);
            }
        }
        request.reading.transpose = true;
    }
    let raw = formats::read(&contents, &request).map_err(in_source)?;
    drop(contents);
    infer::table(raw, &request).map_err(in_source)
}
