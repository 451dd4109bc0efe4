//! Whether two tables come from one population.

use artifact::Run;
use artifact::records::{Comparison, Importance, ScoreFinding};
use error::Result;
use evaluate::differ::{CLASSIFIER, COLUMN, OVERALL};
use pipeline::{DifferSource, Splits};

use crate::{Bakeoff, Data, Request};

/// What a comparison of two tables found.
pub struct Difference {
    /// The answer in plain sentences.
    pub answer: String,
    /// The test of any difference at all.
    pub overall: Comparison,
    /// The tests of each classifier, then of each column, the clearest first.
    pub tests: Vec<Comparison>,
    /// The run behind them.
    pub run: Run,
}

impl Difference {
    /// The classifiers that try to tell the tables apart, by default.
    pub const MODELS: [&str; 3] = ["logistic", "discriminant-quadratic", "bagged-trees"];
    /// The name of the test of how often a column is missing.
    pub const MISSINGNESS_TEST: &str = COLUMN[1];
}

impl Request {
    /// Asks whether two tables with the same columns differ.
    pub fn differ(a: impl Into<Data>, b: impl Into<Data>) -> Self {
        let mut request = Self::default();
        let paths = [a.into(), b.into()].map(|data| request.path_of(data));
        let pipeline = &mut request.pipeline;
        pipeline.differ.push(DifferSource { paths, ..DifferSource::default() });
        // The test's power grows with the rows of one fold, so two folds serve it best.
        pipeline.splits = Splits { folds: 2, repeats: Some(3), ..Splits::default() };
        pipeline.train.models = Difference::MODELS.map(String::from).into();
        pipeline.evaluate.metric = Some("auc".into());
        request
    }
}

impl Bakeoff {
    /// Runs a [`Request::differ`].
    pub fn differ(&self, request: Request) -> Result<Difference> {
        let run = self.compare(request)?;
        let mut tests: Vec<Comparison> = run.read()?;
        let overall = tests.iter().find(|row| row.test == OVERALL).cloned().unwrap_or_default();
        tests.retain(|row| row.test == CLASSIFIER || COLUMN.contains(&&*row.test));

        let findings = run.read::<ScoreFinding>()?.into_iter();
        let mut answer: String =
            findings.filter(|found| found.kind == OVERALL).map(|found| found.message).collect();
        let alpha = run.pipeline.evaluate.alpha;
        let mut significant =
            tests.iter().filter(|row| row.p_adjusted.is_some_and(|p| p <= alpha)).peekable();
        if significant.peek().is_some() && significant.all(|row| row.test == CLASSIFIER) {
            answer += &leaned_on(run.read()?);
        }
        Ok(Difference { answer, overall, tests, run })
    }
}

/// The columns whose shuffling costs the best classifier at least a quarter as much as any does.
fn leaned_on(mut columns: Vec<Importance>) -> String {
    columns.sort_by(|a, b| b.importance.total_cmp(&a.importance));
    let matters =
        |column: &&Importance| column.importance > 0.0 && 4.0 * column.importance >= columns[0].importance;
    let names: Vec<_> =
        columns.iter().take(10).filter(matters).map(|found| format!("`{}`", found.column)).collect();
    if names.is_empty() {
        String::new()
    } else {
        format!(" The best classifier leans most on {}.", names.join(", "))
    }
}
