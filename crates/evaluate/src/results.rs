//! The rows of every file that the stage writes.

use artifact::Output;
use artifact::records::*;
use error::Result;
use rayon::prelude::*;

macro_rules! results {
    ($($field:ident: $record:ty,)+) => {
        /// The rows of each file, for one task or for the whole run.
        #[derive(Default)]
        pub(crate) struct Results {
            $(pub $field: Vec<$record>,)+
        }

        impl Results {
            /// The rows of several tasks, one task after another.
            pub fn join(tasks: Vec<Self>) -> Self {
                let mut all = Self::default();
                for task in tasks {
                    $(all.$field.extend(task.$field);)+
                }
                all
            }

            /// Writes all the files at once.
            pub fn write(&self, output: &Output) -> Result<()> {
                let writers: &[&(dyn Fn() -> Result<()> + Sync)] = &[$(&|| output.write(&self.$field),)+];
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
}
