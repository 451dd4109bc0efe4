//! What must hold for any text that is read as a table.

use std::collections::HashSet;
use std::sync::Once;

use frame::{MISSING, Values};
use pipeline::Reading;
use table::{Imported, NamedColumns, Source};

/// Reads a text as a training table and, if that works, again as its test table and as new rows.
pub fn read_in_every_way(bytes: &[u8], reading: &Reading, named: &NamedColumns) {
    // Handing each small input to other threads would cost more than reading it.
    static USE_THIS_THREAD: Once = Once::new();
    USE_THIS_THREAD.call_once(|| {
        rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    });
    let source = Source::Bytes { name: "input", bytes };
    let Ok(first) = table::read_named(source, reading, named) else { return };
    check(&first);
    let known = first.to_known(reading, named);
    table::read_like(source, &known).iter().for_each(check);
    table::read_new_rows(source, &Reading::default(), &known).iter().for_each(check);
}

/// Requires a rectangle with distinct names, finite numbers, and levels that are distinct and not empty.
fn check(Imported { table, origins, notes }: &Imported) {
    assert!(table.rows() > 0);
    assert!(table.names().eq(origins.iter().map(|origin| origin.name.as_str())));
    assert_eq!(table.names().collect::<HashSet<_>>().len(), table.columns.len(), "names repeat");
    for column in &table.columns {
        assert_eq!(column.values.len(), table.rows());
        match &column.values {
            Values::Number(numbers) | Values::Date(numbers) => {
                assert!(!numbers.iter().any(|x| x.is_infinite()))
            }
            Values::Text { levels, codes } => {
                assert_eq!(levels.iter().collect::<HashSet<_>>().len(), levels.len(), "levels repeat");
                assert!(!levels.iter().any(String::is_empty));
                assert!(codes.iter().all(|&code| code == MISSING || (code as usize) < levels.len()));
            }
        }
    }
    assert!(table::summarise(notes).len() <= notes.len());
}

/// Reads each line of a text as a cell of one column.
pub fn read_as_a_column(cells: &str, reading: &Reading) {
    let rows =
        cells.lines().enumerate().map(|(row, cell)| format!("{row}\t\"{}\"\n", cell.replace('"', "\"\"")));
    let text = "row\tx\n".to_owned() + &rows.collect::<String>();
    read_in_every_way(text.as_bytes(), reading, &NamedColumns::default());
}
