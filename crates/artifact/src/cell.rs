//! Rows as Rust structs: the mapping between their fields and Arrow columns.

use std::sync::Arc;

use arrow_array::builder::{ListBuilder, PrimitiveBuilder, StringBuilder};
use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type, Int64Type, UInt32Type};
use arrow_array::{
    Array, ArrayRef, BinaryArray, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray,
};

/// One row of a long-form file. `record!` implements it.
pub trait Record: Sized {
    /// The file, or the folder of parts, within the run folder.
    const PATH: &'static str;
    /// The column names, in order.
    const COLUMNS: &'static [&'static str];
    fn to_batch(rows: &[Self]) -> RecordBatch;
    fn from_batch(batch: &RecordBatch) -> Result<Vec<Self>, String>;
}

/// A field's type. Reading gives `None` for a column of another type or with an unexpected null.
pub(crate) trait Cell: Sized + 'static {
    fn to_array<'a>(cells: impl Iterator<Item = Option<&'a Self>>) -> ArrayRef;
    fn from_array(array: &dyn Array) -> Option<Vec<Option<Self>>>;
}

macro_rules! cell {
    ($type:ty, $array:ty, |$cell:ident| $store:expr, |$source:ident| $view:expr, $load:expr) => {
        impl Cell for $type {
            fn to_array<'a>(cells: impl Iterator<Item = Option<&'a Self>>) -> ArrayRef {
                Arc::new(cells.map(|cell| cell.map(|$cell| $store)).collect::<$array>())
            }
            fn from_array($source: &dyn Array) -> Option<Vec<Option<Self>>> {
                Some($view?.iter().map(|cell| cell.and_then($load)).collect())
            }
        }
    };
}

cell!(String, StringArray, |x| x.as_str(), |a| a.as_string_opt::<i32>(), |x| Some(x.to_owned()));
cell!(Vec<u8>, BinaryArray, |x| x.as_slice(), |a| a.as_binary_opt::<i32>(), |x| Some(x.to_vec()));
cell!(bool, BooleanArray, |x| *x, |a| a.as_boolean_opt(), Some);
cell!(f64, Float64Array, |x| *x, |a| a.as_primitive_opt::<Float64Type>(), Some);
cell!(usize, Int64Array, |x| *x as i64, |a| a.as_primitive_opt::<Int64Type>(), |x| x.try_into().ok());

impl Cell for Vec<String> {
    fn to_array<'a>(cells: impl Iterator<Item = Option<&'a Self>>) -> ArrayRef {
        let mut lists = ListBuilder::new(StringBuilder::new());
        cells.for_each(|cell| lists.append_option(cell.map(|list| list.iter().map(Some))));
        Arc::new(lists.finish())
    }

    fn from_array(array: &dyn Array) -> Option<Vec<Option<Self>>> {
        let strings = |list: ArrayRef| String::from_array(&list)?.into_iter().collect();
        Some(array.as_list_opt::<i32>()?.iter().map(|list| list.and_then(strings)).collect())
    }
}

macro_rules! list_cell {
    ($type:ty, $arrow:ty) => {
        impl Cell for Vec<$type> {
            fn to_array<'a>(cells: impl Iterator<Item = Option<&'a Self>>) -> ArrayRef {
                let mut lists = ListBuilder::new(PrimitiveBuilder::<$arrow>::new());
                for cell in cells {
                    lists.values().append_slice(cell.map_or(&[], Vec::as_slice));
                    lists.append(cell.is_some());
                }
                Arc::new(lists.finish())
            }

            fn from_array(array: &dyn Array) -> Option<Vec<Option<Self>>> {
                let numbers = |list: ArrayRef| Some(list.as_primitive_opt::<$arrow>()?.values().to_vec());
                Some(array.as_list_opt::<i32>()?.iter().map(|list| list.and_then(numbers)).collect())
            }
        }
    };
}

list_cell!(u32, UInt32Type);
list_cell!(f32, Float32Type);

impl<T: Cell> Cell for Option<T> {
    fn to_array<'a>(cells: impl Iterator<Item = Option<&'a Self>>) -> ArrayRef {
        T::to_array(cells.map(|cell| cell?.as_ref()))
    }

    fn from_array(array: &dyn Array) -> Option<Vec<Option<Self>>> {
        Some(T::from_array(array)?.into_iter().map(Some).collect())
    }
}

/// A whole column by name.
pub(crate) fn column<T: Cell>(batch: &RecordBatch, name: &str) -> Result<Vec<T>, String> {
    let array = batch.column_by_name(name).ok_or_else(|| format!("it has no column `{name}`"))?;
    T::from_array(array)
        .and_then(|cells| cells.into_iter().collect())
        .ok_or_else(|| format!("its column `{name}` holds values of the wrong type"))
}

/// Columns of equal length as a batch.
pub(crate) fn batch<N: AsRef<str>>(columns: impl IntoIterator<Item = (N, ArrayRef)>) -> RecordBatch {
    RecordBatch::try_from_iter_with_nullable(columns.into_iter().map(|(name, array)| (name, array, true)))
        .expect("columns have equal lengths")
}

/// Declares a struct whose fields are the columns of a file.
macro_rules! record {
    ($($(#[$doc:meta])* $name:ident in $path:literal { $($(#[$about:meta])* $field:ident: $type:ty,)+ })+) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
        pub struct $name { $($(#[$about])* pub $field: $type,)+ }

        impl $crate::Record for $name {
            const PATH: &'static str = $path;
            const COLUMNS: &'static [&'static str] = &[$(stringify!($field)),+];

            fn to_batch(rows: &[Self]) -> arrow_array::RecordBatch {
                use $crate::cell::{Cell, batch};
                batch([$((stringify!($field), <$type>::to_array(rows.iter().map(|row| Some(&row.$field))))),+])
            }

            fn from_batch(batch: &arrow_array::RecordBatch) -> Result<Vec<Self>, String> {
                $(let mut $field = $crate::cell::column::<$type>(batch, stringify!($field))?.into_iter();)+
                Ok(std::iter::from_fn(|| Some(Self { $($field: $field.next()?,)+ })).collect())
            }
        }
    )+};
}
pub(crate) use record;
