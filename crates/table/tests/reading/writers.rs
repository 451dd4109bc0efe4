//! The least that is needed to write a workbook or a Parquet file for a test.

use std::io::{Cursor, Write};

use arrow_array::RecordBatch;
use parquet::arrow::ArrowWriter;
use parquet::file::properties::WriterProperties;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// The spreadsheet serial number of 1970-01-01.
const EPOCH_SERIAL: f64 = 25_569.0;

/// A cell of a workbook, with the format that it is shown in.
#[derive(Clone, Debug)]
pub enum Cell {
    Empty,
    Text(String),
    Number(f64),
    Currency(f64),
    Percentage(f64),
    /// In minutes since midnight.
    Time(u32),
    /// In days since 1970-01-01.
    Date(i32),
}

/// A cell with its row and column, both from 0.
pub type Placed = (usize, usize, Cell);

/// Lays rows of cells out from the top left corner.
pub fn from_corner(rows: &[Vec<Cell>]) -> Vec<Placed> {
    let cells =
        rows.iter().enumerate().flat_map(|(row, cells)| (0..cells.len()).map(move |column| (row, column)));
    cells.map(|(row, column)| (row, column, rows[row][column].clone())).collect()
}

/// Writes an xlsx file of named sheets, whose cells are listed row by row.
pub fn xlsx(sheets: &[(&str, Vec<Placed>)]) -> Vec<u8> {
    const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let (mut names, mut targets, mut files) = (String::new(), String::new(), Vec::new());
    for ((name, cells), id) in sheets.iter().zip(1..) {
        names += &format!(r#"<sheet name="{name}" sheetId="{id}" r:id="r{id}"/>"#);
        targets += &format!(
            r#"<Relationship Id="r{id}" Type="{RELATIONS}/worksheet" Target="worksheets/{id}.xml"/>"#
        );
        let row = |cells: &[Placed]| {
            format!(
                r#"<row r="{}">{}</row>"#,
                cells[0].0 + 1,
                cells.iter().map(xlsx_cell).collect::<String>()
            )
        };
        let rows: String = cells.chunk_by(|a, b| a.0 == b.0).map(row).collect();
        files.push((
            format!("xl/worksheets/{id}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ));
    }
    // Excel's own formats: general, currency, percentage, time and date.
    let formats = [0, 44, 10, 20, 14].map(|id| format!(r#"<xf numFmtId="{id}"/>"#)).concat();
    let root =
        format!(r#"<Relationship Id="r" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/>"#);
    files.extend([
        ("_rels/.rels".into(), format!("<Relationships>{root}</Relationships>")),
        (
            "xl/workbook.xml".into(),
            format!(r#"<workbook xmlns:r="{RELATIONS}"><sheets>{names}</sheets></workbook>"#),
        ),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{targets}</Relationships>")),
        ("xl/styles.xml".into(), format!("<styleSheet><cellXfs>{formats}</cellXfs></styleSheet>")),
    ]);
    zip(&files)
}

fn xlsx_cell((row, column, cell): &Placed) -> String {
    let mut letters = String::new();
    let mut rest = column + 1;
    while rest > 0 {
        letters.insert(0, char::from(b'A' + ((rest - 1) % 26) as u8));
        rest = (rest - 1) / 26;
    }
    let address = format!("{letters}{}", row + 1);
    let (style, value) = match *cell {
        Cell::Empty => return String::new(),
        Cell::Text(ref text) => {
            return format!(r#"<c r="{address}" t="inlineStr"><is><t>{text}</t></is></c>"#);
        }
        Cell::Number(number) => (0, number),
        Cell::Currency(amount) => (1, amount),
        Cell::Percentage(fraction) => (2, fraction),
        Cell::Time(minutes) => (3, f64::from(minutes) / 1440.0),
        Cell::Date(days) => (4, f64::from(days) + EPOCH_SERIAL),
    };
    format!(r#"<c r="{address}" s="{style}"><v>{value}</v></c>"#)
}

/// Writes an ods file of one sheet.
pub fn ods(rows: &[Vec<Cell>]) -> Vec<u8> {
    let row = |cells: &Vec<Cell>| {
        format!("<table:table-row>{}</table:table-row>", cells.iter().map(ods_cell).collect::<String>())
    };
    let table = format!(
        r#"<table:table table:name="data">{}</table:table>"#,
        rows.iter().map(row).collect::<String>()
    );
    let body = format!("<office:body><office:spreadsheet>{table}</office:spreadsheet></office:body>");
    zip(&[
        ("mimetype".into(), "application/vnd.oasis.opendocument.spreadsheet".into()),
        ("META-INF/manifest.xml".into(), "<manifest:manifest></manifest:manifest>".into()),
        ("content.xml".into(), format!("<office:document-content>{body}</office:document-content>")),
    ])
}

fn ods_cell(cell: &Cell) -> String {
    let (kind, attribute, value) = match *cell {
        Cell::Empty => return "<table:table-cell/>".into(),
        Cell::Text(ref text) => ("string", "string-value", text.clone()),
        Cell::Number(number) => ("float", "value", number.to_string()),
        Cell::Currency(amount) => ("currency", "value", amount.to_string()),
        Cell::Percentage(fraction) => ("percentage", "value", fraction.to_string()),
        Cell::Time(minutes) => {
            ("time", "time-value", format!("PT{:02}H{:02}M00S", minutes / 60, minutes % 60))
        }
        Cell::Date(days) => ("date", "date-value", frame::spell::date(days.into())),
    };
    format!(r#"<table:table-cell office:value-type="{kind}" office:{attribute}="{value}"/>"#)
}

fn zip(files: &[(String, String)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        archive.start_file(name.as_str(), options).unwrap();
        archive.write_all(contents.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Writes a Parquet file, with the batch's schema and its metadata.
pub fn parquet(batch: &RecordBatch, properties: Option<WriterProperties>) -> Vec<u8> {
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), properties).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}
