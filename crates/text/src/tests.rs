use artifact::records::{Document, Lemma};
use numeric::Matrix;
use numeric::linalg::{dot, gram, symmetric_eigen};
use pipeline::CollectionSource;
use rand::RngExt;
use seed::Seed;

use super::*;

fn analyser(language: &str) -> Analyser {
    let source = CollectionSource { language: language.into(), ..CollectionSource::default() };
    Analyser::new(&source, &[Lemma { word: "Mice".into(), lemma: "mouse".into() }]).unwrap()
}

fn indexed(texts: &[impl AsRef<str>]) -> (Index, Census) {
    let document = |text: &str| Document { text: text.into(), ..Document::default() };
    Index::build(&texts.iter().map(|text| document(text.as_ref())).collect::<Vec<_>>(), &analyser("english"))
}

fn engine(texts: &[impl AsRef<str>], dimensions: usize) -> Engine {
    Engine::fit(indexed(texts).0, analyser("english"), dimensions, Seed::new(1))
}

fn feature(candidates: &Candidates, name: &str) -> Vec<f64> {
    candidates.features.column(feature_names().position(|(own, _)| own == name).unwrap()).collect()
}

#[test]
fn tags_go_and_inequalities_stay() {
    let page =
        "<!DOCTYPE html><p class='a'>wing<br/>tip</p><!-- a > b --><SCRIPT>x<1</script>caf&#233;&nbsp;";
    assert_eq!(strip_tags(page).split_whitespace().collect::<Vec<_>>(), ["wing", "tip", "café"]);
    for plain in ["a<b and c>d", "1 < 2 > 0", "R&D or <", "<>", "é<é> &é;"] {
        assert_eq!(strip_tags(plain), plain);
    }
}

#[test]
fn the_forms_of_a_word_become_one_term() {
    let english = analyser("english");
    assert_eq!(english.terms("The <b>Running</b> mice’s ﬂows"), english.terms("runs mouse flow"));
    assert_eq!(
        analyser("french").terms("les CHEVAUX e\u{301}te\u{301}s"),
        analyser("french").terms("cheval étés")
    );
    assert_eq!(analyser("none").terms("the 情報。Поиск"), ["the", "情", "報", "поиск"]);
}

#[test]
fn empty_and_foreign_documents_are_counted() {
    let (_, census) = indexed(&["the flow of the air", "", "of the", "поиск информации", "wing tip"]);
    assert_eq!(census, Census { empty: vec![1, 2], foreign: vec![3] });
}

#[test]
fn bm25_and_its_best_documents_equal_those_of_the_plain_formula() {
    let mut rng = Seed::new(2).rng();
    let mut draw = |most: usize| -> Vec<usize> {
        (0..rng.random_range(1..most))
            .map(|_| rng.random_range(0..30usize).min(rng.random_range(0..30)))
            .collect()
    };
    let spelt = |words: &Vec<usize>| words.iter().map(|word| format!("w{word} ")).collect::<String>();
    let documents: Vec<_> = (0..5000).map(|_| draw(9)).collect();
    let engine = engine(&documents.iter().map(spelt).collect::<Vec<_>>(), 0);
    let mean = documents.iter().map(Vec::len).sum::<usize>() as f64 / 5000.0;
    let having = |word| documents.iter().filter(|document| document.contains(&word)).count() as f64;
    let idf: Vec<_> =
        (0..30).map(|word| (1.0 + (5000.5 - having(word)) / (having(word) + 0.5)).ln()).collect();
    for query in (0..10).map(|_| draw(5)) {
        let plain = |document: &Vec<usize>| -> f64 {
            let part = |word: &usize| {
                let tf = document.iter().filter(|own| *own == word).count() as f64;
                idf[*word] * tf * 2.2 / (tf + 1.2 * (0.25 + 0.75 * document.len() as f64 / mean))
            };
            query.iter().map(part).sum()
        };
        let mut all: Vec<_> = documents.iter().map(plain).filter(|&score| score > 0.0).collect();
        all.sort_by(|a, b| b.total_cmp(a));
        let found = engine.candidates(&spelt(&query), 40);
        assert_eq!(found.documents.len(), all.len().min(40));
        for ((&document, score), due) in found.documents.iter().zip(feature(&found, "bm25")).zip(all) {
            assert!((score - due).abs() < 1e-9 && (plain(&documents[document as usize]) - due).abs() < 1e-9);
        }
    }
}

#[test]
fn features_follow_their_formulas() {
    let found = engine(&["wing wing tip", "wing flow", "heat", "cold air"], 0).candidates("wing tip", 9);
    assert_eq!(found.documents, [0, 1]);
    let (wing, tip) = (1.0 + (5f64 / 3.0).ln(), 1.0 + 2.5f64.ln());
    let twice = (1.0 + 2f64.ln()) * wing;
    let due = [
        ("boolean", 1.0),
        ("binary-independence", (3.5f64 / 1.5).ln()),
        ("tf-idf", (wing * twice + tip * tip) / wing.hypot(tip) / twice.hypot(tip)),
        ("query-likelihood", ((377f64 / 1003.0) / 0.375 * (126.0 / 1003.0) / 0.125).ln()),
        ("tf", 3.0),
        ("idf", 8f64.ln()),
        ("log-tf-idf", (7f64 / 3.0 * 7.0 / 3.0).ln()),
        ("log-tf-rarity", (25f64 / 9.0 * 11.0 / 3.0).ln()),
    ];
    for (name, value) in due {
        assert!((feature(&found, name)[0] - value).abs() < 1e-12, "{name}");
    }
    assert_eq!([feature(&found, "boolean")[1], feature(&found, "coordination")[1]], [0.0, 0.5]);
}

#[test]
fn the_truncated_svd_equals_the_whole_one() {
    let mut rng = Seed::new(3).rng();
    let cell =
        |i, j| if i % 3 == j % 3 || rng.random_bool(0.1) { f64::from(rng.random::<f32>()) } else { 0.0 };
    let dense = Matrix::from_fn(90, 60, cell);
    let sparse =
        dense.iter_rows().map(|row| (0..).zip(row.iter().map(|&value| value as f32)).collect()).collect();
    let found = lsi::right_singular_vectors(&sparse, 60, 3, &mut rng);
    let (_, due) = symmetric_eigen(&gram(dense.view().transpose()));
    for j in 0..3 {
        assert!(dot(&found.column(j).collect::<Vec<_>>(), due.row(j)).abs() > 1.0 - 1e-6);
    }
}

#[test]
fn lsi_finds_a_document_that_has_only_a_synonym() {
    let texts = ["car engine wheel", "rose petal", "automobile engine wheel", "tulip petal", ""];
    let found = engine(&texts, 2).candidates("car", 3);
    assert_eq!(found.documents[..2], [0, 2]);
    let lsi = feature(&found, "lsi");
    assert!(lsi[1] > 0.99 && lsi[2].abs() < 0.01, "{lsi:?}");
}

#[test]
fn a_collection_or_a_query_without_terms_has_no_candidates() {
    assert!(engine(&["", "the"], 5).candidates("wing", 9).documents.is_empty());
    assert!(engine(&["wing", "wing"], 5).candidates("the unknown", 9).documents.is_empty());
}

#[test]
fn boolean_operators_bind_in_the_usual_order() {
    let engine = engine(&["wing tip", "wing flow", "heat flow", "cold"], 0);
    let cases: [(&str, &[u32]); 7] = [
        ("wings flow", &[1]),
        ("cold OR wing AND flow", &[1, 3]),
        ("(cold OR wing) AND NOT flow", &[0, 3]),
        ("NOT(wing OR heat)", &[3]),
        ("flow NOT heat", &[1]),
        ("the AND cold", &[3]),
        ("the", &[]),
    ];
    for (query, due) in cases {
        assert_eq!(engine.satisfying(query).unwrap(), due, "{query}");
    }
}

#[test]
fn a_syntax_error_shows_its_place() {
    let engine = engine(&["wing"], 0);
    let deep = "(".repeat(100_000);
    for (query, position) in
        [("é AND OR b", 6), ("a (b OR c", 2), ("a) b", 1), ("a NOT", 5), ("", 0), (&deep, 101)]
    {
        assert_eq!(engine.satisfying(query).unwrap_err().position, position, "{query}");
    }
    assert!(engine.satisfying("a) b").unwrap_err().to_string().ends_with("character 2\n  a) b\n   ^"));
}
