//! The audit: what each column is for, and what would make a score too good.
//!
//! [`run`] goes through the detectors in turn. They share a sign test of [`likeness`] and a [`probe`], which tries a
//! doubtful split with cheap models. Every number on which they decide is in [`thresholds`].

pub mod copies;
mod leaks;
mod likeness;
mod mends;
pub mod order;
mod overrides;
mod probe;
pub mod roles;
pub mod subjects;
pub mod suspect_values;
pub mod thresholds;

use artifact::records::{ColumnKind, ImportedColumn, Role};
use error::Result;
use frame::{Column, Table, Transform, Values, transform};
use learn::RowOrder;
use pipeline::{Splits, TaskPlan};
use seed::Seed;

use self::copies::{EqualRows, MadeGroup};
use self::order::Order;
use self::overrides::{Choice, Overrides};
use self::probe::Probe;
use self::roles::profile::Profile;
use self::roles::{Decision, Roles};
use self::subjects::group::Group;
use self::subjects::{Subjects, group_decision};
use crate::findings::{Findings, counted, named, typed};
use crate::labels::Labels;
use crate::stack::{Rows, missing};

/// A table after the audit.
pub struct Audited {
    /// Without the interpolated rows, and after the `transforms`.
    pub table: Table,
    pub labels: Labels,
    pub roles: Roles,
    /// What every split keeps together.
    pub group: Option<Group>,
    pub order: Order,
    /// What the audit changed in the predictors.
    pub transforms: Vec<Transform>,
    pub doubts: Vec<Doubt>,
    pub interpolated_rows: usize,
}

/// A question that the table cannot settle, and that a second score answers.
pub enum Doubt {
    /// Will new rows come from new levels of this column, such as new batches?
    NewLevels { column: String, group: Group },
    /// Or from the same levels of this one, though the splits keep those together? An `inner` group stays together.
    KnownSubjects { column: String, inner: Option<Group> },
    /// Will they have these columns, which define the label?
    WithoutColumns(Vec<String>),
}

/// The seed of one of the audit's draws. It ignores the run's seed: no column's role may depend on that.
fn seed(purpose: &str) -> Seed {
    Seed::new(0).child(purpose)
}

/// Audits a task's rows.
pub fn run(
    rows: Rows,
    plan: &TaskPlan,
    imported: &[&ImportedColumn],
    splits: &Splits,
    findings: &mut Findings,
) -> Result<Audited> {
    let Rows { table, mut filled, .. } = rows;
    let mut label_findings = Findings::new(&plan.name);
    let mut labels = Labels::of(&table, plan, &mut label_findings)?;
    let overrides = Overrides::of(plan, imported, &table)?;
    let mut profiles = Profile::of_table(&table);
    let mut roles = Roles::of_columns(&profiles, &overrides);

    let real_rows = real_rows(&profiles, &roles, &labels, plan, findings);
    let real_table = real_rows.as_ref().map(|rows| table.take(rows));
    if let Some((rows, table)) = real_rows.as_ref().zip(real_table.as_ref()) {
        label_findings = Findings::new(&plan.name);
        labels = Labels::of(table, plan, &mut label_findings)?;
        filled = filled.take(rows);
        profiles = Profile::of_table(table);
        roles = Roles::of_columns(&profiles, &overrides);
    }
    findings.append(label_findings);

    if plan.is_one_file {
        drop_follow_up_times(&profiles, &labels, &overrides, &mut roles);
    }
    let subjects = subjects::decide(&profiles, &filled, &labels, &overrides, &mut roles);
    roles.require_predictors()?;
    let mut audit =
        Audit { profiles: &profiles, labels: &labels, overrides: &overrides, plan, splits, roles, subjects };
    let order = audit.dependence(findings)?;
    let Audit { mut roles, subjects: Subjects { group, mut doubts, .. }, .. } = audit;
    roles.require_predictors()?;

    // One subject's rows are not independent, so significance is judged on one row of each.
    let independent =
        group.as_ref().map_or_else(|| (0..labels.codes.len() as u32).collect(), Group::one_row_each);
    let transforms = match plan.is_one_file {
        true => mends::choose(&profiles, &labels, &independent, &overrides, &mut roles),
        false => Vec::new(),
    };
    drop(profiles);
    let interpolated_rows = table.rows() - labels.codes.len();
    let mut table = real_table.unwrap_or(table);
    transform::apply(&mut table, &transforms)?;
    roles.follow(&table);
    roles.report(findings);

    let predictors = roles.predictors_in(&table);
    suspect_values::report_missing_codes(&predictors, &labels, findings);
    let probe = Probe {
        predictors: &predictors,
        labels: &labels,
        groups: group.as_ref().map(|group| &group.codes[..]),
    };
    doubts.extend(leaks::report(probe, &independent, plan.is_one_file, findings));
    Ok(Audited { table, labels, roles, group, order, transforms, doubts, interpolated_rows })
}

/// Lists the rows that were not interpolated, if some were.
fn real_rows(
    profiles: &[Profile],
    roles: &Roles,
    labels: &Labels,
    plan: &TaskPlan,
    findings: &mut Findings,
) -> Option<Vec<u32>> {
    if !plan.is_one_file || plan.keep_rows {
        return None;
    }
    // A key may have been handed out, and a transform is computed, after the rows were made.
    let is_measured = |(profile, decision): &(&Profile, &Decision)| {
        let is_number = matches!(profile.column.values, Values::Number(_));
        is_number && decision.role == Role::Predictor && !decision.derived && !profile.hint.is_key()
    };
    let columns: Vec<_> = profiles
        .iter()
        .zip(&roles.decisions)
        .filter(is_measured)
        .map(|(profile, _)| profile.column)
        .collect();
    let interpolated = Some(copies::interpolated::find(&columns, labels)).filter(|rows| !rows.is_empty())?;
    let message = format!(
        "left out {} of {} rows: each lies on the line between two others of its class, as after SMOTE, and would \
         carry them into any fold (--balance weighs the classes without that, --keep-rows keeps the rows)",
        interpolated.len(),
        labels.codes.len()
    );
    findings.add("interpolated", None, message);
    Some((0..labels.codes.len() as u32).filter(|row| interpolated.binary_search(row).is_err()).collect())
}

fn drop_follow_up_times(profiles: &[Profile], labels: &Labels, overrides: &Overrides, roles: &mut Roles) {
    for profile in roles.predictors_among(profiles) {
        if !overrides.keep.contains(profile.name()) && leaks::follow_up::is_follow_up(profile.column, labels)
        {
            let reason = "a follow-up time, which ends with the event and so is not known before it";
            roles.set(Decision::dropped(profile.column, "follow-up", reason));
        }
    }
}

/// The audit while it looks for rows that depend on one another.
struct Audit<'a> {
    profiles: &'a [Profile<'a>],
    labels: &'a Labels,
    overrides: &'a Overrides<'a>,
    plan: &'a TaskPlan,
    splits: &'a Splits,
    roles: Roles,
    subjects: Subjects,
}

impl<'a> Audit<'a> {
    /// Looks for exact copies, then for an order, then for clumps. It widens the group, and returns the order.
    fn dependence(&mut self, findings: &mut Findings) -> Result<Order> {
        let columns = self.roles.predictors_among(self.profiles).into_iter().map(|profile| profile.column);
        let predictors: Vec<&Column> = columns.collect();
        // A simulator draws each row afresh, and a user who splits subjects up or names the folds means to.
        let is_simulated = self.plan.synthetic && !self.plan.is_one_file;
        let may_group = !is_simulated
            && self.overrides.group != Choice::Off
            && self.overrides.fold.is_none()
            && !self.subjects.are_divided
            && !(self.splits.leave_one_group_out && self.subjects.group.is_some());
        let equal_rows = may_group.then(|| EqualRows::of(&predictors, self.labels.codes.len()));

        if let Some(made) =
            equal_rows.as_ref().and_then(|equal| equal.group_copies(self.probe(&predictors), self.group()))
        {
            self.regroup(made);
        }
        let order = match self.overrides.time {
            Choice::Column(name) => Order::by_time(self.column(name))?,
            _ if self.splits.blocks => Order::by_blocks(self.splits.gap, self.probe(&predictors)),
            Choice::Automatic if may_group && self.plan.is_one_file && self.splits.is_random() => {
                let is_free = |(profile, decision): &(&Profile, &Decision)| {
                    let is_named_index =
                        decision.kind == ColumnKind::Identifier && decision.role == Role::Dropped;
                    is_named_index
                        || decision.role == Role::Predictor
                        || self.overrides.drop.contains(profile.name())
                };
                let keys: Vec<_> = self
                    .profiles
                    .iter()
                    .zip(&self.roles.decisions)
                    .filter(is_free)
                    .map(|(profile, _)| profile)
                    .collect();
                let found = order::find(&keys, self.probe(&predictors), self.group());
                self.report_order(&found.order, findings);
                if let Some(made) = found.recordings {
                    self.regroup(made);
                    return Ok(found.order);
                }
                found.order
            }
            _ => Order::default(),
        };
        self.report_missing_times(&order, findings);

        let equal_rows = equal_rows
            .filter(|_| order.is_random() && self.overrides.time != Choice::Off && self.plan.is_one_file);
        if let Some(made) =
            equal_rows.and_then(|equal| equal.group_clumps(self.probe(&predictors), self.group()))
        {
            let column = made.group.column.name.clone();
            self.subjects.doubts = vec![Doubt::KnownSubjects { column, inner: self.subjects.group.clone() }];
            self.regroup(made);
        }
        Ok(order)
    }

    fn group(&self) -> Option<&Group> {
        self.subjects.group.as_ref()
    }

    fn column(&self, name: &str) -> &'a Column {
        self.profiles.iter().find(|profile| profile.name() == name).expect("the table has the column").column
    }

    fn probe<'p>(&'p self, predictors: &'p [&'p Column]) -> Probe<'p> {
        Probe { predictors, labels: self.labels, groups: self.group().map(|group| &group.codes[..]) }
    }

    /// Replaces the group by a wider one that the audit made.
    fn regroup(&mut self, MadeGroup { group, mut reason }: MadeGroup) {
        if self.profiles.iter().any(|profile| profile.name() == group.column.name) {
            return;
        }
        if let Some(earlier) = self.subjects.group.take() {
            let name = &earlier.column.name;
            self.roles.decisions.retain(|decision| decision.column != *name || !decision.derived);
            if self.profiles.iter().any(|profile| profile.name() == name) {
                reason = format!("{reason}; the rows of one {} stay together too", named(name));
                self.roles.set(
                    Decision::new(&earlier.column, Role::Dropped, "a subject")
                        .with_kind(ColumnKind::Identifier),
                );
            }
        }
        for doubt in &mut self.subjects.doubts {
            if let Doubt::NewLevels { group: levels, .. } = doubt {
                *levels = Group::joined(&levels.column.name, &levels.codes, Some(&group));
            }
        }
        self.roles.set(group_decision(&group, &reason, false));
        self.subjects.group = Some(group);
    }

    /// Tells the user of an order that the audit chose, and gives a column of times its role.
    fn report_order(&mut self, order: &Order, findings: &mut Findings) {
        match (&order.rows, order.column.as_deref()) {
            (RowOrder::Time { .. }, Some(name)) => {
                let reason = "later rows score worse than random ones";
                let message = format!(
                    "split by the time {}: {reason}, so models train on the past and are tested on what follows \
                     (--time none keeps random folds, --keep {} keeps it a predictor)",
                    named(name),
                    typed(name)
                );
                findings.add("time", Some(name), message);
                if !self.overrides.keep.contains(name) {
                    self.roles.set(Decision::new(self.column(name), Role::Time, reason));
                }
            }
            (RowOrder::Blocks { .. }, column) => {
                let along =
                    column.map(|name| format!(", in the order of {},", named(name))).unwrap_or_default();
                let message = format!(
                    "split by blocks: adjacent rows{along} are much alike, and random folds would let a model look them \
                     up (--time none keeps random folds, --group COL names a subject)"
                );
                findings.add("blocks", column, message);
            }
            _ => {}
        }
    }

    fn report_missing_times(&self, order: &Order, findings: &mut Findings) {
        let Some(name) = order.column.as_deref() else { return };
        let rows = missing(&self.column(name).values);
        if rows > 0 {
            let message = format!(
                "{} is missing in {}, which only the saved model trains on",
                named(name),
                counted(rows, "row")
            );
            findings.add("time", Some(name), message);
        }
    }
}
