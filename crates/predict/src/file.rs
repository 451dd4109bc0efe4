//! A saved model's file: Parquet, with the model as CBOR beside its checksum.

use std::path::Path;

use artifact::records::ModelFile;
use error::{Error, Result};

use crate::SavedModel;
use crate::format_1::Format1Inputs;

/// The version of the CBOR. It rises when an older bakeoff would misread a newer model.
pub const FORMAT: usize = 2;

/// A cell of Parquet holds less than 2 GiB, so a larger model goes on in further rows.
const BYTES_IN_A_ROW: usize = 1 << 28;

impl SavedModel {
    /// The rows of the model's file.
    pub fn to_file(&self) -> Result<Vec<ModelFile>> {
        self.to_rows(BYTES_IN_A_ROW)
    }

    pub(crate) fn to_rows(&self, bytes_in_a_row: usize) -> Result<Vec<ModelFile>> {
        let mut cbor = Vec::new();
        ciborium::into_writer(self, &mut cbor).map_err(Error::failed)?;
        let (task, model) = (self.task.clone(), self.model.clone());
        let header = ModelFile { task, model, format: FORMAT, blake3: checksum(&cbor), cbor: Vec::new() };
        Ok(cbor
            .chunks(bytes_in_a_row)
            .map(|piece| ModelFile { cbor: piece.into(), ..header.clone() })
            .collect())
    }

    /// Reads a model's file.
    pub fn load(path: &Path) -> Result<Self> {
        Self::from_file(artifact::read_records(path)?, path)
    }

    pub(crate) fn from_file(rows: Vec<ModelFile>, path: &Path) -> Result<Self> {
        let joined = rows.into_iter().reduce(|mut file, row| {
            file.cbor.extend(row.cbor);
            file
        });
        let file = joined.filter(|file| !file.cbor.is_empty()).ok_or_else(|| {
            Error::input(format!(
                "{} holds no model; name a run folder, or a file in its refit/models",
                path.display()
            ))
        })?;
        let newer = |sign: String| {
            Error::input(format!("{} comes from a newer bakeoff ({sign}); install that one", path.display()))
        };
        if file.format > FORMAT {
            return Err(newer(format!(
                "its model has format {}, and this one reads up to {FORMAT}",
                file.format
            )));
        }
        if checksum(&file.cbor) != file.blake3 {
            return Err(Error::damaged(path, "the model is damaged: it does not match its checksum"));
        }
        // The bytes are as they were written, so what is not understood is a family or a field that came later.
        let not_understood = |cause: ciborium::de::Error<_>| newer(cause.to_string());
        let mut model: Self = ciborium::from_reader(&file.cbor[..]).map_err(not_understood)?;
        if file.format == 1 {
            let inputs: Format1Inputs = ciborium::from_reader(&file.cbor[..]).map_err(not_understood)?;
            model.columns = inputs.into_schema();
            model.read_rows_as_format_1();
        }
        Ok(model)
    }
}

fn checksum(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex().to_string()
}
