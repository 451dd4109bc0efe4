//! The table of tests. It drives `bakeoff test`, its help, a pipeline's `tests` and their errors.

use error::{Error, Result, suggestion};
use seed::Seed;
use stats::{McNemar, Outcome, Ranking, Tested};

/// A statistical test that can be asked for by name.
pub struct Test {
    pub name: &'static str,
    /// The question that it answers.
    pub question: &'static str,
    pub(crate) procedure: Procedure,
}

/// What a test works on, and the function that does the work.
#[derive(Clone, Copy)]
pub(crate) enum Procedure {
    Hits(OnHits),
    DeLong,
    Folds(OnFolds),
    Ranks(OnRanks),
    Paired(TwoSample),
    TwoGroups(TwoSample),
    Groups(fn(&[Vec<f64>]) -> Tested),
    ChiSquare,
    Fisher,
    Bootstrap,
    Describe,
}

pub(crate) type TwoSample = fn(&[f64], &[f64], TestSettings) -> Tested;

/// Tests of whether each classifier is right on each row.
#[derive(Clone, Copy)]
pub(crate) enum OnHits {
    McNemar(McNemar),
    Cochran,
}

/// Tests of the differences in score on each fold.
#[derive(Clone, Copy)]
pub(crate) enum OnFolds {
    Corrected,
    Bayesian,
    /// One whose repeats and folds are fixed, and start its name.
    Fixed(fn(&[f64], f64) -> Tested),
}

/// Tests of the models' ranks in each task.
#[derive(Clone, Copy)]
pub(crate) enum OnRanks {
    All(fn(&Ranking) -> Outcome),
    Nemenyi,
    BonferroniDunn,
}

/// What a test needs beside its data.
#[derive(Clone, Copy, Debug)]
pub struct TestSettings {
    pub alpha: f64,
    /// The half-width of the Bayesian test's region of equivalence.
    pub rope: f64,
    pub seed: Seed,
}

const fn test(name: &'static str, question: &'static str, procedure: Procedure) -> Test {
    Test { name, question, procedure }
}

impl Test {
    /// Every test, those with the same input together.
    #[rustfmt::skip]
    pub const ALL: &[Self] = {
        use stats::MannWhitney::{Asymptotic, Auto, Exact};
        use OnFolds::Fixed;
        use Procedure::*;
        use stats::*;
        &[
            test("mcnemar", "Is one classifier right more often on these rows? (mid-p)",
                Hits(OnHits::McNemar(McNemar::MidP))),
            test("mcnemar-exact", "The same, by the binomial test", Hits(OnHits::McNemar(McNemar::Exact))),
            test("mcnemar-chi-square", "The same, by chi-square", Hits(OnHits::McNemar(McNemar::ChiSquare))),
            test("cochran-q", "Are several classifiers right equally often?", Hits(OnHits::Cochran)),
            test("delong", "Is one AUC higher on these rows?", DeLong),
            test("corrected-t", "Does one learner score higher on tables like this?",
                Folds(OnFolds::Corrected)),
            test("5x2cv-t", "The same, from 5 repeats of 2 folds", Folds(Fixed(|d, _| five_by_two_t(d)))),
            test("5x2cv-f", "The same, using all ten differences", Folds(Fixed(|d, _| five_by_two_f(d)))),
            test("10x10cv-t", "The corrected t from 10 repeats of 10 folds",
                Folds(Fixed(|d, alpha| corrected_t(d, 1.0 / 9.0, alpha)))),
            test("10x10cv-calibrated-t", "The same, at 10 degrees of freedom", Folds(Fixed(calibrated_t))),
            test("bayesian-t", "How likely is each learner to be better, or both alike?",
                Folds(OnFolds::Bayesian)),
            test("friedman", "Do the models rank differently over the tasks?",
                Ranks(OnRanks::All(Ranking::friedman))),
            test("iman-davenport", "The same, less conservatively",
                Ranks(OnRanks::All(Ranking::iman_davenport))),
            test("nemenyi", "Which pairs of models rank differently?", Ranks(OnRanks::Nemenyi)),
            test("bonferroni-dunn", "Which models rank differently from the first?",
                Ranks(OnRanks::BonferroniDunn)),
            test("paired-t", "Is the mean difference zero?", Paired(|a, b, s| paired_t(a, b, s.alpha))),
            test("paired-permutation", "The same, for any distribution",
                Paired(|a, b, s| paired_permutation(a, b, s.seed))),
            test("wilcoxon", "Do the differences lean to one side?",
                Paired(|a, b, s| wilcoxon(a, b, s.alpha))),
            test("sign", "Does one side win more often?", Paired(|a, b, s| sign(a, b, s.alpha))),
            test("welch-t", "Do two groups' means differ?", TwoGroups(|a, b, s| welch_t(a, b, s.alpha))),
            test("permutation", "The same, for any distribution",
                TwoGroups(|a, b, s| permutation(a, b, s.seed))),
            test("mann-whitney", "Do one group's values tend to be higher?",
                TwoGroups(|a, b, s| mann_whitney(a, b, Auto, s.alpha))),
            test("mann-whitney-exact", "The same, always exact",
                TwoGroups(|a, b, s| mann_whitney(a, b, Exact, s.alpha))),
            test("mann-whitney-asymptotic", "The same, never exact",
                TwoGroups(|a, b, s| mann_whitney(a, b, Asymptotic, s.alpha))),
            test("kolmogorov-smirnov", "Do two distributions differ at all?",
                TwoGroups(|a, b, _| kolmogorov_smirnov(a, b))),
            test("anova", "Do several groups' means differ?", Groups(anova)),
            test("kruskal-wallis", "Do some groups' values tend to be higher?", Groups(kruskal_wallis)),
            test("chi-square", "Do the levels' shares differ between groups?", ChiSquare),
            test("fisher", "The same, exactly, for two levels", Fisher),
            test("bootstrap", "How sure is a mean or a metric, and a difference of them?", Bootstrap),
            test("describe", "What are the counts, means and quartiles?", Describe),
        ]
    };

    pub fn named(name: &str) -> Result<&'static Self> {
        Self::ALL.iter().find(|test| test.name == name).ok_or_else(|| {
            let hint = suggestion(name, Self::ALL.iter().map(|test| test.name));
            Error::input(format!("there is no test `{name}`; {hint}"))
        })
    }

    /// Whether it can compare columns of models' scores, with a row for each fold or task.
    pub(crate) fn compares_scores(&self) -> bool {
        use Procedure::*;
        matches!(self.procedure, Folds(_) | Ranks(_) | Paired(_) | TwoGroups(_) | Groups(_) | Bootstrap)
    }

    /// The table that it needs.
    pub fn input(&self) -> &'static str {
        match self.procedure {
            Procedure::Hits(_) => {
                "columns of predicted labels and --truth, or columns of paired yes/no results"
            }
            Procedure::DeLong => "columns of scores for the positive class, and --truth",
            Procedure::Folds(_) => {
                "a row for each fold, repeat by repeat, and a column of scores for each model"
            }
            Procedure::Ranks(_) => "a row for each task, and a column of scores for each model",
            Procedure::Paired(_) => "columns of paired numbers, or numbers --between conditions with --group",
            Procedure::TwoGroups(_) | Procedure::Groups(_) => {
                "numbers --between groups, or a column for each group"
            }
            Procedure::ChiSquare | Procedure::Fisher => "categories --between groups",
            Procedure::Bootstrap => "columns of numbers, or of predictions with --truth",
            Procedure::Describe => "any columns",
        }
    }
}
