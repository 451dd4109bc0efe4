//! Subjects are found from their values, and nothing else is taken for one.

use artifact::records::Question;
use frame::{Column, Values};
use rand::RngExt;
use seed::Rng;

use crate::harness::*;

/// A study with repeated visits.
#[derive(Clone, Copy, Debug)]
struct Study {
    subjects: usize,
    visits: (usize, usize),
    /// The correlation between two visits of one subject, in each of six measurements.
    likeness: f64,
    has_one_label: bool,
}

const CLINIC: Study = Study { subjects: 60, visits: (1, 7), likeness: 0.8, has_one_label: true };

impl Study {
    /// The table without its subject column, and each row's subject.
    fn simulate(self, rng: &mut Rng) -> (Case, Vec<usize>) {
        let visits = |subject| vec![subject; rng.random_range(self.visits.0..=self.visits.1)];
        let owners: Vec<_> = (0..self.subjects).flat_map(visits).collect();
        let measure = |j| {
            let own: Vec<_> = (0..self.subjects).map(|_| self.likeness.sqrt() * normal(rng)).collect();
            let visit = |&owner: &usize| own[owner] + (1.0 - self.likeness).sqrt() * normal(rng);
            numbers(&format!("x{j}"), owners.iter().map(visit))
        };
        let case = Case::new((0..6).map(measure));
        let is_case =
            |&owner: &usize| if self.has_one_label { 2 * owner < self.subjects } else { rng.random() };
        (case.with(text("y", owners.iter().map(is_case))), owners)
    }
}

fn spellings(owners: &[usize]) -> [Column; 5] {
    let each = || owners.iter().copied();
    let scrambled = |owner: usize| (owner as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    [
        text("b", each().map(|owner| format!("K-{owner:03}"))),
        text("b", each().map(|owner| format!("{:016x}", scrambled(owner)))),
        text("b", each().map(word)),
        numbers("b", each().map(|owner| owner as f64 + 1.0)),
        numbers("b", each().map(|owner| (scrambled(owner) % 900_000 + 100_000) as f64)),
    ]
}

#[test]
fn a_subject_is_found_however_it_is_spelt_and_ordered() {
    let studies = [
        CLINIC,
        Study { has_one_label: false, ..CLINIC },
        Study { subjects: 24, visits: (4, 4), ..CLINIC },
        Study { subjects: 20, visits: (30, 60), has_one_label: false, ..CLINIC },
        Study { subjects: 400, visits: (1, 2), ..CLINIC },
    ];
    for (seed, study) in (0..).zip(studies) {
        for (spelling, is_shuffled) in (0..5).flat_map(|spelling| [(spelling, false), (spelling, true)]) {
            let (case, owners) = study.simulate(&mut rng(seed));
            let case = case.with(spellings(&owners)[spelling].clone());
            let outcome = if is_shuffled { case.shuffled(&mut rng(seed)) } else { case }.run();
            assert_eq!(outcome.group(), Some("b"), "{study:?}, spelling {spelling}, shuffled {is_shuffled}");
            assert_eq!((outcome.task.groups, outcome.task.predictors), (Some(study.subjects), 6));
        }
    }
}

#[test]
fn one_label_for_each_code_makes_a_subject_only_under_the_name_of_a_key() {
    let run = |name| {
        let (case, owners) = Study { likeness: 0.0, ..CLINIC }.simulate(&mut rng(1));
        case.with(Column::new(name, spellings(&owners)[0].values.clone())).shuffled(&mut rng(1)).run()
    };
    assert_eq!(run("device_id").group(), Some("device_id"));
    assert_eq!(run("b").role("b"), "predictor");
    assert_says(&run("b").found("possible-group"), "--group b");
}

#[test]
fn a_name_is_enough_even_for_a_few_subjects() {
    let case = |name| Case::plain(80).with(numbers(name, (0..80).map(|row| (row / 10) as f64)));
    assert_eq!(case("Participant ID").run().group(), Some("Participant ID"));
    assert_eq!(case("site_id").run().role("site_id"), "predictor");
    assert_eq!(
        Case::plain(80).with(text("subject", (0..80).map(|row| word(row % 4)))).run().group(),
        Some("subject")
    );
    let lessons =
        text("subject", (0..80).map(|row| ["art", "maths", "music", "history", "physics"][row % 5]));
    assert_eq!(Case::plain(80).with(lessons).run().role("subject"), "predictor");
}

#[test]
fn a_hospital_number_with_a_few_rows_to_each_value_is_the_patients() {
    let (case, owners) = CLINIC.simulate(&mut rng(1));
    let numbers = Column::new("Hospital Number", spellings(&owners)[4].values.clone());
    assert_eq!(case.with(numbers).run().group(), Some("Hospital Number"));
}

#[test]
fn a_dozen_alike_levels_are_scored_both_ways_where_it_matters() {
    let run = |name, has_one_label| {
        let (case, owners) =
            Study { subjects: 12, visits: (40, 60), likeness: 0.5, has_one_label }.simulate(&mut rng(1));
        let outcome =
            case.with(Column::new(name, spellings(&owners)[2].values.clone())).shuffled(&mut rng(1)).run();
        let about_levels = outcome
            .alternatives
            .iter()
            .map(|found| found.question)
            .find(|&question| question != Question::WithoutColumns);
        (outcome.role(name).to_owned(), about_levels)
    };
    assert_eq!(run("b", true), ("group".into(), Some(Question::KnownSubjects)));
    assert_eq!(run("hospital", true), ("predictor".into(), Some(Question::NewLevels)));
    assert_eq!(run("b", false), ("predictor".into(), None));
}

#[test]
fn a_family_governs_above_a_named_subject_whatever_its_own_name() {
    let (case, families) = Study { visits: (6, 6), ..CLINIC }.simulate(&mut rng(3));
    let outcome = case
        .with(numbers("subject_id", (0..families.len()).map(|row| (row / 3) as f64)))
        .with(spellings(&families)[3].clone())
        .run();
    assert_eq!((outcome.group(), outcome.role("subject_id")), (Some("b"), "dropped"));
}

#[test]
fn a_subjects_own_traits_and_site_stay_predictors() {
    let (case, owners) = CLINIC.simulate(&mut rng(2));
    let each = || owners.iter().copied();
    let outcome = case
        .with(numbers("c", each().map(|owner| (owner * 7919 % 3001 + 1500) as f64)))
        .with(text("d", each().map(|owner| format!("H{:02}", owner % 12))))
        .with(spellings(&owners)[3].clone())
        .with(text("e", each().map(word)))
        .run();
    assert_eq!(outcome.group(), Some("b"));
    assert_eq!(["c", "d", "e"].map(|column| outcome.role(column)), ["predictor", "predictor", "dropped"]);
}

#[test]
fn the_widest_subject_governs_the_splits() {
    let (case, sessions) = Study { subjects: 120, visits: (3, 3), ..CLINIC }.simulate(&mut rng(3));
    let outcome = case
        .with(text("a", sessions.iter().map(|session| format!("R{session}"))))
        .with(text("b", sessions.iter().map(|session| format!("K{}", session / 3))))
        .run();
    assert_eq!((outcome.group(), outcome.role("a")), (Some("b"), "dropped"));
}

#[test]
fn a_subject_is_found_at_the_start_of_an_identifier() {
    let (case, owners) = CLINIC.simulate(&mut rng(4));
    let files = owners.iter().enumerate().map(|(row, owner)| format!("voice_{owner}_{row}"));
    let outcome = case.with(text("a", files)).run();
    assert_eq!((outcome.group(), outcome.task.groups), (Some("a (start)"), Some(60)));
}

#[test]
fn a_subject_is_found_in_any_part_of_an_identifier() {
    let (_, owners) = CLINIC.simulate(&mut rng(4));
    for (pattern, piece) in
        [("V#_K@", "a (end)"), ("V#K@", "a (end)"), ("V#-K@-#", "a (part 2)"), ("K@ V#.r#", "a (part 1)")]
    {
        let identifier = |(row, owner): (usize, &usize)| {
            pattern.replace('#', &row.to_string()).replace('@', &format!("{owner:04}"))
        };
        let case = CLINIC.simulate(&mut rng(4)).0.with(text("a", owners.iter().enumerate().map(identifier)));
        let outcome = case.shuffled(&mut rng(4)).run();
        assert_eq!((outcome.group(), outcome.task.groups), (Some(piece), Some(60)), "{pattern}");
    }
}

#[test]
fn a_date_of_birth_is_the_subject_where_nothing_else_is() {
    let dates = |name, days: Vec<usize>| {
        Column::new(name, Values::Date(days.iter().map(|&day| day as f64).collect()))
    };
    let (_, owners) = CLINIC.simulate(&mut rng(4));
    let seen = || {
        CLINIC
            .simulate(&mut rng(4))
            .0
            .with(dates("visit date", (0..owners.len()).map(|row| row * 37 % 90).collect()))
    };
    let born =
        || seen().with(dates("date of birth", owners.iter().map(|owner| owner * 7919 % 15_013).collect()));
    assert_eq!(seen().run().group(), None);
    let outcome = born().shuffled(&mut rng(4)).run();
    assert_eq!((outcome.group(), outcome.task.groups), (Some("date of birth"), Some(60)));
    let keyed = born().with(spellings(&owners)[0].clone()).run();
    assert_eq!((keyed.group(), keyed.role("date of birth")), (Some("b"), "predictor"));
}

#[test]
fn a_key_on_each_subjects_first_row_names_the_rows_below() {
    let (_, owners) = Study { visits: (2, 6), ..CLINIC }.simulate(&mut rng(4));
    let is_first = |row: usize| row == 0 || owners[row - 1] != owners[row];
    let key = |row| if is_first(row) { format!("K{}", owners[row]) } else { String::new() };
    let case = || {
        Study { visits: (2, 6), ..CLINIC }.simulate(&mut rng(4)).0.with(text("b", (0..owners.len()).map(key)))
    };
    let later_label = |row| if is_first(row) { "" } else { ["ill", "well"][owners[row] % 2] };
    for case in [
        case(),
        case().set(|case| case.source.group = Some("b".into())),
        case().with(text("y", (0..owners.len()).map(later_label))),
    ] {
        let outcome = case.run();
        assert_eq!((outcome.group(), outcome.task.groups), (Some("b"), Some(60)));
        assert_says(&outcome.found("group"), "each blank with the subject above");
    }
}

#[test]
fn neither_a_sparse_measurement_nor_a_few_lost_keys_are_filled_down() {
    let rng = &mut rng(9);
    let sparse = (0..300).map(|row| if row % 4 == 0 { (5e3 + 1e3 * normal(rng)).round() } else { f64::NAN });
    let keys = (0..300).map(|row| if row % 100 == 50 { String::new() } else { format!("K{row}") });
    let sorted = Case::plain(300).with(text("y", (0..300).map(|row| row < 150)));
    let outcome = sorted.with(numbers("c", sparse)).with(text("patient_id", keys)).run();
    assert_eq!((outcome.group(), outcome.role("c")), (None, "predictor"));
}

#[test]
fn repeated_measures_without_a_subject_column_are_kept_apart() {
    let (case, _) = Study { visits: (5, 5), likeness: 0.95, ..CLINIC }.simulate(&mut rng(5));
    assert!(case.shuffled(&mut rng(5)).run().task.groups.is_some_and(|groups| groups <= 66));
}

#[test]
fn flags_reverse_the_grouping_but_dropping_the_column_does_not() {
    let case = || {
        let (case, owners) = CLINIC.simulate(&mut rng(6));
        case.with(spellings(&owners)[0].clone())
    };
    assert_says(&case().run().found("group"), "--group none");
    let ungrouped = case().set(|case| case.source.group = Some("none".into())).run();
    assert_eq!((ungrouped.group(), ungrouped.role("b")), (None, "dropped"));
    let kept = case().set(|case| case.source.keep = vec!["b".into()]).run();
    assert_eq!((kept.group(), kept.role("b")), (None, "predictor"));
    assert_says(&kept.found("ungrouped"), "--group b");
    assert_eq!(case().set(|case| case.source.drop = vec!["b".into()]).run().group(), Some("b"));
}

#[test]
fn a_numbered_subject_is_found_when_few_come_back() {
    let (case, owners) = Study { subjects: 300, visits: (2, 2), ..CLINIC }.simulate(&mut rng(8));
    let kept: Vec<_> = (0..600).filter(|row| row % 2 == 0 || row % 10 == 1).collect();
    let case = case.with(spellings(&owners)[3].clone()).set(|case| case.table = case.table.take(&kept));
    assert_eq!(case.shuffled(&mut rng(8)).run().group(), Some("b"));
}

#[test]
fn a_chosen_group_that_divides_the_subjects_is_pointed_out() {
    let grouped_by = |site: fn(usize) -> usize| {
        Case::plain(120)
            .with(text("patient", (0..120).map(|row| format!("K{}", row / 4))))
            .with(text("site", (0..120).map(|row| word(site(row)))))
            .set(|case| case.source.group = Some("site".into()))
            .run()
    };
    assert_says(&grouped_by(|row| row % 5).found("ungrouped"), "--group patient");
    assert_eq!(grouped_by(|row| row / 24).found("ungrouped"), "");
}

#[test]
fn a_row_that_names_no_subject_is_its_own() {
    let names = (0..60).map(|row| if row < 3 { String::new() } else { format!("K{}", row / 3) });
    let outcome = Case::plain(60).with(text("patient", names)).run();
    assert_eq!(outcome.task.groups, Some(19 + 3));
}

/// Every column follows one hidden trait, more or less closely, and so does the label.
#[test]
fn categories_counts_and_measurements_are_never_subjects() {
    for (seed, rows) in (0..24).zip([40, 100, 300, 2000].into_iter().cycle()) {
        let rng = &mut rng(seed);
        let hidden: Vec<_> = (0..rows).map(|_| normal(rng)).collect();
        let spread = [0.02, 0.3, 1.0][seed as usize % 3];
        let mut near = |spread: f64| hidden.iter().map(|x| x + spread * normal(rng)).collect::<Vec<_>>();
        let mut columns = vec![text("y", near(spread).iter().map(|&x| x > 0.3))];
        for (j, scale) in [2.0, 5.0, 15.0, 80.0, 2000.0].into_iter().enumerate() {
            columns.push(numbers(&format!("m{j}"), near(spread).iter().map(|x| (scale * (x + 6.0)).round())));
            columns.push(numbers(&format!("n{j}"), near(spread).iter().map(|x| (scale * x.exp()).round())));
        }
        let level = |x: &f64| (8.0 * (x + 6.0)) as usize;
        columns.push(text("c", near(1.0).iter().map(|x| word(level(x)))));
        columns.push(text("d", near(2.0).iter().map(|x| format!("C{}", level(x) / 2))));
        let outcome = Case::new(columns).run();
        assert_eq!((outcome.group(), outcome.task.predictors), (None, 12), "{seed}: {:?}", outcome.findings);
    }
}

#[test]
fn copied_rows_do_not_turn_a_measurement_into_a_subject() {
    let rng = &mut rng(7);
    let case = Case::plain(200).with(numbers("c", (0..200).map(|_| (5e4 + 1e4 * normal(rng)).round())));
    let twice: Vec<_> = (0..400).map(|row| row / 2).collect();
    assert_eq!(case.set(|case| case.table = case.table.take(&twice)).run().role("c"), "predictor");
}

#[test]
fn a_test_between_groups_is_warned_of_shared_subjects() {
    let (case, owners) = CLINIC.simulate(&mut rng(1));
    assert_eq!(featurize::shared_subjects(&case.table, "y"), None);
    let table = case.with(spellings(&owners)[0].clone()).table;
    assert_says(&featurize::shared_subjects(&table, "y").unwrap(), "--group b");
}
