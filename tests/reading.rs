//! Users' files through the commands: pipes, folders, indices, missing codes, and new rows.

use std::io::Write;
use std::process::Stdio;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, RecordBatch};
use artifact::records::{ColumnRole, Finding, Score, Task};
use rand::RngExt;
use rand::seq::IndexedRandom;
use seed::Seed;

use crate::{Scratch, writers};

const QUICK: &str = "--models logistic --repeats 1";

impl Scratch {
    /// Runs a command with a file's bytes on standard input, and returns what it prints.
    fn run_piped(&self, words: &str, file: &str) -> String {
        let mut command = self.command(words);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(&std::fs::read(self.path(file)).unwrap()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "bakeoff {words}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Writes a table with a line for each of `rows` row numbers.
    fn write_rows(&self, path: &str, header: &str, rows: usize, line: impl Fn(usize) -> String) {
        self.write(path, &format!("{header}\n{}\n", (0..rows).map(line).collect::<Vec<_>>().join("\n")));
    }

    fn predictors(&self, run: &str) -> Vec<String> {
        self.read::<ColumnRole>(run)
            .into_iter()
            .filter(ColumnRole::is_predictor)
            .map(|role| role.column)
            .collect()
    }

    fn scores(&self, run: &str) -> String {
        let untitled = |score: Score| Score { task: String::new(), ..score };
        format!("{:?}", self.read(run).into_iter().map(untitled).collect::<Vec<_>>())
    }
}

#[test]
fn a_pipe_serves_wherever_a_file_does() {
    let scratch = Scratch::new();
    scratch.run(&format!("compare iris.csv --target species {QUICK}"));
    scratch.run("predict runs/iris iris.csv --out from-file.csv");
    let test = |table: &str| format!("test anova {table} --between species");
    for pipe in if cfg!(unix) { &["-", "/dev/stdin", "/dev/fd/0"][..] } else { &["-"] } {
        scratch
            .run_piped(&format!("compare {pipe} --target species {QUICK} --out piped --force"), "iris.csv");
        assert_eq!(scratch.scores("piped"), scratch.scores("runs/iris"), "{pipe}");
        scratch.run_piped(&format!("predict piped {pipe} --out from-pipe.csv"), "iris.csv");
        assert_eq!(scratch.text("from-pipe.csv"), scratch.text("from-file.csv"), "{pipe}");
        assert_eq!(
            scratch.run_piped(&test(pipe), "iris.csv"),
            scratch.run(&test("iris.csv")).stdout,
            "{pipe}"
        );
    }
    assert!(scratch.run("run piped/pipeline.toml").stderr.contains("gen: up to date"));
}

#[test]
fn a_partitioned_folder_is_a_table_whose_changes_are_noticed() {
    let scratch = Scratch::new();
    let write = |class: &str, rows: u32| {
        let sizes: ArrayRef =
            Arc::new(Float64Array::from_iter_values((0..rows).map(|row| f64::from(row * 7 % 31) / 3.0)));
        std::fs::create_dir_all(scratch.path(&format!("parts/y={class}"))).unwrap();
        let file = writers::parquet(&RecordBatch::try_from_iter([("size", sizes)]).unwrap(), None);
        std::fs::write(scratch.path(&format!("parts/y={class}/0.parquet")), file).unwrap();
    };
    write("a", 20);
    for rows in [20, 25] {
        write("b", rows);
        scratch.run(&format!("compare parts --target y {QUICK}"));
        assert_eq!(scratch.read::<Task>("runs/parts")[0].rows, 20 + rows as usize);
    }
}

#[test]
fn an_index_is_no_predictor_and_new_rows_need_none() {
    let scratch = Scratch::new();
    // The rows were sorted by class and then sampled, so the index gives the label away.
    let line = |row: usize| format!("{},{}.5,{}", row % 2 * 9000 + row * row % 997, row * 13 % 17, row % 2);
    scratch.write_rows("sampled.csv", ",x,y", 60, line);
    let said = scratch.run(&format!("compare sampled.csv --target y {QUICK}"));
    assert!(said.stderr.contains("dropped `1`: the table's index (--keep 1 keeps it)"), "{}", said.stderr);
    assert_eq!(scratch.predictors("runs/sampled"), ["x"]);
    scratch.write("new.csv", "x\n3.5\n");
    scratch.run("predict runs/sampled new.csv --out predicted.csv");
    scratch.run(&format!("compare sampled.csv --target y {QUICK} --keep 1"));
    assert_eq!(scratch.predictors("runs/sampled"), ["1", "x"]);
}

#[test]
fn sets_of_missing_codes_are_noticed_and_can_be_set_for_one_column() {
    let scratch = Scratch::new();
    let answer = |row: usize, codes: &[i32]| codes.get(row % 23).copied().unwrap_or(1 + (row % 5) as i32);
    let line = |row: usize| {
        let [trust, worry, health] = [&[98, 99][..], &[8, 9], &[-9, -8, -7]].map(|codes| answer(row, codes));
        format!("{trust},{worry},{health},{},{}.5,{}", row % 10, row * 37 % 101, row % 2)
    };
    scratch.write_rows("survey.csv", "trust,worry,health,children,age,y", 120, line);
    let hints = |flags: &str| {
        scratch.run(&format!("compare survey.csv --target y {QUICK} {flags}"));
        let findings =
            scratch.read::<Finding>("runs/survey").into_iter().filter(|found| found.kind == "missing-code");
        findings.map(|found| found.message.rsplit("say ").next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let flags = hints("");
    assert_eq!(flags, ["--missing trust=98,99", "--missing worry=8,9", "--missing health=-9,-8,-7"]);
    assert!(hints(&flags.join(" ")).is_empty());
    let table = scratch.open("runs/survey").read_table("gen/tables/survey.parquet").unwrap();
    let nines = |name| {
        table.column(name).unwrap().values.numbers().unwrap().iter().filter(|&&value| value == 9.0).count()
    };
    assert_eq!((nines("worry"), nines("children")), (0, 12));
}

#[test]
fn a_transposed_table_is_refused_as_one_and_read_with_the_flag() {
    let scratch = Scratch::new();
    let iris = scratch.text("iris.csv");
    let column = |index: usize| {
        iris.lines().map(|line| line.split(',').nth(index).unwrap()).collect::<Vec<_>>().join(",")
    };
    scratch.write("turned.csv", &(0..5).map(column).collect::<Vec<_>>().join("\n"));
    scratch.refuses("compare turned.csv --target species", &["looks transposed", "--transpose"]);
    scratch.run(&format!("compare turned.csv --target species {QUICK} --transpose"));
    scratch.run(&format!("compare iris.csv --target species {QUICK}"));
    assert_eq!(scratch.scores("runs/turned"), scratch.scores("runs/iris"));
}

#[test]
fn a_blood_pressure_is_two_predictors_in_training_testing_and_predicting() {
    let scratch = Scratch::new();
    let line = |row: usize| {
        format!("{}/{},{}.5,{}", 100 + row % 8 * 10, 60 + row % 5 * 10, row * 7 % 53, u8::from(row % 8 > 3))
    };
    scratch.write_rows("clinic.csv", "BP,age,y", 80, line);
    scratch.write_rows("other.csv", "BP,age,y", 20, line);
    scratch.run(&format!("compare clinic.csv --target y {QUICK} --test other.csv"));
    assert_eq!(scratch.predictors("runs/clinic"), ["BP (1)", "BP (2)", "age"]);
    scratch.write("new.csv", "age,bp\n30,105/70\n30,165/70\n");
    scratch.run("predict runs/clinic new.csv --out predicted.csv");
    let labels: Vec<_> =
        scratch.text("predicted.csv").lines().skip(1).map(|line| line[..1].to_owned()).collect();
    assert_eq!(labels, ["0", "1"]);
}

/// Each row's prediction must be the one that it gets alone, between two ordinary rows.
#[test]
fn predict_gives_one_row_out_for_each_row_in_and_in_order() {
    const ORDINARY: [&str; 2] = ["Ann,0.5,1.5,north", "Bob,7.5,3.5,south"];
    const AWKWARD: [&str; 9] = [
        ",,,",
        "A4,,,",
        "Max,0,1,",
        "Total,12,30,",
        "A1,pending,pending,",
        "years,kg,cm,",
        "\"two\nlines\",NA,?,north",
        "# 5,1,2,south",
        "Checked by two of us,,,",
    ];
    let scratch = Scratch::new();
    let line = |row: usize| {
        format!("{}.5,{}.5,{},{}", row % 9, row * 3 % 7, ["north", "south"][row % 2], u8::from(row % 9 > 4))
    };
    scratch.write_rows("train.csv", "a,b,site,y", 60, line);
    scratch.run(&format!("compare train.csv --target y {QUICK}"));
    let predict = |rows: &[&str], ending: &str| {
        scratch.write(
            "new.csv",
            &["name,a,b,site"].iter().chain(rows).map(|row| format!("{row}{ending}")).collect::<String>(),
        );
        scratch.run("predict runs/train new.csv --out predicted.csv");
        let records = csv::Reader::from_path(scratch.path("predicted.csv")).unwrap().into_records();
        records.map(Result::unwrap).collect::<Vec<_>>()
    };
    let all = [&ORDINARY[..], &AWKWARD].concat();
    let alone: Vec<_> =
        all.iter().map(|row| predict(&[ORDINARY[0], row, ORDINARY[1]], "\n").swap_remove(1)).collect();
    assert!(alone.iter().zip(&all).all(|(output, row)| row.trim_start_matches('"').starts_with(&output[0])));

    let rng = &mut Seed::new(1).rng();
    for _ in 0..60 {
        let mut chosen: Vec<usize> =
            (0..rng.random_range(0..8)).map(|_| rng.random_range(0..all.len())).collect();
        // A column of nothing but words is refused, so one row has numbers.
        chosen.insert(rng.random_range(0..=chosen.len()), 0);
        let rows: Vec<_> = chosen.iter().map(|&index| all[index]).collect();
        let expected: Vec<_> = chosen.iter().map(|&index| alone[index].clone()).collect();
        assert_eq!(predict(&rows, ["\n", "\r\n", "\n\n"].choose(rng).unwrap()), expected, "{rows:?}");
    }
}

/// Writes a BEIR folder in which each query is a document, and only that document's twin is relevant.
fn write_arguments(scratch: &Scratch, id: fn(usize) -> String) {
    let words = |pair: usize, count: usize| {
        (0..count).map(|word| format!("w{pair}x{word} all{word}")).collect::<Vec<_>>().join(" ")
    };
    let json = |id: &str, text: String| format!(r#"{{"_id": "{id}", "text": "{text}"}}"#);
    std::fs::create_dir_all(scratch.path("arguments")).unwrap();
    let pair = |pair: usize| {
        format!("{}\n{}", json(&id(pair), words(pair, 6)), json(&format!("twin{pair}"), words(pair, 4)))
    };
    scratch.write_rows("arguments/corpus.jsonl", "", 20, pair);
    scratch.write_rows("arguments/queries.jsonl", "", 20, |pair| json(&id(pair), words(pair, 6)));
    scratch.write_rows("arguments/qrels.tsv", "query-id\tcorpus-id\tscore", 20, |pair| {
        format!("{}\ttwin{pair}\t1", id(pair))
    });
}

#[test]
fn a_querys_own_document_is_no_candidate() {
    for id in [|pair| format!("a{pair}"), |pair: usize| pair.to_string()] {
        let scratch = Scratch::new();
        write_arguments(&scratch, id);
        let said = scratch.run("compare arguments --models bm25 --repeats 1");
        assert!(said.stderr.contains("own document is no candidate for it; 20 of 20"), "{}", said.stderr);
        let scores: Vec<Score> = scratch.read("runs/arguments");
        assert!(
            scores
                .iter()
                .any(|score| score.model == "bm25" && score.metric == "map" && score.value == Some(1.0))
        );
    }
}

#[test]
fn a_fault_far_into_a_boolean_query_is_shown_with_its_place() {
    let scratch = Scratch::new();
    write_arguments(&scratch, |pair| format!("a{pair}"));
    scratch.run("compare arguments --models bm25 --repeats 1");
    let query = format!("{}) wing", "flow ".repeat(14_000));
    let output = scratch.command("search runs/arguments --model boolean").arg(query).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2), "{message}");
    assert!(
        message.contains("at character 70001") && message.contains("flow ) wing") && message.len() < 300,
        "{message}"
    );
}
