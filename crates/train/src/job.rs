//! A job: one family of models on one split.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use std::time::Instant;

use crate::Run;
use artifact::records::{Fit, Status, Task, Trial};
use artifact::{Output, Part, Predictions, Split};
use error::Result;
use learn::compose::tune::SearchResult;
use learn::compose::{CalibratedFit, CalibratedModel, TrainedCalibrated};
use learn::{Cache, Dataset, Inputs, LearnerModel, Model, Prediction, Prepared};
use seed::Seed;
use stats::metrics::{Design, Metric, Predicted, Scorer};

use crate::{Entry, trials};

/// The reason of a fit that the time limit kept from starting.
pub(crate) const OUT_OF_TIME: &str = "the time limit was reached; the same command goes on from here";

/// A variant's data, made when its first job starts.
pub(crate) type LazyDataset<'a> = LazyLock<Arc<Dataset>, Box<dyn FnOnce() -> Arc<Dataset> + Send + 'a>>;

pub(crate) struct Job<'a> {
    /// Each model, and its row of the file of fits. A model that is skipped has its status already.
    pub fits: Vec<(&'a Entry, Fit)>,
    pub shared: Arc<Shared<'a>>,
    pub part: Arc<OpenPart<'a>>,
    /// Its share of the progress bar.
    pub effort: u64,
    /// Whether it is left for a later command once the time limit is reached.
    pub may_wait: bool,
}

/// What the jobs of one split and one kind of preprocessing have in common. It is made by the first
/// of them and freed with the last.
pub(crate) struct Shared<'a> {
    pub data: Arc<LazyDataset<'a>>,
    pub split: Split,
    pub seed: Seed,
    /// Each model then has a job to itself.
    pub diagnosed: bool,
    pub prepared: OnceLock<learn::Result<(Prepared, Inputs)>>,
}

/// A part whose jobs are under way. The last one to finish writes it.
pub(crate) struct OpenPart<'a> {
    pub part: Part,
    pub task: &'a Task,
    pub predictors: Arc<[String]>,
    pub results: Mutex<Vec<(Predictions, Vec<Trial>)>>,
}

/// What came of one model.
struct Outcome {
    prediction: Prediction,
    /// The search that chose its settings.
    tuned: Option<SearchResult>,
    diagnosis: Option<Diagnosis>,
    /// Set where its part of the job's time is known.
    seconds: Option<f64>,
    threshold: Option<f64>,
}

impl From<Prediction> for Outcome {
    fn from(prediction: Prediction) -> Self {
        Self { prediction, tuned: None, diagnosis: None, seconds: None, threshold: None }
    }
}

#[derive(Clone, Copy)]
struct Diagnosis {
    predict_seconds: f64,
    training_accuracy: f64,
    /// Spent on scoring the training rows, which is no part of the fit.
    own_seconds: f64,
}

impl Job<'_> {
    /// Marks its fits as skipped. Without their keys, they count as missing the next time.
    pub fn leave_for_later(&mut self) {
        for (_, fit) in &mut self.fits {
            (fit.status, fit.reason, fit.key) = (Status::Skipped, Some(OUT_OF_TIME.into()), String::new());
        }
    }

    pub fn run(self, run: &Run, output: &Output) -> Result<()> {
        let Self { fits, shared, part, .. } = self;
        let (skipped, wanted): (Vec<_>, Vec<_>) =
            fits.into_iter().partition(|(_, fit)| fit.status == Status::Skipped);
        let (models, fits): (Vec<_>, Vec<_>) =
            wanted.into_iter().map(|(entry, fit)| (entry.model_in(&fit.scheme), fit)).unzip();
        let start = Instant::now();
        let outcomes = shared.outcomes(&models, run.options.memory / rayon::current_num_threads());
        let seconds = start.elapsed().as_secs_f64() / models.len().max(1) as f64;

        let mut results: Vec<_> = skipped
            .into_iter()
            .map(|(_, fit)| (Predictions { fit, ..Predictions::default() }, Vec::new()))
            .collect();
        for ((fit, model), outcome) in fits.into_iter().zip(&models).zip(outcomes) {
            let tuned = outcome.as_ref().ok().and_then(|outcome| outcome.tuned.as_ref());
            let trials =
                tuned.map(|tuned| trials::records(&fit, tuned, &part.predictors)).unwrap_or_default();
            results
                .push((shared.block(Fit { seconds, ..fit }, model.gives_probabilities(), outcome), trials));
        }
        drop(shared);
        part.results.lock().expect("no panic holds the part").extend(results);
        Arc::into_inner(part).map_or(Ok(()), |part| part.write(output))
    }
}

impl OpenPart<'_> {
    fn write(self, output: &Output) -> Result<()> {
        let mut results = self.results.into_inner().expect("no panic holds the part");
        results.sort_by(|(a, _), (b, _)| a.fit.address().cmp(&b.fit.address()));
        let (blocks, trials): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        output.write_part(&self.part, self.task, &blocks, &trials.concat())
    }
}

impl Shared<'_> {
    fn outcomes(&self, models: &[&Model], memory: usize) -> Vec<learn::Result<Outcome>> {
        let attempt = || match models {
            [] => Ok(Vec::new()),
            // A tuned model prepares like no other, so it has its job to itself.
            [Model::Tuned(model)] => {
                let tuned = model.search(&self.data, &self.training_rows(), self.seed, memory)?;
                let outcome = self.predict(&[&tuned.model], memory)?.remove(0)?;
                Ok(vec![Ok(Outcome { tuned: Some(tuned), ..outcome })])
            }
            [Model::Calibrated(_), ..] => Ok(self.predict_calibrated(
                &models.iter().filter_map(|model| model.as_calibrated()).collect::<Vec<_>>(),
                memory,
            )),
            [Model::Learner(_) | Model::Tuned(_), ..] => self
                .predict(&models.iter().filter_map(|model| model.as_learner()).collect::<Vec<_>>(), memory),
        };
        // A bug in one family must not cost the user the results of the others.
        catch_unwind(AssertUnwindSafe(attempt))
            .unwrap_or_else(|_| {
                progress::checkpoint();
                Err(learn::Error::Unfit("an internal error stopped the fit; please report it".into()))
            })
            .unwrap_or_else(|error| models.iter().map(|_| Err(error.clone())).collect())
    }

    fn predict(&self, models: &[&LearnerModel], memory: usize) -> learn::Result<Vec<learn::Result<Outcome>>> {
        let prepare = || {
            let prepared = models[0].prepare(&self.data, &self.training_rows(), self.seed, memory)?;
            let test = prepared.preprocessor.apply(self.data.features.take_rows(&self.split.test));
            Ok((prepared, test))
        };
        let (prepared, test) = self.prepared.get_or_init(prepare).as_ref().map_err(Clone::clone)?;
        if self.diagnosed {
            return Ok(models.iter().map(|model| diagnose(model, prepared, test)).collect());
        }
        let settings: Vec<_> = models.iter().map(|model| &model.settings).collect();
        Ok(prepared
            .fit_and_predict(&settings, test, &Cache::default())
            .into_iter()
            .map(|prediction| prediction.map(Outcome::from))
            .collect())
    }

    fn predict_calibrated(&self, models: &[&CalibratedModel], memory: usize) -> Vec<learn::Result<Outcome>> {
        let train = self.training_rows();
        let fits = CalibratedModel::fit_together(models, &self.data, &train, self.seed, memory);
        let trained: Vec<_> = fits.iter().flatten().map(|fit| &fit.trained).collect();
        let start = Instant::now();
        let test = self.data.features.take_rows(&self.split.test);
        let mut predictions = TrainedCalibrated::predict_together(&trained, &test).into_iter();
        let predict_seconds = start.elapsed().as_secs_f64() / models.len() as f64;
        let outcome = |fit: learn::Result<CalibratedFit>| {
            let CalibratedFit { trained, search, seconds } = fit?;
            let prediction = predictions.next().expect("each fit has predicted")?;
            let diagnose = || {
                let own = trained.predict(&self.data.features.take_rows(&train))?.predicted;
                let right =
                    own.iter().zip(&train).filter(|&(&class, &row)| class == self.data.labels[row as usize]);
                let training_accuracy = right.count() as f64 / train.len() as f64;
                Ok(Diagnosis { predict_seconds, training_accuracy, own_seconds: 0.0 })
            };
            Ok(Outcome {
                prediction,
                tuned: search,
                diagnosis: self.diagnosed.then(diagnose).transpose()?,
                seconds: Some(seconds + predict_seconds),
                threshold: trained.threshold(),
            })
        };
        fits.into_iter().map(outcome).collect()
    }

    fn training_rows(&self) -> Vec<u32> {
        self.split.train(self.data.labels.len())
    }

    fn block(&self, fit: Fit, probabilities: bool, outcome: learn::Result<Outcome>) -> Predictions {
        let Outcome {
            prediction: Prediction { scores, predicted, unconverged },
            diagnosis,
            seconds,
            threshold,
            ..
        } = match outcome {
            Ok(outcome) => outcome,
            Err(error) => {
                let fit = Fit { status: Status::Failed, reason: Some(error.to_string()), ..fit };
                return Predictions { fit, ..Predictions::default() };
            }
        };
        let rows = self.split.test.clone();
        let truth: Vec<u32> = rows.iter().map(|&row| self.data.labels[row as usize]).collect();
        let scores = (0..scores.columns()).map(|class| scores.column(class).collect()).collect();
        let predicted = Predicted { labels: predicted, scores, probabilities };
        let design = Design::single(self.data.classes.len(), self.data.positive, truth);
        let scorer = Scorer::new(&design, &predicted);
        let [score, log_loss] =
            [default_metric(&self.data), Metric::LOG_LOSS].map(|metric| scorer.value(metric).ok());
        Predictions {
            fit: Fit {
                status: if unconverged.is_some() { Status::Unconverged } else { Status::Ok },
                reason: unconverged,
                threshold,
                seconds: seconds.unwrap_or(fit.seconds)
                    - diagnosis.map_or(0.0, |diagnosis| diagnosis.own_seconds),
                predict_seconds: diagnosis.map(|diagnosis| diagnosis.predict_seconds),
                training_accuracy: diagnosis.map(|diagnosis| diagnosis.training_accuracy),
                score,
                log_loss,
                test_rows: rows.len(),
                ..fit
            },
            truth: design.truth,
            scores: predicted.scores,
            rows,
            predicted: predicted.labels,
        }
    }
}

fn diagnose(model: &LearnerModel, prepared: &Prepared, test: &Inputs) -> learn::Result<Outcome> {
    let (trained, train) = (prepared.fit(&model.settings)?, &prepared.train);
    let timed = |inputs| {
        let start = Instant::now();
        trained.predict_inputs(inputs).map(|prediction| (prediction, start.elapsed().as_secs_f64()))
    };
    let ((prediction, predict_seconds), (own, own_seconds)) = (timed(test)?, timed(&train.inputs)?);
    let right = own
        .predicted
        .iter()
        .zip(&train.labels)
        .filter(|&(&predicted, &label)| predicted == trained.classes()[label as usize]);
    let training_accuracy = right.count() as f64 / train.rows() as f64;
    Ok(Outcome {
        diagnosis: Some(Diagnosis { predict_seconds, training_accuracy, own_seconds }),
        ..prediction.into()
    })
}

fn default_metric(data: &Dataset) -> Metric {
    let mut class_sizes = vec![0; data.classes.len()];
    data.labels.iter().for_each(|&class| class_sizes[class as usize] += 1);
    Metric::default_for(&class_sizes)
}
