//! Finding the column that says whose each row is.
//!
//! A subject has many levels of similar size, and the rows of one level are alike: they share their
//! label, or their other columns are close. An ordinary category has few levels or faint likeness. A
//! measurement has likeness too, but it is smooth: rows with the next value are nearly as alike as rows
//! with the same one, whereas subject 17 says nothing about subject 18.

use frame::Values;
use rayon::prelude::*;

use super::evidence::{ALIKE, Agreement, Likeness, VERY_ALIKE};
use super::profile::{Flaw, Form, Profile};
use crate::labels::Labels;
use crate::levels::Levels;
use crate::likeness::witnesses;
use frame::Hint;

/// Fewer levels than this are a category, unless a name says otherwise.
const SEVERAL: usize = 10;
/// The same, where only likeness speaks for a subject: a dozen sites may each have a batch effect.
const MANY: usize = 15;
/// The same, where the values do not look like keys either.
const VERY_MANY: usize = 20;
/// Of a wide table's columns of whole numbers, this many at either end are examined. Keys stand there.
const EDGE: usize = 50;

/// What shows that a column is the subject, the weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    /// Too little to act on: these could as well be a few sites, each with its batch effect.
    Doubtful,
    /// No column of the table: its rows are copies of each other.
    Copies,
    AlikeRows,
    OneLabel,
    Name,
}

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub profile: &'a Profile<'a>,
    pub sign: Sign,
    levels: &'a Levels,
    form: Form,
    likeness: f64,
}

/// The subject among the `candidates`, judged on the `predictors`.
pub fn find<'a>(candidates: &[&'a Profile], predictors: &[&Profile], labels: &Labels) -> Option<Subject<'a>> {
    let possible: Vec<_> = candidates.iter().copied().filter(|profile| is_possible(profile)).collect();
    let witnesses = witnesses(predictors);
    let examine = |(place, &profile): (usize, &&'a Profile)| {
        if (EDGE..possible.len().saturating_sub(EDGE)).contains(&place)
            && !profile.is_text()
            && !profile.hint.is_key()
        {
            return None;
        }
        let others = witnesses.iter().filter(|other| other.name() != profile.name());
        judge(profile, &others.map(|other| &other.column.values).collect::<Vec<_>>(), labels)
    };
    let subjects: Vec<_> = possible.par_iter().enumerate().filter_map(examine).collect();
    // A subject's birth weight picks out the same rows as its key does, so the key gets a head start.
    let rank = |subject: &Subject| (subject.sign, subject.likeness + 0.03 * subject.form as u8 as f64);
    let best = subjects.iter().reduce(|best, next| if rank(next) > rank(best) { next } else { best })?;

    // Sessions lie within patients, and patients within families: the widest unit must stay whole.
    let is_wider = |other: &&Subject| {
        other.sign >= best.sign.max(Sign::OneLabel)
            && other.form >= Form::Consecutive
            && other.levels.count() < best.levels.count()
            && best.levels.nests_in(&other.levels.codes)
    };
    Some(*subjects.iter().filter(is_wider).min_by_key(|other| other.levels.count()).unwrap_or(best))
}

fn is_possible(profile: &Profile) -> bool {
    let Some(levels) = &profile.levels else { return false };
    let fewest = if profile.hint.is_key() { 3 } else { 6 };
    let is_barred = match profile.hint {
        Hint::Measure | Hint::Notes | Hint::Category => true,
        // A "hospital number" with a few rows to each value is the patient's, and not the hospital's.
        Hint::CategoryKey => !has_small_levels(levels, 2 * MANY),
        _ => matches!(profile.flaw, Some(Flaw::FreeText | Flaw::Misread)),
    };
    !is_barred
        && levels.count() >= fewest
        && levels.repeated() > 0
        && 2 * levels.present() > levels.codes.len()
}

fn judge<'a>(profile: &'a Profile, others: &[&Values], labels: &Labels) -> Option<Subject<'a>> {
    let (levels, form, stem) = (profile.levels.as_ref()?, profile.form(), profile.serial_stem());
    let mut subject = Subject { profile, sign: Sign::Name, levels, form, likeness: 0.0 };
    let stem_hint = stem.as_deref().map(Hint::of);
    let is_named = match profile.hint {
        Hint::SubjectKey => true,
        Hint::Subject => form != Form::Words || levels.count() >= VERY_MANY,
        Hint::RecordKey if profile.name().eq_ignore_ascii_case("id") => levels.count() >= SEVERAL,
        _ => matches!(stem_hint, Some(Hint::Subject | Hint::SubjectKey)),
    };
    if is_named {
        return Some(subject);
    }
    // `P01` is how studies of people number their few participants.
    let is_hinted = profile.hint == Hint::Subject || stem.is_some_and(|stem| stem.eq_ignore_ascii_case("p"));
    let is_category =
        matches!(stem_hint, Some(Hint::Category | Hint::Measure)) || levels.count() < SEVERAL && !is_hinted;
    if is_category || !subject.has_the_shape() {
        return None;
    }

    let members = profile.members();
    let likeness = Likeness::of(&members, form, others, labels);
    let agreement = Agreement::of(&members, labels);
    subject.likeness = likeness.mean;
    subject.sign = if form < Form::Words && likeness.copies > 0.5 {
        return None;
    } else if levels.count() >= 3 * labels.classes.len() && subject.has_one_label(&agreement, &likeness) {
        Sign::OneLabel
    } else if is_hinted && likeness.reaches(ALIKE) || subject.has_alike_rows(&agreement, &likeness) {
        Sign::AlikeRows
    } else if form != Form::Measured && likeness.reaches(if form == Form::Words { VERY_ALIKE } else { ALIKE })
    {
        Sign::Doubtful
    } else {
        return None;
    };
    Some(subject)
}

impl Subject<'_> {
    /// Whether nearly all rows have a value, and no few values hold most rows. Values that do not look
    /// like keys must also recur in most rows, which the shared tickets of a ship's passengers do not.
    fn has_the_shape(&self) -> bool {
        let levels = self.levels;
        10 * levels.present() >= 9 * levels.codes.len()
            && levels.effective_count() >= 0.25 * levels.count() as f64
            && (!matches!(self.form, Form::Words | Form::Measured)
                || 2 * levels.repeated() >= levels.present())
    }

    fn has_one_label(&self, agreement: &Agreement, likeness: &Likeness) -> bool {
        // A measurement may give the label too, but then the label seldom changes from value to value.
        let is_rough = agreement.jumps >= 0.6
            || self.is_regular()
            || self.levels.is_contiguous()
            || likeness.reaches(ALIKE);
        let (always, mostly) = (agreement.kappa >= 0.95, agreement.kappa >= 0.7);
        agreement.is_certain
            && match self.form {
                Form::Key => always || mostly && has_small_levels(self.levels, MANY),
                Form::Consecutive | Form::Scattered => {
                    is_rough && (always || mostly && has_small_levels(self.levels, 2 * MANY))
                }
                // Words that each imply a label are often a finer label, as a species implies its genus.
                Form::Words => {
                    always && (has_small_levels(self.levels, VERY_MANY) || likeness.reaches(ALIKE))
                }
                Form::Measured => {
                    always && agreement.jumps >= 0.6 && has_small_levels(self.levels, VERY_MANY)
                }
            }
    }

    fn has_alike_rows(&self, agreement: &Agreement, likeness: &Likeness) -> bool {
        let count = self.levels.count();
        // Two traits that a model can recognise a subject by will leak even a loosely shared label.
        let is_recognisable = likeness.columns >= 2 && agreement.is_certain && agreement.kappa >= 0.3;
        match self.form {
            Form::Key | Form::Consecutive | Form::Scattered => {
                count >= MANY && likeness.reaches(ALIKE)
                    || is_recognisable && has_small_levels(self.levels, VERY_MANY)
            }
            Form::Words | Form::Measured => count >= VERY_MANY && likeness.reaches(VERY_ALIKE),
        }
    }

    /// Whether the values are numbered, and all have as many rows.
    fn is_regular(&self) -> bool {
        self.form >= Form::Consecutive && self.levels.sizes.iter().all(|&size| size == self.levels.sizes[0])
    }
}

/// Whether there are at least `count` levels, as small as a subject's visits usually are.
fn has_small_levels(levels: &Levels, count: usize) -> bool {
    levels.count() >= count && levels.present() <= 20 * levels.count()
}
