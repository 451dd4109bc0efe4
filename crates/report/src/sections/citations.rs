//! The works that the methods cite, and what each test is called and asks.

use artifact::records::Comparison;

use crate::words::capitalised;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Work {
    /// As the list of references gives it.
    pub entry: &'static str,
    /// As the text cites it.
    pub short: &'static str,
}

macro_rules! works {
    ($($name:ident = $short:literal, $entry:literal;)+) => {
        $(pub const $name: Work = Work { short: $short, entry: $entry };)+
    };
}

works! {
    ALPAYDIN = "Alpaydin 1999", "Alpaydin E (1999). Combined 5×2 cv F test for comparing supervised \
        classification learning algorithms. Neural Computation 11(8), 1885–1892.";
    BENGIO = "Bengio and Grandvalet 2004", "Bengio Y, Grandvalet Y (2004). No unbiased estimator of the \
        variance of K-fold cross-validation. Journal of Machine Learning Research 5, 1089–1105.";
    BOUCKAERT = "Bouckaert and Frank 2004", "Bouckaert RR, Frank E (2004). Evaluating the replicability of \
        significance tests for comparing learning algorithms. Proceedings of PAKDD, 3–12.";
    BOUCKAERT_CALIBRATED = "Bouckaert 2003", "Bouckaert RR (2003). Choosing between two learning algorithms \
        based on calibrated tests. Proceedings of ICML, 51–58.";
    BREIMAN = "Breiman 2001", "Breiman L (2001). Random forests. Machine Learning 45(1), 5–32.";
    COCHRAN = "Cochran 1950", "Cochran WG (1950). The comparison of percentages in matched samples. \
        Biometrika 37, 256–266.";
    CORANI = "Corani and Benavoli 2015", "Corani G, Benavoli A (2015). A Bayesian approach for comparing \
        cross-validated algorithms on multiple data sets. Machine Learning 100, 285–304.";
    DELONG = "DeLong et al. 1988", "DeLong ER, DeLong DM, Clarke-Pearson DL (1988). Comparing the areas under \
        two or more correlated receiver operating characteristic curves: a nonparametric approach. \
        Biometrics 44(3), 837–845.";
    DEMSAR = "Demšar 2006", "Demšar J (2006). Statistical comparisons of classifiers over multiple data sets. \
        Journal of Machine Learning Research 7, 1–30.";
    DIETTERICH = "Dietterich 1998", "Dietterich TG (1998). Approximate statistical tests for comparing \
        supervised classification learning algorithms. Neural Computation 10(7), 1895–1923.";
    DURKALSKI = "Durkalski et al. 2003", "Durkalski VL, Palesch YY, Lipsitz SR, Rust PF (2003). Analysis of \
        clustered matched-pair data. Statistics in Medicine 22(15), 2417–2428.";
    COLLINS = "Collins et al. 2024", "Collins GS, Moons KGM, Dhiman P, et al. (2024). TRIPOD+AI statement: updated \
        guidance for reporting clinical prediction models that use regression or machine learning methods. BMJ 385, \
        e078378.";
    DUNNETT = "Dunnett 1955", "Dunnett CW (1955). A multiple comparison procedure for comparing several treatments \
        with a control. Journal of the American Statistical Association 50(272), 1096–1121.";
    FAGERLAND = "Fagerland et al. 2013", "Fagerland MW, Lydersen S, Laake P (2013). The McNemar test for binary \
        matched-pairs data: mid-p and asymptotic are better than exact conditional. BMC Medical Research \
        Methodology 13, 91.";
    CARUANA = "Caruana et al. 2004", "Caruana R, Niculescu-Mizil A, Crew G, Ksikes A (2004). Ensemble selection from \
        libraries of models. Proceedings of ICML.";
    PLATT = "Platt 1999", "Platt JC (1999). Probabilistic outputs for support vector machines and comparisons to \
        regularized likelihood methods. In Advances in Large Margin Classifiers, 61–74. MIT Press.";
    RILEY = "Riley et al. 2019", "Riley RD, Snell KIE, Ensor J, et al. (2019). Minimum sample size for developing a \
        multivariable prediction model: part II, binary and time-to-event outcomes. Statistics in Medicine 38(7), \
        1276–1296.";
    FRIEDMAN = "Friedman 2001", "Friedman JH (2001). Greedy function approximation: a gradient boosting \
        machine. Annals of Statistics 29(5), 1189–1232.";
    HOLM = "Holm 1979", "Holm S (1979). A simple sequentially rejective multiple test procedure. Scandinavian \
        Journal of Statistics 6(2), 65–70.";
    HSU = "Hsu 1984", "Hsu JC (1984). Constrained simultaneous confidence intervals for multiple comparisons with \
        the best. Annals of Statistics 12(3), 1136–1144.";
    KORN = "Korn and Graubard 1998", "Korn EL, Graubard BI (1998). Confidence intervals for proportions with \
        small expected number of positive counts estimated from survey data. Survey Methodology 24(2), 193–201.";
    MANN = "Mann and Whitney 1947", "Mann HB, Whitney DR (1947). On a test of whether one of two random \
        variables is stochastically larger than the other. Annals of Mathematical Statistics 18(1), 50–60.";
    MCNEMAR = "McNemar 1947", "McNemar Q (1947). Note on the sampling error of the difference between \
        correlated proportions or percentages. Psychometrika 12(2), 153–157.";
    NADEAU = "Nadeau and Bengio 2003", "Nadeau C, Bengio Y (2003). Inference for the generalization error. \
        Machine Learning 52(3), 239–281.";
    OJALA = "Ojala and Garriga 2010", "Ojala M, Garriga GC (2010). Permutation tests for studying classifier \
        performance. Journal of Machine Learning Research 11, 1833–1863.";
    TSAMARDINOS = "Tsamardinos et al. 2018", "Tsamardinos I, Greasidou E, Borboudakis G (2018). Bootstrapping \
        the out-of-sample predictions for efficient and accurate cross-validation. Machine Learning 107(12), \
        1895–1922.";
    VARMA = "Varma and Simon 2006", "Varma S, Simon R (2006). Bias in error estimation when using \
        cross-validation for model selection. BMC Bioinformatics 7, 91.";
    VICKERS = "Vickers and Elkin 2006", "Vickers AJ, Elkin EB (2006). Decision curve analysis: a novel method \
        for evaluating prediction models. Medical Decision Making 26(6), 565–574.";
    WILCOXON = "Wilcoxon 1945", "Wilcoxon F (1945). Individual comparisons by ranking methods. Biometrics \
        Bulletin 1(6), 80–83.";
}

#[derive(Clone, Copy)]
pub struct Test<'a> {
    /// Its name in a sentence.
    pub name: &'a str,
    pub question: &'static str,
    pub source: Option<Work>,
}

const RETRAINED: &str = "would one learner beat the other if both were trained again on rows like these?";
const ALL_RANKS: &str = "do the models rank alike over the tasks?";
const SHARES: &str = "do the levels' shares differ between the groups?";
const HITS: &str = "on these rows, is one fit right more often than the other?";
const AUCS: &str = "on these rows, do two fits differ in AUC?";
const MEANS: &str = "do the groups' means differ?";

/// A test is known by the start of its name, so that its forms share a line.
#[rustfmt::skip]
const TESTS: &[(&str, &str, &str, Option<Work>)] = &[
    ("mcnemar-exact", "McNemar's exact test", HITS, Some(MCNEMAR)),
    ("mcnemar-chi-square", "McNemar's chi-square test", HITS, Some(MCNEMAR)),
    ("mcnemar", "the mid-p McNemar test", HITS, Some(FAGERLAND)),
    ("cochran", "Cochran's Q test", "on these rows, are all fits right equally often?", Some(COCHRAN)),
    ("delong", "DeLong's test", AUCS, Some(DELONG)),
    ("corrected-t", "the corrected resampled t-test", RETRAINED, Some(NADEAU)),
    ("10x10cv-calibrated", "the calibrated t-test on 10×10 folds", RETRAINED, Some(BOUCKAERT_CALIBRATED)),
    ("10x10", "the corrected t-test on 10×10 folds", RETRAINED, Some(BOUCKAERT)),
    ("5x2cv-f", "the 5×2cv F-test", RETRAINED, Some(ALPAYDIN)),
    ("5x2", "the 5×2cv t-test", RETRAINED, Some(DIETTERICH)),
    ("bayes", "the Bayesian correlated t-test", "how probable is it that one learner is better?", Some(CORANI)),
    ("friedman", "Friedman's test", ALL_RANKS, Some(DEMSAR)),
    ("iman-davenport", "the Iman-Davenport test", ALL_RANKS, Some(DEMSAR)),
    ("nemenyi", "Nemenyi's test", "which pairs of models differ in mean rank?", Some(DEMSAR)),
    ("bonferroni-dunn", "the Bonferroni-Dunn test", "which models differ from one in mean rank?", Some(DEMSAR)),
    ("wilcoxon", "Wilcoxon's signed-rank test", "do the paired differences centre on zero?", Some(WILCOXON)),
    ("sign", "the sign test", "is one of a pair the greater more often than the other?", None),
    ("mann-whitney", "the Mann-Whitney U test", "do one group's values tend to be the greater?", Some(MANN)),
    ("paired-t", "the paired t-test", "do the paired values differ on average?", None),
    ("paired-permutation", "a paired permutation test", "do the paired values differ on average?", None),
    ("permutation", "a permutation test", MEANS, None),
    ("kolmogorov", "the Kolmogorov-Smirnov test", "do the groups' distributions differ at all?", None),
    ("kruskal", "the Kruskal-Wallis test", "do some groups' values tend to be the greater?", None),
    ("chi-square", "the chi-square test", SHARES, None),
    ("fisher", "Fisher's exact test", SHARES, None),
    ("welch", "Welch's t-test", MEANS, None),
    ("anova", "one-way ANOVA", MEANS, None),
];

impl<'a> Test<'a> {
    /// The test in the form that gave this row.
    pub fn of(row: &'a Comparison) -> Self {
        let test = Self::named(&row.test);
        match row {
            Comparison { clustered: true, .. } => {
                Self { name: "the McNemar test for clustered pairs", source: Some(DURKALSKI), ..test }
            }
            Comparison { stratified: true, .. } => Self { name: "DeLong's test, stratified by fold", ..test },
            _ => test,
        }
    }

    fn named(test: &'a str) -> Self {
        let known = TESTS.iter().find(|(start, ..)| test.starts_with(start));
        let (_, name, question, source) = known.copied().unwrap_or((test, test, "", None));
        Self { name, question, source }
    }

    /// Its name and the question that it answers.
    pub fn title(self) -> String {
        let name = capitalised(self.name);
        if self.question.is_empty() { name + "." } else { format!("{name}: {}", self.question) }
    }
}
