//! Parquet files, folders of them, and Arrow's batches. `scripts/fixtures/tables.py` makes the fixtures.

use std::fs;
use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::*;
use arrow_schema::{DataType, Field, Schema};
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use super::writers::parquet;
use super::*;

const KINDS: &[u8] = include_bytes!("../fixtures/kinds.parquet");
const SPLIT: &[u8] = include_bytes!("../fixtures/split.parquet");
const SPARK: &[u8] = include_bytes!("../fixtures/spark.parquet");
const PANDAS: &[u8] = include_bytes!("../fixtures/pandas.parquet");

fn batch<const N: usize>(columns: [(&str, ArrayRef); N]) -> RecordBatch {
    RecordBatch::try_from_iter(columns).unwrap()
}

fn numbers(values: &[f64]) -> ArrayRef {
    Arc::new(Float64Array::from(values.to_vec()))
}

fn strings(values: &[&str]) -> ArrayRef {
    Arc::new(StringArray::from(values.to_vec()))
}

/// Reads a batch from a Parquet file, after checking that it reads the same from memory, in two pieces.
#[track_caller]
fn read_both_ways(batch: &RecordBatch) -> Imported {
    let pieces = [batch.slice(0, 1), batch.slice(1, batch.num_rows() - 1)];
    let in_memory = Source::Arrow { name: "frame", schema: batch.schema_ref(), batches: &pieces };
    let (in_memory, from_file) =
        (table::read(in_memory, &Reading::default()).unwrap(), guess(parquet(batch, None)));
    assert_eq!(format!("{in_memory:?}"), format!("{from_file:?}"));
    from_file
}

#[test]
fn parquet_keeps_its_kinds_and_sets_lists_aside() {
    let read = guess(KINDS);
    let expected = [
        "id text: 9007199254740993|9007199254740994",
        "small number: 1|",
        "price number: 1.25|",
        "day date: 2024-01-31|",
        "time date: 1970-01-02 12:00:00|1970-01-01",
        "smoker text: true|false",
        "site text: 1|2",
    ];
    assert_eq!(show(&read.table), expected);
    assert_noted(&read, "`doses` holds lists");
}

#[test]
fn rare_encodings_types_and_codecs_are_read() {
    assert_eq!(show(&guess(SPLIT).table), ["price number: 1.25|"]);
    assert_eq!(show(&guess(SPARK).table), ["seen date: 2020-01-01 12:00:00|9999-12-31", "half number: 1.5|"]);
    let table = batch([("x", numbers(&[1.5, 2.0]))]);
    for codec in [Compression::LZ4, Compression::LZ4_RAW, Compression::BROTLI(Default::default())] {
        let properties = WriterProperties::builder().set_compression(codec).build();
        assert_eq!(show(&guess(parquet(&table, Some(properties))).table), ["x number: 1.5|2"]);
    }
}

#[test]
fn what_pandas_declares_holds() {
    let read = guess(PANDAS);
    assert_eq!(excluded(&read), ["visit", "__index_level_1__"]);
    assert_eq!(show(&read.table)[..2], ["x number: 0.5|1.5", "stage text: 1|3"]);
}

#[test]
fn batches_in_memory_read_as_their_parquet_file_does() {
    let table = batch([
        ("at", Arc::new(Time32MillisecondArray::from(vec![Some(21_600_000), None]))),
        ("stay", Arc::new(DurationSecondArray::from(vec![129_600, 0]))),
        ("gap", Arc::new(IntervalYearMonthArray::from(vec![1, 2]))),
        ("id", Arc::new(UInt64Array::from(vec![7, u64::MAX]))),
        ("site", Arc::new(DictionaryArray::<Int8Type>::from_iter(["NA", "b"]))),
        ("zip", strings(&["10001", "94110"])),
        ("pay", Arc::new(StringViewArray::from(vec!["£1,200.50", "?"]))),
        ("labelled", numbers(&[1.0, 0.0])),
        ("key", numbers(&[8.0, 3.0])),
    ]);
    let mut fields: Vec<Field> = table.schema().fields().iter().map(|field| field.as_ref().clone()).collect();
    fields[7].set_metadata([("ARROW:extension:name".to_owned(), "arrow.r.vctrs".to_owned())]);
    let schema = Schema::new_with_metadata(
        fields,
        [("pandas".to_owned(), r#"{"index_columns": ["key"]}"#.to_owned())],
    );
    let read = read_both_ways(&RecordBatch::try_new(Arc::new(schema), table.columns().to_vec()).unwrap());
    let expected = [
        "at number: 0.25|",
        "stay number: 1.5|0",
        "id text: 7|18446744073709551615",
        "site text: NA|b",
        "zip text: 10001|94110",
        "pay number: 1200.5|",
        "labelled number: 1|0",
        "key number: 8|3",
    ];
    assert_eq!(show(&read.table), expected);
    assert_eq!(excluded(&read), ["key"]);
    assert_noted(&read, "`gap` holds intervals");
}

#[test]
fn a_file_of_nothing_but_text_is_read_as_a_text_file_is() {
    let read = read_both_ways(&batch([("age", strings(&["50", "61"])), ("dx", strings(&["a", "b"]))]));
    assert_eq!(show(&read.table), ["age number: 50|61", "dx text: a|b"]);
}

#[test]
fn a_batch_that_does_not_fit_its_schema_is_refused() {
    let schema = Schema::new(vec![Field::new("x", DataType::Float64, true); 2]);
    let source =
        Source::Arrow { name: "frame", schema: &schema, batches: &[batch([("x", numbers(&[1.0]))])] };
    assert!(table::read(source, &Reading::default()).unwrap_err().to_string().starts_with("frame: a batch"));
}

#[test]
fn a_transposed_frame_is_turned() {
    let genes = batch([
        ("s1", numbers(&[1.0, 3.0])),
        ("s2", numbers(&[2.0, 4.0])),
        ("__index_level_0__", strings(&["A1", "B2"])),
    ]);
    let read = read_with(parquet(&genes, None), &Reading { transpose: true, ..Reading::default() });
    assert_eq!(show(&read.table)[1..], ["A1 number: 1|2", "B2 number: 3|4"]);
}

#[test]
fn a_partitioned_folder_is_one_table() {
    let folder = tempfile::tempdir().unwrap();
    let write = |path: &str, bytes: &[u8]| {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    };
    write("dx=a%2Fb/0.parquet", &parquet(&batch([("x", numbers(&[1.0, 2.0]))]), None));
    write("dx=well/0.parquet", &parquet(&batch([("z", strings(&["k"])), ("x", numbers(&[3.0]))]), None));
    write("dx=__HIVE_DEFAULT_PARTITION__/0.parquet", &parquet(&batch([("x", numbers(&[4.0]))]), None));
    write("_SUCCESS", b"");
    write("dx=well/.0.parquet.crc", b"crc");
    let read = table::read(folder.path(), &Reading::default()).unwrap();
    assert_eq!(show(&read.table), ["x number: 4|1|2|3", "dx text: |a/b|a/b|well", "z text: |||k"]);

    write("notes.txt", b"hello");
    let refusal = table::read(folder.path(), &Reading::default()).unwrap_err().to_string();
    assert!(refusal.contains("notes.txt is not"), "{refusal}");
}

#[test]
fn one_bad_byte_anywhere_gives_a_table_or_an_error_that_says_where() {
    let sizes = Float64Array::from_iter((0..60).map(|row| (row % 7 != 0).then_some(f64::from(row % 5))));
    let file =
        parquet(&batch([("size", Arc::new(sizes)), ("dx", strings(&["a", "b", "c"].repeat(20)))]), None);
    let mut blamed_columns = 0;
    for (offset, mask) in (5..file.len()).flat_map(|offset| [0x01, 0x40, 0xff].map(|mask| (offset, mask))) {
        let mut damaged = file.clone();
        damaged[offset] ^= mask;
        if let Err(error) = table::read(source(&damaged), &Reading::default()) {
            assert!(error.is_input());
            blamed_columns += usize::from(error.to_string().contains("column `size` is damaged"));
        }
    }
    assert!(blamed_columns > 0);
    assert!(refusal(&file[..file.len() / 2]).contains("its footer is damaged"));
}
