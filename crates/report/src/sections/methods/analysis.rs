//! The methods' sentences on how the predictions were judged.

use artifact::MAIN;
use artifact::records::{
    ClassScore, Comparison, CurvePoint, Dependence, Fit, Importance, OddsRatio, SampleSize, SetDifference,
};
use error::Result;
use frame::groups::{distinct, grouped};
use pipeline::{Adjustment, TaskKind};

use super::Methods;
use crate::results::TestRows;
use crate::sections::citations::{self, Test};
use crate::sections::curves;
use crate::words::{counted, level, listed};

/// The tests whose p-values allow for all their pairs by themselves.
const SIMULTANEOUS: [&str; 2] = ["nemenyi", "bonferroni-dunn"];

impl Methods<'_> {
    pub(super) fn verdict(&mut self) -> Vec<String> {
        let (results, settings) = (self.results, &self.results.run.settings.evaluate);
        let metrics = distinct(results.verdicts.iter().map(|verdict| results.label(&verdict.metric)));
        let units = match results.tasks.iter().filter(|task| task.group.is_some()).count() {
            _ if results.run.settings.kind == TaskKind::Ranking => "queries",
            0 => "rows",
            grouped if grouped == results.tasks.len() => "subjects",
            _ => "subjects or rows",
        };
        let confidence = level(1.0 - settings.alpha);
        let mut sentences = vec![
            format!("Models were ranked by {} on the held-out {}.", listed(&metrics), results.words.units),
            format!(
                "The {confidence} interval of a bounded score is Wilson's, at an effective number of {units}{}, {}.",
                self.cite(citations::KORN),
                match results.run.settings.kind {
                    TaskKind::Ranking => "which are taken as independent".into(),
                    TaskKind::Classification => format!(
                        "with the variance that arises where splits train on one another's test rows{} estimated from \
                         the run",
                        self.cite(citations::BENGIO)
                    ),
                }
            ),
            format!(
                "One-sided multiple comparisons with the best{} gave a {confidence} confidence set for the best \
                 model, whose members we call tied.",
                self.cite(citations::HSU)
            ),
        ];
        let criteria = distinct(results.verdicts.iter().filter_map(|verdict| verdict.criterion.as_deref()));
        if !criteria.is_empty() {
            let criteria: Vec<_> = criteria.into_iter().map(|criterion| results.label(criterion)).collect();
            sentences.push(format!("The winner is the tied model with the best {}.", listed(&criteria)));
        }
        let is_extrapolated =
            results.verdicts.iter().any(|verdict| verdict.size_gain.is_some_and(|gain| gain > 0.0));
        sentences.push(format!(
            "The winner was tested against the baseline, and its score was corrected for its having been selected{}{}.",
            self.cite(citations::TSAMARDINOS),
            if is_extrapolated { " and extrapolated along a learning curve from the folds' training rows to all rows" } else { "" }
        ));
        if results.verdicts.iter().any(|verdict| verdict.permutation_p.is_some()) {
            let (shuffles, source) =
                (counted(settings.permutations, "permutation"), self.cite(citations::OJALA));
            sentences.push(format!("The whole search was repeated on {shuffles} of the labels{source}."));
        }
        sentences
    }

    /// What a clinical study reports beside the verdict.
    pub(super) fn study(&mut self) -> Result<Vec<String>> {
        let mut sentences = Vec::new();
        if self
            .results
            .each_task()
            .any(|task| task.read::<SetDifference>().is_ok_and(|rows| !rows.is_empty()))
        {
            let sets = &self.results.run.settings.evaluate.features;
            let sets: Vec<_> =
                sets.iter().map(|(name, columns)| format!("{name} ({})", columns.join(", "))).collect();
            if !sets.is_empty() {
                sentences.push(format!(
                    "All models were trained again, on the same splits, with only the predictors of {}.",
                    listed(&sets)
                ));
            }
            sentences.push(format!(
                "A paired difference between the best models of two sets of predictors, or from an existing score, has an \
                 intersection-union interval with simultaneous critical values{}, which allows for choosing those models.",
                self.cite(citations::DUNNETT)
            ));
        }
        if self.shows(|score: &ClassScore| score.metric == "calibration-slope")? {
            sentences.push(
                "Calibration was assessed in ten bins of equal size, and by the slope and the intercept (at slope 1) of a \
                 logistic regression of the outcome on the predicted log-odds.".into(),
            );
        }
        if self.shows(|_: &OddsRatio| true)? {
            sentences.push("Odds ratios come from a separate unpenalised logistic regression on the complete rows, with Wald intervals.".into());
        }
        if self.shows(|_: &SampleSize| true)? {
            sentences.push(format!(
                "The sample size was checked afterwards against the criteria for a regression model{}.",
                self.cite(citations::RILEY)
            ));
        }
        Ok(sentences)
    }

    /// What is reported beside the verdict.
    pub(super) fn extras(&mut self) -> Result<Vec<String>> {
        let mut sentences = self.tests()?;
        if self.shows(|point: &CurvePoint| point.curve == curves::DECISION)? {
            sentences.push(format!("Decision curves show net benefit{}.", self.cite(citations::VICKERS)));
        }
        let damages: Vec<_> =
            self.results.run.settings.evaluate.stress.iter().map(|damage| damage.name()).collect();
        if !damages.is_empty() {
            sentences.push(format!(
                "We repeated the first folds with the predictors damaged ({}), at three strengths each.",
                listed(&damages)
            ));
        }
        let mut explanations = Vec::new();
        if self.shows(|_: &Importance| true)? {
            explanations
                .push(format!("permutation importance on held-out rows{}", self.cite(citations::BREIMAN)));
        }
        if self.shows(|_: &Dependence| true)? {
            explanations.push(format!("partial dependence{}", self.cite(citations::FRIEDMAN)));
        }
        if !explanations.is_empty() {
            sentences.push(format!("We examined the leader by {}.", listed(&explanations)));
        }
        Ok(sentences)
    }

    fn tests(&mut self) -> Result<Vec<String>> {
        let results = self.results;
        let (mut own, mut external) = (results.of_task::<Comparison>("")?.to_vec(), Vec::new());
        for task in results.each_task() {
            own.extend_from_slice(&task.read()?);
            external.extend_from_slice(&task.read_on(TestRows::External)?);
        }
        let [own, external]: [Vec<&Comparison>; 2] =
            [&own, &external].map(|rows| rows.iter().filter(|row| row.p.or(row.effect).is_some()).collect());

        let mut sentences = Vec::new();
        if !own.is_empty() {
            sentences.push(format!("We also report {}.", self.name_tests(&own)));
        }
        let is_of_one_repeat = |row: &&Comparison| {
            row.between.is_none()
                && ["mcnemar", "cochran", "delong"].iter().any(|test| row.test.starts_with(test))
        };
        if own.iter().any(is_of_one_repeat) && self.has_repeats()? {
            sentences.push("Tests that pair the models' predictions row by row use the first repeat.".into());
        }
        if !external.is_empty() {
            sentences.push(format!("On the external table we used {}.", self.name_tests(&external)));
        }
        let is_adjusted = |row: &&Comparison| row.p_adjusted != row.p && !SIMULTANEOUS.contains(&&*row.test);
        if own.iter().chain(&external).any(is_adjusted) {
            let analyses = &results.run.settings.evaluate.analysis;
            let other = match analyses.iter().any(|analysis| analysis.adjust != Adjustment::Holm) {
                true => ", or by Benjamini and Hochberg's in the analyses that ask for it",
                false => "",
            };
            let exception = match own.iter().any(|row| SIMULTANEOUS.contains(&&*row.test)) {
                true => "; the tests of pairs of mean ranks are simultaneous, and need no adjustment",
                false => "",
            };
            let source = self.cite(citations::HOLM);
            sentences.push(format!(
                "Each test's p-values were adjusted by Holm's method{source}{other}{exception}."
            ));
        }
        Ok(sentences)
    }

    fn has_repeats(&self) -> Result<bool> {
        let fits = self.results.each_task().map(|task| task.read::<Fit>()).collect::<Result<Vec<_>>>()?;
        Ok(fits.iter().flat_map(|fits| fits.iter()).any(|fit| fit.scheme == MAIN && fit.repeat > 0))
    }

    /// Tests that share a source share its citation.
    fn name_tests(&mut self, rows: &[&Comparison]) -> String {
        let tests: Vec<_> = rows.iter().map(|row| Test::of(row)).collect();
        let describe = |(_, alike): (_, Vec<&Test>)| {
            let names = listed(&distinct(alike.iter().map(|test| test.name)));
            names + &alike[0].source.map(|work| self.cite(work)).unwrap_or_default()
        };
        let by_source = grouped(&tests, |test| test.source.map_or(test.name, |work| work.short));
        listed(&by_source.into_iter().map(describe).collect::<Vec<_>>())
    }
}
