//! Arrow batches to and from a Parquet file.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema};
use frame::Table;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowColumnWriter, ArrowWriterOptions, compute_leaves};
use parquet::arrow::{ArrowWriter, ProjectionMask};
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use rayon::prelude::*;

use crate::{Record, arrays};

use error::{Error, Result};

/// The version of the run folder's files. It rises when an older reader would misread them.
pub const FORMAT_VERSION: u32 = 2;
const FORMAT_KEY: &str = "bakeoff.format";
/// About this many cells are encoded at a time.
const CELLS_AT_ONCE: usize = 1 << 22;

/// Writes each batch as one row group, encoding its columns in parallel. There is at least one batch.
pub(crate) fn write(
    file: &mut File,
    batches: impl IntoIterator<Item = RecordBatch>,
    provenance: &[(&str, String)],
) -> Result<(), ParquetError> {
    let mut batches = batches.into_iter().peekable();
    let first = batches.peek().expect("a file has at least one batch");
    let schema = first.schema();
    let versions =
        [(FORMAT_KEY, FORMAT_VERSION.to_string()), ("bakeoff.version", env!("CARGO_PKG_VERSION").into())];
    let metadata =
        versions.iter().chain(provenance).map(|(key, value)| KeyValue::new((*key).into(), value.clone()));
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::None)
        .set_key_value_metadata(Some(metadata.collect()));
    // Measurements and scores seldom repeat, so hashing them into a dictionary is wasted time. Where
    // they never do, so is compressing them.
    for (field, array) in schema.fields().iter().zip(first.columns()) {
        let Some(numbers) = array.as_primitive_opt::<Float64Type>() else { continue };
        properties = properties.set_column_dictionary_enabled(field.name().as_str().into(), false);
        if never_repeat(numbers.values()) {
            properties =
                properties.set_column_compression(field.name().as_str().into(), Compression::UNCOMPRESSED);
        }
    }
    // Without Arrow's own schema, other tools see dictionary columns as plain text.
    let options =
        ArrowWriterOptions::new().with_properties(properties.build()).with_skip_arrow_metadata(true);
    let (mut writer, factory) =
        ArrowWriter::try_new_with_options(file, schema.clone(), options)?.into_serialized_writer()?;
    for (index, batch) in batches.filter(|batch| batch.num_rows() > 0).enumerate() {
        // Every type that we write has exactly one leaf, so writers and columns pair up.
        let mut columns =
            factory.create_column_writers(index)?.into_iter().zip(batch.columns()).zip(schema.fields());
        let columns_at_once = (CELLS_AT_ONCE / batch.num_rows()).max(rayon::current_num_threads());
        let mut group = writer.next_row_group()?;
        let mut encoded: Vec<ArrowColumnChunk> = Vec::new();
        while columns.len() > 0 || !encoded.is_empty() {
            // Some columns are encoded while those before them are written, and then their memory is used again.
            let next: Vec<_> = columns.by_ref().take(columns_at_once).collect();
            let (written, next) = rayon::join(
                || encoded.into_iter().try_for_each(|chunk| chunk.append_to_row_group(&mut group)),
                || {
                    next.into_par_iter()
                        .map(|((column, array), field)| encode(column, field, array))
                        .collect::<Result<_, _>>()
                },
            );
            encoded = written.and(next)?;
        }
        group.close()?;
    }
    writer.close().map(drop)
}

fn encode(
    mut column: ArrowColumnWriter,
    field: &Field,
    array: &ArrayRef,
) -> Result<ArrowColumnChunk, ParquetError> {
    compute_leaves(field, array)?.iter().try_for_each(|leaf| column.write(leaf))?;
    column.close()
}

/// Writes a Parquet file of at least one table, each a row group, outside any run. The tables must
/// agree on types, so only the columns that `integers` marks are stored as integers.
pub fn write_parquet(
    file: &mut File,
    tables: impl IntoIterator<Item = Table>,
    integers: &[bool],
) -> io::Result<()> {
    let to_batch = |table: Table| arrays::to_batch_with(&table, |column| integers.get(column) == Some(&true));
    Ok(write(file, tables.into_iter().map(to_batch), &[])?)
}

/// Judged by a sample from all along them.
fn never_repeat(numbers: &[f64]) -> bool {
    const SAMPLE: usize = 256;
    let sample = numbers.iter().step_by((numbers.len() / SAMPLE).max(1)).take(SAMPLE);
    10 * sample.map(|number| number.to_bits()).collect::<HashSet<_>>().len() > 9 * SAMPLE
}

/// The records of one file, in a run folder or out of it.
pub fn read_records<R: Record>(path: &Path) -> Result<Vec<R>> {
    let reader = Reader::open(path)?;
    let mut records = Vec::new();
    // Each row group is a batch of its own, since a batch holds at most 2 GiB of text or bytes in a column.
    for group in 0..reader.metadata.metadata().num_row_groups() {
        let batch = reader.read(Some(group), |_| true)?;
        records.extend(R::from_batch(&batch).map_err(|cause| Error::damaged(path, cause))?);
    }
    if reader.format == 1 {
        records.iter_mut().for_each(R::upgrade_from_format_1);
    }
    Ok(records)
}

/// The names of the columns of a file that bakeoff wrote.
pub fn column_names(path: &Path) -> Result<Vec<String>> {
    Ok(Reader::open(path)?.metadata.schema().fields().iter().map(|field| field.name().clone()).collect())
}

/// The columns that `wanted` accepts, as one batch. Text arrives as `Dictionary(Int32, Utf8)`, which spares a
/// copy of each repeated value.
pub(crate) fn read_columns(path: &Path, wanted: impl Fn(&str) -> bool) -> Result<RecordBatch> {
    let mut reader = Reader::open(path)?;
    let options = ArrowReaderOptions::new().with_schema(Arc::new(with_coded_text(reader.metadata.schema())));
    reader.metadata = ArrowReaderMetadata::try_new(reader.metadata.metadata().clone(), options)
        .map_err(|cause| Error::damaged(path, cause))?;
    reader.read(None, wanted)
}

/// A file that bakeoff wrote, in a format that this version reads.
struct Reader<'a> {
    path: &'a Path,
    file: File,
    metadata: ArrowReaderMetadata,
    format: u32,
}

impl<'a> Reader<'a> {
    fn open(path: &'a Path) -> Result<Self> {
        let file = File::open(path).map_err(|cause| Error::damaged(path, cause))?;
        let metadata = ArrowReaderMetadata::load(&file, ArrowReaderOptions::new())
            .map_err(|cause| Error::damaged(path, cause))?;
        Ok(Self { format: format_of(path, &metadata)?, path, file, metadata })
    }

    /// One row group, or else all, as one batch.
    fn read(&self, group: Option<usize>, wanted: impl Fn(&str) -> bool) -> Result<RecordBatch> {
        let fields = self.metadata.schema().fields().iter().enumerate();
        let roots: Vec<_> =
            fields.filter(|(_, field)| wanted(field.name())).map(|(index, _)| index).collect();
        let attempt = || -> Result<RecordBatch, ParquetError> {
            let schema = Arc::new(self.metadata.schema().project(&roots)?);
            let mut builder = ParquetRecordBatchReaderBuilder::new_with_metadata(
                self.file.try_clone()?,
                self.metadata.clone(),
            )
            .with_projection(ProjectionMask::roots(self.metadata.parquet_schema(), roots))
            .with_batch_size(self.metadata.metadata().file_metadata().num_rows().max(1) as usize);
            if let Some(group) = group {
                builder = builder.with_row_groups(vec![group]);
            }
            Ok(builder.build()?.next().unwrap_or_else(|| Ok(RecordBatch::new_empty(schema)))?)
        };
        attempt().map_err(|cause| Error::damaged(self.path, cause))
    }
}

fn with_coded_text(schema: &Schema) -> Schema {
    let coded = DataType::Dictionary(Box::new(DataType::Int32), Box::new(DataType::Utf8));
    let recode = |field: &Field| match field.data_type() {
        DataType::Utf8 => field.clone().with_data_type(coded.clone()),
        _ => field.clone(),
    };
    Schema::new(schema.fields().iter().map(|field| recode(field)).collect::<Vec<_>>())
}

fn format_of(path: &Path, metadata: &ArrowReaderMetadata) -> Result<u32> {
    match metadata.schema().metadata().get(FORMAT_KEY).and_then(|version| version.parse::<u32>().ok()) {
        Some(version) if version <= FORMAT_VERSION => Ok(version),
        Some(version) => Err(Error::input(format!(
            "{} has format {version}, and this bakeoff reads up to format {FORMAT_VERSION}; install a newer bakeoff",
            path.display()
        ))),
        None => Err(Error::damaged(path, "bakeoff did not write it")),
    }
}
