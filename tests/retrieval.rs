//! Collections, from their files to a search.

use std::collections::HashSet;

use artifact::records::{Comparison, Finding, ReadingNote, SchemeScore, Score, Verdict};
use frame::Values;

use crate::Scratch;

const TOPICS: [&str; 6] = ["wing", "engine", "rudder", "cabin", "radar", "runway"];

/// Each topic has a query, one relevant document and one irrelevant document that mentions it less.
struct Tiny {
    documents: Vec<(String, String)>,
    queries: Vec<(String, String)>,
    judgements: Vec<(String, String, i32)>,
}

impl Tiny {
    fn new() -> Self {
        let mut tiny = Self { documents: Vec::new(), queries: Vec::new(), judgements: Vec::new() };
        for (topic, number) in TOPICS.into_iter().zip(1..) {
            tiny.document(&format!("good{number}"), &format!("the <b>{topic}s</b> of a {topic}"));
            tiny.document(&format!("poor{number}"), &format!("a {topic} in the rain and the fog"));
            tiny.queries.push((number.to_string(), topic.into()));
            tiny.judge(&number.to_string(), &format!("good{number}"), 1);
        }
        tiny
    }

    fn document(&mut self, id: &str, text: &str) {
        self.documents.push((id.into(), text.into()));
    }

    fn judge(&mut self, query: &str, document: &str, grade: i32) {
        self.judgements.push((query.into(), document.into(), grade));
    }

    /// Writes the folder `beir`.
    fn beir(&self) -> Scratch {
        let scratch = Scratch::new();
        std::fs::create_dir_all(scratch.path("beir/qrels")).unwrap();
        let json =
            |(id, text): &(String, String)| format!("{}\n", serde_json::json!({ "_id": id, "text": text }));
        scratch.write("beir/corpus.jsonl", &lines(&self.documents, json));
        scratch.write("beir/queries.jsonl", &lines(&self.queries, json));
        let qrels =
            lines(&self.judgements, |(query, document, grade)| format!("{query}\t{document}\t{grade}\n"));
        scratch.write("beir/qrels/test.tsv", &format!("query-id\tcorpus-id\tscore\n{qrels}"));
        scratch
    }
}

fn lines<T>(items: &[T], line: impl Fn(&T) -> String) -> String {
    items.iter().map(line).collect()
}

fn map(scratch: &Scratch, run: &str, model: &str) -> f64 {
    let scores = scratch.read::<Score>(run);
    scores.iter().find(|score| score.model == model && score.metric == "map").unwrap().value.unwrap()
}

fn synthetic(more: &str) -> Scratch {
    let scratch = Scratch::new();
    let size = "synthetic = { documents = 400, queries = 40 }, depth = 60, negatives = 10, dimensions = 30";
    scratch.write("study.toml", &format!("collection = [{{ {size} }}]\n{more}"));
    scratch
}

#[test]
fn beir_and_trec_layouts_give_the_same_run_files() {
    let tiny = Tiny::new();
    let scratch = tiny.beir();
    std::fs::create_dir(scratch.path("trec")).unwrap();
    let document = |(id, text): &(String, String)| {
        format!("<DOC>\r\n<DOCNO> {id} </DOCNO><TEXT>\r\n{text}</TEXT></doc>\r\n")
    };
    let topic = |(id, text): &(String, String)| {
        format!("<top>\n<num> Number: 00{id}\n<title> Topic: {text}\n<desc> fog\n</top>\n")
    };
    scratch.write("trec/docs.sgml", &format!("\u{feff}{}", lines(&tiny.documents, document)));
    scratch.write("trec/topics.txt", &lines(&tiny.queries, topic));
    scratch.write(
        "trec/qrels.txt",
        &lines(&tiny.judgements, |(query, id, grade)| format!("{query} 0 {id} {grade}\n")),
    );

    assert!(scratch.run("compare beir").stdout.contains("on new queries"));
    scratch.run("compare trec");
    for model in ["bm25", "lsi", "ranking-svm"] {
        let [beir, trec] = ["beir", "trec"]
            .map(|name| scratch.text(&format!("runs/{name}/evaluate/runs/{name}/{model}.txt")));
        assert!(beir == trec && beir.starts_with("1 Q0 good1 1 "), "{model}");
        assert_eq!(map(&scratch, "runs/beir", model), 1.0);
    }
}

#[test]
fn awkward_documents_queries_and_judgements_are_counted() {
    let mut tiny = Tiny::new();
    tiny.document("blank", " <p></p> ");
    tiny.document("russian", "поиск информации");
    tiny.documents.push(tiny.documents[0].clone());
    for (id, text) in [("unjudged", "wing"), ("7", "поиск"), ("8", "zeppelin"), ("9", "fog")] {
        tiny.queries.push((id.into(), text.into()));
    }
    for (query, document, grade) in
        [("1", "lost", 1), ("7", "russian", 2), ("8", "blank", 1), ("9", "poor1", -2), ("10", "good1", 1)]
    {
        tiny.judge(query, document, grade);
    }
    let scratch = tiny.beir();
    scratch.run("compare beir --models bm25");

    let findings = scratch.read::<Finding>("runs/beir");
    let due = [
        ("empty-documents", "1 (`blank`)"),
        ("other-language", "1 (`russian`)"),
        ("unjudged-queries", "1 (`unjudged`)"),
        ("unknown-queries", "1 (`10`)"),
        ("unknown-documents", "1 (`lost`)"),
        ("no-candidates", "1 (`8`)"),
        ("no-relevant-documents", "1 (`9`)"),
        ("never-retrieved", "2 of 9"),
    ];
    for (kind, end) in due {
        assert!(
            findings.iter().any(|found| found.kind == kind && found.message.ends_with(end)),
            "{kind}: {findings:?}"
        );
    }
    let notes = scratch.read::<ReadingNote>("runs/beir");
    assert!(notes.iter().any(|note| note.message.ends_with("duplicates of a document: 1")));
    // Query 1 finds one of its two documents, queries 8 and 9 score 0, and the other six are perfect.
    assert!((map(&scratch, "runs/beir", "bm25") - 6.5 / 9.0).abs() < 1e-12);
}

#[test]
fn a_faulty_collection_is_refused_by_name() {
    let refuses = |change: fn(&mut Tiny), phrases: &[&str]| {
        let mut tiny = Tiny::new();
        change(&mut tiny);
        tiny.beir().refuses("compare beir", phrases);
    };
    refuses(
        |tiny| tiny.document("good2", "another"),
        &["corpus.jsonl", "line 13", "`good2`", "duplicate", "line 3"],
    );
    refuses(|tiny| tiny.queries.push(("1".into(), "other".into())), &["queries.jsonl", "`1`", "duplicate"]);
    refuses(|tiny| tiny.judge("1", "good1", 0), &["test.tsv", "line 8", "`good1` for query `1`"]);
    refuses(|tiny| tiny.documents.clear(), &["corpus.jsonl", "no document"]);
    refuses(|tiny| tiny.queries.iter_mut().for_each(|query| query.0.insert(0, 'q')), &["`q1`", "`1`"]);
    refuses(|tiny| tiny.documents.iter_mut().for_each(|document| document.0.push('x')), &["their ids"]);

    let scratch = Tiny::new().beir();
    scratch.refuses("compare beir --language frensh", &["`french`"]);
    scratch.refuses("compare beir --metric ndcg", &["`ndcg@10`"]);
    scratch.refuses("compare beir --tests mcnemar", &["`wilcoxon`"]);
    scratch.refuses("compare beir --repeats 3", &["`repeats` is for tables"]);
    scratch.refuses("compare beir --target y", &["leave out --target"]);
    scratch.refuses("compare iris.csv", &["--target"]);
    scratch.refuses("compare iris.csv --target species --models bm25", &["ranks documents"]);
    scratch.refuses("compare beir/qrels", &["no file of documents"]);
    scratch.write("beir/queries.jsonl", "{\"_id\": 1, \"text\": \"wing\"}\n{\"_id\": 2, \"text\": \n");
    scratch.refuses("compare beir", &["queries.jsonl", "line 2"]);
}

#[test]
fn a_changed_file_of_the_folder_is_read_again_and_lemmas_reach_the_search() {
    let mut tiny = Tiny::new();
    tiny.document("birds", "the geese");
    let scratch = tiny.beir();
    scratch.write("lemmas.txt", "geese\tgoose\n");
    let command = "compare beir --models bm25 --lemmas lemmas.txt";
    scratch.run(command);
    assert!(scratch.run("search runs/beir goose --model bm25").stdout.contains("birds"));
    assert!(scratch.run(command).stderr.contains("gen: up to date"));
    scratch.write("beir/qrels/test.tsv", &scratch.text("beir/qrels/test.tsv").replace("good", "poor"));
    scratch.run(command);
    assert_eq!(map(&scratch, "runs/beir", "bm25"), 0.5);
}

#[test]
fn search_needs_only_the_run_and_takes_any_model() {
    let scratch = Tiny::new().beir();
    scratch.run("compare beir --models bm25");
    std::fs::remove_dir_all(scratch.path("beir")).unwrap();
    let found = |words: &str| -> Vec<String> {
        let said = scratch.run(&format!("search runs/beir {words}"));
        said.stdout.lines().skip(1).map(|line| line.split_whitespace().nth(1).unwrap().into()).collect()
    };
    assert_eq!(found("Radars"), ["good5", "poor5"]);
    for model in ["tf-idf", "lsi", "query-likelihood", "discriminant-linear", "ranking-svm"] {
        assert_eq!(found(&format!("radar --top 1 --model {model}")), ["good5"], "{model}");
    }
    assert_eq!(found("(radar)OR(cabin)NOT(fog) --model boolean"), ["good4", "good5", "poor5"]);
    assert!(found("zeppelin --model logistic").is_empty());
    scratch.refuses("search runs/beir radar(fog --model boolean", &["never closed", "character 6"]);
    scratch.refuses("search runs/beir radar --model bm26", &["`bm25`"]);
}

/// The file lists each query's relevant documents first, and its one feature is the same in every row.
#[test]
fn the_order_of_a_letor_file_lends_no_model_any_merit() {
    let scratch = Scratch::new();
    let line =
        |row: &usize| format!("{} qid:{} 1:1 #docid = D{row} inc = 1\n", u8::from(row % 20 < 2), row / 20);
    scratch.write("letor.txt", &lines(&(0..800).collect::<Vec<_>>(), line));
    scratch.run("compare letor.txt");
    assert!(
        ["majority", "logistic", "ranking-svm"].iter().all(|model| map(&scratch, "runs/letor", model) < 0.4)
    );
    assert!(!scratch.read::<Verdict>("runs/letor")[0].beats_chance);
    assert!(scratch.text("runs/letor/evaluate/runs/letor/logistic.txt").contains("39 Q0 D799 "));
    scratch.refuses("search runs/letor wing", &["no documents"]);
}

#[test]
fn no_query_is_on_both_sides_of_a_split_and_only_training_is_sampled() {
    let scratch = synthetic("");
    scratch.run("gen study.toml");
    scratch.run("featurize study.toml");
    let run = scratch.open("runs/study");
    let table = run.read_table("featurize/features/collection.parquet").unwrap();
    let Values::Text { codes: queries, .. } = &table.column("query").unwrap().values else { panic!() };
    let sampled = table.column("sampled").unwrap().values.numbers().unwrap();
    let splits = run.splits().unwrap();
    assert_eq!(splits.len(), 6);
    for split in splits {
        let tested: HashSet<_> = split.test.iter().map(|&row| queries[row as usize]).collect();
        let trains = |row: &u32| sampled[*row as usize] == 1.0 && !tested.contains(&queries[*row as usize]);
        assert_eq!(split.train(2400), (0..2400).filter(trains).collect::<Vec<_>>());
        assert_eq!((tested.len(), split.test.len() == 8 * 60), (8, split.scheme == "main"));
    }
}

#[test]
fn rankers_get_a_verdict_by_query_that_no_thread_count_changes() {
    let scratch = synthetic("train.models = ['unlearned', 'logistic', 'ranking-svm']");
    scratch.run("run study.toml --threads 1");
    scratch.run("run study.toml --threads 3 --out again");
    assert_eq!(scratch.read::<Score>("runs/study"), scratch.read::<Score>("again"));

    let verdict = &scratch.read::<Verdict>("again")[0];
    assert!(verdict.metric == "map" && verdict.beats_chance && !verdict.tied.contains(&"boolean".into()));
    assert!(verdict.estimate.unwrap() <= map(&scratch, "again", &verdict.best));
    let tests = scratch.read::<Comparison>("again");
    assert!(tests.iter().filter(|test| test.test == "paired-t" && test.n == 40).count() == 36);
    let accuracies = scratch.read::<SchemeScore>("again");
    assert!(accuracies.iter().any(|score| score.model == "majority" && score.metric == "accuracy"));
    assert!(scratch.text("again/report/index.html").contains("Accuracy on an 80:20 split"));
}

#[test]
fn without_dimensions_there_is_no_lsi_to_rank_or_search_by() {
    let scratch = Tiny::new().beir();
    scratch.write("study.toml", "collection = [{ path = 'beir', dimensions = 0 }]");
    assert!(!scratch.run("run study.toml").stdout.contains("lsi"));
    scratch.refuses("search runs/study wing --model lsi", &["`dimensions`"]);
}
