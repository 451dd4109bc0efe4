//! What each column is for: target, group, predictor, or nothing.

mod copies;
mod evidence;
pub mod group;
pub mod keys;
mod profile;
mod subject;

use artifact::records::{self, ColumnKind, ColumnRole, ImportedColumn};
use error::{Error, Result, suggestion};
use frame::transform::{self, name_in_file, name_in_run};
use frame::{Column, Table, Values};
use pipeline::TaskPlan;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::group::Group;
use self::profile::{Flaw, MAX_LEVELS, Profile};
use self::subject::Sign;
use crate::findings::{Findings, listed, named, typed};
use crate::labels::Labels;
use crate::levels::Levels;
use frame::Hint;

/// The `group` that turns grouping off.
const NO_GROUP: &str = "none";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Target,
    Group,
    Predictor,
    /// No predictor, but carried along so that rows can be recognised.
    Identifier,
    Dropped,
}

pub struct Decision {
    pub column: String,
    pub role: Role,
    kind: ColumnKind,
    reason: String,
    /// The kind of finding that tells the user, and its message.
    finding: Option<(&'static str, String)>,
}

pub struct Roles {
    /// One for each column of the table, in order; then one for a group that the audit made.
    pub decisions: Vec<Decision>,
    pub group: Option<Group>,
    /// Whether the audit made the group's column, from an identifier or from copies.
    is_made: bool,
}

impl Roles {
    /// `filled` holds the table's [`keys::of_blocks`].
    pub fn decide(
        table: &Table,
        filled: &Table,
        plan: &TaskPlan,
        imported: &[&ImportedColumn],
        labels: &Labels,
        findings: &mut Findings,
    ) -> Result<Self> {
        let wishes = Wishes::of(plan, imported, table)?;
        let profiles = profiles(table);
        let mut found = find_subject(&profiles, filled, &wishes.derived, labels);
        if let (Some((column, _)), Wish::Audit) =
            (found.take_if(|(_, sign)| *sign == Sign::Doubtful), wishes.group)
        {
            report_doubt(&column.name, &wishes, findings);
        }
        let chosen = match wishes.group {
            Wish::Column(name) => filled.column(name).or(table.column(name)).map(|column| (column, None)),
            Wish::None => None,
            Wish::Audit => found.as_ref().map(|(column, sign)| (column, Some(*sign))),
        };
        let chosen = chosen.filter(|(column, sign)| sign.is_none() || !wishes.keep.contains(&*column.name));
        let group = chosen.map(|(column, _)| Group::new(column, filled.column(&column.name).is_some()));
        let subject = found.as_ref().map(|(column, _)| column);

        let mut decisions: Vec<_> =
            profiles.par_iter().map(|profile| decide(profile, &wishes, group.as_ref(), subject)).collect();
        let is_made = chosen.is_some_and(|(column, _)| table.column(&column.name).is_none());
        if let (Some(group), Some((_, sign))) = (&group, chosen) {
            let decision = Decision::group(group, sign, is_made);
            match decisions.iter_mut().find(|other| other.column == decision.column) {
                Some(other) => *other = decision,
                None => decisions.push(decision),
            }
        }
        let mut roles = Self { decisions, group, is_made };
        roles.check_predictors()?;
        // A simulator draws each row afresh, so its duplicates are no copies.
        if matches!(wishes.group, Wish::Audit) && roles.group.is_none() && !plan.synthetic {
            roles.group_copies(table, labels);
        }
        roles.report(findings);
        Ok(roles)
    }

    fn group_copies(&mut self, table: &Table, labels: &Labels) {
        let originals = copies::originals(&self.predictors_in(table), labels);
        if let Some(column) = originals.filter(|column| table.column(&column.name).is_none()) {
            let group = Group::new(&column, false);
            self.decisions.push(Decision::group(&group, Some(Sign::Copies), true));
            (self.group, self.is_made) = (Some(group), true);
        }
    }

    pub fn predictors(&self) -> impl Iterator<Item = &Decision> {
        self.decisions.iter().filter(|decision| decision.role == Role::Predictor)
    }

    /// The predictors among the columns of the table that was audited.
    pub fn predictors_in<'a>(&self, table: &'a Table) -> Vec<&'a Column> {
        let columns = table.columns.iter().zip(&self.decisions);
        columns.filter(|(_, decision)| decision.role == Role::Predictor).map(|(column, _)| column).collect()
    }

    pub fn records(&self, plan: &TaskPlan) -> Vec<ColumnRole> {
        let added: FxHashSet<_> = plan.transforms.iter().flat_map(transform::adds).collect();
        let record = |decision: &Decision| ColumnRole {
            task: plan.name.clone(),
            column: decision.column.clone(),
            role: match decision.role {
                Role::Target => records::Role::Target,
                Role::Group => records::Role::Group,
                Role::Predictor => records::Role::Predictor,
                Role::Identifier | Role::Dropped => records::Role::Dropped,
            },
            kind: decision.kind,
            reason: decision.reason.clone(),
            derived: added.contains(&decision.column) || self.is_made && decision.role == Role::Group,
        };
        self.decisions.iter().map(record).collect()
    }

    fn check_predictors(&self) -> Result<()> {
        if self.predictors().next().is_some() {
            return Ok(());
        }
        let others = self.decisions.iter().filter(|decision| decision.role != Role::Target);
        let others: Vec<_> =
            others.map(|other| format!("{} ({})", named(&other.column), other.reason)).collect();
        Err(Error::input(match others.as_slice() {
            [] => "there are no predictors: the target is the only column; check the separator".into(),
            _ => format!("no predictors are left after {}; --keep COL restores one", listed(&others)),
        }))
    }

    fn report(&self, findings: &mut Findings) {
        let mut by_kind: Vec<(&str, Vec<_>)> = Vec::new();
        for Decision { column, finding, .. } in &self.decisions {
            let Some((kind, message)) = finding else { continue };
            let found = (column.as_str(), message.clone());
            match by_kind.iter_mut().find(|(other, _)| other == kind) {
                Some((_, others)) => others.push(found),
                None => by_kind.push((kind, vec![found])),
            }
        }
        by_kind.into_iter().for_each(|(kind, found)| findings.add_each(kind, found));
    }
}

/// What the pipeline says about the columns, by their names in the run.
struct Wishes<'a> {
    target: &'a str,
    group: Wish<'a>,
    drop: FxHashSet<&'a str>,
    keep: FxHashSet<&'a str>,
    /// The columns that transforms wrote. They were asked for, so they are never keys.
    derived: FxHashSet<String>,
    /// The columns that the file declares to be no predictors, such as its index, and what each is.
    excluded: FxHashMap<&'a str, &'a str>,
}

#[derive(Clone, Copy)]
enum Wish<'a> {
    Column(&'a str),
    None,
    Audit,
}

impl<'a> Wishes<'a> {
    fn of(plan: &'a TaskPlan, imported: &[&'a ImportedColumn], table: &Table) -> Result<Self> {
        let names: FxHashSet<_> = table.names().collect();
        let target = name_in_run(&plan.target);
        let checked = |name: &'a String, verb: &str| match name_in_run(name) {
            found if found == target => Err(Error::input(format!(
                "`{name}` is the target, so it is no column to {verb}; name another"
            ))),
            found if names.contains(found) => Ok(found),
            _ => {
                let cure = suggestion(name, table.names().map(name_in_file));
                Err(Error::input(format!("there is no column `{name}` to {verb}; {cure}")))
            }
        };
        let all =
            |names: &'a [String], verb| names.iter().map(|name| checked(name, verb)).collect::<Result<_>>();
        let group = match &plan.group {
            None => Wish::Audit,
            Some(name) if name == NO_GROUP => Wish::None,
            Some(name) if plan.keep.contains(name) => {
                return Err(Error::input(format!(
                    "`{name}` cannot be both the group and a predictor; name it once"
                )));
            }
            Some(name) => Wish::Column(checked(name, "group by")?),
        };
        let derived = plan.transforms.iter().flat_map(transform::adds).collect();
        let excluded =
            imported.iter().filter_map(|own| Some((name_in_run(&own.column), own.excluded_as.as_deref()?)));
        let (drop, keep) = (all(&plan.drop, "drop")?, all(&plan.keep, "keep")?);
        Ok(Self { target, group, drop, keep, derived, excluded: excluded.collect() })
    }
}

/// A warning for a test of the groups in the column `compared`, if another column seems to name subjects.
pub fn shared_subjects(table: &Table, compared: &str) -> Option<String> {
    let compared = &table.columns[frame::find_name(compared, table.names())?].name;
    let labels = Labels::all_alike(compared, table.rows());
    let filled = keys::of_blocks(table, None);
    let (subject, sign) = find_subject(&profiles(table), &filled, &FxHashSet::default(), &labels)?;
    let (name, count) = (&subject.name, Levels::of(&subject.values).count());
    let cure = match table.column(name) {
        Some(_) if filled.column(name).is_none() => format!("--group {} counts each once", typed(name)),
        _ => "name the subject in every row of one column, and pass it to --group".into(),
    };
    (sign != Sign::Doubtful).then(|| {
        format!(
            "{} seems to name {count} subjects in {} rows, which the test takes for independent, so p may be too small ({cure})",
            named(name),
            table.rows()
        )
    })
}

fn profiles(table: &Table) -> Vec<Profile<'_>> {
    table.columns.par_iter().enumerate().map(|(place, column)| Profile::of(column, place == 0)).collect()
}

/// The subject's column, or failing that a piece of an identifier, or failing that a date, such as that of
/// birth. A dropped column is a candidate too: dropping it does not stop the leak.
fn find_subject(
    profiles: &[Profile],
    filled: &Table,
    derived: &FxHashSet<String>,
    labels: &Labels,
) -> Option<(Column, Sign)> {
    let others = || profiles.iter().filter(|profile| profile.name() != labels.column);
    let witnesses: Vec<_> = others().filter(|profile| profile.flaw.is_none()).collect();
    let find = |candidates: Vec<&Profile>| {
        let subject = subject::find(&candidates, &witnesses, labels)?;
        Some((subject.profile.column.clone(), subject.sign))
    };
    let is_sure = |(_, sign): &(Column, Sign)| *sign != Sign::Doubtful;
    let find_as = |hint, columns: Vec<&Column>| {
        let profiles: Vec<_> = columns.into_iter().map(|column| Profile::as_key(column, hint)).collect();
        find(profiles.iter().collect()).filter(is_sure)
    };
    let in_pieces = || {
        let pieces: Vec<_> = others().flat_map(keys::pieces).collect();
        let is_new = |piece: &&Column| profiles.iter().all(|profile| profile.name() != piece.name);
        find_as(Hint::OtherKey, pieces.iter().filter(is_new).collect())
    };
    let in_dates = || {
        let columns = others().map(|profile| profile.column);
        find_as(Hint::Unknown, columns.filter(|column| matches!(column.values, Values::Date(_))).collect())
    };
    let blocks: Vec<_> = filled.columns.iter().map(|column| Profile::of(column, false)).collect();
    let plain = others().filter(|profile| filled.column(profile.name()).is_none()).chain(&blocks);
    let mut found = find(plain.filter(|profile| !derived.contains(profile.name())).collect());
    found.take_if(|found| is_sure(found)).or_else(in_pieces).or_else(in_dates).or(found)
}

fn report_doubt(name: &str, wishes: &Wishes, findings: &mut Findings) {
    if !wishes.keep.contains(name) {
        let message = format!(
            "rows with the same {} are much alike; if it names subjects, the scores are too high \
             (--group {} groups by it)",
            named(name),
            typed(name)
        );
        findings.add("possible-group", Some(name), message);
    }
}

/// The role of a column, unless it turns out to be the group.
fn decide(profile: &Profile, wishes: &Wishes, group: Option<&Group>, subject: Option<&Column>) -> Decision {
    let (name, flag) = (profile.name(), typed(profile.name()));
    let subject = subject.filter(|subject| subject.name == name);
    let is_whole =
        |subject: &Column| group.is_some_and(|group| Levels::of(&subject.values).nests_in(&group.codes));
    let is_split = subject.is_some_and(|subject| !is_whole(subject));
    // A date of birth still says something once its subjects are kept whole.
    let is_key = subject.is_some_and(|subject| !matches!(subject.values, Values::Date(_)));
    if name == wishes.target {
        Decision { kind: ColumnKind::Category, ..Decision::new(profile, Role::Target, "the labels") }
    } else if wishes.drop.contains(name) && profile.flaw == Some(Flaw::Identifier) {
        Decision::new(profile, Role::Identifier, "dropped as asked")
    } else if wishes.drop.contains(name) {
        Decision::new(profile, Role::Dropped, "dropped as asked")
    } else if wishes.keep.contains(name) {
        let warning = format!(
            "{} looks like a subject and was kept as a predictor, so scores may not hold for new subjects \
             (--group {flag} in place of --keep)",
            named(name)
        );
        let finding = is_split.then_some(("ungrouped", warning));
        Decision { finding, ..Decision::new(profile, Role::Predictor, "kept as asked") }
    } else if is_split {
        let warning = format!(
            "dropped {}: it looks like a subject whose rows are split up, so scores may not hold for new subjects \
             (--group {flag} groups by it, --keep {flag} keeps it)",
            named(name)
        );
        Decision {
            finding: Some(("ungrouped", warning)),
            ..Decision::new(profile, Role::Identifier, "a subject")
        }
    } else if let Some(what) = wishes.excluded.get(name) {
        let message = format!("dropped {}: {what} (--keep {flag} keeps it)", named(name));
        Decision { finding: Some(("identifier", message)), ..Decision::new(profile, Role::Identifier, what) }
    } else if let Some(flaw) = profile.flaw {
        Decision::flawed(profile, flaw)
    } else if is_key || is_spare_key(profile, group) {
        Decision::flawed(profile, Flaw::Identifier)
    } else {
        Decision::predictor(profile)
    }
}

/// Whether a column repeats and still only names things: rows, by a count that starts anew, or subjects.
fn is_spare_key(profile: &Profile, group: Option<&Group>) -> bool {
    let Some(levels) = profile.levels.as_ref().filter(|levels| levels.count() >= 10) else { return false };
    let is_many = 5 * levels.count() >= levels.present();
    let names_subjects = |group: &Group| {
        (profile.is_text() || profile.hint.is_key())
            && levels.count() >= group.count
            && levels.nests_in(&group.codes)
    };
    profile.hint == Hint::SubjectKey || profile.hint.is_key() && is_many || group.is_some_and(names_subjects)
}

impl Decision {
    fn new(profile: &Profile, role: Role, reason: &str) -> Self {
        let kind = match profile.column.values {
            _ if role == Role::Identifier => ColumnKind::Identifier,
            _ if role == Role::Dropped && profile.flaw == Some(Flaw::FreeText) => ColumnKind::Text,
            Values::Number(_) => ColumnKind::Number,
            Values::Date(_) => ColumnKind::Date,
            Values::Text { .. } => ColumnKind::Category,
        };
        Self { column: profile.name().into(), role, kind, reason: reason.into(), finding: None }
    }

    fn group(group: &Group, sign: Option<Sign>, is_made: bool) -> Self {
        let reason = group.describe(sign);
        let keep = match sign {
            Some(_) if !is_made => format!(", --keep {} makes it a predictor", typed(&group.column.name)),
            _ => String::new(),
        };
        let message =
            format!("grouped by {}: {reason} (--group {NO_GROUP} splits by row{keep})", group.name());
        let column = group.column.name.clone();
        Self {
            column,
            role: Role::Group,
            kind: ColumnKind::Identifier,
            reason,
            finding: Some(("group", message)),
        }
    }

    fn flawed(profile: &Profile, flaw: Flaw) -> Self {
        let flag = typed(profile.name());
        let too_many = format!("more levels than the limit of {MAX_LEVELS}");
        let (role, kind, reason) = match flaw {
            Flaw::Empty => (Role::Dropped, "constant", "empty in every row"),
            Flaw::Constant => (Role::Dropped, "constant", "the same in every row"),
            Flaw::Identifier => (Role::Identifier, "identifier", "an identifier"),
            Flaw::Misread => (Role::Dropped, "mixed", "numbers mixed with text"),
            Flaw::FreeText => (Role::Dropped, "free-text", "free text"),
            Flaw::TooManyLevels => (Role::Dropped, "many-levels", too_many.as_str()),
        };
        let cure = match flaw {
            Flaw::Misread => format!("--kind {flag}=number reads the numbers"),
            _ => format!("--keep {flag} keeps it"),
        };
        let message = format!("dropped {}: {reason} ({cure})", named(profile.name()));
        Self { finding: Some((kind, message)), ..Self::new(profile, role, reason) }
    }

    fn predictor(profile: &Profile) -> Self {
        let (name, flag) = (named(profile.name()), typed(profile.name()));
        let finding = match (&profile.column.values, &profile.levels) {
            (Values::Date(_), _) => {
                Some(("date", format!("{name} is a date, used as a number of days (--drop {flag} drops it)")))
            }
            (Values::Text { .. }, Some(levels))
                if levels.count() >= 30 && 5 * levels.count() > levels.present() =>
            {
                let (count, present) = (levels.count(), levels.present());
                let message = format!(
                    "kept {name} as a category, though it has {count} levels in {present} rows \
                     (--drop {flag} drops it, --group {flag} groups by it)"
                );
                Some(("many-levels", message))
            }
            _ => None,
        };
        Self { finding, ..Self::new(profile, Role::Predictor, "") }
    }
}
