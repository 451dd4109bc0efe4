//! Training in shards. Each shard adds parts and a manifest of its own, and touches nothing else.
//! The first later stage joins the manifests, once all are there.

use crate::Run;
use crate::provenance::Written;
use error::{Error, Result};
use pipeline::Stage;

const FOLDER: &str = "provenance/shards";

/// One of several processes that train a run at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// From 1.
    number: usize,
    count: usize,
}

impl std::str::FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const MOST: usize = 100_000;
        let shard = text.split_once('/').and_then(|(number, count)| {
            Some(Self { number: number.parse().ok()?, count: count.parse().ok()? })
        });
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.number) && shard.count <= MOST)
            .ok_or_else(|| format!("write I/N, with I from 1 to N and N at most {MOST}"))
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

    /// The train stage's hash is in the path, so shards of other settings never mix.
    pub(crate) fn manifest(self, hash: &str) -> String {
        format!("{FOLDER}/{hash}/{}-of-{}.parquet", self.number, self.count)
    }

    fn of_manifest(path: &str) -> Option<Self> {
        path.rsplit('/').next()?.strip_suffix(".parquet")?.replace("-of-", "/").parse().ok()
    }
}

impl Run {
    /// Finishes the train stage from its shards, if it was run in shards with these settings.
    pub(crate) fn join_shards(&self, hash: &str) -> Result<()> {
        let found: Vec<_> = self
            .ledger
            .files(&format!("{FOLDER}/{hash}"))
            .iter()
            .filter_map(|path| Shard::of_manifest(path))
            .collect();
        let all = |count| (1..=count).map(move |number| Shard { number, count });
        let missing = |count| {
            all(count)
                .filter(|shard| !found.contains(shard))
                .map(|shard| shard.to_string())
                .collect::<Vec<_>>()
        };
        let mut counts: Vec<_> = found.iter().map(|shard| shard.count).collect();
        counts.sort_unstable();
        counts.dedup();
        let Some((count, missing)) =
            counts.into_iter().map(|count| (count, missing(count))).min_by_key(|(_, missing)| missing.len())
        else {
            return Ok(());
        };
        if !missing.is_empty() {
            return Err(Error::input(format!(
                "stage train in {} lacks the shards {}; run `bakeoff train --shard` with each, or `bakeoff train` for all that is missing",
                self.folder().display(),
                missing.join(", ")
            )));
        }
        self.execute(Stage::Train, |run, output| {
            for shard in all(count) {
                run.read_from::<Written>(&shard.manifest(hash))?
                    .iter()
                    .for_each(|file| output.keep(&file.path));
            }
            Ok(())
        })
    }

    /// Once the train stage is finished, its own manifest lists every part.
    pub(crate) fn forget_shards(&self) -> Result<()> {
        self.ledger.sweep(FOLDER, |_| false)
    }
}
