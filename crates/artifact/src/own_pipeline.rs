//! The `pipeline.toml` that a command made from its flags and left in the run folder.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Run, hash, ledger};
use error::Result;

const NAME: &str = "pipeline.toml";

impl Run {
    /// If the user has edited the last one, their version is kept under another name.
    pub fn write_pipeline(&self) -> Result<()> {
        let is_ours = !self.ledger.files(NAME).is_empty();
        let is_edited = |text: &String| text.split_once('\n').is_none_or(|(_, body)| *text != sealed(body));
        if let Some(edited) =
            fs::read_to_string(self.path(NAME)).ok().filter(|text| is_ours && is_edited(text))
        {
            let copy = format!("pipeline-edited-{}.toml", &hash(&edited)[..8]);
            self.write_text(&copy, &edited)?;
            self.note(format_args!("your edited {NAME} is now {}", self.path(&copy).display()));
        }
        self.write_text(NAME, &sealed(&self.pipeline.to_toml()?))
    }

    /// The run that a pipeline file belongs to, if it is one of the two that a run folder holds.
    pub fn folder_of(pipeline: &Path) -> Option<PathBuf> {
        let parent = pipeline.parent().filter(|_| pipeline.ends_with(NAME))?;
        let folder = if parent.ends_with("provenance") { parent.parent()? } else { parent };
        let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
        folder.join(ledger::PATH).is_file().then(|| folder.into())
    }
}

/// The first line holds a hash of the rest, by which an edit shows.
fn sealed(body: &str) -> String {
    format!(
        "# Made from the command line ({}). Edit it freely, then give it to `bakeoff run`.\n{body}",
        &hash(&body)[..8]
    )
}
