//! Importing a paper's figures, which evaluate sets beside the run's own.

use std::path::Path;

use artifact::records::PublishedFigure;
use error::{Error, Result};
use frame::Values;
use pipeline::Reading;

pub(crate) fn read(path: &Path) -> Result<Vec<PublishedFigure>> {
    let table = table::read(path, &Reading { header: Some(true), ..Reading::default() })?.table;
    let text = |name: &str, row: usize| match &table.column(name)?.values {
        Values::Text { levels, codes } => levels.get(codes[row] as usize).cloned(),
        _ => None,
    };
    let number =
        |name: &str, row: usize| Some(table.column(name)?.values.numbers()?[row]).filter(|x| !x.is_nan());
    let figure = |row: usize| {
        let required = |name: &str| {
            text(name, row).ok_or_else(|| {
                Error::input(format!("{}: figure {} has no `{name}`; add it", path.display(), row + 1))
            })
        };
        Ok(PublishedFigure {
            table: required("table")?,
            task: required("task")?,
            model: text("model", row),
            quantity: required("quantity")?,
            published: number("published", row),
            tolerance: number("tolerance", row),
            note: text("note", row),
        })
    };
    (0..table.rows()).map(figure).collect()
}
