//! The verdict in plain sentences.

use stats::metrics::Metric;

use super::facts::{Context, External, Facts, Permutations, Rival, Undecided};

/// More tied models than this are counted, not named.
const MAX_NAMED: usize = 3;

/// The whole verdict.
pub(super) fn text(facts: &Facts, context: &Context) -> String {
    let mut sentences = vec![lead(facts), expectation(facts, context)];
    sentences.extend(context.addenda.iter().cloned());
    let optional = [
        context.external.as_ref().map(|external| on_external_table(facts, external)),
        ties(facts),
        facts.dissent.map(|(test, model)| dissent(test, model)),
        facts.best_single.map(|single| best_single(facts, single)),
        facts.simpler.map(|simpler| simpler_model(facts.metric, simpler)),
        facts.undecided.map(|undecided| more_data(facts.metric, undecided, context.units)),
        facts.ranks_well.map(|(model, auc)| ranks_well(facts.metric, model, auc)),
        context.rare_class.map(|(class, share)| metric_choice(facts.metric, class, share)),
        context.permutations.map(|test| shuffles(facts, test)),
        (facts.unranked > 0).then(|| {
            format!("{} no score; the leaderboard says why.", models(facts.unranked, "has", "have"))
        }),
    ];
    sentences.extend(optional.into_iter().flatten());
    sentences.join(" ")
}

fn lead(facts: &Facts) -> String {
    let winner = facts.winner;
    let by = facts.criterion.map_or_else(String::new, |criterion| format!(" by {}", criterion.label));
    if facts.winner_is_baseline {
        format!("No model is shown to do better than guessing ({winner}).")
    } else if facts.beats_chance {
        format!("{winner} leads{by}.")
    } else {
        format!("{winner} leads{by}, but its {} is not reliably better than guessing.", facts.metric.label)
    }
}

fn expectation(facts: &Facts, context: &Context) -> String {
    let Facts { metric, estimate, .. } = *facts;
    let named = if metric == Metric::ACCURACY && facts.criterion.is_none() {
        String::new()
    } else {
        format!("{} of ", metric.label)
    };
    let mut text = format!(
        "Expect {named}{} on {}",
        figure(metric, estimate.value, estimate.interval),
        context.new_units
    );
    if let Some(chance) = facts.chance.filter(|_| !facts.winner_is_baseline) {
        text += &format!("; {} gives {}", context.guessing, number(metric, chance, "%"));
        if context.baseline_may_be_low {
            text +=
                ", which may be too low, since each fold here takes rows of only one class out of training";
        } else if facts.beats_chance
            && estimate.interval.is_some_and(|[low, high]| (low..=high).contains(&chance))
        {
            text += &format!(", and is reliably behind on the same {}", context.units);
        }
    }
    if estimate.interval.is_none() {
        text +=
            &format!(". Too few {} were tested to give an interval, or to compare the models", context.units);
    }
    text + "."
}

fn on_external_table(facts: &Facts, external: &External) -> String {
    let metric = facts.metric;
    let interval = external.score.low.zip(external.score.high).map(Into::into);
    let mut text = match external.score.value {
        Some(value) => format!("On the external table it scores {}", figure(metric, value, interval)),
        None => format!("On the external table it has no {}", metric.label),
    };
    if let Some((value, [low, high])) = external.score.value.zip(facts.estimate.interval)
        && !(low..=high).contains(&value)
    {
        let side = if value < low { "below" } else { "above" };
        text += &format!(", which is outside that interval, {side} it");
        text += match interval {
            Some([own_low, own_high]) if own_high < low || own_low > high => {
                ": on rows like that table's, go by this score"
            }
            _ => ", though the external table is small enough for that to be chance",
        };
    }
    if external.score.value.is_some() && interval.is_none() {
        text += "; that table has too few rows or subjects to give an interval";
    }
    if !external.absent_classes.is_empty() {
        let classes: Vec<_> = external.absent_classes.iter().map(|class| format!("`{class}`")).collect();
        text += &format!(
            ". The external table has no rows of class {}, so its scores are not comparable",
            listed(&classes)
        );
    }
    text + "."
}

fn ties(facts: &Facts) -> Option<String> {
    facts.estimate.interval?;
    let by = if facts.criterion.is_some() { format!(" in {}", facts.metric.label) } else { String::new() };
    Some(match facts.tied.len() {
        _ if facts.rivals == 0 => return None,
        0 if !facts.beats_chance && !facts.winner_is_baseline => {
            format!("Apart from guessing, every other model is reliably worse{by}.")
        }
        0 => format!("Every other model is reliably worse{by}."),
        1..=MAX_NAMED => format!("It cannot be told apart{by} from {}.", listed(&facts.tied)),
        count => format!("{} be told apart from it{by}.", models(count, "cannot", "cannot")),
    })
}

fn dissent(test: &str, model: &str) -> String {
    format!(
        "The test `{test}` does set {model} apart from it, but answers a narrower question: it is about these two \
         alone, as if neither had been picked by its score."
    )
}

fn best_single(facts: &Facts, Rival { name, gap }: Rival) -> String {
    let mut ends = gap.interval().map(|end| -facts.metric.signed(end));
    ends.sort_by(f64::total_cmp);
    let [low, high] = ends.map(|end| signed_number(facts.metric, end));
    let difference = signed_number(facts.metric, -facts.metric.signed(gap.value));
    let unit = if facts.metric.percent { " points" } else { "" };
    format!("The best single model is {name}, at {difference}{unit} ({low} to {high}).")
}

fn simpler_model(metric: Metric, Rival { name, gap }: Rival) -> String {
    format!("{name} is simpler, and at most {} worse.", amount(metric, gap.interval()[1].max(0.0)))
}

fn more_data(metric: Metric, Undecided { rival, gap, units_needed }: Undecided, units: &str) -> String {
    let rival = rival.unwrap_or("guessing");
    format!(
        "About {} {units} would show a true gap of {} to {rival}.",
        with_commas(units_needed),
        amount(metric, gap)
    )
}

fn ranks_well(metric: Metric, model: &str, auc: f64) -> String {
    format!(
        "{model} does put the rows in a better order than chance, with an AUC of {auc:.3}, which {} does not \
         measure; --metric auc ranks by that.",
        metric.label
    )
}

fn metric_choice(metric: Metric, class: &str, share: f64) -> String {
    format!(
        "The metric is {} because class `{class}` is rare, with {} of the rows (--metric accuracy changes that).",
        metric.label,
        percent(share)
    )
}

fn shuffles(facts: &Facts, test: Permutations) -> String {
    let (Permutations { shuffles, as_good, .. }, Some(p)) = (test, test.p()) else {
        return "Shuffled labels give no p-value here: the classes differ in their rows for each subject, so \
                shuffling changes what guessing scores; --metric balanced-accuracy or auc avoids that."
            .into();
    };
    let decimals = 3.max(shuffles.ilog10() as usize + 1);
    let disagreement = match (facts.beats_chance, p <= facts.alpha) {
        (false, true) => ", so there is some signal, though too little to beat guessing reliably",
        (true, false) if as_good == 0 => "; more shuffles are needed for a smaller p",
        (true, false) => {
            "; that test has only the first repeat to go by, so take the lead over guessing as slight"
        }
        _ => "",
    };
    format!(
        "With shuffled labels the whole search did as well in {as_good} of {shuffles} tries (p = {p:.decimals$}){disagreement}."
    )
}

/// A score with its interval: "96.8% (94.1 to 98.7)".
pub(crate) fn figure(metric: Metric, value: f64, interval: Option<[f64; 2]>) -> String {
    let value = number(metric, value, "%");
    match interval {
        Some([low, high]) => format!("{value} ({} to {})", number(metric, low, ""), number(metric, high, "")),
        None => value,
    }
}

fn number(metric: Metric, value: f64, sign: &str) -> String {
    if metric.percent { format!("{:.1}{sign}", 100.0 * value) } else { format!("{value:.3}") }
}

fn signed_number(metric: Metric, value: f64) -> String {
    format!("{}{}", if value < 0.0 { "−" } else { "+" }, number(metric, value.abs(), ""))
}

/// The size of a difference: "1.2 points", or "0.012 in AUC".
fn amount(metric: Metric, size: f64) -> String {
    if metric.percent { number(metric, size, " points") } else { format!("{size:.3} in {}", metric.label) }
}

/// "a, b or c". A long list ends in how many more there are.
fn listed(items: &[impl AsRef<str>]) -> String {
    let mut names: Vec<_> = items.iter().take(MAX_NAMED).map(|item| item.as_ref().to_owned()).collect();
    names.extend((items.len() > MAX_NAMED).then(|| format!("{} more", count(items.len() - MAX_NAMED))));
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

fn with_commas(number: usize) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", with_commas(number / 1000), number % 1000)
    }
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
    use stats::selection::{Estimate, Gap};

    use super::*;
    use crate::scores::ScoreColumns;

    fn clear() -> Facts<'static> {
        Facts {
            metric: Metric::ACCURACY,
            criterion: None,
            alpha: 0.05,
            winner: "svm",
            winner_is_baseline: false,
            estimate: Estimate {
                value: 0.968,
                interval: Some([0.941, 0.987]),
                optimism: 0.0,
                size_gain: 0.0,
            },
            chance: Some(0.627),
            beats_chance: true,
            rivals: 25,
            tied: vec!["knn", "logistic"],
            simpler: None,
            best_single: None,
            undecided: None,
            dissent: None,
            unranked: 0,
            ranks_well: None,
        }
    }

    fn rows() -> Context<'static> {
        Context { new_units: "new rows", units: "rows", guessing: "always guessing", ..Context::default() }
    }

    #[test]
    fn advice_comes_with_its_price() {
        let simpler =
            Some(Rival { name: "logistic", gap: Gap { value: 0.002, error: 0.003, critical: 2.0 } });
        let undecided = Some(Undecided { rival: Some("knn"), gap: 0.012, units_needed: 5400 });
        assert_eq!(
            text(&Facts { simpler, undecided, ..clear() }, &rows()),
            "svm leads. Expect 96.8% (94.1 to 98.7) on new rows; always guessing gives 62.7%. It cannot be told apart \
             from knn or logistic. logistic is simpler, and at most 0.8 points worse. About 5,400 rows would show a \
             true gap of 1.2 points to knn."
        );
    }

    #[test]
    fn an_external_score_is_set_against_the_interval() {
        let with = |value, low, high, absent_classes| {
            let score = ScoreColumns { value: Some(value), low, high };
            text(&clear(), &Context { external: Some(External { score, absent_classes }), ..rows() })
        };
        assert!(with(0.95, Some(0.9), Some(0.98), vec![]).contains("scores 95.0% (90.0 to 98.0). It"));
        assert!(
            with(0.8, Some(0.75), Some(0.85), vec![])
                .contains("outside that interval, below it: on rows like")
        );
        assert!(with(0.9, Some(0.7), Some(0.97), vec![]).contains("to be chance"));
        let lone = with(0.95, None, None, vec!["rare"]);
        assert!(lone.contains("too few rows") && lone.contains("no rows of class `rare`"), "{lone}");
    }

    #[test]
    fn without_an_interval_nothing_is_said_of_ties() {
        let text =
            text(&Facts { estimate: Estimate { interval: None, ..clear().estimate }, ..clear() }, &rows());
        assert!(
            text.ends_with("Too few rows were tested to give an interval, or to compare the models."),
            "{text}"
        );
    }
}
