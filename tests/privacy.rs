//! The report gives no one away, whatever the table and the flags.

use std::path::Path;

use artifact::records::{Characteristic, SubjectScore, TreeNode};
use rand::RngExt;
use rand::seq::IndexedRandom;
use seed::Seed;

use crate::Scratch;

/// The text of every file of a report that a reader could open.
fn everything(folder: &Path) -> String {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .map(|path| {
            if path.is_dir() { everything(&path) } else { std::fs::read_to_string(path).unwrap_or_default() }
        })
        .collect()
}

/// Writes a synthetic table, and returns each income as it could be printed. Every name that must stay secret starts
/// with `zq`: the patients', and that of a condition which only two patients have.
fn write_patients(scratch: &Scratch, seed: Seed, key: &str) -> Vec<String> {
    let mut rng = seed.rng();
    let (patients, visits) = (rng.random_range(14..40), rng.random_range(5..9));
    let (mut table, mut incomes) = (format!("{key},x,income,condition,y\n"), Vec::new());
    for patient in 0..patients {
        let condition = if patient < 2 { "zq-rare" } else { ["flu", "cold"][patient % 2] };
        let (risk, income) =
            (rng.random_range(0.1..0.9), rng.random_range(2_000..9_000) * 1000 + rng.random_range(1..1000));
        for _ in 0..visits {
            let is_case = rng.random_bool(risk);
            let x = f64::from(is_case) + rng.random_range(0.0..1.6);
            table += &format!(
                "zq{patient:03},{x:.3},{income},{condition},{}\n",
                ["well", "ill"][usize::from(is_case)]
            );
        }
        incomes.extend([
            format!(",{income}"),
            format!(" {income}"),
            format!("{},{:03},{:03}", income / 1_000_000, income / 1000 % 1000, income % 1000),
        ]);
    }
    scratch.write("t.csv", &table);
    incomes
}

#[test]
fn no_name_and_no_persons_own_value_reaches_the_report() {
    for (case, seed) in (0..12).map(|case| (case, Seed::new(1).nth(case))) {
        let (scratch, mut rng) = (Scratch::new(), seed.child("flags").rng());
        let key = ["patient", "who"][case % 2];
        let incomes = write_patients(&scratch, seed, key);
        let flags = [
            format!("--group {key} --by {key},income,condition"),
            format!("--group {key} --by condition,income --test t.csv"),
            format!("--keep {key} --by {key},income --group none --drop condition"),
        ];
        let models = ["logistic", "tree-fine", "tree-medium,logistic"].choose(&mut rng).unwrap();
        let words = format!("compare t.csv --target y --models {models} --repeats 1 {}", flags[case % 3]);
        scratch.run(&words);

        let report = everything(&scratch.path("runs/t/report"));
        assert!(report.contains("income"), "{words}");
        for secret in incomes.iter().map(String::as_str).chain(["zq0", "zq-rare"]) {
            assert!(!report.contains(secret), "{words} shows {secret}");
        }
        assert!(scratch.read::<TreeNode>("runs/t").iter().all(|node| node.rows >= 5), "{words}");
        let cells: Vec<Characteristic> = scratch.read("runs/t");
        assert!(cells.iter().filter(|cell| cell.level.is_some()).all(|cell| cell.n >= 5), "{words}");
        assert!(scratch.read::<SubjectScore>("runs/t").len() >= 14, "{words}");
    }
}

#[test]
fn a_tree_stops_short_of_a_leaf_with_one_person() {
    let scratch = Scratch::new();
    // Row 20 is the one case among the low values.
    let rows = (0..100).map(|row| {
        format!("{}.5,{}\n", row * 37 % 100, u8::from(row * 37 % 100 >= 50 || row * 37 % 100 == 20))
    });
    scratch.write("t.csv", &format!("x,y\n{}", rows.collect::<String>()));
    scratch.run("compare t.csv --target y --models tree-fine --repeats 1 --keep x");
    let nodes: Vec<TreeNode> = scratch.read("runs/t");
    assert!(nodes.iter().any(|node| node.pruned) && nodes.iter().all(|node| node.rows >= 5), "{nodes:?}");
}
