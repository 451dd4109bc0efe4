//! The rows of the run folder's files, as Rust structs.
//!
//! A column that a file lacks takes its field's default, so a record can gain a field without breaking the runs
//! of earlier releases.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Field, FieldRef};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_arrow::schema::{SchemaLike, TracingOptions};

/// One row of a long-form file. `record!` implements it.
pub trait Record: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The file, or the folder of parts, within the run folder.
    const PATH: &'static str;

    /// Fills in the fields that format 1 lacked, where their defaults would be wrong.
    fn upgrade_from_format_1(&mut self) {}

    /// The rows as columns.
    fn to_batch(rows: &[Self]) -> RecordBatch;

    /// The rows of a batch, or why its columns do not suit the record.
    fn from_batch(batch: &RecordBatch) -> Result<Vec<Self>, String>;
}

pub(crate) fn to_batch<R: Record>(rows: &[R]) -> RecordBatch {
    let options = TracingOptions::default()
        .enums_without_data_as_strings(true)
        .strings_as_large_utf8(false)
        .sequence_as_large_list(false)
        .bytes_as_large_binary(false);
    let fields = Vec::<FieldRef>::from_type::<R>(options).expect("a record's fields have Arrow types");
    let fields: Vec<FieldRef> = fields.iter().map(|field| portable(field.name(), field)).collect();
    serde_arrow::to_record_batch(&fields, &rows).expect("a record matches its own schema")
}

/// A field in the types that every tool reads: signed counts and plain text.
fn portable(name: &str, field: &Field) -> FieldRef {
    let data_type = match field.data_type() {
        DataType::UInt64 => DataType::Int64,
        DataType::Dictionary(..) => DataType::Utf8,
        DataType::List(item) => DataType::List(portable("item", item)),
        other => other.clone(),
    };
    Arc::new(Field::new(name, data_type, true))
}

/// Declares structs whose fields are the columns of a file.
macro_rules! record {
    ($(
        $(#[$doc:meta])*
        $name:ident in $path:literal $(upgraded by $upgrade:path)? { $($(#[$about:meta])* $field:ident: $type:ty,)+ }
    )+) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default)]
        pub struct $name { $($(#[$about])* pub $field: $type,)+ }

        impl $crate::Record for $name {
            const PATH: &'static str = $path;

            $(fn upgrade_from_format_1(&mut self) { $upgrade(self) })?

            fn to_batch(rows: &[Self]) -> arrow_array::RecordBatch {
                $crate::record::to_batch(rows)
            }

            fn from_batch(batch: &arrow_array::RecordBatch) -> Result<Vec<Self>, String> {
                serde_arrow::from_record_batch(batch).map_err(|cause| cause.to_string())
            }
        }
    )+};
}
pub(crate) use record;

/// Declares enums that are stored as words. The first variant is the default.
macro_rules! words {
    ($(
        $(#[$doc:meta])*
        $name:ident {
            $(#[$first_doc:meta])* $first:ident = $first_word:literal,
            $($(#[$about:meta])* $variant:ident = $word:literal,)*
        }
    )+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $(#[$first_doc])* #[default] #[serde(rename = $first_word)] $first,
            $($(#[$about])* #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            /// The word that stands for it in files and on the page.
            pub fn word(self) -> &'static str {
                match self { Self::$first => $first_word, $(Self::$variant => $word,)* }
            }
        }
    )+};
}
pub(crate) use words;

#[cfg(test)]
mod tests {
    use super::*;

    words! {
        Colour { Red = "red", DeepBlue = "deep-blue", }
    }

    record! {
        Old in "old" { name: String, colour: String, count: usize, }
        New in "new" { name: String, colour: Colour, count: usize, weight: Option<f64>, tags: Vec<String>, }
    }

    #[test]
    fn a_record_can_gain_columns_and_turn_text_into_an_enum() {
        let old = Old::to_batch(&[Old { name: "a".into(), colour: "deep-blue".into(), count: 3 }]);
        let new = New { name: "a".into(), colour: Colour::DeepBlue, count: 3, ..New::default() };
        assert_eq!(New::from_batch(&old).unwrap(), std::slice::from_ref(&new));
        assert_eq!(New::to_batch(&[new]).project(&[0, 1, 2]).unwrap(), old);
        assert_eq!(Colour::DeepBlue.word(), "deep-blue");
    }
}
