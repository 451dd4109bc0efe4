//! Planning a task: which fits it needs, which of them are finished, and how the rest are packed.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use crate::Run;
use artifact::records::{Fit, Status, Task, Variant};
use artifact::{Output, Part, Record, Split, file_name, hash};
use error::{Error, Result};
use learn::{Dataset, Model, Shape};
use progress::Meter;

use crate::job::{Job, LazyDataset, OpenPart, Shared};
use crate::tasks::TaskSetup;
use crate::{Entry, TaskData, variant};

/// A model is skipped, unless the user insists, above this estimate for one task on one core.
const MAX_SECONDS: f64 = 3600.0;
/// A part closes at this estimate, which bounds the work that an interruption loses…
const PART_SECONDS: f64 = 2.0;
/// …or at this many scores, which bounds the memory that it holds.
const PART_SCORES: usize = 1 << 20;
/// A search's estimate is that of its first step, but it visits far slower settings too.
const SEARCH_ALLOWANCE: f64 = 20.0;

pub(crate) struct Planner<'a> {
    pub run: &'a Run<'a>,
    pub output: &'a Output<'a>,
    /// How many parts the tasks so far have. Shards deal parts out by this number.
    pub parts: usize,
    /// How many fits an earlier attempt had finished.
    pub kept: usize,
}

/// A job before it is given to a part.
struct Draft<'a> {
    fits: Vec<(&'a Entry, Fit)>,
    shared: Arc<Shared<'a>>,
    seconds: f64,
    /// See [`Job::may_wait`].
    may_wait: bool,
}

impl<'a> Planner<'a> {
    /// The task's share of the progress bar: estimated microseconds.
    pub fn effort(&self, setup: &TaskSetup) -> u64 {
        let task = &setup.task;
        let shape = Shape { rows: task.rows, columns: task.predictors, classes: task.classes.len() };
        let splits = setup.fits_per_model();
        let runs = |entry: &&Entry| self.reason_to_skip(entry, shape, splits as f64).is_none();
        let seconds = setup.entries.iter().filter(runs).map(|entry| splits as f64 * entry.model.cost(shape));
        1 + (1e6 * seconds.sum::<f64>()) as u64
    }

    /// The jobs that make the task's missing fits: split by split, and the longest first.
    pub fn jobs(&mut self, setup: &'a TaskSetup, progress: &Meter) -> Result<Vec<Job<'a>>> {
        let task = &setup.task;
        let data = TaskData::load(self.run, task, &setup.roles)?;
        let predictors = Arc::from(&data.predictors[..]);
        let mut drafts = self.drafts(setup, data)?;
        if self.run.options.deadline.is_some() {
            order_for_time_limit(&mut drafts);
        }
        let effort_per_second =
            self.effort(setup) as f64 / drafts.iter().map(|draft| draft.seconds).sum::<f64>();
        let finished = self.keep_finished(task, &drafts);
        self.kept += finished.len();
        let mut jobs = Vec::new();
        // Parts are drawn up before the finished fits are taken out, so that all shards agree on them.
        for mut drafts in pack(drafts, task.classes.len(), self.run.options.deadline.is_some()) {
            let is_mine = self.run.options.shard.is_none_or(|shard| shard.owns(self.parts));
            self.parts += 1;
            drafts
                .iter_mut()
                .for_each(|draft| draft.fits.retain(|(_, fit)| is_mine && !finished.contains(&fit.key)));
            let keys: Vec<_> = drafts.iter().flat_map(|draft| &draft.fits).map(|(_, fit)| &fit.key).collect();
            let part = Arc::new(OpenPart {
                part: Part::new(&task.task, &hash(&keys)),
                task,
                predictors: Arc::clone(&predictors),
                results: Mutex::default(),
            });
            for Draft { fits, shared, seconds, may_wait } in drafts {
                let effort = (seconds * effort_per_second) as u64;
                if fits.is_empty() {
                    progress.add_to_total(-(effort as f64));
                } else {
                    jobs.push(Job { fits, shared, part: Arc::clone(&part), effort, may_wait });
                }
            }
        }
        Ok(jobs)
    }

    fn drafts(&self, setup: &'a TaskSetup, data: TaskData) -> Result<Vec<Draft<'a>>> {
        let candidates = self.candidates(setup, &data)?;
        let (data_hash, dataset, names) = (data.hash, Arc::new(data.dataset), Arc::from(data.predictors));
        let mut drafts = Vec::new();
        for variant in &setup.variants {
            let data = Arc::new(self.variant_data(setup, variant, &dataset, Arc::clone(&names)));
            for split in setup.splits_of(variant) {
                let seed = crate::seed_of_split(self.run, &split.scheme, split.repeat, split.fold);
                let fit = fit_on(split, &variant.variant);
                let diagnosed = fit.is_diagnosed(self.run.settings.diagnosed_scheme);
                let sources = (env!("CARGO_PKG_VERSION"), self.run.seed(), &data_hash, variant, diagnosed);
                let split_hash = hash(&(sources, &fit, &split.test, &split.unused));
                let model = |candidate: &Candidate<'a>| candidate.entry.model_in(&split.scheme);
                let share_a_job = |a: &Candidate<'a>, b: &Candidate<'a>| {
                    let same_family = model(a).family() == model(b).family();
                    // Under a time limit each model must be able to finish alone.
                    !diagnosed
                        && self.run.options.deadline.is_none()
                        && (same_family || are_calibrated_together(model(a), model(b)))
                };
                let share_rows = |a: &Candidate<'a>, b: &Candidate<'a>| {
                    model(a).prepares_like(model(b)) && self.run.options.deadline.is_none()
                        || are_calibrated_together(model(a), model(b))
                };
                for alike in grouped(&candidates, share_rows) {
                    let shared = Arc::new(Shared {
                        data: Arc::clone(&data),
                        split: split.clone(),
                        seed,
                        diagnosed,
                        prepared: OnceLock::new(),
                    });
                    let start = drafts.len();
                    drafts.extend(grouped(alike, share_a_job).into_iter().map(|family| {
                        Draft {
                            fits: family
                                .iter()
                                .map(|candidate| (candidate.entry, candidate.fit(&fit, &split_hash)))
                                .collect(),
                            shared: Arc::clone(&shared),
                            seconds: family.iter().map(|candidate| candidate.seconds).sum(),
                            may_wait: false,
                        }
                    }));
                    drafts[start..].sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
                }
            }
        }
        Ok(drafts)
    }

    fn candidates(&self, setup: &'a TaskSetup, data: &TaskData) -> Result<Vec<Candidate<'a>>> {
        let task = &setup.task;
        if self.run.settings.train.threshold.is_some() && task.classes.len() != 2 {
            return Err(Error::input(format!(
                "task `{}` has {} classes, and a threshold needs two; leave it out, or use --cost",
                task.task,
                task.classes.len()
            )));
        }
        let columns = data
            .levels
            .iter()
            .map(|levels| levels.as_ref().map_or(1, |levels| levels.len().min(learn::preprocess::MAX_LEVELS)))
            .sum();
        let splits = setup.fits_per_model() as f64;
        let first = setup.main_splits().next();
        let rows = first.map_or(task.rows, |split| split.train(task.rows + task.external_rows).len());
        let shape = Shape { rows, columns, classes: task.classes.len() };
        let candidate = |entry: &'a Entry| {
            let refuse = |cause| Error::input(format!("task `{}`: {cause}", task.task));
            entry
                .model
                .check_classes(&task.classes)
                .and(entry.model.check_columns(task.predictors))
                .map_err(refuse)?;
            let seconds = entry.model.cost(shape);
            let skipped = self.reason_to_skip(entry, shape, splits);
            if let (Some(reason), None) = (&skipped, &entry.left_out) {
                self.run.note(format_args!("train: {} is skipped on {}: {reason}", entry.name, task.task));
            }
            let hash = hash(&(&entry.name, &entry.model, &skipped));
            Ok(Candidate { entry, hash, seconds: if skipped.is_some() { 0.0 } else { seconds }, skipped })
        };
        setup.entries.iter().map(candidate).collect()
    }

    /// Says why a model must not start, if its estimated time or memory is beyond the limit. Neither limit depends on
    /// the machine, so that all shards agree.
    fn reason_to_skip(&self, entry: &Entry, shape: Shape, splits: f64) -> Option<String> {
        let (model, seconds) = (&entry.model, entry.model.cost(shape) * splits);
        let need = if self.run.settings.train.insist || entry.left_out.is_some() {
            return entry.left_out.clone();
        } else if seconds > MAX_SECONDS {
            format!("about {:.0} hours on one core", (seconds / 3600.0).ceil())
        } else {
            format!(
                "about {:.1} GiB of memory for each thread",
                model.excessive_memory(shape)? / f64::from(1 << 30)
            )
        };
        Some(format!("it would take {need}; --insist runs it anyway"))
    }

    fn variant_data(
        &self,
        setup: &'a TaskSetup,
        variant: &'a Variant,
        data: &Arc<Dataset>,
        names: Arc<[String]>,
    ) -> LazyDataset<'a> {
        let (data, seed) = (Arc::clone(data), self.run.seed());
        let (rows, splits) = (setup.task.rows as u32, setup.splits_of(variant).collect::<Vec<_>>());
        let ignores_labels = self.run.settings.leave_one_group_out;
        LazyLock::new(Box::new(move || {
            // The sets of rows that were balanced on the labels: each test set, and what none of them holds.
            let mut strata: Vec<&[u32]> =
                splits.iter().filter(|_| !ignores_labels).map(|split| &split.test[..]).collect();
            let rest = Split { test: strata.concat(), ..Split::default() }.train(data.labels.len());
            strata.push(&rest[..rest.partition_point(|&row| row < rows)]);
            variant::apply(variant, &data, &names, &strata, seed)
        }))
    }

    /// Keeps the earlier parts that are whole and hold only wanted fits, and returns those fits' keys.
    fn keep_finished(&self, task: &Task, drafts: &[Draft]) -> HashSet<String> {
        let mut finished = HashSet::new();
        if self.run.options.force {
            return finished;
        }
        let wanted: HashSet<_> =
            drafts.iter().flat_map(|draft| &draft.fits).map(|(_, fit)| &fit.key).collect();
        let earlier = self.output.earlier(&format!("{}/{}", Fit::PATH, file_name(&task.task)));
        for part in earlier.iter().filter_map(|path| Part::of(path)) {
            let is_missing = |fit: &Fit| wanted.contains(&fit.key) && !finished.contains(&fit.key);
            if let Some(fits) = self.run.whole_part(&part).filter(|fits| fits.iter().all(is_missing)) {
                finished.extend(fits.into_iter().map(|fit| fit.key));
                self.output.keep_part(&part);
            }
        }
        finished
    }
}

/// The row of a fit on this split, before it has a model or a result.
pub(crate) fn fit_on(split: &Split, variant: &str) -> Fit {
    let (task, scheme) = (split.task.clone(), split.scheme.clone());
    Fit { task, scheme, variant: variant.into(), repeat: split.repeat, fold: split.fold, ..Fit::default() }
}

/// A model as it stands for one task.
struct Candidate<'a> {
    entry: &'a Entry,
    hash: String,
    /// The estimate for one split.
    seconds: f64,
    /// Why it does not run.
    skipped: Option<String>,
}

impl Candidate<'_> {
    fn fit(&self, split: &Fit, split_hash: &str) -> Fit {
        Fit {
            model: self.entry.name.clone(),
            status: if self.skipped.is_some() { Status::Skipped } else { Status::Ok },
            reason: self.skipped.clone(),
            key: hash(&(split_hash, &self.hash)),
            ..split.clone()
        }
    }
}

/// Whether one job fits both models, so that they share their inner folds and an ensemble shares its members. A
/// search is long enough to be a job of its own.
fn are_calibrated_together(a: &Model, b: &Model) -> bool {
    [a, b].iter().all(|model| model.as_calibrated().is_some() && !model.is_tuned())
}

/// Orders the jobs model by model, the quickest first, so that as many as possible finish in time. The baseline and
/// the first other model always run, since a verdict needs them.
fn order_for_time_limit(drafts: &mut [Draft]) {
    let name = |draft: &Draft| draft.fits[0].0.name.clone();
    drafts.sort_by(|a, b| {
        a.seconds.total_cmp(&b.seconds).then_with(|| a.fits[0].0.name.cmp(&b.fits[0].0.name))
    });
    let is_optional =
        |draft: &Draft| draft.fits[0].1.status != Status::Skipped && !draft.fits[0].0.model.is_baseline();
    let quickest = drafts.iter().find(|draft| is_optional(draft)).map(name);
    for draft in drafts {
        draft.may_wait = is_optional(draft) && Some(name(draft)) != quickest;
    }
}

/// The items, in groups of those that are `alike`, in order of first appearance.
fn grouped<'a, T>(items: impl IntoIterator<Item = &'a T>, alike: impl Fn(&T, &T) -> bool) -> Vec<Vec<&'a T>> {
    let mut groups: Vec<Vec<&T>> = Vec::new();
    for item in items {
        match groups.iter_mut().find(|group| alike(group[0], item)) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}

/// Consecutive jobs share a part until it is full. Estimates decide, never the clock, so the same
/// pipeline always writes the same files. Only whole parts are kept for a later command, so under a time limit they go
/// `by_model`.
fn pack(drafts: Vec<Draft>, classes: usize, by_model: bool) -> Vec<Vec<Draft>> {
    let mut parts: Vec<Vec<Draft>> = vec![Vec::new()];
    let (mut seconds, mut scores) = (0.0, 0);
    for draft in drafts {
        let previous = parts.last().and_then(|part| part.last());
        let starts_a_model = previous.is_some_and(|previous| previous.fits[0].0.name != draft.fits[0].0.name);
        if seconds >= PART_SECONDS || scores >= PART_SCORES || by_model && starts_a_model {
            parts.push(Vec::new());
            (seconds, scores) = (0.0, 0);
        }
        let searches = draft.fits.iter().any(|(entry, _)| entry.model.is_tuned());
        seconds += draft.seconds * if searches { SEARCH_ALLOWANCE } else { 1.0 };
        scores += draft.fits.len() * draft.shared.split.test.len() * classes;
        parts.last_mut().expect("there is a part").push(draft);
    }
    parts
}
