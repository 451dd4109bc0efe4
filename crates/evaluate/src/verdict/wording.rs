//! The verdict in plain sentences.

use stats::metrics::Metric;

use super::{Permutations, Setting};

/// All that the sentences say.
#[derive(Clone, Copy)]
pub(crate) struct Facts<'a> {
    pub metric: Metric,
    pub best: &'a str,
    pub estimate: Figure,
    pub best_is_baseline: bool,
    pub setting: Setting,
    pub chance: Option<f64>,
    pub beats_chance: bool,
    /// The other models that have a score, and those of them that tie with the best.
    pub rivals: usize,
    pub tied: usize,
    pub simplest: &'a str,
    /// The models that have no score.
    pub unranked: usize,
    /// A model and its AUC, where that shows a signal which the metric misses.
    pub ranks_well: Option<(&'a str, f64)>,
    pub external: Option<Figure>,
}

#[derive(Clone, Copy)]
pub(crate) struct Figure {
    pub value: f64,
    pub interval: Option<[f64; 2]>,
}

impl Facts<'_> {
    pub fn text(&self) -> String {
        let external = |score| format!("On the external table it scores {}.", self.figure(score));
        let ranks_well = |(model, auc): (&str, f64)| {
            format!(
                "Yet {model} ranks the rows better than chance, with an AUC of {auc:.3}. Ranking by {} can \
                 miss that, above all where a class is rare; try --metric auc or --metric average-precision.",
                self.metric.label
            )
        };
        let sentences = [
            Some(self.lead()),
            Some(self.expectation()),
            self.external.map(external),
            self.ties(),
            self.ranks_well.map(ranks_well),
            self.setting.permutations.map(shuffles),
            (self.unranked > 0).then(|| {
                format!("{} no score; the leaderboard says why.", models(self.unranked, "has", "have"))
            }),
        ];
        sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    fn lead(&self) -> String {
        match self.best {
            best if self.best_is_baseline => format!("No model does better than always guessing ({best})."),
            best if self.beats_chance => format!("{best} leads."),
            best => format!("{best} leads, but is not reliably better than guessing."),
        }
    }

    fn expectation(&self) -> String {
        let metric = if self.metric == Metric::ACCURACY {
            String::new()
        } else {
            format!("{} of ", self.metric.label)
        };
        let Setting { new_units: rows, guessing, baseline_may_be_low, .. } = self.setting;
        let mut sentence = format!("Expect {metric}{} on {rows}", self.figure(self.estimate));
        if let Some(chance) = self.chance.filter(|_| !self.best_is_baseline) {
            sentence += &format!("; {guessing} gives {}", self.number(chance, "%"));
            if baseline_may_be_low {
                sentence += ", which may be too low, since each fold here takes rows of only one class out of training";
            }
        }
        sentence + "."
    }

    fn ties(&self) -> Option<String> {
        let apart = format!("{} be told apart from it", models(self.tied, "cannot", "cannot"));
        Some(match self.tied {
            _ if self.rivals == 0 => return None,
            0 => "Every other model is reliably worse.".into(),
            _ if self.simplest == self.best => format!("{apart}; none is simpler."),
            1 => format!("{apart}: {}, which is simpler.", self.simplest),
            _ => format!("{apart}; the simplest is {}.", self.simplest),
        })
    }

    fn figure(&self, figure: Figure) -> String {
        let value = self.number(figure.value, "%");
        match figure.interval {
            Some([low, high]) => format!("{value} ({} to {})", self.number(low, ""), self.number(high, "")),
            None => value,
        }
    }

    fn number(&self, value: f64, sign: &str) -> String {
        if self.metric.percent { format!("{:.1}{sign}", 100.0 * value) } else { format!("{value:.3}") }
    }
}

fn shuffles(test: Permutations) -> String {
    let (Permutations { shuffles, as_good, .. }, Some(p)) = (test, test.p()) else {
        return "Shuffled labels give no p-value here: the classes differ in their rows for each subject, so \
                shuffling changes what guessing scores; --metric balanced-accuracy or auc avoids that."
            .into();
    };
    let decimals = 3.max(shuffles.ilog10() as usize + 1);
    format!(
        "With shuffled labels the whole search did as well in {as_good} of {shuffles} tries (p = {p:.decimals$})."
    )
}

/// The start of a sentence: "One model has", "Seven models have".
fn models(number: usize, singular: &str, plural: &str) -> String {
    let mut count = count(number);
    count[..1].make_ascii_uppercase();
    if number == 1 { format!("{count} model {singular}") } else { format!("{count} models {plural}") }
}

/// Small numbers as words.
pub(crate) fn count(number: usize) -> String {
    const WORDS: [&str; 11] =
        ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
    WORDS.get(number).map_or_else(|| number.to_string(), |&word| word.into())
}

pub(crate) fn percent(value: f64) -> String {
    format!("{:.1}%", 100.0 * value)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAR: Facts = Facts {
        metric: Metric::ACCURACY,
        best: "svm-gaussian-medium",
        estimate: Figure { value: 0.968, interval: Some([0.941, 0.987]) },
        best_is_baseline: false,
        setting: Setting {
            new_units: "new rows",
            guessing: "always guessing",
            baseline_may_be_low: false,
            permutations: None,
        },
        chance: Some(0.627),
        beats_chance: true,
        rivals: 25,
        tied: 7,
        simplest: "logistic",
        unranked: 0,
        ranks_well: None,
        external: None,
    };

    #[test]
    fn a_clear_result_takes_three_sentences() {
        assert_eq!(
            CLEAR.text(),
            "svm-gaussian-medium leads. Expect 96.8% (94.1 to 98.7) on new rows; always guessing gives 62.7%. \
             Seven models cannot be told apart from it; the simplest is logistic."
        );
    }

    #[test]
    fn a_signal_that_accuracy_hides_names_the_flag() {
        let text = Facts { beats_chance: false, ranks_well: Some(("logistic", 0.81)), ..CLEAR }.text();
        assert!(text.contains("not reliably better than guessing"), "{text}");
        assert!(text.contains("AUC of 0.810") && text.contains("--metric auc"), "{text}");
    }

    #[test]
    fn other_metrics_are_named_and_the_external_table_and_shuffles_are_reported() {
        let external = Some(Figure { value: 0.9, interval: Some([0.85, 0.93]) });
        let permutations = Some(Permutations { shuffles: 99, as_good: 0, is_fair: true });
        let text = Facts {
            metric: Metric::AUC,
            external,
            setting: Setting { permutations, ..CLEAR.setting },
            ..CLEAR
        }
        .text();
        assert!(text.contains("Expect AUC of 0.968 (0.941 to 0.987)"), "{text}");
        assert!(text.contains("On the external table it scores 0.900 (0.850 to 0.930)."), "{text}");
        assert!(text.contains("0 of 99 tries (p = 0.010)"), "{text}");
    }
}
