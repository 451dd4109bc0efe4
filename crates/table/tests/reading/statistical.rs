//! The files of SPSS, Stata and SAS. `scripts/fixtures/tables.py` makes the fixtures, of one synthetic survey.

use frame::Kind;

use super::*;

const SAV: &[u8] = include_bytes!("../fixtures/survey.sav");
const ZSAV: &[u8] = include_bytes!("../fixtures/survey.zsav");
const DTA: &[u8] = include_bytes!("../fixtures/survey.dta");
const OLD_DTA: &[u8] = include_bytes!("../fixtures/survey-114.dta");
const SAS: &[u8] = include_bytes!("../fixtures/survey.sas7bdat");

const SURVEY: [&str; 6] = [
    "sex text: male|female||female",
    "trust number: 1|3|5|",
    "town text: Zürich|Bern||Bern",
    "zip text: 8001|3011|3011|3011",
    "born date: 1959-12-31|1980-02-29||2001-01-01",
    "seen date: 2024-01-31 06:00:00|2024-02-01||2024-02-03",
];

#[test]
fn value_labels_missing_codes_and_dates_hold() {
    for file in [SAV, ZSAV, DTA, OLD_DTA] {
        assert_eq!(show(&guess(file).table)[..6], SURVEY);
    }
    assert_eq!(show(&guess(SAV).table)[6], "at number: 0.25|0.5||0.75");
    assert_eq!(show(&guess(DTA).table)[6], "month date: 1959-12-01|2024-02-01||1960-01-01");
}

#[test]
fn a_sas_table_gets_its_labels_from_a_catalog() {
    assert_eq!(show(&guess(SAS).table)[0], "sex number: 1|2||2");
    let catalog = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/survey.sas7bcat");
    let reading = Reading { catalog: Some(catalog.into()), ..Reading::default() };
    assert_eq!(show(&read_with(SAS, &reading).table)[..6], SURVEY);
}

#[test]
fn codes_and_labels_stand_for_each_other_in_new_rows() {
    let from_spss = known(SAV);
    for rows in ["sex,trust\n2,5\n1,99\n9,1\n", "sex,trust\nFemale,fully\nmale,\n,not at all\n"] {
        assert_eq!(show(&new_rows(rows, &from_spss).table), ["sex text: female|male|", "trust number: 5||1"]);
    }
    assert_eq!(show(&new_rows(SAV, &known("sex\n1\n2\n")).table)[0], "sex number: 1|2||2");
    let as_codes = Reading { kinds: [("sex".into(), Kind::Number)].into(), ..Reading::default() };
    assert_eq!(show(&read_with(DTA, &as_codes).table)[0], "sex number: 1|2||2");
}

#[test]
fn a_damaged_file_gives_a_table_or_an_error_and_never_a_panic() {
    for (file, program) in [(SAV, "SPSS"), (ZSAV, "SPSS"), (DTA, "Stata"), (OLD_DTA, "Stata"), (SAS, "SAS")] {
        assert!(refusal(&file[..file.len() * 3 / 4]).contains(&format!("the {program} file cannot be read")));
        let step = file.len() / 1000 + 1;
        for (offset, mask) in (16..file.len()).step_by(step).zip([0xff, 0x01, 0x40].into_iter().cycle()) {
            let mut damaged = file.to_vec();
            damaged[offset] ^= mask;
            if let Err(error) = table::read(source(&damaged), &Reading::default()) {
                assert!(error.is_input());
            }
        }
    }
}
