//! What a verdict adds where some models' predictions were made elsewhere.

use artifact::records::Verdict;

use super::wording::figure;
use super::{Context, Judgement};

impl Judgement<'_> {
    /// Names the model that is saved in place of an outside winner, with its own estimate, and says where a model
    /// without scores has limited the comparison.
    pub(super) fn with_outside_models(&self, mut verdict: Verdict, context: &Context) -> Verdict {
        let (board, metric) = (self.board, self.selection.metric);
        if let Some(model) = self.order().find(|&model| board.model(model).labels_only) {
            let name = board.name(model);
            verdict.text += &format!(" {name} gives only classes, so it has no AUC or log loss to compare.");
        }
        let best_own = self.order().find(|&model| !board.model(model).is_outside());
        let Some(saved) = best_own.filter(|&model| model != self.winner()) else { return verdict };

        let estimate = self.estimate(saved, context.learning_curve);
        verdict.text += &format!(
            " {} was trained elsewhere, so the saved model is the best of bakeoff's own, {}: expect {} from that.",
            verdict.best,
            board.name(saved),
            figure(metric, estimate.value, estimate.interval),
        );
        if context.permutations.is_some() {
            verdict.text += " Only bakeoff's own models were tried on the shuffled labels.";
        }
        Verdict {
            saved: Some(board.name(saved).into()),
            saved_estimate: Some(estimate.value),
            saved_low: estimate.interval.map(|[low, _]| low),
            saved_high: estimate.interval.map(|[_, high]| high),
            ..verdict
        }
    }
}
