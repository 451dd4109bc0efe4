//! The follow-up time beside an event. It ends early for those who have the event, so it is part of the outcome.

use frame::hint::words;
use frame::{Column, positive};
use stats::distribution::normal_tail;

use crate::audit::likeness::evenly_spaced;
use crate::audit::thresholds::{ALPHA, FOLLOW_UP_AUC, MIN_VALUES};
use crate::labels::Labels;
use crate::levels::Levels;

/// Words that name a follow-up time on their own.
const FOLLOW_UP: &str = "futime fu fup followup follow survtime stime tte pyears censoring";
/// Words that name one beside a unit of time, as in `os_months` and `days_to_death`.
const ENDPOINTS: &str = "survival surv survived os pfs dfs rfs dss efs event death censor censored relapse \
    recurrence progression observed observation obs followed risk study contact endpoint exit";
const TIME_UNITS: &str =
    "time times day days week weeks month months mo mos year years yr yrs duration length period date";
/// Words that make a time one that is known at the start.
const BEFORE_START: &str = "age since before prior previous baseline entry start";
/// Words in the name or the classes of a target that is an event.
const EVENTS: &str = "death dead died deceased alive mortality event status censor censored cens relapse \
    recurrence progression failure survived survival fustat vital os";
/// Names that say nothing of what a target is.
const PLAIN_TARGETS: &str = "y target label class outcome";
/// The classes' times are compared on this many rows.
const COMPARED_ROWS: usize = 20_000;

/// Whether a predictor is the follow-up time of the target.
///
/// A name such as `futime` or `os_months` needs times that differ between the classes. A bare `time` or `days` needs
/// a target that may be an event, and much shorter times in the rows that have it.
pub fn is_follow_up(column: &Column, labels: &Labels) -> bool {
    let name = words(&column.name);
    let is_explicit = has(&name, FOLLOW_UP) || has(&name, ENDPOINTS) && has(&name, TIME_UNITS);
    let is_bare = column.name.eq_ignore_ascii_case("t")
        || !name.is_empty() && name.iter().all(|word| is_in(word, TIME_UNITS) && word != "date");
    let Some(times) =
        column.values.numbers().filter(|_| (is_explicit || is_bare) && !has(&name, BEFORE_START))
    else {
        return false;
    };
    if Levels::of(&column.values).count() < MIN_VALUES {
        return false;
    }
    let mut shorter = (0..labels.classes.len() as u32)
        .filter_map(|class| Some((class, shorter_times(times, labels, class)?)));
    if is_explicit {
        return shorter.next().is_some();
    }
    let target = words(&labels.column);
    let is_event = has(&target, EVENTS) || labels.classes.iter().any(|class| has(&words(class), EVENTS));
    let means_yes = |class: u32| match labels.classes.as_slice() {
        [a, b] => positive::by_meaning([a, b]) == Some(class as usize),
        _ => false,
    };
    let is_plain = target.iter().all(|word| is_in(word, PLAIN_TARGETS));
    shorter.any(|(class, auc)| auc >= FOLLOW_UP_AUC && (is_event || is_plain && means_yes(class)))
}

fn is_in(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

fn has(words: &[String], list: &str) -> bool {
    words.iter().any(|word| is_in(word, list))
}

/// How often a row of `class` has a shorter time than a row of another class, if that is significantly above a half
/// by the Mann-Whitney test.
fn shorter_times(times: &[f64], labels: &Labels, class: u32) -> Option<f64> {
    let sample = |in_class: bool| {
        let rows = times
            .iter()
            .zip(&labels.codes)
            .filter(|(time, label)| !time.is_nan() && (**label == class) == in_class);
        let times: Vec<f64> = rows.map(|(&time, _)| time).collect();
        stats::describe::sorted(evenly_spaced(&times, COMPARED_ROWS).copied().collect())
    };
    let (own, others) = (sample(true), sample(false));
    let longer = |&time: &f64| {
        let (below, up_to) =
            (others.partition_point(|&other| other < time), others.partition_point(|&other| other <= time));
        others.len() as f64 - (below + up_to) as f64 / 2.0
    };
    let (m, n) = (own.len() as f64, others.len() as f64);
    let auc = own.iter().map(longer).sum::<f64>() / (m * n);
    let z = (auc - 0.5) / ((m + n + 1.0) / (12.0 * m * n)).sqrt();
    (z.is_finite() && normal_tail(z).value() < ALPHA).then_some(auc)
}
