//! Fitting calibrated models side by side, so that an ensemble costs little more than its members.

use std::sync::Arc;
use std::time::Instant;

use numeric::Matrix;
use rayon::prelude::*;
use seed::Seed;

use super::trained::{FittedRule, TrainedCalibrated, TrainedMember};
use super::validation::{self, Validated};
use super::weights::{add_weighted, greedy_weights};
use super::{CalibratedModel, DecisionRule, Member};
use crate::compose::LearnerModel;
use crate::compose::calibration::{Calibration, SLIGHT_SMOOTHING};
use crate::compose::decision::ClassDecision;
use crate::compose::tune::{SearchResult, TunedModel};
use crate::grouping::{count_by_id, group_by_key, in_order_of_index, take};
use crate::{Dataset, Error, Result, RowOrder};

/// One model's result from [`CalibratedModel::fit_together`].
pub struct CalibratedFit {
    /// The fitted model.
    pub trained: TrainedCalibrated,
    /// The search of its learner, if that is tuned.
    pub search: Option<SearchResult>,
    /// The wall time of its members, including those that it shares with other models.
    pub seconds: f64,
}

/// The training rows, and what every fit on them is given.
#[derive(Clone, Copy)]
struct Training<'a> {
    data: &'a Dataset,
    rows: &'a [u32],
    seed: Seed,
    memory: usize,
}

/// A member as it is trained. Models that have equal ones share the work.
#[derive(PartialEq)]
struct Request {
    member: Member,
    /// Whether it must be the very fit that the learner gives alone.
    is_exact: bool,
}

/// What has been done for one request.
struct Work {
    validated: Result<Validated>,
    search: Option<SearchResult>,
    seconds: f64,
}

/// A member that has weight in a model.
struct Share {
    request: usize,
    weight: f64,
}

impl CalibratedModel {
    /// Trains several models on the given rows of `data`. Each gets exactly what it would get alone, and no other
    /// row is read.
    pub fn fit_together(
        models: &[&Self],
        data: &Dataset,
        rows: &[u32],
        seed: Seed,
        memory: usize,
    ) -> Vec<Result<CalibratedFit>> {
        let training = Training { data, rows, seed, memory };
        let mut requests: Vec<Request> = Vec::new();
        let mut index_of = |request: Request| {
            requests.iter().position(|other| *other == request).unwrap_or_else(|| {
                requests.push(request);
                requests.len() - 1
            })
        };
        let members: Vec<Vec<usize>> = models
            .iter()
            .map(|model| {
                model.members.iter().map(|member| index_of(Request::new(member, model.rule))).collect()
            })
            .collect();

        let (mut work, truth) = training.validate(&requests);
        let shares: Vec<Result<Vec<Share>>> =
            members.iter().map(|members| blend(members, &work, &truth)).collect();
        let has_weight =
            |request: usize| shares.iter().flatten().flatten().any(|share| share.request == request);
        training
            .fit(work.iter_mut().enumerate().filter(|(index, _)| has_weight(*index)).map(|(_, work)| work));

        let assemble = |((model, members), shares): ((&&Self, &Vec<usize>), Result<Vec<Share>>)| {
            Ok(CalibratedFit {
                trained: training.assemble(model, &shares?, &requests, &work, &truth)?,
                search: work[members[0]].search.clone(),
                seconds: members.iter().map(|&request| work[request].seconds).sum(),
            })
        };
        models.iter().zip(&members).zip(shares).map(assemble).collect()
    }
}

impl Request {
    fn new(member: &Member, rule: DecisionRule) -> Self {
        let (mut member, is_exact) = (member.clone(), rule == DecisionRule::OfLearner);
        if !is_exact {
            member.learner.preprocess.class_weights = None;
            member.learner.preprocess.costs.clear();
        }
        Self { member, is_exact }
    }
}

/// Weighs the members that could be validated. It fails if none could.
fn blend(members: &[usize], work: &[Work], truth: &[u32]) -> Result<Vec<Share>> {
    let validated = |&request: &usize| Some((request, &work[request].validated.as_ref().ok()?.probabilities));
    let (requests, probabilities): (Vec<usize>, Vec<&Matrix>) = members.iter().filter_map(validated).unzip();
    if let (true, Err(error)) = (requests.is_empty(), &work[members[0]].validated) {
        return Err(error.clone());
    }
    let weighted = requests.into_iter().zip(greedy_weights(&probabilities, truth));
    Ok(weighted
        .filter(|&(_, weight)| weight > 0.0)
        .map(|(request, weight)| Share { request, weight })
        .collect())
}

impl Training<'_> {
    /// Validates every request, and returns the true classes of the rows that were held out.
    fn validate(self, requests: &[Request]) -> (Vec<Work>, Vec<u32>) {
        let Self { data, rows, seed, memory } = self;
        // The latest rows are those most like the rows to come, so no fit can spare them.
        let can_spare_holdout = validation::holds_out_little(rows.len())
            && !matches!(data.resampling.order, RowOrder::Time { .. });
        let (mut work, mut truth) = (Vec::new(), Vec::new());
        for alike in group_by_key(requests.iter().map(|request| request.member.learner.preparation_key())) {
            let mut cv = validation::inner_cv(data, rows, seed, memory);
            for index in alike.indices {
                let (Request { member, is_exact }, start) = (&requests[index], Instant::now());
                let tuned = member
                    .tuning
                    .clone()
                    .map(|tuning| TunedModel { learner: member.learner.clone(), tuning });
                let search = tuned.map(|tuned| tuned.search(data, rows, seed, memory)).transpose();
                let validated = search.as_ref().map_err(Error::clone).and_then(|search| {
                    let learner = search.as_ref().map_or(&member.learner, |search| &search.model);
                    validation::validate(&mut cv, learner, &member.path, can_spare_holdout && !is_exact)
                });
                let seconds = start.elapsed().as_secs_f64();
                work.push((index, Work { validated, search: search.ok().flatten(), seconds }));
            }
            truth = cv.labels().to_vec();
        }
        (in_order_of_index(work), truth)
    }

    /// Trains, on all rows, each of these members that has no fit yet.
    fn fit<'w>(self, work: impl Iterator<Item = &'w mut Work>) {
        let unfitted = |work: &'w mut Work| {
            Some((
                work.validated.as_mut().ok().filter(|validated| validated.fit.is_none())?,
                &mut work.seconds,
            ))
        };
        let mut pending: Vec<(&mut Validated, &mut f64)> = work.filter_map(unfitted).collect();
        while let Some(first) = pending.first().map(|(validated, _)| validated.learner.clone()) {
            let alike: Vec<_> =
                pending.extract_if(.., |(other, _)| other.learner.prepares_like(&first)).collect();
            let prepared = first.prepare(self.data, self.rows, self.seed, self.memory);
            alike.into_par_iter().for_each(|(validated, seconds)| {
                progress::checkpoint();
                let (start, prepared) = (Instant::now(), prepared.as_ref().map_err(Error::clone));
                let fit = prepared.and_then(|prepared| prepared.fit(&validated.learner.settings));
                validated.fit = Some(fit.map(Arc::new));
                *seconds += start.elapsed().as_secs_f64();
            });
        }
    }

    /// Puts a model together from its fitted members.
    fn assemble(
        self,
        model: &CalibratedModel,
        shares: &[Share],
        requests: &[Request],
        work: &[Work],
        truth: &[u32],
    ) -> Result<TrainedCalibrated> {
        let (mut members, mut out_of_fold) =
            (Vec::new(), Matrix::zeros(truth.len(), self.data.classes.len()));
        for &Share { request, weight } in shares {
            let Validated { learner, calibration, probabilities, fit } =
                work[request].validated.as_ref().map_err(Error::clone)?;
            add_weighted(&mut out_of_fold, weight, probabilities);
            members.push(TrainedMember {
                name: requests[request].member.name.clone(),
                weight,
                settings: learner.settings.clone(),
                learner: fit.clone().expect("a member with weight has been fitted")?,
                calibration: calibration.clone(),
            });
        }
        let calibration = (model.is_ensemble() && !truth.is_empty())
            .then(|| Calibration::fit(&out_of_fold, Some(SLIGHT_SMOOTHING), truth).0)
            .inspect(|calibration| calibration.apply(&mut out_of_fold));
        let rule = match model.rule {
            DecisionRule::OfLearner => FittedRule::OfLearner,
            DecisionRule::LeastCost => FittedRule::LeastCost(self.least_cost(&model.members[0].learner)?),
            DecisionRule::Threshold(threshold) => {
                let needs_two =
                    || Error::Setting("a threshold needs two classes, one of them positive".into());
                let positive =
                    self.data.positive.filter(|_| self.data.classes.len() == 2).ok_or_else(needs_two)?;
                let risks = |of_positives: bool| {
                    let rows = out_of_fold.column(positive).zip(truth);
                    rows.filter(|(_, class)| (**class as usize == positive) == of_positives)
                        .map(|(p, _)| p)
                        .collect()
                };
                FittedRule::Threshold {
                    positive: positive as u32,
                    risk: threshold.choose(risks(true), risks(false)),
                }
            }
        };
        Ok(TrainedCalibrated { members, calibration, rule })
    }

    /// The decision that the learner's class weights and costs ask for. A class's weight multiplies the cost of
    /// mistaking it.
    fn least_cost(self, LearnerModel { preprocess, .. }: &LearnerModel) -> Result<ClassDecision> {
        let (names, classes) = (&self.data.classes, self.data.classes.len());
        let (present, mut costs): (Vec<u32>, _) =
            ((0..classes as u32).collect(), preprocess.cost_matrix(names)?);
        if preprocess.class_weights.is_some() {
            let counts = count_by_id(&take(&self.data.labels, self.rows), classes);
            let counts: Vec<usize> = counts.into_iter().map(|count| count.max(1)).collect();
            let weights = preprocess.class_weights(names, &present, &counts, None);
            let cost = |truth: usize, predicted: usize| {
                weights[truth]
                    * costs
                        .as_ref()
                        .map_or(f64::from(truth != predicted), |costs| costs.row(truth)[predicted])
            };
            costs = Some(Matrix::from_fn(classes, classes, cost));
        }
        Ok(ClassDecision { classes, present, costs })
    }
}
