//! A job: one family of models on one split.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use std::time::Instant;

use artifact::records::{Fit, Task};
use artifact::{Output, Part, Predictions, Result, Run, Split};
use learn::{Dataset, Inputs, Prediction, Prepared};
use seed::Seed;

use crate::Entry;

/// A variant's data, made when its first job starts.
pub(crate) type LazyDataset<'a> = LazyLock<Arc<Dataset>, Box<dyn FnOnce() -> Arc<Dataset> + Send + 'a>>;

pub(crate) struct Job<'a> {
    /// Each model, and its row of the file of fits. A model that is skipped has its status already.
    pub fits: Vec<(&'a Entry, Fit)>,
    pub shared: Arc<Shared<'a>>,
    pub part: Arc<OpenPart<'a>>,
    /// Its share of the progress bar.
    pub effort: u64,
}

/// What the jobs of one split and one kind of preprocessing have in common. It is made by the first
/// of them and freed with the last.
pub(crate) struct Shared<'a> {
    pub data: Arc<LazyDataset<'a>>,
    pub split: &'a Split,
    pub seed: Seed,
    pub prepared: OnceLock<learn::Result<(Prepared, Inputs)>>,
}

/// A part whose jobs are under way. The last one to finish writes it.
pub(crate) struct OpenPart<'a> {
    pub part: Part,
    pub task: &'a Task,
    pub blocks: Mutex<Vec<Predictions>>,
}

impl Job<'_> {
    pub fn run(self, run: &Run, output: &Output) -> Result<()> {
        let Self { fits, shared, part, .. } = self;
        let (skipped, wanted): (Vec<_>, Vec<_>) =
            fits.into_iter().partition(|(_, fit)| fit.status == Fit::SKIPPED);
        let (entries, fits): (Vec<_>, Vec<_>) = wanted.into_iter().unzip();
        let start = Instant::now();
        let outcomes = shared.predict(&entries, run.options.memory / rayon::current_num_threads());
        let seconds = start.elapsed().as_secs_f64() / entries.len().max(1) as f64;
        let blocks = fits
            .into_iter()
            .zip(outcomes)
            .map(|(fit, outcome)| shared.block(Fit { seconds, ..fit }, outcome));
        let blocks: Vec<_> = blocks
            .chain(skipped.into_iter().map(|(_, fit)| Predictions { fit, ..Predictions::default() }))
            .collect();
        drop(shared);

        part.blocks.lock().expect("no panic holds the part").extend(blocks);
        let Some(OpenPart { part, task, blocks }) = Arc::into_inner(part) else { return Ok(()) };
        let mut blocks = blocks.into_inner().expect("no panic holds the part");
        blocks.sort_by(|a, b| a.fit.address().cmp(&b.fit.address()));
        output.write_part(&part, task, &blocks)
    }
}

impl Shared<'_> {
    fn predict(&self, entries: &[&Entry], memory: usize) -> Vec<learn::Result<Prediction>> {
        let Some(first) = entries.first() else { return Vec::new() };
        let attempt = || {
            let (prepared, test) =
                self.prepared.get_or_init(|| self.prepare(first, memory)).as_ref().map_err(Clone::clone)?;
            let settings: Vec<_> = entries.iter().map(|entry| &entry.model.settings).collect();
            Ok(prepared.fit_and_predict(&settings, test))
        };
        // A bug in one family must not cost the user the results of the others.
        catch_unwind(AssertUnwindSafe(attempt))
            .unwrap_or_else(|_| {
                Err(learn::Error::Unfit("an internal error stopped the fit; please report it".into()))
            })
            .unwrap_or_else(|error| vec![Err(error); entries.len()])
    }

    fn prepare(&self, entry: &Entry, memory: usize) -> learn::Result<(Prepared, Inputs)> {
        let data: &Dataset = &self.data;
        let prepared = entry.model.prepare(data, &self.split.train(data.labels.len()), self.seed, memory)?;
        let test = prepared.preprocessor.apply(data.features.take_rows(&self.split.test));
        Ok((prepared, test))
    }

    fn block(&self, fit: Fit, outcome: learn::Result<Prediction>) -> Predictions {
        let Prediction { scores, predicted, unconverged } = match outcome {
            Ok(prediction) => prediction,
            Err(error) => {
                let fit = Fit { status: Fit::FAILED.into(), reason: Some(error.to_string()), ..fit };
                return Predictions { fit, ..Predictions::default() };
            }
        };
        let rows = self.split.test.clone();
        let status = if unconverged.is_some() { Fit::UNCONVERGED } else { Fit::OK };
        Predictions {
            fit: Fit { status: status.into(), reason: unconverged, test_rows: rows.len(), ..fit },
            truth: rows.iter().map(|&row| self.data.labels[row as usize]).collect(),
            scores: (0..scores.columns()).map(|class| scores.column(class).collect()).collect(),
            rows,
            predicted,
        }
    }
}
