//! Flags that several commands share.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use bakeoff::frame::Kind;
use bakeoff::pipeline::{DateOrder, Decimal, Reading, explain};
use bakeoff::{Bakeoff, Request, Resources, Result};

use crate::list::List;
use crate::terminal::Terminal;

/// Where a pipeline runs, and with which seed.
#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct RunFlags {
    /// The run folder [default: runs/<name>; for a run's own pipeline.toml, that run's]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The seed of every random choice [default: the pipeline's, or 1]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Run even the stages that are up to date, and replace a finished run on another table or target
    #[arg(long)]
    pub force: bool,
    /// Start no model after this long, such as 90s or 10m, and judge those that finished; the same command resumes
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    pub time_limit: Option<Duration>,
    #[command(flatten)]
    pub machine: MachineFlags,
}

/// How much of the machine to use. None of these changes a result.
#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct MachineFlags {
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// The memory that caches and buffers may take, such as 512M or 2G [default: a quarter of what there is]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<usize>,
    /// Print no progress and no notes
    #[arg(long, short)]
    quiet: bool,
}

impl RunFlags {
    pub fn apply(&self, mut request: Request) -> Request {
        request.pipeline.seed = self.seed.unwrap_or(request.pipeline.seed);
        request.folder = self.out.clone().or(request.folder);
        request.force = self.force;
        request.time_limit = self.time_limit;
        request
    }
}

impl MachineFlags {
    pub fn resources(&self) -> Resources {
        Resources { threads: self.threads, memory: self.memory }
    }

    /// Starts the library's threads.
    pub fn start(&self) -> Result<Bakeoff> {
        let bakeoff = Bakeoff::new(self.resources())?;
        Ok(if self.quiet { bakeoff } else { bakeoff.with_observer(Terminal::default()) })
    }
}

fn parse_size(text: &str) -> Result<usize, String> {
    let upper = text.to_uppercase();
    let (number, unit) = upper.split_at(upper.find(char::is_alphabetic).unwrap_or(upper.len()));
    let power = ["K", "M", "G", "T"]
        .iter()
        .position(|prefix| ["", "B", "IB"].iter().any(|end| unit == format!("{prefix}{end}")));
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number > 0.0 => Ok((number * 1024f64.powi(power as i32 + 1)) as usize),
        _ => Err("give a size with its unit, such as 512M or 2G".into()),
    }
}

/// Overrides for what the reader guesses.
#[derive(clap::Args)]
#[command(next_help_heading = "Reading the table")]
pub struct ReadFlags {
    /// The encoding of text that is not UTF-8, such as windows-1250 or shift_jis [default: windows-1252]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// One character, `tab` or `whitespace`
    #[arg(long, value_name = "CHAR")]
    separator: Option<String>,
    /// The table has a row of column names
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The table has no row of names; its columns are 1, 2, …
    #[arg(long)]
    no_header: bool,
    /// The file has a row for each variable, and a column for each sample
    #[arg(long)]
    transpose: bool,
    /// More cells that mean "missing", such as -999; COL=CODES sets one column's, and COL= keeps all its cells
    #[arg(long, value_name = "[COL=]CODES", allow_hyphen_values = true, value_parser = parse_missing)]
    missing: Vec<MissingCodes>,
    /// The .sas7bcat file with the value labels of a SAS table
    #[arg(long, value_name = "FILE")]
    catalog: Option<PathBuf>,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The decimal mark, for numbers such as 1,250: point or comma
    #[arg(long, value_name = "MARK", value_parser = parse_word::<Decimal>)]
    decimal: Option<Decimal>,
    /// The order of dates such as 01/02/2024: day-first or month-first
    #[arg(long, value_name = "ORDER", value_parser = parse_word::<DateOrder>)]
    dates: Option<DateOrder>,
    /// A column's kind: number, category or date
    #[arg(long, value_name = "COL=KIND", value_parser = parse_kinds)]
    kind: Vec<BTreeMap<String, Kind>>,
}

impl ReadFlags {
    pub fn reading(&self) -> Reading {
        let mut missing_in = BTreeMap::<String, Vec<String>>::new();
        let mut missing = None;
        for MissingCodes { column, codes } in &self.missing {
            match column {
                Some(column) => missing_in.entry(column.clone()).or_default().extend_from_slice(codes),
                None => missing.get_or_insert(Vec::new()).extend_from_slice(codes),
            }
        }
        Reading {
            encoding: self.encoding.clone(),
            separator: self.separator.clone(),
            header: (self.header || self.no_header).then_some(self.header),
            transpose: self.transpose,
            missing,
            missing_in,
            catalog: self.catalog.clone(),
            sheet: self.sheet.clone(),
            decimal: self.decimal,
            dates: self.dates,
            kinds: self.kind.iter().flat_map(BTreeMap::clone).collect(),
        }
    }
}

/// What followed one use of `--missing`.
#[derive(Clone, Debug, PartialEq)]
struct MissingCodes {
    column: Option<String>,
    codes: Vec<String>,
}

/// Reads `CODES` or `COL=CODES`. A name or a code that has an `=` is put in double quotes.
fn parse_missing(text: &str) -> Result<MissingCodes, String> {
    let is_outside_quotes = |index: &usize| text[..*index].matches('"').count().is_multiple_of(2);
    let mut equals_signs = text.match_indices('=').map(|(index, _)| index).filter(is_outside_quotes);
    let (column, codes) = match (equals_signs.next(), equals_signs.next()) {
        (None, _) => (None, text),
        (Some(index), None) => (Some(text[..index].trim().trim_matches('"').to_owned()), &text[index + 1..]),
        (Some(_), Some(_)) => {
            return Err("give --missing once for each column, and quote a code that has an =".into());
        }
    };
    let Ok(List { items, .. }) = codes.parse();
    Ok(MissingCodes { column, codes: items })
}

/// One of the words that a pipeline file takes for the same setting.
pub fn parse_word<T: serde::de::DeserializeOwned>(word: &str) -> Result<T, String> {
    toml::Value::from(word).try_into().map_err(|cause| explain(&cause))
}

/// A name runs up to its `=`, so commas in it need no quotes.
fn parse_kinds(text: &str) -> Result<BTreeMap<String, Kind>, String> {
    let Ok(List { items, .. }) = text.parse();
    items.split_inclusive(|item| item.contains('=')).map(|pieces| parse_kind(&pieces.join(","))).collect()
}

fn parse_kind(text: &str) -> Result<(String, Kind), String> {
    let (column, kind) = text.rsplit_once('=').ok_or("write COL=number, COL=category or COL=date")?;
    Ok((column.into(), parse_word(kind)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_may_name_a_column_with_a_comma() {
        for text in ["HbA1c, %=number,b=date", "\"HbA1c, %\"=number,b=date"] {
            assert_eq!(
                parse_kinds(text),
                Ok([("HbA1c, %".into(), Kind::Number), ("b".into(), Kind::Date)].into())
            );
        }
    }

    #[test]
    fn missing_codes_are_for_all_columns_or_for_one() {
        let parsed = |text| parse_missing(text).map(|found| (found.column, found.codes.join("|")));
        assert_eq!(parsed("-999,\"<=LOD\""), Ok((None, "-999|<=LOD".into())));
        assert_eq!(parsed("HbA1c, %=98,99"), Ok((Some("HbA1c, %".into()), "98|99".into())));
        assert_eq!(parse_missing("\"a=b\"="), Ok(MissingCodes { column: Some("a=b".into()), codes: vec![] }));
        assert!(parse_missing("a=1,b=2").is_err());
    }

    #[test]
    fn a_size_needs_a_unit() {
        assert_eq!(parse_size("512M"), Ok(512 << 20));
        assert_eq!(parse_size("1.5 GiB"), Ok(3 << 29));
        assert!(["2", "G", "-1G", "2 gigs"].iter().all(|text| parse_size(text).is_err()));
    }
}
