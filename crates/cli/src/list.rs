//! Lists in flags. An item with a comma in it is quoted as in a CSV file.

use std::convert::Infallible;
use std::path::Path;
use std::str::FromStr;

use bakeoff::Bakeoff;
use bakeoff::frame::find_name;
use bakeoff::pipeline::Reading;

/// What followed one use of a flag.
#[derive(Clone)]
pub struct List {
    typed: String,
    pub items: Vec<String>,
}

impl FromStr for List {
    type Err = Infallible;

    fn from_str(typed: &str) -> Result<Self, Infallible> {
        let mut reader = csv::ReaderBuilder::new();
        reader.has_headers(false).terminator(csv::Terminator::Any(0));
        let record = reader.from_reader(typed.as_bytes()).into_records().flatten().next().unwrap_or_default();
        Ok(Self { typed: typed.into(), items: record.iter().map(String::from).collect() })
    }
}

/// The columns that some lists name. `HbA1c, %` needs no quotes if the table at `path` has such a column.
/// Finding that out costs a reading, so only a comma with a space after it raises the question.
pub fn columns(bakeoff: &Bakeoff, lists: &[List], path: &Path, reading: &Reading) -> Vec<String> {
    let is_column = |name: &str| {
        let columns = bakeoff.column_names(path, reading).unwrap_or_default();
        find_name(name, columns.iter().map(String::as_str)).is_some()
    };
    let names = |List { typed, items }: &List| {
        if typed.contains(", ") && !typed.starts_with('"') && is_column(typed) {
            vec![typed.clone()]
        } else {
            items.iter().map(|item| item.trim().to_owned()).collect()
        }
    };
    lists.iter().flat_map(names).collect()
}
