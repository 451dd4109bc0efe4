//! Training in shards. Each shard adds parts and a manifest of its own, and touches nothing else.
//! Once all are there, the train stage runs as usual, and finds the parts finished.

use crate::Folder;
use std::collections::{BTreeSet, HashSet};

use error::{Error, Result};
use pipeline::Stage;

const FOLDER: &str = "provenance/shards";

/// One of several processes that train a run at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shard {
    /// From 1.
    number: usize,
    count: usize,
}

impl std::str::FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const MAX_SHARDS: usize = 100_000;
        let shard = text.split_once('/').and_then(|(number, count)| {
            Some(Self { number: number.parse().ok()?, count: count.parse().ok()? })
        });
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.number) && shard.count <= MAX_SHARDS)
            .ok_or_else(|| format!("write I/N, with I from 1 to N and N at most {MAX_SHARDS}"))
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl Shard {
    /// Parts are numbered from 0, and dealt out in turn.
    pub fn owns(self, part: usize) -> bool {
        part % self.count + 1 == self.number
    }

    /// The shard in a file's name.
    pub(crate) fn file_stem(self) -> String {
        format!("{}-of-{}", self.number, self.count)
    }

    fn of_manifest(path: &str) -> Option<Self> {
        path.rsplit('/').next()?.strip_suffix(".parquet")?.replace("-of-", "/").parse().ok()
    }
}

impl Folder {
    /// Whether train was run in shards with these settings, all of which have finished. If only some have,
    /// the error names the others.
    pub fn has_all_shards(&self) -> Result<bool> {
        let manifests = self.ledger.files(&self.shard_folder());
        let found: HashSet<Shard> = manifests.iter().filter_map(|path| Shard::of_manifest(path)).collect();
        let missing_of = |count: usize| {
            let all = (1..=count).map(|number| Shard { number, count });
            all.filter(|shard| !found.contains(shard)).map(|shard| shard.to_string()).collect::<Vec<_>>()
        };
        let counts: BTreeSet<usize> = found.iter().map(|shard| shard.count).collect();
        match counts.into_iter().map(missing_of).min_by_key(Vec::len) {
            None => Ok(false),
            Some(missing) if missing.is_empty() => Ok(true),
            Some(missing) => Err(Error::input(format!(
                "stage train in {} lacks the shards {}; run `bakeoff train --shard` with each, or `bakeoff train` \
                 for all that is missing",
                self.root().display(),
                missing.join(", ")
            ))),
        }
    }

    pub(crate) fn shard_manifest(&self, shard: Shard) -> String {
        format!("{}/{}.parquet", self.shard_folder(), shard.file_stem())
    }

    /// Once the train stage is finished, its own manifest lists every part.
    pub(crate) fn forget_shards(&self) -> Result<()> {
        self.ledger.remove(FOLDER, |_| false)
    }

    /// The train stage's hash is in the path, so shards of other settings never mix.
    fn shard_folder(&self) -> String {
        format!("{FOLDER}/{}", self.hashes.as_ref().map_or("", |hashes| hashes.of(Stage::Train)))
    }
}
