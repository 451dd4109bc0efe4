//! A task's verdict and leaderboard.

use artifact::records::{self, SchemeScore, Standing};
use artifact::{EXTERNAL, MAJORITY};
use error::{Error, Result};
use stats::metrics::Metric;
use stats::selection::{Contest, Verdict};

use crate::out_of_fold::OutOfFold;
use crate::permutations::Permutations;
use crate::scores::{Card, columns};
use crate::wording::{Facts, Figure};

/// How many of the best models get calibration curves and subgroups.
const LEADING: usize = 5;

/// The verdict on one task, with models named by their places in `main.models`.
pub(crate) struct Outcome<'a> {
    main: &'a OutOfFold<'a>,
    cards: &'a [Option<Card>],
    metric: Metric,
    alpha: f64,
    verdict: Verdict,
}

impl<'a> Outcome<'a> {
    pub fn new(
        main: &'a OutOfFold,
        cards: &'a [Option<Card>],
        contest: &Contest,
        metric: Metric,
        alpha: f64,
    ) -> Result<Self> {
        let entry = |model: usize| Some((model, cards[model].as_ref()?.entry.as_ref().ok()?));
        let mut entered: Vec<_> = (0..cards.len()).filter_map(entry).collect();
        // Equal scores keep this order, so the simpler model leads.
        entered.sort_by_key(|&(model, _)| main.models[model].model.complexity);
        let (models, entries): (Vec<_>, Vec<_>) = entered.into_iter().unzip();
        let baseline = models.iter().position(|&model| main.name(model) == MAJORITY);
        if let Some(error) = nothing_to_rank(main, cards, &models, metric) {
            return Err(error);
        }
        let mut verdict = contest.verdict(&entries, baseline, alpha);
        verdict.order.iter_mut().chain(&mut verdict.tied).for_each(|entry| *entry = models[*entry]);
        Ok(Self { main, cards, metric, alpha, verdict })
    }

    /// The best few models, the simplest that ties, and the best that gives probabilities.
    pub fn leading(&self) -> Vec<usize> {
        let learners =
            || self.verdict.order.iter().copied().filter(|&model| self.main.name(model) != MAJORITY);
        let calibrated = learners().find(|&model| self.main.models[model].model.probabilities);
        learners().take(LEADING).chain([self.best(), self.simplest()]).chain(calibrated).collect()
    }

    pub fn leaderboard(&self) -> Vec<Standing> {
        let confidence = self.main.design.confidence(self.alpha);
        let ranked = self.verdict.order.iter().zip(1..).map(|(&model, rank)| (model, Some(rank)));
        let unranked = (0..self.cards.len()).filter(|model| !self.verdict.order.contains(model));
        let standing = |(place, rank): (usize, Option<usize>)| {
            let model = &self.main.models[place];
            let score = self.cards[place].as_ref().map(|card| card.score(self.metric));
            let [value, low, high] = columns(&confidence, self.metric, score.and_then(|score| score.ok()));
            let undefined = score.and_then(|score| score.err()).map(|reason| reason.to_string());
            Standing {
                task: self.main.task.task.clone(),
                model: model.model.model.clone(),
                rank,
                value,
                low,
                high,
                tied: self.verdict.tied.contains(&place),
                status: model.status.clone(),
                reason: undefined.or_else(|| model.reason.clone()),
                seconds: model.seconds,
            }
        };
        ranked.chain(unranked.map(|model| (model, None))).map(standing).collect()
    }

    pub fn record(&self, schemes: &[SchemeScore], permutations: Option<Permutations>) -> records::Verdict {
        let (main, verdict) = (self.main, &self.verdict);
        let best = main.name(self.best());
        let is_external = |score: &&SchemeScore| {
            score.scheme == EXTERNAL && score.model == best && score.metric == self.metric.name
        };
        let external = schemes.iter().find(is_external).and_then(|score| {
            Some(Figure { value: score.value?, interval: score.low.zip(score.high).map(Into::into) })
        });
        let baseline = verdict.order.iter().copied().find(|&model| main.name(model) == MAJORITY);
        let chance =
            baseline.and_then(|model| Some(self.cards[model].as_ref()?.score(self.metric).ok()?.value));
        let is_unranked = |&model: &usize| !verdict.order.contains(&model) && main.name(model) != MAJORITY;
        let facts = Facts {
            metric: self.metric,
            best,
            estimate: Figure { value: verdict.estimate, interval: verdict.interval },
            has_subjects: main.task.group.as_ref().is_some_and(|group| group != records::Task::COPY_OF),
            chance,
            folds_mix_classes: main.design.folds_mix_classes(),
            beats_chance: verdict.beats_chance,
            rivals: verdict.order.len() - 1,
            tied: verdict.tied.len() - 1,
            simplest: main.name(self.simplest()),
            unranked: (0..self.cards.len()).filter(is_unranked).count(),
            ranks_well: self.ranks_well(),
            external,
            permutations,
        };
        records::Verdict {
            task: main.task.task.clone(),
            metric: self.metric.name.into(),
            best: best.into(),
            estimate: Some(verdict.estimate),
            low: verdict.interval.map(|[low, _]| low),
            high: verdict.interval.map(|[_, high]| high),
            beats_chance: verdict.beats_chance,
            tied: verdict.tied.iter().map(|&model| main.name(model).into()).collect(),
            chance,
            simplest: facts.simplest.into(),
            permutation_p: permutations.and_then(Permutations::p),
            text: facts.text(),
        }
    }

    fn best(&self) -> usize {
        self.verdict.order[0]
    }

    /// Among equally simple models, the one with the best score.
    fn simplest(&self) -> usize {
        let tied = self.verdict.tied.iter().copied();
        tied.min_by_key(|&model| self.main.models[model].model.complexity).unwrap_or(self.best())
    }

    /// Where nothing beats guessing, the model with the best AUC, if that is clearly above a half. This is
    /// a second look at the data, so it gets a tenth of the run's level, shared among the models.
    fn ranks_well(&self) -> Option<(&str, f64)> {
        if self.verdict.beats_chance || self.metric == Metric::AUC {
            return None;
        }
        let auc = |model: usize| Some((model, self.cards[model].as_ref()?.score(Metric::AUC).ok()?));
        let (model, auc) =
            (0..self.cards.len()).filter_map(auc).max_by(|a, b| a.1.value.total_cmp(&b.1.value))?;
        let confidence = self.main.design.confidence(self.alpha / 10.0 / self.cards.len() as f64);
        (confidence.interval(Metric::AUC, auc)?[0] > 0.5).then(|| (self.main.name(model), auc.value))
    }
}

/// A verdict needs a score, and the baseline's is not enough if the metric has shut every learner out.
fn nothing_to_rank(
    main: &OutOfFold,
    cards: &[Option<Card>],
    entered: &[usize],
    metric: Metric,
) -> Option<Error> {
    if entered.iter().any(|&model| main.name(model) != MAJORITY) {
        return None;
    }
    let (task, label) = (&main.task.task, metric.label);
    match cards.iter().flatten().filter_map(|card| card.entry.as_ref().err()).next_back() {
        Some(reason) => Some(Error::input(format!(
            "{label} cannot rank the models of task `{task}`, because {reason}; choose another --metric, or other --models"
        ))),
        None => entered.is_empty().then(|| Error::failed(format!("every model failed on task `{task}`"))),
    }
}
