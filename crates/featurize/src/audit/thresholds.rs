//! Every threshold on which the audit decides, each with its reason.
//!
//! Most detectors ask two things: whether a pattern is beyond chance, at [`ALPHA`], and whether it is large enough
//! to matter. `just audit-rates` measures the misses and false alarms that follow, and docs/audit.md lists them.
//! Sample sizes and other limits on cost stand beside the code that they limit.

// Significance

/// The chance of a false alarm of one kind in one table. A test that runs on many columns divides it among them.
pub const ALPHA: f64 = 0.001;
/// A sign test's z from which one column counts as alike: a one-sided p of about [`ALPHA`].
pub const COLUMN_Z: f64 = 3.0;

// The probe

/// The least fall in balanced accuracy that makes a stricter split worth its cost.
pub const MIN_FALL: f64 = 0.05;
/// The standard errors that a fall must reach: a one-sided p of 0.5%. It is lenient, since a probe follows another test.
pub const FALL_Z: f64 = 2.58;

// Identifiers

/// A column is nearly unique if this share of its values differ from all earlier ones.
pub const NEARLY_UNIQUE: f64 = 0.9;
/// Fewer values than this cannot show that a column never repeats, or that it is a category of many levels.
pub const MIN_VALUES: usize = 10;
/// Whole numbers with no gap and no repeat count rows from this many on. Fewer may be a short scale.
pub const MIN_COMPLETE_SERIES: usize = 15;
/// The weaker signs of an identifier need this many distinct numbers.
pub const MIN_SERIES: usize = 40;
/// "Nearly all", where a few exceptions are typing errors or lost cells.
pub const NEARLY_ALL: f64 = 0.9;
/// The share from which a pattern clearly dominates.
pub const CLEAR_MAJORITY: f64 = 0.75;
/// Numbers that chance should repeat this often, and that hardly repeat, were handed out. e⁻¹² is 6 in a million.
pub const EXPECTED_REPEATS: f64 = 12.0;
/// Numbers from here on have the six digits of a registry number.
pub const LONG_NUMBER: f64 = 1e5;
/// A registry that adds a digit leaves a stretch from some x to this multiple of x empty.
pub const ERA_RATIO: f64 = 5.0;
/// Where the mean of evenly spread numbers lies, as a share of their range. It is 0.5 ± 0.05 for 40 of them.
pub const UNIFORM_MEAN: std::ops::Range<f64> = 0.35..0.65;
/// Their standard deviation as a share of their range. It is 0.29; for 40 and 200 normal values, 0.23 and 0.18.
pub const UNIFORM_DEVIATION: std::ops::Range<f64> = 0.255..0.38;
/// Codes are used about equally often in each quarter of their range. In a normal column the ratio is above 4.
pub const MAX_QUARTER_RATIO: f64 = 2.2;
/// Codes such as `S001` have at most this many prefixes: cases and controls, or a few sites.
pub const MAX_PREFIXES: usize = 4;
/// Text of one length with digits among its letters is a hash from this length on.
pub const MIN_HASH_LENGTH: usize = 5;
/// A category with more levels than this is set aside.
pub const MAX_LEVELS: usize = 10_000;
/// A column with no more rows to a level than this leaves a model little to learn of each.
pub const SPARSE_LEVEL_ROWS: usize = 5;

// Prose

/// Prose has at least this many words to a cell, on average.
pub const MIN_PROSE_WORDS: f64 = 4.0;
/// No name or address is longer than this, on average.
pub const MAX_NAME_WORDS: f64 = 10.0;
/// Words such as "the" and "with" make up a third of prose, and next to nothing of names and addresses.
pub const MIN_FUNCTION_WORDS: f64 = 0.1;

// Subjects

/// The likeness from which a column's rows count as alike: a correlation of about 1/3.
pub const ALIKE: f64 = 0.13;
/// A correlation of about 2/3, which few categories reach across a table's columns.
pub const VERY_ALIKE: f64 = 0.36;
/// The likeness of adjacent levels from which a column is a smooth function of the level, and so no evidence.
pub const SMOOTH: f64 = 0.5;
/// The t statistic that likeness must reach, with each level as one observation: p < 0.0001 for many levels.
pub const LIKENESS_T: f64 = 4.0;
/// Fewer levels than this are a yes-or-no answer, whatever the name.
pub const MIN_NAMED_SUBJECTS: usize = 3;
/// Fewer levels than this give likeness no t statistic.
pub const MIN_SUBJECTS: usize = 5;
/// From this many alike levels on, codes are subjects. Fewer could as well be sites, each with its batch effect.
pub const MANY_SUBJECTS: usize = 15;
/// The same for words, which are more often a category.
pub const MANY_WORDS: usize = 20;
/// Below this [`evenness`](crate::levels::Levels::evenness), a few levels hold most rows, as in a category.
pub const MIN_EVENNESS: f64 = 0.25;
/// From this evenness on, the levels have equal sizes by design, as a study's participants do.
pub const DESIGNED_EVENNESS: f64 = 0.85;
/// The same for many levels, since subjects come for different numbers of visits. 1 to 7 at random give 0.8.
pub const VISITS_EVENNESS: f64 = 0.65;
/// The κ from which a level's rows share their label.
pub const SHARED_LABEL: f64 = 0.7;
/// A label that is shared this much leaks, if a model can recognise the subject by two columns.
pub const LOOSELY_SHARED_LABEL: f64 = 0.3;
/// A key is written on each subject's first row only, and not just lost here and there, if this share is blank.
pub const MIN_BLANK_KEYS: f64 = 0.05;
/// A group that the audit makes holds at most this share of the rows, or folds could not be balanced.
pub const MAX_GROUP_SHARE: f64 = 0.1;

// Copies

/// The share of the different rows that must repeat. A smaller share hides about as small a share of the errors.
pub const COPIED_SHARE_OF_TABLE: f64 = 0.05;
/// The same within one class, which oversampling may have copied alone.
pub const COPIED_SHARE_OF_CLASS: f64 = 0.25;
/// So many rows must be copied or interpolated. A few common rows, such as one of zeros, are no sign of copying.
pub const MIN_COPIES: usize = 10;
/// Rows must repeat this many times as often as chance says, which related columns can make a few times too low.
pub const COPIES_BEYOND_CHANCE: f64 = 10.0;
/// With fewer different rows than this, copies and clumps cannot be told from chance.
pub const MIN_ORIGINALS: usize = 20;
/// The isolation of clumps from which the probe is asked. Independent rows have 0.1 to 0.6.
pub const SOME_ISOLATION: f64 = 0.9;
/// Nine in ten ordinary tables stay below this isolation. Above it, any fall that matters is enough.
pub const CLEAR_ISOLATION: f64 = 3.5;
/// Between the two, the probe's score must fall by this much. Classes of a few natural clusters lose up to 0.13.
pub const LARGE_FALL: f64 = 0.15;
/// With fewer clumps than this for each class, they are the clusters that the classes are made of.
pub const MIN_CLUMPS_PER_CLASS: usize = 5;
/// A gap counts up to this ratio of distances, so that a few very close pairs cannot speak for a table.
pub const MAX_GAP_RATIO: f64 = 10.0;
/// The share of a class that must lie on lines between other rows.
pub const INTERPOLATED_SHARE: f64 = 0.1;
/// A row is this many rounding steps from both ends of its line, or it would fit any line through the nearer end.
pub const MIN_STEPS_FROM_END: f64 = 3.0;
/// A line counts only if a row between its ends would fit it by luck at most this often. Coarse numbers fit many.
pub const MAX_LINE_CHANCE: f64 = 0.01;
/// Rows must lie on lines this many times as often as their controls, which chance fits as well as it does them.
pub const HITS_PER_CONTROL: usize = 5;

// Order

/// A column or a time with fewer distinct values than this is a category, by which a table may just be sorted.
pub const MIN_SERIAL_VALUES: usize = 20;
/// A series changes in at least this share of its steps. A trait of a site or of a subject changes in far fewer.
pub const MIN_SERIAL_CHANGES: f64 = 0.3;
/// The share of the measurements that must be very alike in adjacent rows.
pub const SERIAL_SHARE: f64 = 0.25;
/// With no more runs of one label than this for each class, the table is sorted by its label.
pub const SORTED_RUNS_PER_CLASS: usize = 3;
/// Runs of one label that are shorter than this on average are no recordings.
pub const MIN_RECORDING_ROWS: usize = 8;
/// The gap on each side of a block is at most this share of the rows.
pub const MAX_GAP_SHARE: f64 = 0.05;

// Columns that give the label away

/// One column gives the label if it alone removes this share of the errors of guessing the largest class.
pub const GIVES_LABEL: f64 = 0.85;
/// A few columns define the label if they remove this share. The rest allows for typing errors.
pub const DEFINES_LABEL: f64 = 0.98;
/// Where a rough first look removes less than this share, the closer look is spared.
pub const NEARLY_DEFINES_LABEL: f64 = 0.5;
/// The share of the label's entropy that a column's being missing must explain to be worth a line.
pub const MISSINGNESS_EXPLAINS: f64 = 0.15;
/// How often a row with the event has the shorter time, from which a column that is just called a time is the
/// follow-up. Times that are known at the start, such as the months since a diagnosis, seldom reach it.
pub const FOLLOW_UP_AUC: f64 = 0.7;
/// A filled value is this many times as common in its class as any other but the least and the greatest…
pub const FILLED_SPIKE: usize = 2;
/// …and the odds of that class are this many times as high there as on either side.
pub const FILLED_ODDS: f64 = 4.0;
/// It lies within this many standard deviations of its class's mean, or this share of the rows of its median.
pub const CENTRE_WIDTH: f64 = 0.1;
/// Numbers are codes if adjacent values differ in their labels this many times as much as chance allows…
pub const CODE_DISPERSION: f64 = 2.0;
/// …and by this share of what distant values do. It is 1 for codes, and near 0 for a smooth effect.
pub const CODE_ROUGHNESS: f64 = 0.6;

// Lines that change nothing

/// A class with fewer rows or subjects than this has scores too rough to lean on.
pub const RARE_CLASS: usize = 10;
/// So has one with less than this share of the rows of the largest class.
pub const RARE_CLASS_SHARE: f64 = 0.01;
/// New rows often fall a little outside a sample's range, so a value is far only beyond this share of it.
pub const RANGE_MARGIN: f64 = 0.1;
