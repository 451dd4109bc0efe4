//! ARFF, whose header declares what each column holds.

use super::*;

const HEADER: &str = "% A comment\n@RELATION trial\n@attribute 'body mass' real\n\
    @attribute dx {well, 'very, very \\'ill\\''}\n@attribute seen date \"yyyy-MM-dd\"\n@data\n";

/// Reads one attribute of a type, with these values.
fn read_one(kind: &str, values: &str) -> String {
    show(&guess(format!("@relation r\n@attribute x {kind}\n@data\n{}\n", values.replace('|', "\n"))).table)
        .remove(0)
}

#[test]
fn sparse_rows_mean_the_same_as_dense_ones() {
    let dense = guess(format!("{HEADER}0, well, 2024-01-31\n?,'very, very \\'ill\\'',?\n")).table;
    let sparse = guess(format!("{HEADER}{{2 2024-01-31}}\n{{0 ?, 1 'very, very \\'ill\\''}}\n")).table;
    assert_eq!(
        show(&dense),
        ["body mass number: 0|", "dx text: well|very, very 'ill'", "seen date: 2024-01-31|"]
    );
    assert_eq!(show(&sparse), show(&dense));
}

#[test]
fn a_value_that_breaks_its_declaration_is_refused() {
    assert!(refusal(format!("{HEADER}1,wel,?\n")).contains("line 7: attribute `dx` does not declare `wel`"));
    assert!(refusal(format!("{HEADER}heavy,well,?\n")).contains("`body mass` is numeric and has `heavy`"));
    assert!(
        refusal(format!("{HEADER}1,well,?\n1,well,01/02/2024\n"))
            .contains("line 8: attribute `seen` has `01/02/2024`")
    );
    assert!(refusal(format!("{HEADER}1,well\n")).contains("2 values for 3 attributes"));
}

#[test]
fn dates_follow_their_declared_format() {
    let cases = [
        ("date \"yy-MM-dd\"", "21-02-03", "date: 2021-02-03"),
        ("date MM.dd.yyyy % American", "02.03.2021", "date: 2021-02-03"),
        ("date 'dd/MM/yyyy hh:mm a'", "'03/02/2021 06:00 PM'", "date: 2021-02-03 18:00:00"),
        ("date yyyyMMdd", "20210203", "date: 2021-02-03"),
        ("date \"MMM yyyy\"", "'Feb 2021'", "date: 2021-02-01"),
        (
            "date \"yyyy-MM-dd'T'HH:mm:ss.SSSZ\"",
            "2021-02-03T07:00:00.500+0100",
            "date: 2021-02-03 06:00:00.500",
        ),
        ("date", "2021-02-03T06:00:00|2021-02-04", "date: 2021-02-03 06:00:00|2021-02-04"),
        ("date HH:mm", "06:00|?", "number: 0.25|"),
    ];
    for (kind, values, expected) in cases {
        assert_eq!(read_one(kind, values), format!("x {expected}"));
    }
}

#[test]
fn strings_and_levels_stay_as_they_are() {
    assert_eq!(read_one("string", "'10'|20|'NA'|null|?|'?'"), "x text: 10|20|NA|null||?");
    assert_eq!(read_one("{NA,10%,a b} % it's odd", "NA|10%|a b"), "x text: NA|10%|a b");
    assert_eq!(read_one("{a b 'c d'}", "b|'c d'|{}"), "x text: b|c d|a");
}

#[test]
fn rows_are_read_as_weka_reads_them() {
    let header = "@relation r\n@attribute x numeric % a size\n@attribute c {a,'b, c'}\n@data\n";
    let forms = [
        "1,a % it's the first\n2,'b, c'% the second\n",
        "1\ta\n2\t'b, c'\n",
        "1 a\n2  \"b, c\" \n",
        "1,a,\n2 , 'b, c'\n",
        "1,a,{5}\n2,'b, c' {0.5}\n",
        "1,a {5}\n{0 2, 1 'b, c'}, {2} % heavy\n",
    ];
    for rows in forms {
        let read = guess(format!("{header}{rows}"));
        assert_eq!(show(&read.table), ["x number: 1|2", "c text: a|b, c"], "{rows}");
        assert_eq!(
            read.notes.iter().any(|note| note.message.contains("weights")),
            rows.contains('{'),
            "{rows}"
        );
    }
}
