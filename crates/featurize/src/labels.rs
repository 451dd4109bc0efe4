//! The target: its classes, the positive one, and the reasons to refuse it.

use error::{Error, Result, suggestion};
use frame::positive;
use frame::transform::name_in_run;
use frame::{Table, Values};
use pipeline::TaskPlan;

use crate::findings::{Findings, counted, named, typed};
use crate::levels::{Levels, are_whole};

const MAX_CLASSES: usize = 500;
/// Two classes, each with a row to train on and a row to test on.
const MIN_ROWS: usize = 4;
/// A scale of grades has at most this many steps; school marks from 0 to 20 are the longest in use.
const MAX_GRADES: usize = 30;

pub struct Labels {
    pub column: String,
    /// Sorted, by value if all are numbers.
    pub classes: Vec<String>,
    /// Each row's class.
    pub codes: Vec<u32>,
    /// The number of rows in each class.
    pub sizes: Vec<usize>,
    pub positive: Option<String>,
}

impl Labels {
    /// The table has the target, and no row without a label.
    pub fn of(table: &Table, plan: &TaskPlan, findings: &mut Findings) -> Result<Self> {
        let target = table.column(name_in_run(&plan.target)).expect("stacking checked the target");
        let levels = Levels::of(&target.values);
        check(&target.name, &target.values, &levels).map_err(Error::input)?;
        let names = frame::as_text(&target.values.take(&levels.firsts));
        let mut classes: Vec<_> = cells(&names).map(String::from).collect();
        classes.sort();
        if classes.iter().all(|class| number(class).is_some()) {
            classes.sort_by(|a, b| number(a).partial_cmp(&number(b)).expect("labels are finite"));
        }
        let class_of = names.codes_in(&classes).expect("the names are text");
        let codes = levels.codes.iter().map(|&level| class_of[level as usize]).collect();
        let mut sizes = vec![0; classes.len()];
        class_of.iter().zip(levels.sizes).for_each(|(&class, size)| sizes[class as usize] += size);
        let mut labels = Self { column: target.name.clone(), classes, codes, sizes, positive: None };
        labels.positive = labels.choose_positive(plan.positive.as_deref(), findings)?;
        Ok(labels)
    }

    /// One class for all rows, where there is nothing to predict.
    pub fn all_alike(column: &str, rows: usize) -> Self {
        Self {
            column: column.into(),
            classes: vec![String::new()],
            codes: vec![0; rows],
            sizes: vec![rows],
            positive: None,
        }
    }

    /// Copies the labels of the given rows. A class may be left with none.
    pub fn take(&self, rows: &[u32]) -> Self {
        let codes: Vec<u32> = rows.iter().map(|&row| self.codes[row as usize]).collect();
        let mut sizes = vec![0; self.classes.len()];
        codes.iter().for_each(|&class| sizes[class as usize] += 1);
        Self {
            column: self.column.clone(),
            classes: self.classes.clone(),
            codes,
            sizes,
            positive: self.positive.clone(),
        }
    }

    /// The class that a label means, allowing for its letter case and for "1.0" in place of "1".
    pub fn find(&self, label: &str) -> Option<usize> {
        let is_alike = |class: &String| {
            class.to_lowercase() == label.to_lowercase()
                || number(label).is_some_and(|x| number(class) == Some(x))
        };
        let exact = self.classes.iter().position(|class| class == label);
        exact.or_else(|| self.classes.iter().position(is_alike))
    }

    pub fn suggestion(&self, label: &str) -> String {
        suggestion(label, self.classes.iter().map(String::as_str))
    }

    /// The chance that two rows drawn at random have the same label.
    pub fn chance_agreement(&self) -> f64 {
        self.sizes.iter().map(|&size| (size as f64 / self.codes.len() as f64).powi(2)).sum()
    }

    fn choose_positive(&self, asked: Option<&str>, findings: &mut Findings) -> Result<Option<String>> {
        let (target, count) = (named(&self.column), self.classes.len());
        match asked {
            Some(_) if count > 2 => Err(Error::input(format!(
                "a positive class needs two classes, and {target} has {count}; leave out --positive"
            ))),
            Some(label) => match self.find(label) {
                Some(class) => Ok(Some(self.classes[class].clone())),
                None => {
                    let hint = self.suggestion(label);
                    Err(Error::input(format!("{target} has no class `{label}` to be positive; {hint}")))
                }
            },
            None if count > 2 => Ok(None),
            None => {
                let rarer = positive::by_rarity([self.sizes[0], self.sizes[1]]);
                let (class, why) = match positive::by_meaning([&self.classes[0], &self.classes[1]]) {
                    Some(class) => (class, ""),
                    None if self.sizes[0] == self.sizes[1] => (rarer, ", the later of two equally common"),
                    None => (rarer, ", the rarer one"),
                };
                let (positive, other) = (&self.classes[class], typed(&self.classes[1 - class]));
                let message =
                    format!("the positive class is `{positive}`{why} (--positive {other} swaps them)");
                findings.add("positive", Some(&self.column), message);
                Ok(Some(positive.clone()))
            }
        }
    }
}

fn check(column: &str, values: &Values, levels: &Levels) -> Result<(), String> {
    let (target, rows, count) = (named(column), levels.present(), levels.count());
    if rows < MIN_ROWS {
        let rows = counted(rows, "row");
        Err(format!(
            "{target} labels only {rows}, too few to train and test on; at least {MIN_ROWS} are needed"
        ))
    } else if count == 1 {
        Err(format!("{target} holds only one class, so there is nothing to tell apart; check --target"))
    } else if values.numbers().is_some_and(|numbers| is_continuous(numbers, levels)) {
        Err(format!(
            "{target} looks continuous ({count} different values in {rows} rows), and bakeoff compares \
             classifiers; cut it into classes, or if these are classes say --kind {}=category",
            typed(column)
        ))
    } else if count > MAX_CLASSES {
        Err(format!(
            "{target} has {count} classes, and the limit is {MAX_CLASSES}; check --target, or merge classes"
        ))
    } else {
        Ok(())
    }
}

/// Grades are few. Numbered classes may be many, but they are whole, and lack a measurement's thin tails.
fn is_continuous(numbers: &[f64], levels: &Levels) -> bool {
    let seldom_repeats = 2 * levels.count() > levels.present();
    if !are_whole(numbers) {
        return seldom_repeats || levels.count() > MAX_GRADES;
    }
    let has_tails = levels.sizes.iter().any(|&size| size < 3);
    seldom_repeats && levels.count() > 5 || has_tails && levels.count() > MAX_GRADES
}

/// The cells of a text column that are not missing.
pub fn cells(text: &Values) -> impl Iterator<Item = &str> {
    let Values::Text { levels, codes } = text else { panic!("the column is text") };
    codes.iter().filter_map(|&code| levels.get(code as usize).map(String::as_str))
}

pub fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|x: &f64| x.is_finite())
}
