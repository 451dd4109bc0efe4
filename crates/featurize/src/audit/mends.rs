//! Row-wise changes that the audit makes to the predictors. Each is a transform, so new rows get it too.

use artifact::records::{ColumnKind, Role};
use frame::{Transform, Values};
use rayon::prelude::*;

use super::leaks::filled;
use super::order::calendar_parts;
use super::overrides::Overrides;
use super::roles::profile::Profile;
use super::roles::{Decision, Roles, codes};
use crate::findings::{counted, named, typed};
use crate::labels::Labels;

/// A change to one predictor.
struct Mend {
    transforms: Vec<Transform>,
    /// On the predictor, and then on each column that the transforms add.
    decisions: Vec<Decision>,
}

/// Chooses the transforms, and records their effects in the roles. Tests are judged on the `independent` rows.
pub fn choose(
    profiles: &[Profile],
    labels: &Labels,
    independent: &[u32],
    overrides: &Overrides,
    roles: &mut Roles,
) -> Vec<Transform> {
    let predictors = roles.predictors_among(profiles);
    let is_free = |name: &str| profiles.iter().all(|profile| profile.name() != name);
    let mend = |profile: &&Profile| match profile.column.values {
        Values::Date(_) if profile.name() != frame::transform::name_in_run(frame::ROW) => {
            Some(with_calendar_parts(profile, &is_free))
        }
        Values::Number(_) if !overrides.fixed.contains(profile.name()) => {
            as_category(profile, labels, independent, predictors.len())
                .or_else(|| without_filled_cells(profile, labels, independent, predictors.len()))
        }
        _ => None,
    };
    let mut transforms = Vec::new();
    for mend in predictors.par_iter().filter_map(mend).collect::<Vec<_>>() {
        transforms.extend(mend.transforms);
        mend.decisions.into_iter().for_each(|decision| roles.set(decision));
    }
    transforms
}

fn with_calendar_parts(profile: &Profile, is_free: &(impl Fn(&str) -> bool + Sync)) -> Mend {
    let mut parts = calendar_parts(profile.column);
    parts.retain(|(_, part)| is_free(&part.name));
    let (name, flag) = (named(profile.name()), typed(profile.name()));
    let with_parts = if parts.is_empty() { "" } else { " and by its calendar parts" };
    let message = format!(
        "{name} is a date, used as a number of days{with_parts} (--drop {flag} drops it, --time {flag} tests on later rows)"
    );
    let date = Decision::new(profile.column, Role::Predictor, "").with_notice("date", message);
    let of_parts = parts.iter().map(|(_, part)| Decision::new(part, Role::Predictor, "a calendar part"));
    Mend {
        decisions: std::iter::once(date).chain(of_parts).collect(),
        transforms: parts.into_iter().map(|(transform, _)| transform).collect(),
    }
}

fn as_category(profile: &Profile, labels: &Labels, independent: &[u32], tests: usize) -> Option<Mend> {
    let reason = format!("codes of a category, {}", codes::reason(profile, labels, independent, tests)?);
    let message = format!(
        "read {} as {reason} (--kind {}=number keeps the numbers)",
        named(profile.name()),
        typed(profile.name())
    );
    let decision = Decision::new(profile.column, Role::Predictor, &reason).with_kind(ColumnKind::Category);
    Some(Mend {
        transforms: vec![Transform::Category(vec![profile.name().into()])],
        decisions: vec![decision.with_notice("codes", message)],
    })
}

fn without_filled_cells(
    profile: &Profile,
    labels: &Labels,
    independent: &[u32],
    tests: usize,
) -> Option<Mend> {
    let numbers = profile.column.values.numbers()?;
    let values =
        Some(filled::values(numbers, labels, independent, tests)).filter(|values| !values.is_empty())?;
    let cells = counted(numbers.iter().filter(|number| values.contains(number)).count(), "cell");
    let reason = format!("{cells} hold their class's mean or median, and so give the label away");
    let message = format!(
        "in {}, {reason}; they are missing again (--keep {} keeps them)",
        named(profile.name()),
        typed(profile.name())
    );
    Some(Mend {
        transforms: vec![Transform::Missing { column: profile.name().into(), values }],
        decisions: vec![
            Decision::new(profile.column, Role::Predictor, &reason).with_notice("filled", message),
        ],
    })
}
