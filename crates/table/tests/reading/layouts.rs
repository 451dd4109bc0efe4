//! Finding the table in a text file.

use std::fmt::Write;

use proptest::prelude::*;

use super::*;

const HEADER: &str = "age,weight,site,dx\n";
const ROWS: &str = "34,71.5,Zürich,sick\n51,80.25,Genève,well\n,65.1,Zürich,well\n47,90,Genève,sick\n";

#[test]
fn a_file_as_people_save_it_gives_the_clean_table() {
    let clean = format!("{HEADER}{ROWS}");
    let quoted = |line: &str| format!("\"{}\"\n", line.replace(',', "\", \""));
    let forms = [
        clean.replace(',', ";").replace('.', ","),
        clean.replace(',', "\t").replace('\n', "\r\n"),
        clean.replace(',', " | ").replace('\n', "\r"),
        clean.replace("\n,", "\n?,").replace(',', "   "),
        clean.replace("\n,", "\n NA,").replace(',', " , "),
        clean.replace("sick", "'sick'").replace("well", "'well'"),
        clean.replace('\n', ",,\n,,,,,\n"),
        clean.replace("ü", "u\u{308}"),
        clean.lines().map(quoted).collect(),
        format!("\u{feff}{}", clean.trim_end()),
        format!("sep=,\n{clean}"),
        format!("Trial report,,,\nExported:,2024-04-09,,\n,,,\n{clean}"),
        format!("# Source: a clinic, or two\n\n{clean}\nChecked twice, by two of us\n"),
        format!("Body,Body,Other,Other\n{HEADER}years,kg,,\n{ROWS}Total,306.85,,\n"),
        format!("{HEADER}{}", ROWS.replace("\n,", &format!("\n{HEADER},"))),
    ];
    let expected = guess(&clean);
    assert_eq!(show(&expected.table)[0], "age number: 34|51||47");
    assert_eq!(expected.notes, []);
    for form in forms {
        assert_eq!(show(&guess(&form).table), show(&expected.table), "{form}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, encoding_rs::WINDOWS_1252.encode(&clean).0.into()] {
        assert_eq!(show(&guess(bytes).table), show(&expected.table));
    }
}

#[test]
fn whatever_is_left_out_is_noted() {
    let read = guess(format!("Trial\n{HEADER}years,kg,,\n{ROWS}Total,306.85,,\n"));
    ["line 1 (`Trial`)", "line 3 (`years`)", "line 8 (`Total`)"]
        .iter()
        .for_each(|words| assert_noted(&read, words));
}

#[test]
fn rows_with_many_gaps_are_data_at_either_end() {
    assert_eq!(guess(format!("{HEADER}?,?,Bern,sick\n{ROWS},,,well\n")).table.rows(), 6);
    assert_eq!(guess("repair,size\npartial,1\ntotal,2\npartial,3\ntotal,4\n").table.rows(), 4);
}

#[test]
fn columns_without_a_header_are_numbered() {
    for rows in [ROWS, "a,x,yes\nb,x,no\na,y,no\nb,y,yes\n", "1 2 3\n4 5 6\n7 8 9\n0 1 2\n"] {
        let table = guess(rows).table;
        assert_eq!((table.rows(), &table.columns[1].name[..]), (4, "2"), "{rows}");
    }
}

#[test]
fn a_header_of_numbers_or_over_text_is_found() {
    let rows = "0.5,0.1,0.7,0.2,a\n0.4,0.9,0.3,0.8,b\n0.6,0.2,0.1,0.4,a\n0.2,0.3,0.5,0.1,b\n";
    for header in ["400,410,420,430,class", "0,1,2,3,4"] {
        assert_eq!(guess(format!("{header}\n{rows}")).table.names().collect::<Vec<_>>().join(","), header);
    }
    assert_eq!(show(&guess(",colour\n0,red\n1,red\n").table)[1], "colour text: red|red");
    assert_eq!(show(&guess("colour,edible\nred,no\nbrown,yes\n").table)[0], "colour text: red|brown");
}

#[test]
fn flags_override_the_guesses() {
    let reading = Reading { separator: Some(":".into()), header: Some(true), ..Reading::default() };
    assert_eq!(show(&read_with("7:5\n1:2\n", &reading).table), ["7 number: 1", "5 number: 2"]);
    let reading = Reading { header: Some(false), ..Reading::default() };
    assert_eq!(read_with("a,b\nc,d\n", &reading).table.rows(), 2);
}

#[test]
fn names_are_made_distinct() {
    let table = guess(",x,x,x_2,\"two\nlines\"\n0,1,2,3,4\n1,5,6,7,8\n").table;
    assert_eq!(table.names().collect::<Vec<_>>(), ["1", "x", "x_3", "x_2", "two lines"]);
    let from_r = guess("\"x\" \"y\"\n\"r1\" 5 6\n\"r2\" 7 8\n").table;
    assert_eq!(show(&from_r), ["1 text: r1|r2", "x number: 5|7", "y number: 6|8"]);
}

#[test]
fn a_malformed_file_is_refused_with_its_line_and_cause() {
    let cases = [
        ("5,60.5,Bern\n", "line 6 has 3 cells where the table has 4 columns, so it ends before column `dx`"),
        ("5,60,5,Bern,well\n", "line 6 has 5 cells where the table has 4 columns: `well` comes after"),
        ("5,60.5,\"Bern,well\n", "line 6: a cell starts with a quote"),
        ("5,60.5,\"Bern,well\n6,61,\"Bern\",well\n", "line 6: a cell starts with a quote"),
    ];
    for (fault, expected) in cases {
        for after in ["", ROWS] {
            let message = refusal(format!("{HEADER}{ROWS}{fault}{after}"));
            assert!(message.contains(expected), "{message}");
        }
    }
    assert!(refusal("").contains("empty"));
    assert!(refusal(HEADER).contains("no rows"));
    assert!(refusal([0x28, 0xb5, 0x2f, 0xfd, 0]).contains("compressed"));
    assert!(refusal("1,".repeat(200_001)).contains("the limit is 200000"));
}

#[test]
fn a_word_far_down_a_long_file_keeps_the_spellings_above_it() {
    let mut text = String::from("code,x\n");
    (0..250_000)
        .for_each(|i| writeln!(text, "{},{i}", if i < 249_000 { "1.10" } else { "none of them" }).unwrap());
    let table = guess(text).table;
    let Values::Text { levels, .. } = &table.columns[0].values else { panic!("it holds words") };
    assert_eq!(levels, &["1.10", "none of them"]);
    assert!(table.columns[1].values.numbers().unwrap().iter().copied().eq((0..250_000).map(f64::from)));
}

#[test]
fn a_large_file_on_disk_reads_as_its_bytes_do() {
    let mut text = String::from("x,remark\n");
    (0..100_000).for_each(|row| writeln!(text, "{row}.5,{}{}", "word ".repeat(20), row % 7).unwrap());
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &text).unwrap();
    assert!(text.len() > 10_000_000);
    assert_eq!(table::read(file.path(), &Reading::default()).unwrap().table, guess(&text).table);
}

#[test]
fn an_index_is_known_by_having_no_name() {
    let rows = "7,0.5,a\n3,0.1,b\n9,0.4,a\n";
    assert_eq!(excluded(&guess(format!(",x,y\n{rows}"))), ["1"]);
    assert_eq!(excluded(&guess(format!("\"\",\"x\",\"y\"\n{rows}"))), ["1"]);
    assert_eq!(excluded(&guess(format!("Unnamed: 0,x,y\n{rows}"))), ["Unnamed: 0"]);
    assert_eq!(excluded(&guess(format!(",,y\n{rows}"))), ["1", "2"]);
    assert!(excluded(&guess(format!("x,,y\n{rows}"))).is_empty());
    assert!(excluded(&guess(rows)).is_empty());
}

#[test]
fn row_names_without_a_header_cell_are_read_but_decimal_commas_are_not() {
    for rows in [
        "\"8\",1.5,\"a\"\n\"3\",NA,\"b\"\n\"5\",2,\"a\"\n",
        "1,1.5,a\n2,NA,b\n3,2,a\n",
        "p,1.5,a\nq,NA,b\nr,2,a\n",
    ] {
        let read = guess(format!("\"x\",\"y\"\n{rows}"));
        assert_eq!(show(&read.table)[1..], ["x number: 1.5||2", "y text: a|b|a"]);
        assert_eq!(excluded(&read), ["1"]);
    }
    assert!(refusal("x,y\n71,5,a\n80,25,b\n65,1,a\n").contains("line 2 has 3 cells"));
}

#[test]
fn the_headers_of_qualtrics_and_orange_are_no_rows() {
    let qualtrics = "Q1,Q2\nYour age?,\"Well, or ill?\"\n\"{\"\"ImportId\"\":\"\"QID1\"\"}\",\"{\"\"ImportId\"\":\"\"QID2\"\"}\"\n\
        30,Well\n41,Ill\n52,Well\n";
    let expected = ["Q1 number: 30|41|52", "Q2 text: Well|Ill|Well"];
    assert_eq!(show(&guess(qualtrics).table), expected);
    assert_eq!(show(&new_rows(qualtrics, &known(qualtrics)).table), expected);

    let orange =
        guess("size\tward\tgrade\ty\nc\td\t1 2 3\tno yes\n\t\tmeta\tclass\n1.5\t7\t1\tno\n2\t?\t3\tyes\n");
    assert_eq!(
        show(&orange.table),
        ["size number: 1.5|2", "ward text: 7|", "grade text: 1|3", "y text: no|yes"]
    );
    assert_eq!(excluded(&orange), ["grade"]);
    assert_eq!(guess("size\ty\ncontinuous\tdiscrete\n\t\n1\ta\n2\tb\n").table.rows(), 2);
    assert_eq!(guess("cap,gill\nc,d\nc,w\nx,d\nx,w\n").table.rows(), 4);
}

#[test]
fn a_transposed_table_is_named_as_such_and_read_with_a_flag() {
    let (samples, labels) = ("gene,s1,s2,s3,s4,s5,s6,s7,s8\n", "dx,a,b,a,b,a,b,a,b\n");
    let genes = "TP53,1,2,3,4,5,6,7,8\nMAX,1.5,,3,4,5,6,7,9\n";
    let reading = Reading { transpose: true, ..Reading::default() };
    for text in [
        [samples, labels, genes],
        [samples, genes, labels],
        ["", labels, genes],
        [&samples[5..], labels, genes],
    ] {
        let text = text.concat();
        let read = table::read_named(source(&text), &reading, &target("dx")).unwrap();
        let columns = show(&read.table);
        assert!(columns.contains(&"dx text: a|b|a|b|a|b|a|b".into()), "{columns:?}");
        assert!(columns.contains(&"MAX number: 1.5||3|4|5|6|7|9".into()), "{columns:?}");
        let refusal =
            table::read_named(source(&text), &Reading::default(), &target("dx")).unwrap_err().to_string();
        assert!(refusal.contains("looks transposed") && refusal.contains("--transpose"), "{refusal}");
    }
    let known = read_with(format!("Study 7\n{samples}{genes}"), &reading).to_known(&reading, &target("gene"));
    for text in ["gene,s9\nTP53,3\nMAX,4\n", "gene,TP53,MAX\ns9,3,4\n"] {
        assert_eq!(show(&new_rows(text, &known).table), ["gene text: s9", "TP53 number: 3", "MAX number: 4"]);
    }
}

#[test]
fn libsvm_fills_absent_features_with_zero() {
    let text = "+1 qid:7 1:0.5 10:2 # first\n-1 qid:8 2:-1\n";
    let expected =
        ["label number: 1|-1", "qid text: 7|8", "1 number: 0.5|0", "2 number: 0|-1", "10 number: 2|0"];
    assert_eq!(show(&guess(text).table), expected);
    assert_eq!(
        show(&new_rows("1 2:3\n", &known(text)).table)[1..],
        ["1 number: 0", "2 number: 3", "10 number: 0"]
    );
    assert_eq!(show(&guess("1 \n0\n1 2:3\n").table), ["label number: 1|0|1", "2 number: 0|0|3"]);
    assert!(refusal("1 1:2\n0 1:x\n").contains("line 2: `1:x`"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn quoted_text_and_numbers_come_back_as_written(
        rows in prop::collection::vec((-1e9..1e9f64, "x[a-c,;\"\t\n ]{0,6}y"), 1..20),
        separator in "[,;\t|]",
    ) {
        let line = |(x, text): &(f64, String)| format!("{x}{separator}\"{}\"\n", text.replace('"', "\"\""));
        let text = format!("x{separator}text\n{}", rows.iter().map(line).collect::<String>());
        let reading = Reading { separator: Some(separator), ..Reading::default() };
        let table = table::read_new_rows(source(&text), &reading, &known("x\n1\n")).unwrap().table;
        prop_assert_eq!(&table.columns[0].values, &Values::Number(rows.iter().map(|row| row.0).collect()));
        prop_assert_eq!(&table.columns[1].values, &Values::text(rows.iter().map(|row| Some(&row.1[..]))));
    }

    #[test]
    fn no_text_causes_a_panic(text in "(@relation a\n@attribute a \\{a,1\\}\n@data\n|1 1:1\n)?[a1.,;:\"'#{}\\\\é\n\n \t-]{0,40}") {
        if let Ok(Imported { table, .. }) = table::read(source(&text), &Reading::default()) {
            prop_assert!(table.rows() > 0 && table.columns.iter().all(|column| column.values.len() == table.rows()));
        }
    }
}
