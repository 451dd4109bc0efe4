//! Whether one column says whose each row is.
//!
//! A subject has a name that says so, or alike rows under a column that is no measurement. One label for each level
//! is not enough: a diagnosis code has that too. A measurement has alike rows as well, but smoothly: rows with the
//! next value are nearly as alike as rows with the same one, whereas subject 17 says nothing about subject 18.

use frame::{Hint, Values};

use super::evidence::{Likeness, label_kappa};
use crate::audit::roles::codes::is_rough;
use crate::audit::roles::is_batch;
use crate::audit::roles::profile::{Flaw, Profile, Shape};
use crate::audit::thresholds::{
    ALIKE, ALPHA, DESIGNED_EVENNESS, LOOSELY_SHARED_LABEL, MANY_SUBJECTS, MANY_WORDS, MIN_EVENNESS,
    MIN_NAMED_SUBJECTS, MIN_SUBJECTS, MIN_VALUES, NEARLY_ALL, SHARED_LABEL, SPARSE_LEVEL_ROWS, VERY_ALIKE,
    VISITS_EVENNESS,
};
use crate::labels::Labels;
use crate::levels::{Levels, share};

/// Values that make a column such as `subject` or `animal` a category: what is taught or written about, and species.
const TOPICS: &str = "math maths mathematics english history science physics chemistry biology geography art \
    music french spanish economics computing reading writing literature politics news sport sports business \
    technology health cat dog horse cow sheep pig goat rabbit bird fish mouse rat chicken";

/// What shows that a column is the subject, the weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    /// An identifier that is named as a key, and now and then comes twice.
    RepeatedKey,
    /// A key whose rows share their label.
    SharedLabel,
    AlikeRows,
    Name,
}

/// What a column may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    Subject(Sign),
    /// Its rows are alike, and it is more like a subject than a category. It is one if the probe's score falls.
    LikelySubject,
    /// Its rows are alike, and it is more like a site. If the probe's score falls, new levels get a second score.
    LikelySite,
    /// New levels get a second score in any case: it is a batch, or each of its many levels has one label.
    NeedsSecondScore,
}

/// A reading, and how it ranks among those of other columns.
#[derive(Clone, Copy)]
pub struct Judgement {
    pub reading: Reading,
    pub strength: f64,
}

/// Whether a column is worth judging.
pub fn is_candidate(profile: &Profile) -> bool {
    let Some(levels) = &profile.levels else { return false };
    let is_named_otherwise =
        matches!(profile.hint, Hint::Measurement | Hint::Time | Hint::Notes | Hint::Category | Hint::Code);
    !is_named_otherwise
        && !matches!(profile.flaw, Some(Flaw::FreeText | Flaw::Misread))
        && (levels.count() >= MIN_NAMED_SUBJECTS || is_batch(profile) && levels.count() > 1)
        && levels.repeated() > 0
        && 2 * levels.present() > levels.codes.len()
}

/// Judges a candidate, one of `tests`, on the `others` columns. `is_wider` says that each row stands for a subject.
pub fn judge(
    profile: &Profile,
    others: &[&Values],
    labels: &Labels,
    tests: usize,
    is_wider: bool,
) -> Option<Judgement> {
    let (levels, shape) = (profile.levels.as_ref()?, profile.shape());
    if is_named_subject(profile, levels, shape) {
        let is_person = matches!(profile.hint, Hint::Subject | Hint::SubjectKey);
        return Some(Judgement { reading: Reading::Subject(Sign::Name), strength: f64::from(is_person) });
    }
    let is_repeated_key =
        profile.flaw == Some(Flaw::Identifier) && matches!(profile.hint, Hint::OtherKey | Hint::Site);
    let by_name = match is_repeated_key {
        true => Some(Reading::Subject(Sign::RepeatedKey)),
        false => is_batch(profile).then_some(Reading::NeedsSecondScore),
    };
    let by_name = by_name.map(|reading| Judgement { reading, strength: 0.0 });
    let has_enough_levels = levels.count() >= MIN_SUBJECTS || profile.hint == Hint::Batch;
    if !has_enough_levels || !could_hold_subjects(profile, levels, shape) {
        return by_name;
    }
    let members = profile.members();
    // A measurement may give the label too, but then the label seldom changes from one value to the next.
    let rows = || Vec::from_iter(0..labels.codes.len() as u32);
    let is_nominal = shape != Shape::EvenNumbers || is_rough(levels, labels, &rows(), ALPHA);
    // No category is so fine that each level has only a few subjects.
    let is_household = is_wider
        && is_nominal
        && shape >= Shape::EvenNumbers
        && levels.present() <= SPARSE_LEVEL_ROWS * levels.count();
    let evidence = Evidence {
        is_nominal,
        levels,
        shape,
        hint: profile.hint,
        likeness: Likeness::of(&members, shape, others, labels),
        kappa: if levels.count() >= 2 * labels.classes.len() {
            label_kappa(&members, labels, tests)
        } else {
            0.0
        },
        is_numbered_like_people: profile
            .code_prefix()
            .is_some_and(|prefix| ["P", "S"].contains(&&*prefix.to_uppercase())),
        is_key: is_household || profile.hint.is_key() || profile.flaw == Some(Flaw::Identifier),
    };
    // A subject's birth date picks out the same rows as its key does, so a key gets a head start.
    let strength = evidence.likeness.mean + if shape == Shape::Key { ALIKE } else { 0.0 };
    evidence.reading().map(|reading| Judgement { reading, strength }).or(by_name)
}

fn is_named_subject(profile: &Profile, levels: &Levels, shape: Shape) -> bool {
    let is_topic = |text: &&&str| TOPICS.split_whitespace().any(|topic| topic.eq_ignore_ascii_case(text));
    match profile.hint {
        Hint::SubjectKey => true,
        Hint::Subject => 3 * profile.texts().iter().filter(is_topic).count() <= profile.texts().len(),
        Hint::Household => shape >= Shape::EvenNumbers && levels.count() >= MANY_SUBJECTS,
        Hint::RecordKey if profile.name().eq_ignore_ascii_case("id") => levels.count() >= MIN_VALUES,
        _ => matches!(prefix_hint(profile), Some(Hint::Subject | Hint::SubjectKey)),
    }
}

/// What the letters of codes such as `subj01` or `grade3` suggest.
fn prefix_hint(profile: &Profile) -> Option<Hint> {
    profile.code_prefix().as_deref().map(Hint::of)
}

/// Whether the column is no measurement, nearly all rows have a value, and no few values hold most rows. Words must
/// also recur in most rows, which the shared tickets of a ship's passengers do not.
fn could_hold_subjects(profile: &Profile, levels: &Levels, shape: Shape) -> bool {
    let is_named_unit = matches!(profile.hint, Hint::Household | Hint::Site | Hint::Batch | Hint::Birth);
    (shape != Shape::Measurement || is_named_unit)
        && !matches!(prefix_hint(profile), Some(Hint::Category | Hint::Code | Hint::Measurement | Hint::Time))
        && share(levels.present(), levels.codes.len()) >= NEARLY_ALL
        && levels.evenness() >= MIN_EVENNESS
        && (shape != Shape::Words || 2 * levels.repeated() >= levels.present())
}

/// What is known of a column whose name does not settle what it is.
struct Evidence<'a> {
    levels: &'a Levels,
    shape: Shape,
    hint: Hint,
    likeness: Likeness,
    kappa: f64,
    /// Whether the order of its values says nothing of the label.
    is_nominal: bool,
    /// Whether it is an identifier, is named as a key, or joins subjects in twos and threes.
    is_key: bool,
    /// Whether its values are `P01` or `S01`, as studies number their few participants.
    is_numbered_like_people: bool,
}

impl Evidence<'_> {
    fn reading(&self) -> Option<Reading> {
        let is_many = self.levels.count() >= MANY_SUBJECTS;
        let is_alike = self.likeness.reaches(ALIKE) || self.kappa >= NEARLY_ALL && self.likeness.is_evident();
        // Two traits by which a model can recognise a subject will leak even a loosely shared label.
        let is_recognisable = self.likeness.columns >= 2 && self.kappa >= LOOSELY_SHARED_LABEL;
        let shares_label = self.kappa >= SHARED_LABEL && self.levels.count() >= MIN_VALUES;

        if self.hint == Hint::Batch {
            // Batches that each hold one class cannot be told from that class.
            let is_confounded = self.kappa >= NEARLY_ALL;
            return Some(if is_confounded { Reading::LikelySubject } else { Reading::NeedsSecondScore });
        }
        if self.hint == Hint::Site && !(self.is_key && (shares_label || is_alike)) {
            let reading = if is_many { Reading::LikelySubject } else { Reading::LikelySite };
            return (is_alike || is_recognisable)
                .then_some(reading)
                .or(shares_label.then_some(Reading::NeedsSecondScore));
        }
        if is_many && self.shape >= Shape::EvenNumbers && (is_alike || is_recognisable) {
            return Some(Reading::Subject(Sign::AlikeRows));
        }
        if self.is_key && shares_label {
            return Some(Reading::Subject(Sign::SharedLabel));
        }
        if is_alike {
            let is_many = self.levels.count() >= MANY_WORDS;
            let least_evenness = if is_many { VISITS_EVENNESS } else { DESIGNED_EVENNESS };
            return Some(if is_many && self.likeness.reaches(VERY_ALIKE) {
                Reading::Subject(Sign::AlikeRows)
            } else if self.is_numbered_like_people || self.levels.evenness() >= least_evenness {
                Reading::LikelySubject
            } else {
                Reading::LikelySite
            });
        }
        (shares_label && self.is_nominal).then_some(Reading::NeedsSecondScore)
    }
}
