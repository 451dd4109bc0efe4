//! All that the verdict's sentences say, before it is put into words.

use artifact::records::Comparison;
use stats::metrics::Metric;
use stats::selection::{Estimate, Gap, LearningCurve};

use super::Judgement;
use crate::scores::ScoreColumns;

/// What the kind of task, and the rest of the stage, add to a verdict.
#[derive(Clone, Default)]
pub(crate) struct Context<'a> {
    /// What the estimate is about: "new rows".
    pub new_units: &'static str,
    /// What counts as independent: "rows", "subjects" or "queries".
    pub units: &'static str,
    /// How many of those the table has, where the scores are means over blocks of them.
    pub units_in_blocks: Option<usize>,
    /// What the baseline does.
    pub guessing: &'static str,
    /// Whether each fold takes rows of only one class out of training, which lowers the baseline's score.
    pub baseline_may_be_low: bool,
    /// A rare class and its share of the rows, where that decided the metric.
    pub rare_class: Option<(&'a str, f64)>,
    /// A gap that is shown to be below this is small.
    pub margin: f64,
    pub learning_curve: Option<LearningCurve>,
    pub external: Option<External<'a>>,
    pub permutations: Option<Permutations>,
    /// The tests that the report shows on the same page.
    pub tests: &'a [Comparison],
    /// Further sentences, which follow the estimate.
    pub addenda: Vec<String>,
}

/// The winner on an external table.
#[derive(Clone, Default)]
pub(crate) struct External<'a> {
    pub score: ScoreColumns,
    /// The classes that it has no rows of.
    pub absent_classes: Vec<&'a str>,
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

/// What the selection found, with models under their names.
#[derive(Clone)]
pub(super) struct Facts<'a> {
    pub metric: Metric,
    pub criterion: Option<Metric>,
    pub alpha: f64,
    pub winner: &'a str,
    pub winner_is_baseline: bool,
    pub estimate: Estimate,
    /// The baseline's score.
    pub chance: Option<f64>,
    pub beats_chance: bool,
    /// The other models that have a score, the baseline apart: how many, and those that could be the best.
    pub rivals: usize,
    pub tied: Vec<&'a str>,
    /// The simplest model that is shown to be about as good as the winner.
    pub simpler: Option<Rival<'a>>,
    /// The best model that is not an ensemble, where the winner is one.
    pub best_single: Option<Rival<'a>>,
    pub undecided: Option<Undecided<'a>>,
    /// A test on the page that sets a tied model apart from the winner, and that model.
    pub dissent: Option<(&'a str, &'a str)>,
    /// The number of models that have no score.
    pub unranked: usize,
    /// A model and its AUC, where that shows a signal which the metric misses.
    pub ranks_well: Option<(&'a str, f64)>,
}

/// A model beside the winner.
#[derive(Clone, Copy)]
pub(super) struct Rival<'a> {
    pub name: &'a str,
    pub gap: Gap,
}

/// A comparison that more data could decide.
#[derive(Clone, Copy)]
pub(super) struct Undecided<'a> {
    /// None for the baseline.
    pub rival: Option<&'a str>,
    /// The size of the gap that they would show.
    pub gap: f64,
    pub units_needed: usize,
}

impl Judgement<'_> {
    pub(super) fn facts<'a>(&'a self, context: &Context<'a>) -> Facts<'a> {
        let (board, metric, winner) = (self.board, self.selection.metric, self.winner());
        let is_rival = |&model: &usize| model != winner && !board.model(model).is_baseline();
        let chance = self.baseline().and_then(|model| Some(board.score(model, metric)?.value));
        let mut estimate = self.estimate(winner, context.learning_curve);
        // An interval must not rule out what the test of chance could not.
        if let (Some([low, high]), Some(chance), false) =
            (&mut estimate.interval, chance, self.choice.beats_chance)
        {
            if metric.higher_is_better { *low = low.min(chance) } else { *high = high.max(chance) }
        }
        let is_unranked = |model: &usize| is_rival(model) && !self.entered.contains(model);
        let is_single = |&model: &usize| is_rival(&model) && !board.model(model).is_ensemble();
        Facts {
            metric,
            criterion: self.selection.criterion,
            alpha: self.selection.alpha,
            winner: board.name(winner),
            winner_is_baseline: board.model(winner).is_baseline(),
            estimate,
            chance,
            beats_chance: self.choice.beats_chance,
            rivals: self.order().filter(is_rival).count(),
            tied: self.tied().filter(is_rival).map(|model| board.name(model)).collect(),
            simpler: Some(self.simplest(context.margin))
                .filter(|&model| model != winner)
                .and_then(|model| self.rival(model)),
            best_single: self.best_single().filter(is_single).and_then(|model| self.rival(model)),
            undecided: self.undecided(context.margin, context.units_in_blocks),
            dissent: self.dissent(context.tests),
            unranked: (0..board.models.len()).filter(is_unranked).count(),
            ranks_well: self.ranks_well(),
        }
    }

    /// The best model that is no ensemble and no baseline.
    pub(super) fn best_single(&self) -> Option<usize> {
        let is_single =
            |&model: &usize| !self.board.model(model).is_ensemble() && !self.board.model(model).is_baseline();
        self.tied().chain(self.order()).find(is_single)
    }

    fn rival(&self, model: usize) -> Option<Rival<'_>> {
        Some(Rival { name: self.board.name(model), gap: self.gap(model)? })
    }

    /// The comparison with guessing if that is open, or else with the best rival whose gap could be more than
    /// `margin` either way. A smaller gap than that is not worth showing.
    fn undecided(&self, margin: f64, units_in_blocks: Option<usize>) -> Option<Undecided<'_>> {
        let is_open = |&model: &usize| {
            self.gap(model).is_some_and(|gap| gap.interval().iter().any(|end| end.abs() > margin))
        };
        let rival = match self.choice.beats_chance {
            true => self.tied().skip(1).find(is_open)?,
            false => self.baseline().filter(|&baseline| baseline != self.winner())?,
        };
        let gap = self.gap(rival)?;
        let size = gap.value.abs().max(margin);
        let growth = Some(gap.growth_to_show(size)).filter(|growth| growth.is_finite() && *growth > 1.0)?;
        let needed = growth * units_in_blocks.unwrap_or(self.board.units.count()) as f64;
        let second_digit = 10_f64.powf((needed.log10().floor() - 1.0).max(0.0));
        Some(Undecided {
            rival: self.choice.beats_chance.then(|| self.board.name(rival)),
            gap: size,
            units_needed: ((needed / second_digit).ceil() * second_digit) as usize,
        })
    }

    fn dissent<'a>(&'a self, tests: &'a [Comparison]) -> Option<(&'a str, &'a str)> {
        let winner = self.board.name(self.winner());
        let on_the_metric =
            tests.iter().filter(|test| test.measure.as_deref() == Some(self.selection.metric.name));
        let significant =
            on_the_metric.filter(|test| test.p_adjusted.is_some_and(|p| p < self.selection.alpha));
        let mut rivals = significant.filter_map(|test| match (test.a.as_deref()?, test.b.as_deref()?) {
            (a, rival) | (rival, a) if a == winner => Some((test.test.as_str(), rival)),
            _ => None,
        });
        rivals.find(|(_, rival)| self.tied().any(|model| self.board.name(model) == *rival))
    }

    /// Where nothing beats guessing, the model with the best AUC, if that is clearly above a half. This is
    /// a second look at the data, so it gets a tenth of the run's level, shared among the models.
    fn ranks_well(&self) -> Option<(&str, f64)> {
        if self.choice.beats_chance || self.selection.metric == Metric::AUC {
            return None;
        }
        let models = self.board.models.len();
        let auc = |model: usize| Some((model, self.board.score(model, Metric::AUC)?));
        let (model, auc) = (0..models).filter_map(auc).max_by(|a, b| a.1.value.total_cmp(&b.1.value))?;
        let confidence = self.board.units.confidence(self.selection.alpha / 10.0 / models as f64);
        (confidence.interval(Metric::AUC, auc)?[0] > 0.5).then(|| (self.board.name(model), auc.value))
    }
}
