//! A task's verdict and leaderboard.

pub(crate) mod wording;

use artifact::EXTERNAL;
use artifact::records::{self, SchemeScore, Standing};
use error::{Error, Result};
use stats::metrics::Metric;
use stats::selection::{Contest, Entry, Verdict};

use self::wording::{Facts, Figure};
use crate::scores::{Estimate, Scoreboard};

/// How many of the best models get calibration curves and subgroups.
const LEADING: usize = 5;

/// What the kind of task adds to the verdict's sentences.
#[derive(Clone, Copy)]
pub(crate) struct Setting {
    /// What the estimate is about: "new rows".
    pub new_units: &'static str,
    /// What the baseline does.
    pub guessing: &'static str,
    /// Whether each fold takes rows of only one class out of training, which lowers the baseline's score.
    pub baseline_may_be_low: bool,
    pub permutations: Option<Permutations>,
}

/// The whole search against shuffled labels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Permutations {
    pub shuffles: usize,
    /// The shuffles on which the search did at least as well.
    pub as_good: usize,
    /// Whether guessing scores about the same on the shuffles as on the true labels.
    pub is_fair: bool,
}

impl Permutations {
    /// The true labels count as one of the shuffles, so that p is never 0 (Phipson and Smyth 2010).
    pub fn p(self) -> Option<f64> {
        self.is_fair.then(|| (self.as_good + 1) as f64 / (self.shuffles + 1) as f64)
    }
}

/// The verdict on one task, with models named by their indices on the scoreboard.
pub(crate) struct Judgement<'a> {
    board: &'a Scoreboard<'a>,
    metric: Metric,
    alpha: f64,
    verdict: Verdict,
}

impl<'a> Judgement<'a> {
    /// Judges the models that have an entry.
    pub fn new(
        board: &'a Scoreboard,
        entries: &[Option<Entry>],
        contest: &Contest,
        metric: Metric,
        alpha: f64,
    ) -> Result<Self> {
        let mut entered: Vec<_> =
            entries.iter().enumerate().filter_map(|(model, entry)| Some((model, entry.as_ref()?))).collect();
        // Equal scores keep this order, so the simpler model leads.
        entered.sort_by_key(|&(model, _)| board.models[model].training.model.complexity);
        let (models, entries): (Vec<_>, Vec<_>) = entered.into_iter().unzip();
        let baseline = models.iter().position(|&model| board.models[model].training.model.is_baseline());
        if let Some(error) = nothing_to_rank(board, &models, metric) {
            return Err(error);
        }
        let mut verdict = contest.verdict(&entries, baseline, alpha);
        verdict.order.iter_mut().chain(&mut verdict.tied).for_each(|entry| *entry = models[*entry]);
        Ok(Self { board, metric, alpha, verdict })
    }

    fn model(&self, index: usize) -> &records::Model {
        self.board.models[index].training.model
    }

    /// The best few models, the simplest that ties, and the best that gives probabilities.
    pub fn leading(&self) -> Vec<usize> {
        let learners =
            || self.verdict.order.iter().copied().filter(|&model| !self.model(model).is_baseline());
        let calibrated = learners().find(|&model| self.model(model).probabilities);
        learners().take(LEADING).chain([self.best(), self.simplest()]).chain(calibrated).collect()
    }

    pub fn leaderboard(&self) -> Vec<Standing> {
        let board = self.board;
        let confidence = board.units.confidence(self.alpha);
        let ranked = self.verdict.order.iter().zip(1..).map(|(&model, rank)| (model, Some(rank)));
        let unranked = (0..board.models.len()).filter(|model| !self.verdict.order.contains(model));
        let standing = |(index, rank): (usize, Option<usize>)| {
            let training = board.models[index].training;
            let Estimate { value, low, high } =
                Estimate::new(&confidence, self.metric, board.score(index, self.metric));
            let undefined = board.why_undefined(index, self.metric).map(|reason| reason.to_string());
            Standing {
                task: board.task.task.clone(),
                model: training.model.model.clone(),
                role: training.model.role,
                rank,
                value,
                low,
                high,
                tied: self.verdict.tied.contains(&index),
                status: training.status,
                reason: undefined.or_else(|| training.reason.clone()),
                seconds: training.seconds,
            }
        };
        ranked.chain(unranked.map(|model| (model, None))).map(standing).collect()
    }

    pub fn record(&self, schemes: &[SchemeScore], setting: Setting) -> records::Verdict {
        let (board, verdict) = (self.board, &self.verdict);
        let best = board.name(self.best());
        let is_external = |score: &&SchemeScore| {
            score.scheme == EXTERNAL && score.model == best && score.metric == self.metric.name
        };
        let external = schemes.iter().find(is_external).and_then(|score| {
            Some(Figure { value: score.value?, interval: score.low.zip(score.high).map(Into::into) })
        });
        let baseline = verdict.order.iter().copied().find(|&model| self.model(model).is_baseline());
        let chance = baseline.and_then(|model| Some(board.score(model, self.metric)?.value));
        let is_unranked =
            |&model: &usize| !verdict.order.contains(&model) && !self.model(model).is_baseline();
        let facts = Facts {
            metric: self.metric,
            best,
            best_is_baseline: baseline == Some(self.best()),
            estimate: Figure { value: verdict.estimate, interval: verdict.interval },
            setting,
            chance,
            beats_chance: verdict.beats_chance,
            rivals: verdict.order.len() - 1,
            tied: verdict.tied.len() - 1,
            simplest: board.name(self.simplest()),
            unranked: (0..board.models.len()).filter(is_unranked).count(),
            ranks_well: self.ranks_well(),
            external,
        };
        records::Verdict {
            task: board.task.task.clone(),
            metric: self.metric.name.into(),
            best: best.into(),
            estimate: Some(verdict.estimate),
            low: verdict.interval.map(|[low, _]| low),
            high: verdict.interval.map(|[_, high]| high),
            beats_chance: verdict.beats_chance,
            tied: verdict.tied.iter().map(|&model| board.name(model).into()).collect(),
            chance,
            simplest: facts.simplest.into(),
            permutation_p: setting.permutations.and_then(Permutations::p),
            text: facts.text(),
        }
    }

    fn best(&self) -> usize {
        self.verdict.order[0]
    }

    /// Among equally simple models, the one with the best score.
    fn simplest(&self) -> usize {
        let tied = self.verdict.tied.iter().copied();
        tied.min_by_key(|&model| self.model(model).complexity).unwrap_or(self.best())
    }

    /// Where nothing beats guessing, the model with the best AUC, if that is clearly above a half. This is
    /// a second look at the data, so it gets a tenth of the run's level, shared among the models.
    fn ranks_well(&self) -> Option<(&str, f64)> {
        if self.verdict.beats_chance || self.metric == Metric::AUC {
            return None;
        }
        let models = self.board.models.len();
        let auc = |model: usize| Some((model, self.board.score(model, Metric::AUC)?));
        let (model, auc) = (0..models).filter_map(auc).max_by(|a, b| a.1.value.total_cmp(&b.1.value))?;
        let confidence = self.board.units.confidence(self.alpha / 10.0 / models as f64);
        (confidence.interval(Metric::AUC, auc)?[0] > 0.5).then(|| (self.board.name(model), auc.value))
    }
}

/// A verdict needs a score, and the baseline's is not enough if the metric has shut every learner out.
fn nothing_to_rank(board: &Scoreboard, entered: &[usize], metric: Metric) -> Option<Error> {
    if entered.iter().any(|&model| !board.models[model].training.model.is_baseline()) {
        return None;
    }
    let (task, label) = (&board.task.task, metric.label);
    match (0..board.models.len()).filter_map(|model| board.why_undefined(model, metric)).next_back() {
        Some(reason) => Some(Error::input(format!(
            "{label} cannot rank the models of task `{task}`, because {reason}; choose another --metric, or other --models"
        ))),
        None => entered.is_empty().then(|| Error::failed(format!("every model failed on task `{task}`"))),
    }
}
