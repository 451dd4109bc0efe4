//! Lists in flags. An item with a comma in it is quoted as in a CSV file.

use std::convert::Infallible;
use std::path::Path;
use std::str::FromStr;

use pipeline::Reading;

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
pub fn columns(lists: &[List], path: &Path, reading: &Reading) -> Vec<String> {
    let is_column = |name: &str| {
        // The global threads must not start before the flags have set their number.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().ok();
        let read = pool.and_then(|pool| pool.install(|| table::read(path, reading).ok()));
        read.is_some_and(|read| frame::find_name(name, read.table.names()).is_some())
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
