//! Parquet files, through Apache's own reader.

use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Schema, TimeUnit};
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type;
use parquet::errors::ParquetError;
use rayon::prelude::*;

use super::arrow;
use crate::cells::Cells;
use crate::raw::RawTable;
use crate::{Result, limits, panics};

/// How many rows are decoded at a time.
const BATCH_ROWS: usize = 1 << 16;
/// Columns are decoded in at most this many groups. Each group costs a pass over the whole schema.
const MAX_GROUPS: usize = 32;

/// Reads a Parquet file.
pub fn read(bytes: &Bytes) -> Result<RawTable> {
    let metadata =
        panics::catch(|| load_metadata(bytes).map_err(|cause| cause.to_string())).map_err(|cause| {
            format!("the Parquet file cannot be read: its footer is damaged ({cause}); write it again")
        })?;
    let schema = metadata.schema();
    let groups = metadata.metadata().row_groups().iter();
    let rows = groups.fold(0, |rows: usize, group| rows.saturating_add(group.num_rows() as usize));
    limits::check(rows, schema.fields().len())?;

    let decode = |columns: &[usize]| panics::catch(|| decode(bytes, &metadata, columns, rows));
    let decode_or_blame = |columns: &[usize]| {
        decode(columns).map_err(|cause| {
            let culprit = columns.iter().find(|&&column| decode(&[column]).is_err()).unwrap_or(&columns[0]);
            let name = schema.field(*culprit).name();
            format!("the Parquet file cannot be read: column `{name}` is damaged ({cause}); write it again")
        })
    };
    let usable = arrow::usable_columns(schema)?;
    let groups: Vec<_> =
        usable.par_chunks(usable.len().div_ceil(MAX_GROUPS).max(1)).map(decode_or_blame).collect();
    let groups = groups.into_iter().collect::<Result<Vec<_>>>()?;
    Ok(arrow::to_table(schema, groups.into_iter().flatten().collect()))
}

/// Reads the footer. Spark's old INT96 timestamps are asked for in microseconds: nanoseconds end in 2262.
fn load_metadata(bytes: &Bytes) -> Result<ArrowReaderMetadata, ParquetError> {
    // R's nanoparquet writes an Arrow schema that this reader refuses. Parquet's own schema is enough.
    let metadata = ArrowReaderMetadata::load(bytes, ArrowReaderOptions::new()).or_else(|_| {
        ArrowReaderMetadata::load(bytes, ArrowReaderOptions::new().with_skip_arrow_metadata(true))
    })?;
    let roots = metadata.parquet_schema().root_schema().get_fields();
    let is_int96 =
        |index: usize| roots[index].is_primitive() && roots[index].get_physical_type() == Type::INT96;
    if !(0..roots.len()).any(is_int96) {
        return Ok(metadata);
    }
    let retype = |(index, field): (usize, &FieldRef)| match is_int96(index) {
        true => {
            Arc::new(field.as_ref().clone().with_data_type(DataType::Timestamp(TimeUnit::Microsecond, None)))
        }
        false => Arc::clone(field),
    };
    let fields: Vec<_> = metadata.schema().fields().iter().enumerate().map(retype).collect();
    let schema = Schema::new_with_metadata(fields, metadata.schema().metadata().clone());
    ArrowReaderMetadata::try_new(
        metadata.metadata().clone(),
        ArrowReaderOptions::new().with_schema(Arc::new(schema)),
    )
}

/// Decodes some columns, each of which must have `rows` rows.
fn decode(
    bytes: &Bytes,
    metadata: &ArrowReaderMetadata,
    columns: &[usize],
    rows: usize,
) -> Result<Vec<Cells>> {
    let batches = ParquetRecordBatchReaderBuilder::new_with_metadata(bytes.clone(), metadata.clone())
        .with_projection(ProjectionMask::roots(metadata.parquet_schema(), columns.iter().copied()))
        .with_batch_size(BATCH_ROWS)
        .build()
        .map_err(|cause| cause.to_string())?;
    let mut parts: Vec<Vec<Cells>> = columns.iter().map(|_| Vec::new()).collect();
    let mut decoded = 0;
    for batch in batches {
        let batch = batch.map_err(|cause| cause.to_string())?;
        decoded += batch.num_rows();
        if decoded > rows {
            break;
        }
        for (parts, array) in parts.iter_mut().zip(batch.columns()) {
            parts.push(arrow::cells(array).ok_or("it does not have the type that the footer gives")?);
        }
    }
    if decoded != rows {
        return Err(format!("it does not have the {rows} rows that the footer gives"));
    }
    Ok(parts.into_iter().map(Cells::concat).collect())
}
