//! Stata's .dta files, with their value labels, missing values and dates.

use std::io::Cursor;

use dta::stata::dta::dta_reader::DtaReader;
use dta::stata::dta::long_string_ref::LongStringRef;
use dta::stata::dta::long_string_table::LongStringTable;
use dta::stata::dta::value::Value;
use dta::stata::dta::value_label_table::ValueLabelTable;
use dta::stata::dta::variable::Variable;
use dta::stata::dta::variable_type::VariableType;
use dta::stata::temporal::TemporalKind;
use frame::MILLISECONDS_A_DAY;
use frame::schema::ValueLabel;
use pipeline::Reading;

use crate::cells::{Cells, TextCells, trim};
use crate::parse::date::days_since_1970;
use crate::raw::{RawColumn, RawTable};
use crate::{Result, limits, names, panics, text};

/// Stata and SAS count days from 1960-01-01.
pub const DAYS_FROM_1960_TO_1970: f64 = 3653.0;

/// A variable's values so far.
enum VariableValues {
    Numbers(Vec<f64>),
    Text(TextCells),
    /// Long strings, which the file lists after its rows.
    References(Vec<LongStringRef>),
}

/// Whether some bytes start as a Stata file does: with a tag, or with its release, byte order and type.
pub fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(b"<stata_dta>") || matches!(bytes, [102..=115, 0..=2, 1, 0, ..])
}

/// Reads a Stata file. Before Stata 14, text is Windows-1252 unless `reading` says otherwise.
pub fn read(bytes: &[u8], reading: &Reading) -> Result<RawTable> {
    let mut reader = DtaReader::new();
    if let Some(name) = &reading.encoding {
        reader = reader.encoding(text::encoding_named(name)?);
    }
    panics::catch(|| decode(bytes, reader).map_err(|cause| cause.to_string()))
        .map_err(|cause| format!("the Stata file cannot be read ({cause}); save it again"))
}

fn decode(bytes: &[u8], reader: DtaReader) -> Result<RawTable, Box<dyn std::error::Error>> {
    let schema_reader = reader.from_reader(Cursor::new(bytes)).read_header()?;
    let header = schema_reader.header();
    limits::check(usize::try_from(header.observation_count())?, header.variable_count() as usize)?;
    let mut characteristics = schema_reader.read_schema()?;
    characteristics.skip_to_end()?;
    let mut records = characteristics.into_record_reader()?;
    let variables = records.schema().variables().to_vec();

    let mut values: Vec<_> = variables.iter().map(VariableValues::new).collect();
    while let Some(record) = records.read_record()? {
        values.iter_mut().zip(record.values()).for_each(|(values, value)| values.push(value));
    }
    let (mut long_strings, mut label_sets) = (LongStringTable::for_reading(), ValueLabelTable::new());
    let mut long_string_reader = records.into_long_string_reader()?;
    let encoding = long_string_reader.encoding();
    long_string_reader.read_remaining_into(&mut long_strings)?;
    long_string_reader.into_value_label_reader()?.read_remaining_into(&mut label_sets)?;

    let mut notes = Vec::new();
    let headings = names::headings(variables.iter().map(Variable::name), &mut notes);
    let mut columns = Vec::new();
    for ((variable, mut heading), values) in variables.iter().zip(headings).zip(values) {
        let entries = label_sets.get(variable.value_label_name()).into_iter().flat_map(|set| set.entries());
        let labels = entries
            .map(|entry| ValueLabel { code: entry.value().to_string(), label: entry.label().trim().into() });
        heading.notation.value_labels = labels.collect();
        let cells = match values {
            VariableValues::Numbers(numbers) => numbers_or_dates(numbers, variable.format()),
            VariableValues::Text(text) => Cells::Text(text),
            VariableValues::References(references) => {
                let mut text = TextCells::default();
                for string in references.iter().map(|reference| long_strings.get(reference)) {
                    text.push(trim(
                        &string.as_ref().and_then(|string| string.data_str(encoding)).unwrap_or_default(),
                    ));
                }
                Cells::Text(text)
            }
        };
        columns.push(RawColumn { heading, cells });
    }
    Ok(RawTable::typed(columns, notes))
}

impl VariableValues {
    fn new(variable: &Variable) -> Self {
        match variable.variable_type() {
            VariableType::FixedString(_) => Self::Text(TextCells::default()),
            VariableType::LongString => Self::References(Vec::new()),
            _ => Self::Numbers(Vec::new()),
        }
    }

    /// Adds a value. All of `.` and `.a` to `.z` are missing.
    fn push(&mut self, value: &Value) {
        let number = match value {
            Value::Byte(number) => number.present().map(f64::from),
            Value::Int(number) => number.present().map(f64::from),
            Value::Long(number) => number.present().map(f64::from),
            Value::Float(number) => number.present().map(f64::from),
            Value::Double(number) => number.present(),
            Value::String(_) | Value::LongStringRef(_) => None,
        };
        match (self, value) {
            (Self::Text(text), Value::String(cell)) => text.push(trim(cell)),
            (Self::References(references), Value::LongStringRef(reference)) => references.push(*reference),
            (Self::Numbers(numbers), _) => numbers.push(number.unwrap_or(f64::NAN)),
            _ => unreachable!("a value has its variable's type"),
        }
    }
}

/// Converts numbers that a display format declares to be dates. A week, month or quarter becomes its first day.
fn numbers_or_dates(numbers: Vec<f64>, format: &str) -> Cells {
    let to_days: fn(f64) -> Option<f64> = match TemporalKind::from_format(&format.replace("%-", "%")) {
        Some(TemporalKind::Date) => |days| Some(days - DAYS_FROM_1960_TO_1970),
        Some(TemporalKind::DateTime | TemporalKind::DateTimeLeap) => {
            |milliseconds| Some(milliseconds / MILLISECONDS_A_DAY - DAYS_FROM_1960_TO_1970)
        }
        // Each of Stata's years has 52 weeks, of which the first starts on 1 January.
        Some(TemporalKind::Week) => {
            |weeks| Some(start_of_month(12.0 * weeks.div_euclid(52.0))? + 7.0 * weeks.rem_euclid(52.0))
        }
        Some(TemporalKind::Month) => start_of_month,
        Some(TemporalKind::Quarter) => |quarters| start_of_month(3.0 * quarters),
        Some(TemporalKind::HalfYear) => |halves| start_of_month(6.0 * halves),
        _ => return Cells::Numbers(numbers),
    };
    Cells::Dates(numbers.into_iter().map(|number| to_days(number).unwrap_or(f64::NAN)).collect())
}

/// Returns the first day of a month that is counted from January 1960.
fn start_of_month(months: f64) -> Option<f64> {
    let months = Some(months).filter(|months| months.abs() < 1e6)? as i32;
    days_since_1970(1960 + months.div_euclid(12), 1 + months.rem_euclid(12) as u32, 1)
}
