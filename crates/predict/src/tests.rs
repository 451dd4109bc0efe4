use std::fs;
use std::path::Path;

use error::Result;
use frame::schema::{InputColumn, Usage};
use frame::{Kind, Table};
use learn::{Dataset, Features, LearnerSettings, Matrix, Model, Seed, catalogue};
use pipeline::Reading;

use crate::{NewRows, Predictor, SavedModel, Summary};

/// Sixty rows whose class is `+1` where `dose` is 30 or more, with a `site` that says nothing.
fn dataset() -> Dataset {
    let values = Matrix::from_fn(60, 2, |i, j| if j == 0 { i as f64 } else { (i % 3) as f64 });
    let labels = (0..60).map(|i| u32::from(i >= 30)).collect();
    let features = Features { categorical: vec![false, true], ..values.into() };
    Dataset { features, labels, classes: vec!["-1".into(), "+1".into()], ..Dataset::default() }
}

fn saved(settings: LearnerSettings) -> SavedModel {
    let data = dataset();
    let sites = ["007", "north", "south"].map(String::from);
    let column = |j| data.features.values.column(j);
    SavedModel {
        task: "trial".into(),
        model: "any".into(),
        classes: data.classes.clone(),
        reading: Reading::default(),
        columns: vec![
            InputColumn::new("dose", Kind::Number, Usage::Required),
            InputColumn::new("site", Kind::Category, Usage::Required),
            InputColumn::new("id", Kind::Category, Usage::Identifier),
            InputColumn::new("remark", Kind::Category, Usage::Ignored),
        ],
        sequences: None,
        transforms: Vec::new(),
        predictors: vec![
            Predictor::new("dose", None, column(0)),
            Predictor::new("site", Some(&sites), column(1)),
        ],
        trained: Model::from(settings).fit(&data, &Vec::from_iter(0..60), Seed::new(1), 1 << 24).unwrap(),
        calibration: None,
    }
}

/// The LSTM needs a long table, and has tests of its own.
fn presets() -> impl Iterator<Item = learn::Preset<LearnerSettings>> {
    catalogue::presets().into_iter().filter(|preset| preset.name != "lstm")
}

fn tree() -> SavedModel {
    saved(catalogue::preset("tree-coarse").unwrap().settings)
}

fn write(model: &SavedModel, text: &str, out: &Path) -> Result<Summary> {
    let new = out.with_file_name("new.txt");
    fs::write(&new, text).unwrap();
    NewRows::read(model, &new, &Reading::default())?.write(out)
}

fn predict(model: &SavedModel, text: &str) -> Result<String> {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.csv");
    write(model, text, &out).map(|_| fs::read_to_string(out).unwrap())
}

#[test]
fn every_model_predicts_the_same_bits_after_saving_and_loading() {
    for preset in presets() {
        let before = saved(preset.settings);
        let after = SavedModel::from_file(before.to_rows(500).unwrap(), Path::new("model")).unwrap();
        let [before, after] = [before, after].map(|model| model.predict(dataset().features).unwrap());
        assert_eq!(before, after, "{}", preset.name);
    }
}

#[test]
fn a_damaged_or_newer_model_is_refused_as_such() {
    let (mut damaged, mut newer) = (tree().to_file().unwrap(), tree().to_file().unwrap());
    damaged[0].cbor[100] ^= 1;
    newer[0].format += 1;
    let refusal = |file| SavedModel::from_file(file, Path::new("model")).unwrap_err().to_string();
    assert!(refusal(damaged).contains("checksum"));
    assert!(refusal(newer).contains("newer bakeoff"));
}

#[test]
fn columns_are_matched_by_name_and_identifiers_come_through_as_written() {
    let output = predict(&tree(), "Site,remark,id,dose,predicted\nNorth,x,1.10,5,a\n7,y,NA,50,b\n").unwrap();
    let expected = "id,predicted (original),predicted,p_-1,p_+1,flags\n1.10,a,-1,1,0,\nNA,b,+1,0,1,\n";
    assert_eq!(output, expected);
}

#[test]
fn a_missing_column_is_named() {
    let refusal = predict(&tree(), "dose,sites\n5,north\n").unwrap_err().to_string();
    assert!(refusal.contains("lacks `site` (it has `sites`)"), "{refusal}");
}

#[test]
fn words_in_place_of_an_input_of_numbers_are_refused() {
    let refusal = predict(&tree(), "dose,site\nlow,north\n").unwrap_err().to_string();
    assert!(refusal.contains("`dose` must hold numbers, and has `low` in line 2"), "{refusal}");
}

#[test]
fn every_model_predicts_and_flags_unseen_levels_and_wild_values() {
    for preset in presets() {
        let output =
            predict(&saved(preset.settings), "dose,site\n61,north\n1e300,south\n5,west\n,south\n").unwrap();
        let flags: Vec<_> = output.lines().filter_map(|line| line.rsplit(',').next()).collect();
        assert_eq!(
            flags,
            ["flags", "", "out of range: dose", "unseen level: site", "missing: dose"],
            "{}",
            preset.name
        );
    }
}

#[test]
fn text_that_looks_like_a_formula_stays_text() {
    let output =
        predict(&tree(), "id,dose,site\n=1+1,5,north\n-2+3,5,north\n@a,5,north\n-7,5,north\n+,5,north\n");
    let output = output.unwrap();
    let ids: Vec<_> = output.lines().skip(1).filter_map(|line| line.split(',').next()).collect();
    assert_eq!(ids, ["'=1+1", "'-2+3", "'@a", "-7", "+"]);
}

#[test]
fn many_chunks_give_the_same_rows_in_both_formats() {
    // The first chunks hold only whole numbers, which must not fix their columns' type.
    let row = |i: usize| format!("{i},{},{},north\n", if i < 9000 { 1.0 } else { 0.5 }, i % 60);
    let text = "n,weight,dose,site\n".to_owned() + &(0..10_000).map(row).collect::<String>();
    let folder = tempfile::tempdir().unwrap();
    let [text, parquet]: [Table; 2] = ["out.csv", "out.parquet"].map(|name| {
        let out = folder.path().join(name);
        assert_eq!(write(&tree(), &text, &out).unwrap().rows, 10_000);
        table::read(&out, &Reading::default()).unwrap().table
    });
    assert_eq!(text.columns[..5], parquet.columns[..5]);
    let predicted = text.column("predicted").unwrap().values.numbers().unwrap();
    assert!(predicted.iter().enumerate().all(|(i, &class)| (class > 0.0) == (i % 60 >= 30)));
}
