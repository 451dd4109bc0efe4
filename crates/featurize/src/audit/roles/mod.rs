//! What each column is for: target, group, time, predictor, or nothing.

pub mod codes;
pub mod numbers;
pub mod profile;
mod text;

use artifact::records::{ColumnKind, ColumnRole, Role};
use error::{Error, Result};
use frame::{Column, Hint, Table, Values};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::profile::{Flaw, Profile};
use super::overrides::{Choice, Overrides};
use super::thresholds::{MAX_LEVELS, MIN_SERIES, MIN_VALUES, SPARSE_LEVEL_ROWS};
use crate::findings::{Findings, listed, named, typed};

/// The role of one column, and what the user is told of it.
pub struct Decision {
    pub column: String,
    pub role: Role,
    /// An identifier is no predictor, but is carried along so that rows can be recognised.
    pub kind: ColumnKind,
    pub reason: String,
    /// Whether a transform or the audit made the column.
    pub derived: bool,
    pub notice: Option<Notice>,
}

/// A finding about one column.
pub struct Notice {
    pub kind: &'static str,
    pub message: String,
}

/// The decisions on a table's columns, in their order, and then on any that the audit made.
pub struct Roles {
    pub decisions: Vec<Decision>,
}

impl Roles {
    /// Decides what the user's settings and each column's own values can.
    pub fn of_columns(profiles: &[Profile], overrides: &Overrides) -> Self {
        let decide = |profile: &Profile| Decision {
            derived: overrides.derived.contains(profile.name()),
            ..Decision::of_column(profile, overrides)
        };
        Self { decisions: profiles.par_iter().map(decide).collect() }
    }

    /// Replaces the decision on a column, or adds one on a column that the audit made.
    pub fn set(&mut self, decision: Decision) {
        match self.decisions.iter_mut().find(|other| other.column == decision.column) {
            Some(other) => *other = Decision { derived: other.derived, ..decision },
            None => self.decisions.push(Decision { derived: true, ..decision }),
        }
    }

    /// Puts the decisions back in the order of the table, after transforms have added columns to it.
    pub fn follow(&mut self, table: &Table) {
        let index_of: FxHashMap<&str, usize> = table.names().zip(0..).collect();
        self.decisions
            .sort_by_cached_key(|decision| index_of.get(&*decision.column).copied().unwrap_or(usize::MAX));
    }

    /// Iterates over the decisions on the predictors.
    pub fn predictors(&self) -> impl Iterator<Item = &Decision> {
        self.decisions.iter().filter(|decision| decision.role == Role::Predictor)
    }

    /// Picks the predictors from a list that has an item for each of the table's columns.
    pub fn predictors_among<'a, T>(&self, items: &'a [T]) -> Vec<&'a T> {
        let pairs = items.iter().zip(&self.decisions);
        pairs.filter(|(_, decision)| decision.role == Role::Predictor).map(|(item, _)| item).collect()
    }

    /// Picks the predictors from the table that was audited.
    pub fn predictors_in<'a>(&self, table: &'a Table) -> Vec<&'a Column> {
        self.predictors_among(&table.columns)
    }

    /// Converts the decisions to the rows of `featurize/columns.parquet`.
    pub fn records(&self, task: &str) -> Vec<ColumnRole> {
        let record = |decision: &Decision| ColumnRole {
            task: task.into(),
            column: decision.column.clone(),
            role: decision.role,
            kind: decision.kind,
            reason: decision.reason.clone(),
            derived: decision.derived,
        };
        self.decisions.iter().map(record).collect()
    }

    /// Refuses a table that has no predictor left.
    pub fn require_predictors(&self) -> Result<()> {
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

    /// Adds the decisions' notices to the findings.
    pub fn report(&self, findings: &mut Findings) {
        let notices =
            self.decisions.iter().filter_map(|decision| Some((&decision.column, decision.notice.as_ref()?)));
        for (kind, notices) in frame::groups::grouped(notices, |(_, notice)| notice.kind) {
            let messages =
                notices.into_iter().map(|(column, notice)| (column.as_str(), notice.message.clone()));
            findings.add_each(kind, messages.collect());
        }
    }
}

impl Decision {
    /// Gives a column a role, with no notice.
    pub fn new(column: &Column, role: Role, reason: &str) -> Self {
        let kind = match column.values {
            Values::Number(_) => ColumnKind::Number,
            Values::Date(_) => ColumnKind::Date,
            Values::Text { .. } => ColumnKind::Category,
        };
        Self { column: column.name.clone(), role, kind, reason: reason.into(), derived: false, notice: None }
    }

    /// Drops a column, and tells the user why in a finding of the given kind.
    pub fn dropped(column: &Column, kind: &'static str, reason: &str) -> Self {
        let message =
            format!("dropped {}: {reason} (--keep {} keeps it)", named(&column.name), typed(&column.name));
        Self::new(column, Role::Dropped, reason).with_notice(kind, message)
    }

    /// Drops a column that names rows or subjects.
    pub fn identifier(column: &Column) -> Self {
        Self::dropped(column, "identifier", "an identifier").with_kind(ColumnKind::Identifier)
    }

    pub fn with_kind(self, kind: ColumnKind) -> Self {
        Self { kind, ..self }
    }

    pub fn with_notice(self, kind: &'static str, message: String) -> Self {
        Self { notice: Some(Notice { kind, message }), ..self }
    }

    fn of_column(profile: &Profile, overrides: &Overrides) -> Self {
        let (column, name) = (profile.column, profile.name());
        if name == overrides.target {
            Self::new(column, Role::Target, "the labels").with_kind(ColumnKind::Category)
        } else if overrides.text.contains(name)
            || overrides.keep.contains(name) && profile.flaw == Some(Flaw::FreeText)
        {
            Self::new(column, Role::Predictor, "free text, as asked").with_kind(ColumnKind::Text)
        } else if overrides.keep.contains(name) {
            Self::new(column, Role::Predictor, "kept as asked")
        } else if overrides.time == Choice::Column(name) {
            Self::new(column, Role::Time, "as asked")
        } else if overrides.fold == Some(name) {
            Self::new(column, Role::Fold, "as asked")
        } else if overrides.scores.contains(name) {
            Self::new(column, Role::Score, "an existing score, as asked")
        } else if overrides.drop.contains(name) {
            let decision = Self::new(column, Role::Dropped, "dropped as asked");
            match profile.flaw {
                Some(Flaw::Identifier) => decision.with_kind(ColumnKind::Identifier),
                Some(Flaw::FreeText) => decision.with_kind(ColumnKind::Text),
                _ => decision,
            }
        } else if let Some(what) = overrides.excluded.get(name) {
            Self::dropped(column, "identifier", what).with_kind(ColumnKind::Identifier)
        } else if let Some(flaw) = profile.flaw {
            Self::flawed(column, flaw)
        } else if is_repeating_key(profile) {
            Self::identifier(column)
        } else if is_batch(profile) {
            Self::dropped(column, "batch", "a batch, which says how a row was measured and not what it is")
        } else {
            Self::predictor(profile)
        }
    }

    fn flawed(column: &Column, flaw: Flaw) -> Self {
        match flaw {
            Flaw::Empty => Self::dropped(column, "constant", "empty in every row"),
            Flaw::Constant => Self::dropped(column, "constant", "the same in every row"),
            Flaw::Identifier => Self::identifier(column),
            Flaw::FreeText => {
                let message = format!(
                    "read {} as free text, whose words are predictors (--drop {} drops it, as is right if it was \
                     written once the label was known)",
                    named(&column.name),
                    typed(&column.name)
                );
                Self::new(column, Role::Predictor, "free text")
                    .with_kind(ColumnKind::Text)
                    .with_notice("free-text", message)
            }
            Flaw::TooManyLevels => {
                Self::dropped(column, "many-levels", &format!("more levels than the limit of {MAX_LEVELS}"))
            }
            Flaw::Misread => {
                let (reason, name) = ("numbers mixed with text", &column.name);
                let message = format!(
                    "dropped {}: {reason} (--kind {}=number reads the numbers)",
                    named(name),
                    typed(name)
                );
                Self::new(column, Role::Dropped, reason).with_notice("mixed", message)
            }
        }
    }

    fn predictor(profile: &Profile) -> Self {
        let decision = Self::new(profile.column, Role::Predictor, "");
        let Some(levels) = profile.levels.as_ref().filter(|_| profile.is_text()) else { return decision };
        let (count, present) = (levels.count(), levels.present());
        if count < MIN_SERIES || present >= SPARSE_LEVEL_ROWS * count {
            return decision;
        }
        let (name, flag) = (named(profile.name()), typed(profile.name()));
        let message = format!(
            "kept {name} as a category, though it has {count} levels in {present} rows \
             (--drop {flag} drops it, --group {flag} groups by it)"
        );
        decision.with_notice("many-levels", message)
    }
}

/// Whether a column is named as a key and has too many levels for a category, as a count that starts anew does.
fn is_repeating_key(profile: &Profile) -> bool {
    let Some(levels) = profile.levels.as_ref().filter(|levels| levels.count() >= MIN_VALUES) else {
        return false;
    };
    profile.hint == Hint::SubjectKey
        || profile.hint.is_key() && levels.present() <= SPARSE_LEVEL_ROWS * levels.count()
}

/// Whether a column is named as a batch, and has several rows to a level.
pub fn is_batch(profile: &Profile) -> bool {
    profile.hint == Hint::Batch
        && profile.levels.as_ref().is_some_and(|levels| 2 * levels.count() <= levels.present())
}
