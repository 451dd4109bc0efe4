//! Running a test on the rows of one stratum.

use std::collections::HashSet;

use artifact::records::Comparison;
use error::{Error, Result};
use pipeline::Analysis;
use stats::Placements;

use super::bootstrap;
use super::data::Data;
use crate::comparisons::catalogue::{Procedure, Test, TestSettings};
use crate::comparisons::rows::{Numbers, Samples, measuring, present, row, unit_means};

#[derive(Clone, Copy)]
pub(super) struct Stratum<'a> {
    pub data: &'a Data<'a>,
    pub rows: &'a [u32],
    pub settings: TestSettings,
}

impl Stratum<'_> {
    pub fn test(self, test: &Test, analysis: &Analysis) -> Result<Vec<Comparison>> {
        let (data, settings, alpha) = (self.data, self.settings, self.settings.alpha);
        Ok(match (test.procedure, &data.classes) {
            (Procedure::Hits(test), Some(classes)) => {
                let complete = Stratum { rows: &self.complete_rows(), ..self };
                let hits = complete.columns(|values| values.iter().map(|&value| value == 1.0).collect());
                let share = format!("share of {}", classes.names[classes.positive]);
                let measure = if analysis.truth.is_some() { "accuracy" } else { &share };
                measuring(hits.on_hits(test, complete.subjects().as_deref(), alpha), measure)
            }
            (Procedure::DeLong, Some(truth)) => {
                truth.require_two()?;
                let complete = Stratum { rows: &self.complete_rows(), ..self };
                let by_class = |scores: Vec<f64>| {
                    let mut classes = [Vec::new(), Vec::new()];
                    for (score, class) in scores.into_iter().zip(complete.take(&truth.codes)) {
                        classes[usize::from(class as usize != truth.positive)].push(score);
                    }
                    Placements::new(&[classes])
                };
                measuring(complete.columns(by_class).delong(data.subjects.is_some(), alpha), "auc")
            }
            (Procedure::Bootstrap, Some(truth)) => {
                bootstrap::of_metric(Stratum { rows: &self.complete_rows(), ..self }, truth)?
            }
            (Procedure::Bootstrap, None) => {
                self.each_measure(|samples| Ok(bootstrap::of_means(samples, settings)))?
            }
            (Procedure::Folds(test), _) => {
                self.columns(|scores| scores).on_folds(test, 1.0 / (data.folds - 1) as f64, settings)
            }
            (Procedure::Ranks(test), _) => self.each_measure(|samples| {
                self.require_pairs()?;
                Ok(samples.on_ranks(test, &samples.ranking(!analysis.lower_is_better, alpha)))
            })?,
            (Procedure::Paired(test), _) => self.each_measure(|samples| {
                self.require_pairs()?;
                Ok(samples.paired(test, settings))
            })?,
            (Procedure::TwoGroups(test), _) => {
                self.each_measure(|samples| Ok(self.apart(samples)?.pairs(|a, b| row(test(a, b, settings)))))?
            }
            (Procedure::Groups(test), _) => {
                self.each_measure(|samples| Ok(vec![row(test(&self.apart(samples)?.values))]))?
            }
            (Procedure::ChiSquare, _) => {
                self.each_count(|counts| vec![row(stats::chi_square(&counts.values))])
            }
            (Procedure::Fisher, _) => self.each_count(|counts| {
                counts.pairs(|a, b| row(stats::fisher_exact([[a[1], a[0]], [b[1], b[0]]], alpha)))
            }),
            (Procedure::Describe | Procedure::Hits(_) | Procedure::DeLong, _) => Vec::new(),
        })
    }

    /// This stratum's part of a whole column.
    pub fn take<T: Copy>(self, values: &[T]) -> Vec<T> {
        self.rows.iter().map(|&row| values[row as usize]).collect()
    }

    pub fn subjects(self) -> Option<Vec<u32>> {
        self.data.subjects.as_ref().map(|subjects| self.take(subjects))
    }

    /// Each column as a sample.
    pub fn columns<T>(self, convert: impl Fn(Vec<f64>) -> T) -> Samples<T> {
        let columns = self.data.columns.iter().zip(&self.data.numbers);
        columns.map(|(column, numbers)| (column.name.clone(), convert(self.take(numbers)))).collect()
    }

    /// The rows in which every column has a value, so that all models are judged on the same.
    fn complete_rows(self) -> Vec<u32> {
        let is_complete =
            |&row: &u32| self.data.numbers.iter().all(|numbers| !numbers[row as usize].is_nan());
        self.rows.iter().copied().filter(is_complete).collect()
    }

    /// Compares the columns with each other, or each column between the groups. A subject counts
    /// once, with the mean of its rows.
    fn each_measure(self, compare: impl Fn(&Numbers) -> Result<Vec<Comparison>>) -> Result<Vec<Comparison>> {
        let subjects = self.subjects();
        let by_subject = |values: Vec<f64>| match &subjects {
            Some(subjects) => unit_means(subjects, values.into_iter()),
            None => values,
        };
        let mut rows = Vec::new();
        if self.data.between.is_none() {
            rows = compare(&self.columns(by_subject))?;
        } else {
            for (column, numbers) in self.data.columns.iter().zip(&self.data.numbers) {
                rows.extend(measuring(compare(&self.groups(numbers, by_subject))?, &column.name));
            }
        }
        Ok(self.noting(rows, "one mean for each subject"))
    }

    /// Compares the groups' counts of each column's levels. A subject counts once, with its first row.
    fn each_count(self, compare: impl Fn(&Samples<Vec<usize>>) -> Vec<Comparison>) -> Vec<Comparison> {
        let mut seen = HashSet::new();
        let is_first = |&row: &u32| {
            self.data.subjects.as_ref().is_none_or(|subjects| seen.insert(subjects[row as usize]))
        };
        let firsts: Vec<_> = self.rows.iter().copied().filter(is_first).collect();
        let of_column = |(column, codes): (&&frame::Column, &Vec<f64>)| {
            let levels = codes.iter().copied().fold(1.0, f64::max) as usize + 1;
            let count = |codes: Vec<f64>| {
                let mut counts = vec![0; levels];
                present(&codes).into_iter().for_each(|code| counts[code as usize] += 1);
                counts
            };
            measuring(compare(&Stratum { rows: &firsts, ..self }.groups(codes, count)), &column.name)
        };
        let rows = self.data.columns.iter().zip(&self.data.numbers).flat_map(of_column).collect();
        self.noting(rows, "the first row of each subject")
    }

    /// A column as one sample for each group, in which the other groups' rows are missing.
    fn groups<T>(self, numbers: &[f64], convert: impl Fn(Vec<f64>) -> T) -> Samples<T> {
        let (_, levels) = self.data.between.as_ref().expect("the analysis is between groups");
        let groups = levels.names.iter().enumerate();
        let is_used =
            |(group, _): &(usize, _)| self.data.rows.iter().any(|&row| levels.codes[row as usize] == *group);
        let sample = |(group, name): (usize, &String)| {
            let own = |&row: &u32| {
                if levels.codes[row as usize] == group { numbers[row as usize] } else { f64::NAN }
            };
            (name.clone(), convert(self.rows.iter().map(own).collect()))
        };
        groups.filter(is_used).map(sample).collect()
    }

    /// The samples' values alone, for a test that takes them to be independent.
    fn apart(self, samples: &Numbers) -> Result<Numbers> {
        let units = samples.values.first().map_or(0, Vec::len);
        let is_shared =
            |unit: usize| samples.values.iter().filter(|sample| !sample[unit].is_nan()).count() > 1;
        if self.data.subjects.is_some() && (0..units).any(is_shared) {
            return Err(Error::input(
                "some subjects are in more than one group, so the groups are not independent; use `wilcoxon`, \
                 `paired-t` or `friedman`",
            ));
        }
        Ok(samples.names.iter().cloned().zip(samples.values.iter().map(|sample| present(sample))).collect())
    }

    fn require_pairs(self) -> Result<()> {
        if self.data.between.is_some() && self.data.subjects.is_none() {
            return Err(Error::input(
                "a paired test --between conditions must know which rows belong together; name the subject \
                 with --group, or for independent groups use `mann-whitney` or `welch-t`",
            ));
        }
        Ok(())
    }

    pub fn noting(self, mut rows: Vec<Comparison>, with_subjects: &str) -> Vec<Comparison> {
        if self.data.subjects.is_some() {
            rows.iter_mut().for_each(|row| row.method += &format!("; {with_subjects}"));
        }
        rows
    }
}
