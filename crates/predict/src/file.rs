//! A saved model's file: one row of Parquet, with the model as CBOR beside its checksum.

use std::path::Path;

use artifact::records::ModelFile;
use error::{Error, Result};

use crate::SavedModel;

/// The version of the CBOR. It rises when an older bakeoff would misread a newer model.
pub const FORMAT: usize = 1;

impl SavedModel {
    pub fn to_file(&self) -> Result<ModelFile> {
        let mut cbor = Vec::new();
        ciborium::into_writer(self, &mut cbor).map_err(Error::failed)?;
        let (task, model) = (self.task.clone(), self.model.clone());
        Ok(ModelFile { task, model, format: FORMAT, blake3: checksum(&cbor), cbor })
    }

    pub fn load(path: &Path) -> Result<Self> {
        match &artifact::read_records(path)?[..] {
            [file] => Self::from_file(file, path),
            _ => Err(Error::damaged(path, "it does not hold one model")),
        }
    }

    pub(crate) fn from_file(file: &ModelFile, path: &Path) -> Result<Self> {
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
        ciborium::from_reader(&file.cbor[..]).map_err(|cause| newer(cause.to_string()))
    }
}

fn checksum(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex().to_string()
}
