//! Which of two classes is the positive one.

/// Labels that say yes, or name a case.
const AFFIRMING: &[&str] = &[
    "1",
    "+",
    "true",
    "t",
    "yes",
    "y",
    "positive",
    "pos",
    "case",
    "cases",
    "disease",
    "diseased",
    "ill",
    "sick",
    "patient",
    "patients",
    "affected",
    "abnormal",
    "malignant",
    "cancer",
    "tumour",
    "tumor",
    "present",
    "event",
    "dead",
    "died",
    "death",
    "deceased",
    "ja",
    "oui",
    "si",
    "sí",
    "sim",
];
/// Labels that say no, or name a control.
const DENYING: &[&str] = &[
    "0",
    "-",
    "-1",
    "false",
    "no",
    "negative",
    "neg",
    "control",
    "controls",
    "ctrl",
    "hc",
    "healthy",
    "normal",
    "unaffected",
    "benign",
    "absent",
    "none",
    "alive",
    "censored",
    "nein",
    "non",
    "não",
];
/// What turns a label into its opposite, as in `notckd`, `non-smoker` and `no recurrence`.
const NEGATIONS: &[&str] = &["not", "non", "no", "un", "without"];

/// Finds the class that means yes, a case or the disease, if the labels tell.
pub fn by_meaning(labels: [&str; 2]) -> Option<usize> {
    let words = labels.map(|label| label.trim().to_lowercase());
    let the_only_class =
        |holds: &dyn Fn(usize) -> bool| (holds(0) != holds(1)).then(|| usize::from(holds(1)));
    let is_among = |list: &[&str], class: usize| list.iter().any(|known| is_same_label(known, &words[class]));
    let has_word =
        |list: &[&str], class: usize| parts(&words[class]).any(|part| part.len() > 1 && list.contains(&part));
    the_only_class(&|class| is_among(AFFIRMING, class))
        .or_else(|| the_only_class(&|class| is_among(DENYING, 1 - class)))
        .or_else(|| the_only_class(&|class| negates(&words[1 - class], &words[class])))
        .or_else(|| the_only_class(&|class| has_word(DENYING, 1 - class) || has_word(&["not"], 1 - class)))
        .or_else(|| the_only_class(&|class| has_word(AFFIRMING, class)))
}

/// Finds the rarer class. Of two equally common ones, it is the later in sorted order.
pub fn by_rarity(sizes: [usize; 2]) -> usize {
    usize::from(sizes[1] <= sizes[0])
}

/// Whether two labels are the same text or the same number, as `1`, `1.0` and `+1` are.
fn is_same_label(a: &str, b: &str) -> bool {
    a == b || a.parse::<f64>().is_ok_and(|number| b.parse() == Ok(number))
}

fn parts(label: &str) -> impl Iterator<Item = &str> {
    label.split(|c: char| !c.is_alphanumeric())
}

fn negates(negative: &str, positive: &str) -> bool {
    let (negative, positive): (String, String) = (parts(negative).collect(), parts(positive).collect());
    NEGATIONS.iter().any(|negation| negative.strip_prefix(negation) == Some(&positive))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_class_that_means_yes_is_positive_in_either_order() {
        let pairs = [
            ["1", "0"],
            ["+1", "-1"],
            ["1.0", "2"],
            ["Y", "N"],
            ["Case", "Control"],
            ["AD", "healthy"],
            ["ckd", "notckd"],
            ["Smoker", "non-smoker"],
            ["recurrence-events", "no-recurrence-events"],
            ["tested_positive", "tested_negative"],
            ["Parkinson", "Healthy control"],
            ["abnormal", "normal"],
        ];
        for [positive, negative] in pairs {
            assert_eq!(by_meaning([positive, negative]), Some(0), "{positive}");
            assert_eq!(by_meaning([negative, positive]), Some(1), "{positive}");
        }
    }

    #[test]
    fn labels_without_a_meaning_do_not_tell() {
        for labels in [["F", "M"], ["cat", "dog"], ["2", "4"], ["north", "south"]] {
            assert_eq!(by_meaning(labels), None, "{labels:?}");
        }
    }
}
