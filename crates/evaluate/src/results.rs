//! The rows of every file that the stage writes.

use artifact::records::*;
use artifact::{Output, Record};
use error::Result;
use rayon::prelude::*;

macro_rules! results {
    ($($field:ident: $record:ty,)+) => {
        /// The rows of each file, for one task or for the whole run.
        #[derive(Default)]
        pub(crate) struct Results {
            $(pub $field: Vec<$record>,)+
            /// The rows that are about an external table. They have files of their own.
            pub external: Vec<Results>,
        }

        impl Results {
            /// The rows of several tasks, one task after another.
            pub fn join(tasks: Vec<Self>) -> Self {
                let mut all = Self::default();
                for task in tasks {
                    $(all.$field.extend(task.$field);)+
                    all.external.extend(task.external);
                }
                all
            }

            /// Writes all the files at once.
            pub fn write(mut self, output: &Output) -> Result<()> {
                let external = Self::join(std::mem::take(&mut self.external));
                let writers: &[&(dyn Fn() -> Result<()> + Sync)] =
                    &[$(&|| write(output, &self.$field, &external.$field),)+];
                writers.par_iter().try_for_each(|write| write())
            }
        }
    };
}

results! {
    verdicts: Verdict,
    leaderboard: Standing,
    scores: Score,
    classes: ClassScore,
    schemes: SchemeScore,
    confusion: Confusion,
    curves: CurvePoint,
    subgroups: Subgroup,
    findings: ScoreFinding,
    comparisons: Comparison,
    descriptives: Descriptive,
    stress: Stress,
    diagnoses: Diagnosis,
    ranks: MeanRank,
    published: Published,
    metrics: Metric,
    set_scores: SetScore,
    set_differences: SetDifference,
    subject_scores: SubjectScore,
    characteristics: Characteristic,
    odds_ratios: OddsRatio,
    sample_sizes: SampleSize,
    learning_curve: LearningPoint,
}

fn write<R: Record>(output: &Output, rows: &[R], external: &[R]) -> Result<()> {
    if !external.is_empty() {
        output.write_to(&external_path::<R>(), external)?;
    }
    output.write(rows)
}
