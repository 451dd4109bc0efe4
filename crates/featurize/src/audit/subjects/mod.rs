//! Subjects: whose each row is.
//!
//! When one subject has rows on both sides of a split, a model can score well by recognising the subject. `search`
//! finds the columns that name subjects, `judge` weighs one column on the `evidence`, and this module gives those
//! columns their roles.

mod evidence;
pub mod group;
mod judge;
pub mod keys;
mod search;

use artifact::records::{ColumnKind, Role};
use frame::{Column, Hint, Table, Values};

use self::group::Group;
use self::judge::Sign;
use self::search::{Subject, Units};
use super::Doubt;
use super::overrides::{Choice, Overrides};
use super::probe::Probe;
use super::roles::profile::Profile;
use super::roles::{Decision, Roles};
use super::thresholds::MIN_VALUES;
use crate::findings::{counted, named, typed};
use crate::labels::Labels;
use crate::levels::Levels;
use crate::stack::missing;

/// What the audit makes of a table's subjects.
#[derive(Default)]
pub struct Subjects {
    /// What every split keeps together.
    pub group: Option<Group>,
    /// Whether a subject was found whose rows the user lets be split up.
    pub are_divided: bool,
    pub doubts: Vec<Doubt>,
}

/// Finds the subjects, and gives their columns their roles. `filled` holds the table's [`keys::of_blocks`].
pub fn decide(
    profiles: &[Profile],
    filled: &Table,
    labels: &Labels,
    overrides: &Overrides,
    roles: &mut Roles,
) -> Subjects {
    let is_candidate = |(profile, decision): &(&Profile, &Decision)| {
        matches!(decision.role, Role::Predictor | Role::Dropped)
            && !overrides.derived.contains(profile.name())
    };
    let candidates: Vec<_> =
        profiles.iter().zip(&roles.decisions).filter(is_candidate).map(|(profile, _)| profile).collect();
    let is_automatic = overrides.group == Choice::Automatic;
    let predictors = roles.predictors_among(profiles).into_iter().map(|profile| profile.column);
    let predictors: Vec<_> = predictors.filter(|_| is_automatic).collect();
    let Units { nested, mut doubtful } = search::find(&candidates, filled, labels, &predictors);

    let is_kept = |subject: &Subject| overrides.keep.contains(&*subject.column.name);
    let governing = nested.iter().take_while(|subject| !is_kept(subject)).last().filter(|_| is_automatic);
    let mut subjects = Subjects::default();
    if let Choice::Column(name) = overrides.group {
        let profile =
            profiles.iter().find(|profile| profile.name() == name).expect("the overrides name columns");
        let group = Group::by(filled.column(name).unwrap_or(profile.column));
        roles.set(group_decision(&group, &describe(&group, profile.column, filled, "as asked"), false));
        subjects.group = Some(group);
    } else if let Some(Subject { column, sign, group }) = governing {
        let why = match sign {
            Sign::Name | Sign::RepeatedKey => "going by the name",
            Sign::SharedLabel => "whose rows share their label",
            Sign::AlikeRows => "whose rows are much alike",
        };
        let is_own = profiles.iter().any(|profile| profile.name() == group.column.name);
        roles.set(group_decision(group, &describe(group, column, filled, why), is_own));
        subjects.group = Some(group.clone());
    }

    let in_table = |subject: &&Subject| profiles.iter().any(|profile| profile.name() == subject.column.name);
    for Subject { column, .. } in nested.iter().filter(in_table) {
        let is_whole =
            subjects.group.as_ref().is_some_and(|group| Levels::of(&column.values).nests_in(&group.codes));
        subjects.are_divided |= !is_whole;
        if let Some(decision) = other_subject(column, is_whole, subjects.group.as_ref(), overrides) {
            roles.set(decision);
        }
    }
    if let Some(group) = &subjects.group {
        drop_spare_keys(profiles, group, overrides, roles);
    }

    if governing.is_some() && !subjects.are_divided {
        let predictors: Vec<_> =
            roles.predictors_among(profiles).into_iter().map(|profile| profile.column).collect();
        subjects
            .doubts
            .extend(known_subjects(&nested, Probe { predictors: &predictors, labels, groups: None }));
    }
    doubtful.retain(|(column, _)| !overrides.keep.contains(column.as_str()) && !subjects.are_divided);
    subjects.doubts.extend(doubtful.into_iter().map(|(column, group)| Doubt::NewLevels { column, group }));
    subjects
}

/// Makes the decision on the group's column. `can_be_kept` says whether `--keep` would make it a predictor.
pub fn group_decision(group: &Group, reason: &str, can_be_kept: bool) -> Decision {
    let name = &group.column.name;
    let keep =
        if can_be_kept { format!(", --keep {} makes it a predictor", typed(name)) } else { String::new() };
    let message = format!("grouped by {}: {reason} (--group none splits by row{keep})", named(name));
    Decision::new(&group.column, Role::Group, reason)
        .with_kind(ColumnKind::Identifier)
        .with_notice("group", message)
}

fn describe(group: &Group, column: &Column, filled: &Table, why: &str) -> String {
    let blanks = match missing(&column.values) {
        _ if filled.column(&column.name).is_some() => {
            ", counting each blank with the subject above it".into()
        }
        0 => String::new(),
        rows => format!(", counting {} without one as a subject each", counted(rows, "row")),
    };
    format!("{} in {} rows, {why}{blanks}", counted(group.count, "subject"), group.codes.len())
}

/// Decides on a subject's column that is not the group. `is_whole` says whether the splits keep its rows together.
fn other_subject(
    column: &Column,
    is_whole: bool,
    group: Option<&Group>,
    overrides: &Overrides,
) -> Option<Decision> {
    let (name, flag) = (named(&column.name), typed(&column.name));
    let is_settled =
        group.is_some_and(|group| group.column.name == column.name) || overrides.drop.contains(&*column.name);
    if is_settled {
        None
    } else if overrides.keep.contains(&*column.name) {
        let warning = format!(
            "{name} looks like a subject and was kept as a predictor, so scores may not hold for new subjects \
             (--group {flag} in place of --keep)"
        );
        (!is_whole).then(|| {
            Decision::new(column, Role::Predictor, "kept as asked").with_notice("ungrouped", warning)
        })
    } else if is_whole {
        // A date of birth still says something once its subjects are kept whole.
        (!matches!(column.values, Values::Date(_))).then(|| Decision::identifier(column))
    } else {
        let warning = format!(
            "dropped {name}: it looks like a subject whose rows are split up, so scores may not hold for new subjects \
             (--group {flag} groups by it, --keep {flag} keeps it)"
        );
        Some(
            Decision::new(column, Role::Dropped, "a subject")
                .with_kind(ColumnKind::Identifier)
                .with_notice("ungrouped", warning),
        )
    }
}

/// Drops the predictors that only name the group's subjects, or parts of them, a second time.
fn drop_spare_keys(profiles: &[Profile], group: &Group, overrides: &Overrides, roles: &mut Roles) {
    for profile in roles.predictors_among(profiles) {
        let could_name = profile.is_text() || profile.hint.is_key() || profile.hint == Hint::Household;
        let divides_subjects =
            |levels: &Levels| levels.count() >= group.count.max(MIN_VALUES) && levels.nests_in(&group.codes);
        if could_name
            && !overrides.keep.contains(profile.name())
            && profile.levels.as_ref().is_some_and(divides_subjects)
        {
            roles.set(Decision::identifier(profile.column));
        }
    }
}

/// Asks for the score on new rows of the same subjects, where the widest unit was not simply named as the subject,
/// and keeping it together lowers the probe's score.
fn known_subjects(nested: &[Subject], probe: Probe) -> Option<Doubt> {
    let (widest, narrower) = nested.split_last()?;
    let inner = narrower.last().map(|subject| &subject.group);
    let is_plain = inner.is_none() && matches!(widest.sign, Sign::Name | Sign::RepeatedKey);
    let probe = Probe { groups: inner.map(|inner| inner.codes.as_slice()), ..probe };
    let rows: Vec<u32> = (0..widest.group.codes.len() as u32).collect();
    (!is_plain && !probe.predictors.is_empty() && probe.new_groups(&rows, &widest.group.codes).matters())
        .then(|| Doubt::KnownSubjects { column: widest.column.name.clone(), inner: inner.cloned() })
}

/// Warns a test of the groups in the column `compared` if another column seems to name subjects.
pub fn shared_subjects(table: &Table, compared: &str) -> Option<String> {
    let compared = &table.columns[frame::find_name(compared, table.names())?].name;
    let profiles = Profile::of_table(table);
    let candidates: Vec<_> = profiles.iter().filter(|profile| profile.name() != compared).collect();
    let filled = keys::of_blocks(table, None);
    let labels = Labels::all_alike(compared, table.rows());
    let Subject { column, .. } = search::find(&candidates, &filled, &labels, &[]).nested.pop()?;
    let name = &column.name;
    let hint = match table.column(name) {
        Some(_) if filled.column(name).is_none() => format!("--group {} counts each once", typed(name)),
        _ => "name the subject in every row of one column, and pass it to --group".into(),
    };
    Some(format!(
        "{} seems to name {} subjects in {} rows, which the test takes for independent, so p may be too small ({hint})",
        named(name),
        Levels::of(&column.values).count(),
        table.rows()
    ))
}
