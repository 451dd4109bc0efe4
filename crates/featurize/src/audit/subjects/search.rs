//! Finding the subject among a table's columns, and then ever wider units around it.

use frame::{Column, Hint, Table, Values};
use rayon::prelude::*;

use super::group::Group;
use super::judge::{Judgement, Reading, Sign, is_candidate, judge};
use super::keys;
use crate::audit::likeness::reference_columns;
use crate::audit::probe::Probe;
use crate::audit::roles::profile::Profile;
use crate::audit::thresholds::CLEAR_MAJORITY;
use crate::labels::Labels;
use crate::levels::Levels;

/// Of a wide table's columns of whole numbers, this many at either end are examined. Keys stand there.
const EDGE_COLUMNS: usize = 50;
/// At most this many doubtful columns are probed, or given a second score.
const MAX_DOUBTFUL: usize = 2;

/// A column that says whose each row is.
pub struct Subject {
    pub column: Column,
    pub sign: Sign,
    /// Its levels, joined with those of any narrower subject that lies across two of them.
    pub group: Group,
}

/// The units that a table's rows come in.
#[derive(Default)]
pub struct Units {
    /// Each lies within the next, as visits do in patients and patients in families. The last governs the splits.
    pub nested: Vec<Subject>,
    /// The columns whose new levels get a second score, each joined with the last of `nested`.
    pub doubtful: Vec<(String, Group)>,
}

/// Finds the units. A dropped column is a candidate too: dropping it does not stop the leak.
///
/// `candidates` leaves out the target. `filled` holds the [`keys::of_blocks`]. Without `predictors` to probe with,
/// only sure subjects are found.
pub fn find(candidates: &[&Profile], filled: &Table, labels: &Labels, predictors: &[&Column]) -> Units {
    let sound: Vec<_> =
        candidates.iter().filter(|profile| profile.flaw.is_none()).map(|profile| profile.column).collect();
    let search = Search { reference: reference_columns(&sound), labels, predictors };

    let blocks: Vec<_> = filled.columns.iter().map(|column| Profile::of(column, false)).collect();
    let plain = candidates.iter().copied().filter(|profile| filled.column(profile.name()).is_none());
    let plain = shortlist(plain.chain(&blocks));
    let mut units = search.nested_units(&plain);
    if !units.nested.is_empty() {
        return units;
    }

    // Failing a column, a part of an identifier may name the subject, and failing that a date.
    let mut pieces: Vec<_> = candidates.iter().flat_map(|profile| keys::pieces(profile)).collect();
    pieces.retain(|piece| candidates.iter().all(|profile| profile.name() != piece.name));
    let pieces: Vec<_> = pieces.iter().map(|piece| Profile::as_key(piece, Hint::RecordKey)).collect();
    let dates = candidates.iter().filter(|profile| matches!(profile.column.values, Values::Date(_)));
    let dates: Vec<_> = dates.map(|profile| Profile::as_key(profile.column, Hint::Birth)).collect();
    for others in [pieces, dates] {
        let found = search.nested_units(&shortlist(others.iter()));
        if !found.nested.is_empty() {
            units = Units { nested: found.nested, doubtful: Vec::new() };
            break;
        }
    }
    units
}

fn shortlist<'a>(profiles: impl Iterator<Item = &'a Profile<'a>>) -> Vec<&'a Profile<'a>> {
    let candidates: Vec<_> = profiles.filter(|profile| is_candidate(profile)).collect();
    let middle = EDGE_COLUMNS..candidates.len().saturating_sub(EDGE_COLUMNS);
    let is_examined = |(index, profile): &(usize, &Profile)| {
        !middle.contains(index)
            || profile.is_text()
            || !matches!(profile.hint, Hint::Anonymous | Hint::Unknown)
    };
    candidates.into_iter().enumerate().filter(is_examined).map(|(_, profile)| profile).collect()
}

struct Search<'a> {
    /// The columns on which rows are compared.
    reference: Vec<&'a Column>,
    labels: &'a Labels,
    predictors: &'a [&'a Column],
}

/// A column that has a reading.
struct Judged<'a> {
    column: &'a Column,
    judgement: Judgement,
}

impl Search<'_> {
    fn nested_units(&self, candidates: &[&Profile]) -> Units {
        let mut units = Units::default();
        loop {
            let inner = units.nested.last().map(|subject| &subject.group);
            let mut judged = self.judge_all(candidates, inner);
            judged.sort_by(|a, b| b.judgement.strength.total_cmp(&a.judgement.strength));
            let (subject, doubtful) = match self.best_subject(&judged, inner) {
                Some(subject) => (Some(subject), Vec::new()),
                None => self.probe_doubtful(&judged, inner),
            };
            match subject {
                Some(subject) => units.nested.push(subject),
                None => return Units { doubtful, ..units },
            }
        }
    }

    /// Judges the candidates. Above an `inner` group, that is on one row of each of its subjects, so that a wider
    /// unit has to show a likeness of its own.
    fn judge_all<'p>(&self, candidates: &[&'p Profile], inner: Option<&Group>) -> Vec<Judged<'p>> {
        let is_wider = |profile: &&&Profile| inner.is_none_or(|inner| lies_around(profile, inner));
        let candidates: Vec<_> = candidates.par_iter().filter(is_wider).copied().collect();
        let rows = inner.filter(|_| !candidates.is_empty()).map(Group::one_row_each);
        let thinned =
            |column: &Column| rows.as_ref().map(|rows| Column::new(&column.name, column.values.take(rows)));
        let thinned_reference: Vec<_> = self.reference.iter().filter_map(|column| thinned(column)).collect();
        let reference =
            if rows.is_some() { thinned_reference.iter().collect() } else { self.reference.clone() };
        let thinned_labels = rows.as_ref().map(|rows| self.labels.take(rows));
        let labels = thinned_labels.as_ref().unwrap_or(self.labels);

        let judge_one = |profile: &&'p Profile| {
            let others = reference.iter().filter(|other| other.name != profile.name());
            let others: Vec<_> = others.map(|other| &other.values).collect();
            let judgement = match thinned(profile.column) {
                None => judge(profile, &others, labels, candidates.len(), false),
                Some(column) => {
                    let levels = Some(Levels::of(&column.values));
                    judge(
                        &Profile { column: &column, levels, ..**profile },
                        &others,
                        labels,
                        candidates.len(),
                        true,
                    )
                }
            };
            Some(Judged { column: profile.column, judgement: judgement? })
        };
        candidates.par_iter().filter_map(judge_one).collect()
    }

    /// Picks the sure subject with the strongest sign. `judged` is in order of strength.
    fn best_subject(&self, judged: &[Judged], inner: Option<&Group>) -> Option<Subject> {
        let signs = judged.iter().rev().filter_map(|one| match one.judgement.reading {
            Reading::Subject(sign) => Some((sign, one.column)),
            _ => None,
        });
        let (sign, column) = signs.max_by_key(|(sign, _)| *sign)?;
        Some(Subject { column: column.clone(), sign, group: around(column, inner) })
    }

    /// Probes the doubtful columns. Returns one that turns out to be a subject, or those that need a second score.
    fn probe_doubtful(
        &self,
        judged: &[Judged],
        inner: Option<&Group>,
    ) -> (Option<Subject>, Vec<(String, Group)>) {
        let mut doubtful: Vec<(String, Group)> = Vec::new();
        if self.predictors.is_empty() {
            return (None, doubtful);
        }
        let groups = inner.map(|inner| inner.codes.as_slice());
        let probe = Probe { predictors: self.predictors, labels: self.labels, groups };
        let rows: Vec<u32> = (0..self.labels.codes.len() as u32).collect();
        let (certain, uncertain): (Vec<_>, Vec<_>) =
            judged.iter().partition(|one| one.judgement.reading == Reading::NeedsSecondScore);
        for Judged { column, judgement } in uncertain.into_iter().take(MAX_DOUBTFUL).chain(certain) {
            let group = around(column, inner);
            // Columns that nest ask much the same question.
            let nests = |other: &Group| {
                Group::joined("", &other.codes, Some(&group)).count as f64
                    >= CLEAR_MAJORITY * other.count.min(group.count) as f64
            };
            let is_new = !doubtful.iter().any(|(_, other)| nests(other));
            let falls = || probe.new_groups(&rows, &group.codes).matters();
            match judgement.reading {
                _ if !is_new || doubtful.len() == MAX_DOUBTFUL => {}
                Reading::LikelySubject if falls() => {
                    return (
                        Some(Subject { column: (*column).clone(), sign: Sign::AlikeRows, group }),
                        Vec::new(),
                    );
                }
                Reading::LikelySite if falls() => doubtful.push((column.name.clone(), group)),
                Reading::NeedsSecondScore => doubtful.push((column.name.clone(), group)),
                _ => {}
            }
        }
        (None, doubtful)
    }
}

/// Whether a column has fewer levels than the `inner` group, whose subjects hardly ever lie across two of them.
fn lies_around(profile: &Profile, inner: &Group) -> bool {
    let own = Group::by(profile.column);
    let joined = Group::joined("", &own.codes, Some(inner)).count;
    joined < inner.count && joined as f64 >= CLEAR_MAJORITY * own.count as f64
}

/// Groups the rows by a column, without dividing any subject of the `inner` group.
fn around(column: &Column, inner: Option<&Group>) -> Group {
    let own = Group::by(column);
    let joined = inner.map(|inner| {
        Group::joined(&format!("({} or {})", column.name, inner.column.name), &own.codes, Some(inner))
    });
    joined.filter(|joined| joined.count < own.count).unwrap_or(own)
}
