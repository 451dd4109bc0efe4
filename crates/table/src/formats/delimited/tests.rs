//! polars' reading of an ordinary chunk, against the general parser's.

use pipeline::{Decimal, Reading};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use super::dialect::Dialect;
use super::general::{self, ColumnPlan, Grammar};
use super::ordinary::OrdinaryParser;
use super::records::records;
use crate::formats::cell_type::CellType;
use crate::missing::Missing;
use crate::raw::Heading;

const WIDTH: usize = 3;

/// Mostly integers and numbers, with every kind of cell on which two parsers could disagree.
fn cell() -> impl Strategy<Value = String> {
    let odd = [
        "",
        " ",
        "NA",
        "nan",
        "NaN",
        "?",
        "inf",
        "-Infinity",
        "1e400",
        "007",
        "00",
        "-007",
        "+07",
        "0",
        "-0",
        "00.5",
        "1e05",
        " 12",
        "12 ",
        "\t3",
        " 012",
        "\"7\"",
        "\"07\"",
        "\"\"",
        "\"NA\"",
        "\" 5\"",
        "'5'",
        "1.250",
        "\"1,250\"",
        "\"1.250,5\"",
        ".5",
        "5.",
        "+1",
        "1e",
        "1_000",
        "0x10",
        "9007199254740992",
        "9007199254740993",
        "1e20",
        "a",
        "é",
        "\"a\"\"b\"",
        "\"a\"b",
        "a\"b",
        " \"a\"",
        "\"a\nb\"",
        "\"a\r\nb\"",
        "\"a;b|c\"",
        "09:30",
        "01/02/2024",
        "a\0",
        "\u{a0}1",
        "\"",
    ];
    prop_oneof![
        30 => "-?[1-9][0-9]{0,3}",
        4 => "-?[0-9]\\.[0-9]{1,17}(e-?[0-9])?",
        3 => prop::sample::select(odd.to_vec()).prop_map(String::from),
    ]
}

#[test]
fn polars_gives_what_the_general_parser_gives_or_declines() {
    let row = prop_oneof![30 => Just(WIDTH), 1 => 0..=WIDTH + 1]
        .prop_flat_map(|width| prop::collection::vec(cell(), width));
    let ending = prop_oneof![20 => Just("\n"), 5 => Just("\r\n"), 1 => Just("\r"), 1 => Just("\n\n")];
    let cell_type =
        prop_oneof![4 => Just(CellType::Number), 1 => Just(CellType::Integer), 1 => Just(CellType::Text)];
    let strategy = (
        prop::collection::vec((row, ending), 1..5),
        prop::sample::select(b",;\t|".to_vec()),
        prop::sample::select(vec![Decimal::Point, Decimal::Comma]),
        prop::collection::vec(prop::option::weighted(0.9, cell_type), WIDTH),
        prop::sample::select(vec!["", "NA", "nan"]),
    );
    let config = ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() };
    let accepted = std::cell::Cell::new(0);
    let outcome = TestRunner::new(config).run(&strategy, |(rows, separator, decimal, types, token)| {
        let mark = if decimal == Decimal::Comma && separator != b',' { "," } else { "." };
        let line = |(cells, ending): &(Vec<String>, &str)| {
            let cells: Vec<_> = cells
                .iter()
                .map(|cell| if cell == "1.250" { cell.clone() } else { cell.replace('.', mark) })
                .collect();
            cells.join(&char::from(separator).to_string()) + ending
        };
        let text: String = rows.iter().map(line).collect();
        let dialect = Dialect::Separator(separator);
        let Ok(records) = records(&text, dialect).collect::<Result<Vec<_>, _>>() else { return Ok(()) };

        let (reading, headings) = (Reading::default(), vec![Heading::default(); WIDTH]);
        let plan = |(index, cell_type): (usize, &Option<CellType>)| {
            Some(ColumnPlan { index, cell_type: (*cell_type)?, missing: Missing::in_table(&reading) })
        };
        let plans: Vec<_> = types.iter().enumerate().filter_map(plan).collect();
        let grammar = Grammar { dialect, decimal, headings: &headings, min_width: WIDTH };
        let parser = OrdinaryParser::new(&text, &grammar, &plans, |_| token, token == "NA");
        if let Some(quick) = parser.and_then(|parser| parser.parse(&records)) {
            accepted.set(accepted.get() + 1);
            // NaN differs from itself, but its spelling does not.
            let general = general::parse(&records, &grammar, &plans);
            prop_assert_eq!(format!("{:?}", Ok::<_, String>(quick)), format!("{general:?}"), "{:?}", text);
        }
        Ok(())
    });
    outcome.unwrap();
    assert!(accepted.get() > 4000, "polars read only {} chunks", accepted.get());
}
