//! Columns of labels: the truth, predictions of it, and yes/no results.

use error::{Error, Result, suggestion};
use frame::{Column, MISSING, Values, positive};
use stats::Placements;

const MAX_CLASSES: usize = 1000;
const YES_AND_NO: [[&str; 2]; 5] =
    [["1", "0"], ["true", "false"], ["yes", "no"], ["positive", "negative"], ["pos", "neg"]];

/// The classes of a column.
pub(super) struct Classes {
    column: String,
    pub names: Vec<String>,
    /// Each row's class.
    pub codes: Vec<u32>,
    pub positive: usize,
    /// Whether the positive class is only the rarer one: nobody named it, and the labels do not tell.
    is_guessed: bool,
}

impl Classes {
    /// Unless one is `asked` for, the positive class is the one that means yes or a case, or else the rarer.
    pub fn of(column: &Column, asked: Option<&str>) -> Result<Self> {
        let (names, codes) = coded(&column.values);
        if names.len() > MAX_CLASSES {
            let (name, count) = (&column.name, names.len());
            return Err(Error::input(format!(
                "`{name}` has {count} different values, too many to be labels; name another column"
            )));
        }
        let mut classes = Self { column: column.name.clone(), names, codes, positive: 0, is_guessed: false };
        classes.choose_positive(asked)?;
        Ok(classes)
    }

    /// The two results that a yes/no column can have, even if it shows only one.
    pub fn of_results(column: &Column, asked: Option<&str>) -> Result<Self> {
        let mut classes = Self::of(column, None)?;
        if !(1..=2).contains(&classes.names.len()) {
            return Err(Error::input(format!(
                "`{}` has {} different values, and a yes/no result has two; for predictions, name the true labels with --truth",
                column.name,
                classes.names.len()
            )));
        }
        if classes.names.len() == 1 {
            let partner = |[yes, no]: [&'static str; 2]| {
                classes.find(yes).map(|_| no).or(classes.find(no).map(|_| yes))
            };
            classes.names.extend(YES_AND_NO.into_iter().find_map(partner).map(String::from));
        }
        classes.choose_positive(asked)?;
        Ok(classes)
    }

    fn choose_positive(&mut self, asked: Option<&str>) -> Result<()> {
        self.is_guessed = false;
        self.positive = match (asked, &self.names[..]) {
            (Some(label), _) => self.find(label).ok_or_else(|| {
                let hint = suggestion(label, self.names.iter().map(String::as_str));
                Error::input(format!("`{}` has no class `{label}` to be positive; {hint}", self.column))
            })?,
            (None, [first, second]) => positive::by_meaning([first, second]).unwrap_or_else(|| {
                self.is_guessed = true;
                let sorted = if first < second { [0, 1] } else { [1, 0] };
                let size = |class: usize| self.codes.iter().filter(|&&code| code as usize == class).count();
                sorted[positive::by_rarity(sorted.map(size))]
            }),
            (None, _) => 0,
        };
        Ok(())
    }

    /// Checks the positive class against columns of scores, which are meant to be higher for it. Where the labels
    /// do not tell which class that is, the scores do. Returns a note if they all seem to be for the other class.
    pub fn follow_scores(&mut self, columns: &[Vec<f64>]) -> Result<Option<String>> {
        self.require_two()?;
        let aucs: Vec<f64> = columns.iter().filter_map(|scores| self.auc(scores)).collect();
        let other = 1 - self.positive;
        if aucs.is_empty() || stats::describe::mean(&aucs) >= 0.5 {
            return Ok(None);
        }
        if self.is_guessed {
            self.positive = other;
            return Ok(None);
        }
        let (positive, other) = (&self.names[self.positive], &self.names[other]);
        Ok(Some(format!(
            "the scores are lower for `{positive}`; if they are scores for `{other}`, name it with --positive"
        )))
    }

    fn auc(&self, scores: &[f64]) -> Option<f64> {
        let of_class = |class: usize| -> Vec<f64> {
            let rows = scores.iter().zip(&self.codes);
            rows.filter(|&(score, &code)| code as usize == class && !score.is_nan())
                .map(|(&score, _)| score)
                .collect()
        };
        Some(Placements::new(&[[of_class(self.positive), of_class(1 - self.positive)]]).ok()?.auc())
    }

    /// The class that a label means, allowing for its letter case, and for 1 in place of true or yes.
    fn find(&self, label: &str) -> Option<usize> {
        let names = || self.names.iter().map(String::as_str);
        let side = |label: &str| {
            YES_AND_NO
                .as_flattened()
                .iter()
                .position(|word| word.eq_ignore_ascii_case(label))
                .map(|at| at % 2)
        };
        let synonym = || names().position(|name| side(name).is_some() && side(name) == side(label));
        frame::find_name(label, names()).or_else(synonym)
    }

    /// The class that each row of another column names. Labels that are no class share one more number.
    pub fn predicted(&self, column: &Column) -> Result<Vec<f64>> {
        let (labels, codes) = coded(&column.values);
        let known: Vec<_> = labels.iter().map(|label| self.find(label)).collect();
        // A model may name a class that the test rows lack, but not mostly such.
        let strangers = known.iter().filter(|class| class.is_none()).count();
        if 2 * strangers >= labels.len() {
            let example = known.iter().position(Option::is_none).map_or("nothing", |at| &labels[at]);
            return Err(Error::input(format!(
                "`{}` holds labels that `{}` does not, such as `{example}`; give both the same labels, or for scores use `delong`",
                column.name, self.column
            )));
        }
        let class = |code: u32| {
            known.get(code as usize).map_or(f64::NAN, |class| class.unwrap_or(self.names.len()) as f64)
        };
        Ok(codes.into_iter().map(class).collect())
    }

    /// Names a label that is no class, as it may be a slip.
    pub fn note_stranger(&self, column: &Column) -> Option<String> {
        let label = coded(&column.values).0.into_iter().find(|label| self.find(label).is_none())?;
        Some(format!(
            "`{}` predicts `{label}`, which `{}` never is, so it counts as wrong",
            column.name, self.column
        ))
    }

    /// 1 where a column of predictions is right, and 0 where it is wrong.
    pub fn hits(&self, column: &Column) -> Result<Vec<f64>> {
        Ok(self
            .predicted(column)?
            .into_iter()
            .zip(&self.codes)
            .map(|(class, &truth)| is(class, truth as usize))
            .collect())
    }

    /// 1 where a column of results is positive, and 0 where it is negative.
    pub fn positives(&self, column: &Column) -> Result<Vec<f64>> {
        let classes = self.predicted(column)?;
        if classes.contains(&(self.names.len() as f64)) {
            return Err(Error::input(format!(
                "`{}` has more than two results; for predictions, name the true labels with --truth",
                column.name
            )));
        }
        Ok(classes.into_iter().map(|class| is(class, self.positive)).collect())
    }

    pub fn require_two(&self) -> Result<()> {
        match self.names.len() {
            2 => Ok(()),
            count => Err(Error::input(format!(
                "scores need two classes, and `{}` has {count}; check --truth",
                self.column
            ))),
        }
    }
}

fn is(class: f64, wanted: usize) -> f64 {
    if class.is_nan() { f64::NAN } else { f64::from(class as usize == wanted) }
}

/// Any column's distinct values as text, and each row's index into them, or [`MISSING`].
pub(super) fn coded(values: &Values) -> (Vec<String>, Vec<u32>) {
    match frame::as_text(values) {
        Values::Text { levels, codes } => (levels, codes),
        other => (Vec::new(), vec![MISSING; other.len()]),
    }
}
