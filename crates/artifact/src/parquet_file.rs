//! Arrow batches to and from a Parquet file.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_schema::{DataType, Field, Schema};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::arrow_writer::{ArrowWriterOptions, compute_leaves};
use parquet::arrow::{ArrowWriter, ProjectionMask};
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use rayon::prelude::*;

use error::{Error, Result};

/// The version of the run folder's files. It rises when an older reader would misread them.
pub const FORMAT_VERSION: u32 = 1;
const FORMAT_KEY: &str = "bakeoff.format";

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
        let chunks = (factory.create_column_writers(index)?, batch.columns(), &schema.fields()[..])
            .into_par_iter()
            .map(|(mut column, array, field)| {
                compute_leaves(field, array)?.iter().try_for_each(|leaf| column.write(leaf))?;
                column.close()
            })
            .collect::<Result<Vec<_>, _>>()?;
        let mut group = writer.next_row_group()?;
        chunks.into_iter().try_for_each(|chunk| chunk.append_to_row_group(&mut group))?;
        group.close()?;
    }
    writer.close().map(drop)
}

/// Judged by a sample from all along them.
fn never_repeat(numbers: &[f64]) -> bool {
    const SAMPLE: usize = 256;
    let sample = numbers.iter().step_by((numbers.len() / SAMPLE).max(1)).take(SAMPLE);
    10 * sample.map(|number| number.to_bits()).collect::<HashSet<_>>().len() > 9 * SAMPLE
}

/// How text columns arrive.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Text {
    Plain,
    /// As `Dictionary(Int32, Utf8)`, which spares a copy of each repeated value.
    Coded,
}

/// Reads the columns that `wanted` accepts, as one batch.
pub(crate) fn read(path: &Path, text: Text, wanted: impl Fn(&str) -> bool) -> Result<RecordBatch> {
    let damaged = |cause: ParquetError| Error::damaged(path, cause);
    let file = File::open(path).map_err(|cause| Error::damaged(path, cause))?;
    let mut metadata = ArrowReaderMetadata::load(&file, ArrowReaderOptions::new()).map_err(damaged)?;
    check_format(path, &metadata)?;
    if text == Text::Coded {
        let options = ArrowReaderOptions::new().with_schema(Arc::new(with_coded_text(metadata.schema())));
        metadata = ArrowReaderMetadata::try_new(metadata.metadata().clone(), options).map_err(damaged)?;
    }
    let rows = metadata.metadata().file_metadata().num_rows().max(1) as usize;
    let fields = metadata.schema().fields().iter().enumerate();
    let roots: Vec<_> = fields.filter(|(_, field)| wanted(field.name())).map(|(index, _)| index).collect();
    let empty = metadata.schema().project(&roots).map_err(|cause| Error::damaged(path, cause))?;
    let mask = ProjectionMask::roots(metadata.parquet_schema(), roots);
    let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(file, metadata);
    let batch = builder.with_projection(mask).with_batch_size(rows).build().map_err(damaged)?.next();
    batch
        .unwrap_or_else(|| Ok(RecordBatch::new_empty(Arc::new(empty))))
        .map_err(|cause| Error::damaged(path, cause))
}

fn with_coded_text(schema: &Schema) -> Schema {
    let coded = DataType::Dictionary(Box::new(DataType::Int32), Box::new(DataType::Utf8));
    let recode = |field: &Field| match field.data_type() {
        DataType::Utf8 => field.clone().with_data_type(coded.clone()),
        _ => field.clone(),
    };
    Schema::new(schema.fields().iter().map(|field| recode(field)).collect::<Vec<_>>())
}

fn check_format(path: &Path, metadata: &ArrowReaderMetadata) -> Result<()> {
    match metadata.schema().metadata().get(FORMAT_KEY).and_then(|version| version.parse::<u32>().ok()) {
        Some(version) if version <= FORMAT_VERSION => Ok(()),
        Some(version) => Err(Error::input(format!(
            "{} has format {version}, and this bakeoff reads up to format {FORMAT_VERSION}; install a newer bakeoff",
            path.display()
        ))),
        None => Err(Error::damaged(path, "bakeoff did not write it")),
    }
}
