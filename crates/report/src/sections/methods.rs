//! The methods, written from what was really run, and the command that repeats the run.

use std::collections::BTreeSet;

use crate::Run;
use artifact::records::{
    ColumnRole, Comparison, CurvePoint, Dependence, Importance, Model, Standing, Task, Trial,
};
use error::Result;
use pipeline::{Adjustment, TaskKind};

use super::Detail;
use super::citations::{self, Test, Work};
use crate::document::{Block, Cell, Section, Table};
use crate::results::{OfTask, Results};
use crate::words::{count, counted, level, listed, stopped};
use frame::groups::{distinct, grouped};

pub fn section(results: &Results) -> Result<Section> {
    let models = results.run.read::<Model>()?;
    let mut methods = Methods { results, cited: BTreeSet::new() };
    let paragraphs = [[methods.data()?, methods.training(&models)?], [methods.verdict(), methods.extras()?]];
    let mut section = Section::new("Methods");
    for sentences in paragraphs {
        section.add(Block::Paragraph(sentences.concat().join(" ")));
    }
    let table = Table::of("models", "The models that were run.", &models)
        .column("Model", |model| Cell::from(&*model.model))
        .column("Family", |model| Cell::from(&*model.family))
        .column("Description", |model| Cell::from(&*model.description));
    Ok(section
        .with(Section::new("The models").with(table))
        .with(Block::Heading("References".into()))
        .with(Block::References(methods.cited.iter().map(|work| work.entry.into()).collect()))
        .with(Block::Heading("To repeat this run".into()))
        .with(Block::Code(command(results.run))))
}

fn command(run: &Run) -> String {
    let pipeline = run.path("provenance/pipeline.toml").to_string_lossy().into_owned();
    let pipeline = if pipeline.starts_with('-') { format!("./{pipeline}") } else { pipeline };
    format!("bakeoff run {}", shlex::try_quote(&pipeline).expect("a folder's name holds no nul"))
}

/// A family of models, as a paper names it.
fn family(name: &str) -> &str {
    match name {
        "discriminant" => "discriminant analysis",
        "logistic" => "logistic regression",
        "bayes" => "naive Bayes",
        "efficient" => "penalised linear models",
        "kernel" => "kernel approximations",
        "linfa" => "learners of the linfa library",
        "tree" => "decision trees",
        "boost" => "boosted trees",
        "bag" => "bagged trees",
        "gradient-boosting" => "gradient boosting",
        "svm" => "support vector machines",
        "knn" | "subspace-knn" => "nearest neighbours",
        "network" => "neural networks",
        "column" => "unlearned retrieval models",
        "ranking-svm" => "a Ranking SVM",
        other => other,
    }
}

struct Methods<'a> {
    results: &'a Results<'a>,
    cited: BTreeSet<Work>,
}

impl Methods<'_> {
    fn data(&self) -> Result<Vec<String>> {
        let tasks = &self.results.tasks;
        let mut sentences = Vec::new();
        if self.results.run.settings.kind == TaskKind::Ranking {
            sentences.extend(
                self.results.run.settings.collection.iter().zip(tasks).map(super::collection::method),
            );
        } else if let [task] = tasks.as_slice() {
            sentences.push(format!(
                "We predicted {} ({}) from {} in {}.",
                task.target,
                counted(task.classes.len(), "class"),
                counted(task.predictors, "predictor"),
                counted(task.rows, if task.synthetic { "synthetic row" } else { "row" })
            ));
            let columns = self.results.of_task::<ColumnRole>(&task.task)?;
            let dropped: Vec<_> = columns
                .iter()
                .filter(|row| row.role == artifact::records::Role::Dropped)
                .map(|row| &row.column)
                .collect();
            if !dropped.is_empty() {
                sentences.push(format!("We set aside {}.", listed(&dropped)));
            }
        } else {
            let rows = || tasks.iter().map(|task| task.rows);
            let (fewest, most) = (count(rows().min().unwrap_or(0)), count(rows().max().unwrap_or(0)));
            let sizes = if fewest == most { most } else { format!("{fewest} to {most}") };
            sentences.push(format!(
                "We studied {} of {sizes} rows each.",
                counted(tasks.len(), "classification task")
            ));
            let synthetic: Vec<_> = tasks.iter().filter(|task| task.synthetic).collect();
            if !synthetic.is_empty() {
                sentences.push(format!("The data{} are synthetic.", self.of(&synthetic)));
            }
        }
        let unlabelled: usize = tasks.iter().map(|task| task.unlabelled_rows).sum();
        if unlabelled > 0 {
            sentences.push(format!("We left out {} without a label.", counted(unlabelled, "row")));
        }
        for (credit, tasks) in grouped(tasks, |task| &task.credit) {
            sentences.extend(
                credit.iter().map(|credit| format!("Source{}: {}", self.of(&tasks), stopped(credit))),
            );
        }
        Ok(sentences)
    }

    fn training(&mut self, models: &[Model]) -> Result<Vec<String>> {
        let (results, pipeline) = (self.results, &self.results.run.settings);
        let learners: Vec<_> = models.iter().filter(|model| !model.is_baseline()).collect();
        let (noun, baseline) = (results.words.model, results.words.baseline);
        let mut sentences = vec![format!(
            "Using bakeoff {} with seed {}, we compared {} ({}) and a baseline that {baseline}.",
            env!("CARGO_PKG_VERSION"),
            pipeline.seed,
            counted(learners.len(), noun),
            match learners.len() {
                0..=10 => listed(&learners.iter().map(|model| &model.model).collect::<Vec<_>>()),
                _ => listed(&distinct(learners.iter().map(|model| family(&model.family)))),
            }
        )];
        for (design, tasks) in grouped(&results.tasks, |task| &task.design) {
            sentences.push(format!("The scores{} come from {design}.", self.of(&tasks)));
        }
        sentences.push(
            "All models had the same splits, and preprocessing was fitted on the training rows alone.".into(),
        );
        let settings: Vec<_> =
            pipeline.train.preprocess.iter().map(|(key, value)| format!("{key} = {value}")).collect();
        if !settings.is_empty() {
            sentences.push(format!("It was set to {}.", listed(&settings)));
        }
        let outside: Vec<_> =
            models.iter().filter(|model| model.is_outside()).map(|model| &model.model).collect();
        if !outside.is_empty() {
            sentences.push(format!(
                "The predictions of {} were made outside bakeoff, which checked their folds but not their training.",
                listed(&outside)
            ));
        }
        let (mut tuned, mut unscored) = (Vec::new(), Vec::new());
        for task in results.each_task() {
            tuned.extend(
                distinct(task.read::<Trial>()?.iter().map(|trial| &trial.model)).into_iter().cloned(),
            );
            unscored.extend(
                task.read::<Standing>()?.iter().filter(|row| row.rank.is_none()).map(|row| row.model.clone()),
            );
        }
        if !tuned.is_empty() {
            let (models, source) = (listed(&distinct(tuned)), self.cite(citations::VARMA));
            sentences
                .push(format!("We tuned {models} on inner folds of each split's training rows{source}."));
        }
        if !unscored.is_empty() {
            let extent = if results.tasks.len() > 1 { "On at least one task, no" } else { "No" };
            sentences.push(format!("{extent} score was obtained for {}.", listed(&distinct(unscored))));
        }
        let external: Vec<_> = results.tasks.iter().filter(|task| task.external_rows > 0).collect();
        if !external.is_empty() {
            let tasks = self.of(&external);
            sentences.push(format!(
                "The models{tasks} were also trained on all rows and scored on an external table."
            ));
        }
        Ok(sentences)
    }

    fn verdict(&mut self) -> Vec<String> {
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

    /// What is reported beside the verdict.
    fn extras(&mut self) -> Result<Vec<String>> {
        let mut sentences = self.tests()?;
        if self.shows(|point: &CurvePoint| point.curve == super::curves::DECISION)? {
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
        let (mut tests, mut is_adjusted, mut is_clustered) = (Vec::new(), false, false);
        for task in self.results.tasks.iter().map(|task| &*task.task).chain([""]) {
            let comparisons = self.results.of_task::<Comparison>(task)?;
            tests.extend(distinct(comparisons.iter().map(|row| &row.test)).into_iter().cloned());
            is_adjusted |= comparisons.iter().any(|row| row.p_adjusted.is_some());
            is_clustered |= comparisons.iter().any(|row| row.clustered);
        }
        let tests: Vec<_> = tests.iter().map(|test| Test::named(test)).collect();
        let describe = |(_, alike): (_, Vec<&Test>)| {
            let names = listed(&distinct(alike.iter().map(|test| test.name)));
            names + &alike[0].source.map(|work| self.cite(work)).unwrap_or_default()
        };
        // Tests that share a source share its citation.
        let by_source = grouped(&tests, |test| test.source.map_or(test.name, |work| work.short));
        let tests: Vec<_> = by_source.into_iter().map(describe).collect();
        let mut sentences = Vec::new();
        if !tests.is_empty() {
            sentences.push(format!("We also report {}.", listed(&tests)));
        }
        if is_clustered {
            sentences.push(format!(
                "Where rows share a subject, McNemar's test is clustered{}.",
                self.cite(citations::DURKALSKI)
            ));
        }
        if is_adjusted {
            let analyses = &self.results.run.settings.evaluate.analysis;
            let other = match analyses.iter().any(|analysis| analysis.adjust != Adjustment::Holm) {
                true => ", or Benjamini and Hochberg's in the analyses that ask for those",
                false => "",
            };
            sentences.push(format!("Adjusted p-values are Holm's{}{other}.", self.cite(citations::HOLM)));
        }
        Ok(sentences)
    }

    fn cite(&mut self, work: Work) -> String {
        self.cited.insert(work);
        format!(" ({})", work.short)
    }

    /// Which tasks a sentence is about, where that is not all of them.
    fn of(&self, tasks: &[&Task]) -> String {
        let names: Vec<_> = tasks.iter().map(|task| &task.task).collect();
        if names.len() == self.results.tasks.len() {
            String::new()
        } else {
            format!(" of {}", listed(&names))
        }
    }

    /// Whether the page shows such a record, among those that need full detail.
    fn shows<R: OfTask>(&self, is_wanted: impl Fn(&R) -> bool) -> Result<bool> {
        let mut found = false;
        for task in self.results.each_task().filter(|_| self.results.detail == Detail::Full) {
            found |= task.read::<R>()?.iter().any(&is_wanted);
        }
        Ok(found)
    }
}
