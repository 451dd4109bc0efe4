//! What each set of predictors adds: the best model with one set against the best with another, on the same rows.

use artifact::records::{FeatureSet, ModelRole, SetDifference, SetScore};
use artifact::{EXTERNAL, MAIN, NONE};
use error::Result;
use stats::metrics::Scorer;
use stats::selection::{Contestant, Selection};

use super::enter;
use crate::Results;
use crate::out_of_fold::{OutOfFold, Reader};
use crate::scores::ScoreColumns;

/// The models that saw one set of predictors, or an existing score alone.
struct Side<'a> {
    name: &'a str,
    /// None for an existing score.
    predictors: Option<usize>,
    set: &'a OutOfFold<'a>,
    /// The index in `set` of the model that stands for the side.
    leader: usize,
    /// The models among which that one was chosen.
    candidates: Vec<Contestant>,
}

/// Compares the task's sets in cross-validation, and their leading models on the external table, if there is one.
/// `order` lists the models of `main` from the winner down.
pub(super) fn compare(
    reader: &Reader,
    selection: &Selection,
    main: &OutOfFold,
    order: &[usize],
    external: Option<&OutOfFold>,
) -> Result<Results> {
    let mut sets: Vec<FeatureSet> = reader.run.read()?;
    sets.retain(|set| set.task == main.task.task);
    if sets.is_empty() {
        return Ok(Results::default());
    }
    let variants =
        reader.read(|fit| fit.variant != NONE && sets.iter().any(|set| set.variant == fit.variant))?;
    let find = |scheme: &str, variant: &str| match (scheme, variant) {
        (MAIN, NONE) => Some(main),
        (_, NONE) => external,
        _ => variants.iter().find(|set| set.scheme == scheme && set.variant == variant),
    };

    let scores = order.iter().copied().filter(|&model| main.model(model).role == ModelRole::Score);
    let mut sides: Vec<Side> =
        scores.filter_map(|model| Side::of_one(main.name(model), None, main, model, selection)).collect();
    for FeatureSet { set: name, predictors, variant, .. } in &sets {
        let Some(set) = find(MAIN, variant) else { continue };
        let known_order = (variant == NONE).then_some(order);
        sides.extend(Side::of_learners(name, predictors.len(), set, known_order, selection));
    }

    // The external table had no say in the choice, so each side brings only the model that was chosen.
    let on_external = external.map(|external| {
        let selection = Selection { units: &external.design.units, ..*selection };
        let chosen = |side: &Side<'_>| {
            let set = find(EXTERNAL, &side.set.variant)?;
            Some((set, set.index_of(side.set.name(side.leader))?))
        };
        let sides = sides.iter().filter_map(|side| {
            let (set, model) = chosen(side)?;
            Side::of_one(side.name, side.predictors, set, model, &selection)
        });
        records(&sides.collect::<Vec<_>>(), &selection)
    });
    Ok(Results { external: on_external.into_iter().collect(), ..records(&sides, selection) })
}

impl<'a> Side<'a> {
    fn of_one(
        name: &'a str,
        predictors: Option<usize>,
        set: &'a OutOfFold,
        model: usize,
        selection: &Selection,
    ) -> Option<Self> {
        let mut scorers: Vec<Option<Scorer>> = set.models.iter().map(|_| None).collect();
        scorers[model] = Some(Scorer::new(&set.design, set.models[model].predicted.as_ref()?));
        let contestant = enter(selection, set, &scorers).swap_remove(model)?;
        Some(Self { name, predictors, set, leader: model, candidates: vec![contestant] })
    }

    /// Its leader is chosen as the verdict's is, unless the verdict has put these very models in `order` already.
    fn of_learners(
        name: &'a str,
        predictors: usize,
        set: &'a OutOfFold,
        order: Option<&[usize]>,
        selection: &Selection,
    ) -> Option<Self> {
        let entered = enter(selection, set, &set.scorers()).into_iter().enumerate();
        let learners = entered.filter(|(model, _)| set.model(*model).role == ModelRole::Contestant);
        let (models, candidates): (Vec<usize>, Vec<Contestant>) =
            learners.filter_map(|(model, contestant)| Some((model, contestant?))).unzip();
        let leader = match order {
            _ if models.is_empty() => return None,
            Some(order) => *order.iter().find(|model| models.contains(model))?,
            None => models[selection.choose(&Vec::from_iter(&candidates), None).order[0]],
        };
        Some(Self { name, predictors: Some(predictors), set, leader, candidates })
    }
}

/// Each side's score, and its difference from each earlier side.
fn records(sides: &[Side], selection: &Selection) -> Results {
    let metric = selection.metric;
    let score_of = |side: &Side| {
        let predicted = side.set.models[side.leader].predicted.as_ref();
        let score =
            predicted.and_then(|predicted| Scorer::new(&side.set.design, predicted).score(metric).ok());
        let ScoreColumns { value, low, high } =
            ScoreColumns::new(&selection.units.confidence(selection.alpha), metric, score);
        SetScore {
            task: side.set.task.task.clone(),
            set: side.name.into(),
            predictors: side.predictors,
            model: side.set.name(side.leader).into(),
            metric: metric.name.into(),
            value,
            low,
            high,
        }
    };
    let scores: Vec<SetScore> = sides.iter().map(score_of).collect();
    let difference_of = |(a, b): (usize, usize)| {
        let lead =
            selection.lead(&Vec::from_iter(&sides[a].candidates), &Vec::from_iter(&sides[b].candidates))?;
        let difference = scores[a].value? - scores[b].value?;
        let [one_end, other_end] = lead.interval.map(|end| metric.signed(end));
        Some(SetDifference {
            task: scores[a].task.clone(),
            a: sides[a].name.into(),
            b: sides[b].name.into(),
            metric: metric.name.into(),
            difference,
            // A leader that was chosen by another criterion need not have its set's best score.
            low: one_end.min(other_end).min(difference),
            high: one_end.max(other_end).max(difference),
            p: lead.p.max(f64::MIN_POSITIVE),
            p_adjusted: f64::NAN,
        })
    };
    let pairs = (0..sides.len()).rev().flat_map(|a| (0..a).rev().map(move |b| (a, b)));
    let mut differences: Vec<_> = pairs.filter_map(difference_of).collect();
    let adjusted = stats::holm(&differences.iter().map(|row| row.p).collect::<Vec<_>>());
    differences.iter_mut().zip(adjusted).for_each(|(row, p)| row.p_adjusted = p);
    Results { set_scores: scores, set_differences: differences, ..Results::default() }
}
