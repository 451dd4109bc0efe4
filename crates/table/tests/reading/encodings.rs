//! From bytes to text: encodings, and gzip.

use std::io::Write;

use encoding_rs::{SHIFT_JIS, WINDOWS_1252};
use flate2::write::GzEncoder;

use super::*;

fn in_encoding(name: &str) -> Reading {
    Reading { encoding: Some(name.into()), ..Reading::default() }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn text_that_is_not_utf8_is_windows_1252_and_a_note_says_so() {
    for text in ["Dose (µg),y\n1.5,a\n2.5,b\n", "pay,y\n\"£1,200.50\",a\n€7,b\n"] {
        let read = guess(WINDOWS_1252.encode(text).0);
        assert_eq!(read.table, guess(text).table);
        assert_noted(&read, "is not UTF-8, so the file is read as windows-1252; --encoding");
    }
    assert_eq!(show(&guess("pay\n\"£1,200.50\"\n€7\n").table), ["pay number: 1200.5|7"]);
}

#[test]
fn a_named_encoding_holds_and_carries_over_to_files_that_are_not_utf8() {
    let text = "年齢,性別\n30,男\n40,女\n";
    let bytes = SHIFT_JIS.encode(text).0;
    for name in ["shift_jis", "Shift-JIS", "cp932"] {
        let read = read_with(&bytes, &in_encoding(name));
        assert_eq!((read.table, read.notes), (guess(text).table, vec![]));
    }
    let known = guess(text).to_known(&in_encoding("shift_jis"), &NamedColumns::default());
    for rows in [&bytes, text.as_bytes()] {
        assert_eq!(new_rows(rows, &known).table, guess(text).table);
    }
    assert!(refusal_with(&bytes, &in_encoding("utf-8")).contains("line 1 is not UTF-8"));
    assert!(refusal_with(text, &in_encoding("klingon")).contains("the encoding `klingon` is unknown"));
}

#[test]
fn utf16_without_a_mark_is_refused_with_the_flag_that_reads_it() {
    let bytes: Vec<u8> = "a,b\n1,2\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(refusal(&bytes).contains("--encoding utf-16le"));
    assert_eq!(show(&read_with(&bytes, &in_encoding("utf-16le")).table), ["a number: 1", "b number: 2"]);
}

#[test]
fn gzip_is_unpacked_whole_or_refused() {
    let members = [gzip(b"a,b\n1,2\n"), gzip(b"3,4\n")].concat();
    assert_eq!(show(&guess(&members).table), ["a number: 1|3", "b number: 2|4"]);
    assert!(refusal(&members[..members.len() - 5]).contains("the gzip file is damaged"));
}
