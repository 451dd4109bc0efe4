//! A task's verdict and leaderboard.

mod facts;
mod outside;
mod second_scores;
pub(crate) mod wording;

use artifact::records::{self, Standing};
use error::{Error, Result};
use stats::metrics::Metric;
use stats::selection::{Choice, Contestant, Estimate, Gap, LearningCurve, Selection};

pub(crate) use self::facts::{Context, External, Permutations};
use crate::scores::{ScoreColumns, Scoreboard};

/// How many of the best models get calibration curves and subgroups.
const LEADING: usize = 5;

/// The selection among one task's models. Its methods name models by their indices on the scoreboard.
pub(crate) struct Judgement<'a> {
    board: &'a Scoreboard<'a>,
    selection: Selection<'a>,
    /// The models that have a score, the simplest first, and what the selection keeps of each.
    entered: Vec<usize>,
    contestants: Vec<&'a Contestant>,
    choice: Choice,
}

impl<'a> Judgement<'a> {
    /// Judges the models that are contestants.
    pub fn new(
        board: &'a Scoreboard,
        selection: Selection<'a>,
        contestants: &'a [Option<Contestant>],
    ) -> Result<Self> {
        let mut entered: Vec<usize> =
            (0..contestants.len()).filter(|&model| contestants[model].is_some()).collect();
        if let Some(error) = nothing_to_rank(board, &entered, selection.metric) {
            return Err(error);
        }
        // Equal scores keep this order, so the simpler model wins.
        entered.sort_by_key(|&model| board.model(model).complexity);
        let contestants: Vec<_> = entered.iter().filter_map(|&model| contestants[model].as_ref()).collect();
        let choice = selection
            .choose(&contestants, entered.iter().position(|&model| board.model(model).is_baseline()));
        Ok(Self { board, selection, entered, contestants, choice })
    }

    pub fn winner(&self) -> usize {
        self.entered[self.choice.order[0]]
    }

    /// The models that have a score, from the winner down.
    pub fn order(&self) -> impl Iterator<Item = usize> {
        self.choice.order.iter().map(|&contestant| self.entered[contestant])
    }

    /// The models that could be the best, from the winner down.
    fn tied(&self) -> impl Iterator<Item = usize> {
        self.choice.tied.iter().map(|&contestant| self.entered[contestant])
    }

    fn contestant(&self, model: usize) -> Option<usize> {
        self.entered.iter().position(|&other| other == model)
    }

    fn gap(&self, model: usize) -> Option<Gap> {
        self.choice.gaps.get(self.contestant(model)?).copied()
    }

    fn baseline(&self) -> Option<usize> {
        self.order().find(|&model| self.board.model(model).is_baseline())
    }

    /// A model's score on new units, once it is trained on all rows.
    fn estimate(&self, model: usize, curve: Option<LearningCurve>) -> Estimate {
        let contestant = self.contestant(model).expect("the model has a score");
        let curve = curve.filter(|_| !self.board.model(model).is_baseline());
        self.selection.estimate(&self.choice, &self.contestants, contestant, curve)
    }

    /// The least complex model that is shown to be no more than `margin` worse than the winner. That may be the
    /// winner itself. Among equally simple models it is the best.
    fn simplest(&self, margin: f64) -> usize {
        let is_close = |&model: &usize| {
            model == self.winner() || self.gap(model).is_some_and(|gap| gap.interval()[1] <= margin)
        };
        self.tied()
            .filter(is_close)
            .min_by_key(|&model| self.board.model(model).complexity)
            .unwrap_or(self.winner())
    }

    /// The best few models, the simplest that is as good, and the best that gives probabilities.
    pub fn leading(&self, margin: f64) -> Vec<usize> {
        let learners = || self.order().filter(|&model| !self.board.model(model).is_baseline());
        let with_probabilities = learners().find(|&model| self.board.model(model).probabilities);
        learners()
            .take(LEADING)
            .chain([self.winner(), self.simplest(margin)])
            .chain(with_probabilities)
            .collect()
    }

    /// The rows of `evaluate/leaderboard.parquet`.
    pub fn leaderboard(&self) -> Vec<Standing> {
        let ranked = self.order().zip(1..).map(|(model, rank)| self.standing(model, Some(rank)));
        let unranked = (0..self.board.models.len()).filter(|model| !self.entered.contains(model));
        ranked.chain(unranked.map(|model| self.standing(model, None))).collect()
    }

    fn standing(&self, model: usize, rank: Option<usize>) -> Standing {
        let Selection { units, metric, criterion, alpha, .. } = self.selection;
        let (board, training) = (self.board, self.board.models[model].training);
        let ScoreColumns { value, low, high } =
            ScoreColumns::new(&units.confidence(alpha), metric, board.score(model, metric));
        let gap = self.gap(model);
        let undefined = board.why_undefined(model, metric).map(|reason| reason.to_string());
        Standing {
            task: board.task.task.clone(),
            model: training.model.model.clone(),
            role: training.model.role,
            rank,
            value,
            low,
            high,
            gap: gap.map(|gap| gap.value),
            gap_low: gap.map(|gap| gap.interval()[0]),
            gap_high: gap.map(|gap| gap.interval()[1]),
            criterion_value: criterion.and_then(|criterion| Some(board.score(model, criterion)?.value)),
            tied: self.tied().any(|other| other == model),
            status: training.status,
            reason: undefined.or_else(|| training.reason.clone()).or_else(|| self.why_not_tied(model)),
            seconds: training.seconds,
        }
    }

    /// Explains a model that is ruled out though its gap to the winner may be 0.
    fn why_not_tied(&self, model: usize) -> Option<String> {
        let rival = self.entered[self.choice.beaten_by[self.contestant(model)?]?];
        let looks_tied = self.gap(model)?.interval()[0] <= 0.0;
        looks_tied.then(|| format!("reliably worse than {}", self.board.name(rival)))
    }

    /// The row of `evaluate/verdicts.parquet`.
    pub fn record(&self, context: &Context) -> records::Verdict {
        let facts = self.facts(context);
        let verdict = records::Verdict {
            task: self.board.task.task.clone(),
            metric: facts.metric.name.into(),
            criterion: facts.criterion.map(|criterion| criterion.name.into()),
            best: facts.winner.into(),
            estimate: Some(facts.estimate.value),
            low: facts.estimate.interval.map(|[low, _]| low),
            high: facts.estimate.interval.map(|[_, high]| high),
            optimism: Some(facts.estimate.optimism),
            size_gain: Some(facts.estimate.size_gain),
            beats_chance: facts.beats_chance,
            tied: self.tied().map(|model| self.board.name(model).into()).collect(),
            chance: facts.chance,
            simplest: facts.simpler.map_or(facts.winner, |simpler| simpler.name).into(),
            best_single: self.best_single().map(|model| self.board.name(model).into()),
            units_needed: facts.undecided.map(|undecided| undecided.units_needed),
            permutation_p: context.permutations.and_then(Permutations::p),
            text: wording::text(&facts, context),
            ..records::Verdict::default()
        };
        self.with_outside_models(verdict, context)
    }
}

/// A verdict needs a score, and the baseline's is not enough if the metric has shut every learner out.
fn nothing_to_rank(board: &Scoreboard, entered: &[usize], metric: Metric) -> Option<Error> {
    if entered.iter().any(|&model| !board.model(model).is_baseline()) {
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
