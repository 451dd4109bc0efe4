//! One synthetic table, saved in every form that people use, gives one result.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, Date32Array, Float64Array, Int64Array, RecordBatch, StringArray, Time32SecondArray,
};
use artifact::records::{ColumnRole, Score};
use rand::RngExt;
use rand::seq::SliceRandom;
use seed::Seed;

use crate::Scratch;
use crate::writers::{self, Cell};

const FORMS: [&str; 6] = ["utf8.csv", "windows.csv", "book.xlsx", "book.ods", "weka.arff", "frame.parquet"];
const PREDICTORS: [&str; 5] = ["pay", "share", "arrival", "seen", "région"];
const CALENDAR_PARTS: [&str; 3] = ["month(seen)", "day(seen)", "weekday(seen)"];
const REGIONS: [&str; 3] = ["Zürich", "Genève", "Malmö"];

/// A row. Its label depends on every column, the index included.
struct Visit {
    index: i64,
    pence: Option<u32>,
    per_mille: Option<u32>,
    minutes: Option<u32>,
    days: Option<i32>,
    region: &'static str,
    label: &'static str,
}

impl Visit {
    fn pounds(&self) -> Option<f64> {
        self.pence.map(|pence| f64::from(pence) / 100.0)
    }

    fn share(&self) -> Option<f64> {
        self.per_mille.map(|per_mille| f64::from(per_mille) / 1000.0)
    }

    fn clock(&self) -> Option<String> {
        self.minutes.map(|minutes| format!("{:02}:{:02}", minutes / 60, minutes % 60))
    }

    fn date(&self) -> Option<String> {
        self.days.map(|days| frame::spell::date(days.into()))
    }
}

fn visits(seed: u64) -> Vec<Visit> {
    let rng = &mut Seed::new(seed).rng();
    let mut indices: Vec<i64> =
        (0..rng.random_range(60..90)).map(|row| 7 * row + rng.random_range(0..7)).collect();
    indices.shuffle(rng);
    let visit = |index: i64| {
        let sizes: [f64; 5] = rng.random();
        let mut scaled = |size: f64, limit: f64| rng.random_bool(0.95).then_some((size * limit) as u32);
        Visit {
            index,
            pence: scaled(sizes[0], 9e6),
            per_mille: scaled(sizes[1], 1000.0),
            minutes: scaled(sizes[2], 1440.0),
            days: scaled(sizes[3], 3000.0).map(|days| 17_000 + days as i32),
            region: REGIONS[(3.0 * sizes[4]) as usize],
            label: if sizes.iter().sum::<f64>() + index as f64 / 500.0 > 3.0 { "ill" } else { "well" },
        }
    };
    indices.into_iter().map(visit).collect()
}

fn csv(visits: &[Visit]) -> String {
    let money = |pence: u32| match pence / 100_000 {
        0 => format!("£{}.{:02}", pence / 100, pence % 100),
        thousands => format!("\"£{thousands},{:03}.{:02}\"", pence / 100 % 1000, pence % 100),
    };
    let line = |visit: &Visit| {
        let share = visit.per_mille.map(|per_mille| format!("{}.{}%", per_mille / 10, per_mille % 10));
        let cells =
            [visit.pence.map(money), share, visit.clock(), visit.date()].map(Option::unwrap_or_default);
        format!("{},{},{},{}\n", visit.index, cells.join(","), visit.region, visit.label)
    };
    format!(",{},y\n{}", PREDICTORS.join(","), visits.iter().map(line).collect::<String>())
}

fn sheet(visits: &[Visit]) -> Vec<Vec<Cell>> {
    let names = PREDICTORS.into_iter().chain(["y"]).map(|name| Cell::Text(name.into()));
    let row = |visit: &Visit| {
        let cells = [
            Some(Cell::Number(visit.index as f64)),
            visit.pounds().map(Cell::Currency),
            visit.share().map(Cell::Percentage),
            visit.minutes.map(Cell::Time),
            visit.days.map(Cell::Date),
            Some(Cell::Text(visit.region.into())),
            Some(Cell::Text(visit.label.into())),
        ];
        cells.map(|cell| cell.unwrap_or(Cell::Empty)).to_vec()
    };
    [[Cell::Empty].into_iter().chain(names).collect()].into_iter().chain(visits.iter().map(row)).collect()
}

fn arff(visits: &[Visit]) -> String {
    let line = |visit: &Visit| {
        let short_date = visit.date().map(|date| date[2..].to_owned());
        let [pounds, share] = [visit.pounds(), visit.share()].map(|number| number.map(frame::spell::number));
        let cells = [pounds, share, visit.clock(), short_date].map(|cell| cell.unwrap_or("?".into()));
        format!("{},{},{},{}\n", visit.index, cells.join(","), visit.region, visit.label)
    };
    let kinds = ["numeric", "numeric", "date HH:mm", "date yy-MM-dd", &format!("{{{}}}", REGIONS.join(","))];
    let attributes: String =
        PREDICTORS.iter().zip(kinds).map(|(name, kind)| format!("@attribute {name} {kind}\n")).collect();
    let rows: String = visits.iter().map(line).collect();
    format!("@relation visits\n@attribute '' numeric\n{attributes}@attribute y {{well,ill}}\n@data\n{rows}")
}

fn data_frame(visits: &[Visit]) -> RecordBatch {
    let each = || visits.iter();
    let columns: [ArrayRef; 7] = [
        Arc::new(Float64Array::from_iter(each().map(Visit::pounds))),
        Arc::new(Float64Array::from_iter(each().map(Visit::share))),
        Arc::new(Time32SecondArray::from_iter(each().map(|visit| Some(60 * visit.minutes? as i32)))),
        Arc::new(Date32Array::from_iter(each().map(|visit| visit.days))),
        Arc::new(StringArray::from_iter_values(each().map(|visit| visit.region))),
        Arc::new(StringArray::from_iter_values(each().map(|visit| visit.label))),
        Arc::new(Int64Array::from_iter_values(each().map(|visit| visit.index))),
    ];
    let batch = RecordBatch::try_from_iter(PREDICTORS.into_iter().chain(["y", "key"]).zip(columns)).unwrap();
    let pandas = [("pandas".to_owned(), r#"{"index_columns": ["key"]}"#.to_owned())];
    let schema = arrow_schema::Schema::new_with_metadata(batch.schema().fields().clone(), pandas);
    batch.with_schema(Arc::new(schema)).unwrap()
}

/// Saves the rows in each of the [`FORMS`].
fn save(scratch: &Scratch, visits: &[Visit]) {
    let files = [
        csv(visits).into_bytes(),
        encoding_rs::WINDOWS_1252.encode(&csv(visits)).0.into_owned(),
        writers::xlsx(&[("visits", writers::from_corner(&sheet(visits)))]),
        writers::ods(&sheet(visits)),
        arff(visits).into_bytes(),
        writers::parquet(&data_frame(visits), None),
    ];
    FORMS.iter().zip(files).for_each(|(name, bytes)| std::fs::write(scratch.path(name), bytes).unwrap());
}

#[test]
fn every_form_gives_the_same_scores_and_a_model_that_predicts_the_same_from_every_other() {
    for seed in 1..=4 {
        let scratch = Scratch::new();
        save(&scratch, &visits(seed));
        let mut scores = Vec::new();
        for form in FORMS {
            scratch.run(&format!(
                "compare {form} --target y --models logistic,tree-coarse --repeats 1 --out {form}.run"
            ));
            let roles: Vec<ColumnRole> = scratch.read(&format!("{form}.run"));
            let predictors: Vec<_> =
                roles.iter().filter(|role| role.is_predictor()).map(|role| &role.column).collect();
            assert_eq!(predictors, [&PREDICTORS[..], &CALENDAR_PARTS].concat(), "seed {seed}, {form}");
            let untitled = |score: Score| format!("{:?}", Score { task: String::new(), ..score });
            scores.push(scratch.read(&format!("{form}.run")).into_iter().map(untitled).collect::<Vec<_>>());
            assert_eq!(scores[scores.len() - 1], scores[0], "seed {seed}, {form}");
        }

        save(&scratch, &visits(seed + 100));
        let mut outputs = Vec::new();
        for (trained_on, new) in FORMS.iter().flat_map(|trained_on| FORMS.map(|new| (trained_on, new))) {
            scratch.run(&format!("predict {trained_on}.run {new} --model logistic --out predicted.csv"));
            // The index and the label come first, under names and in an order that depend on the form.
            let results = |line: &str| line.splitn(3, ',').last().unwrap().to_owned();
            outputs.push(scratch.text("predicted.csv").lines().map(results).collect::<Vec<_>>());
            assert_eq!(outputs[outputs.len() - 1], outputs[0], "seed {seed}: {trained_on} on {new}");
        }
        assert!(["ill", "well"].iter().all(|label| outputs[0].iter().any(|row| row.starts_with(label))));
    }
}
