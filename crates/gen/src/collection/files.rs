//! The files of a collection. A file's first character tells JSON lines from TREC's markup and from
//! tab-separated lines.

use std::path::Path;

use artifact::records::{Document, Judgement, Lemma, Query};
use rayon::prelude::*;
use serde_json::Value;
use table::{Line, Lines};

use super::{Numbered, trec};

pub(super) fn documents(path: &Path) -> Numbered<Document> {
    texts(path, trec::documents)
}

pub(super) fn queries(path: &Path) -> Numbered<Query> {
    let query = |(line, Document { document, title, text })| {
        (line, Query { query: document, text: format!("{title} {text}").trim().into() })
    };
    Ok(texts(path, trec::topics)?.into_iter().map(query).collect())
}

/// BEIR's `query document grade` under a header, or TREC's `query iteration document grade`.
pub(super) fn judgements(path: &Path) -> Numbered<Judgement> {
    let mut lines = lines(path)?;
    if lines
        .first()
        .is_some_and(|header| judgement(&header.text).is_none() && !header.text.contains(char::is_numeric))
    {
        lines.remove(0);
    }
    let cure = "give a query, a document and a whole number, with tabs or spaces between";
    each(lines, |line| judgement(line).ok_or_else(|| format!("this is not a judgement; {cure}")))
}

pub(super) fn lemmas(path: &Path) -> Result<Vec<Lemma>, String> {
    let lemma = |line: &str| {
        let words = line.split(|mark: char| mark.is_whitespace() || mark == ',');
        match words.filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
            [word, lemma] => Ok(Lemma { word: word.into(), lemma: lemma.into() }),
            _ => Err("give one word and then its lemma, such as `mice mouse`".into()),
        }
    };
    Ok(each(lines(path)?, lemma)?.into_iter().map(|(_, lemma)| lemma).collect())
}

/// Without the blank ones.
pub(super) fn lines(path: &Path) -> Result<Vec<Line>, String> {
    let is_packed = |end: &&str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(end));
    if let Some(end) = ["gz", "z", "zip", "bz2", "xz", "zst", "parquet"].into_iter().find(is_packed) {
        return Err(format!("a collection's files are plain text, and this is a .{end} file; unpack it"));
    }
    Lines::open(path)?.filter(|line| !line.as_ref().is_ok_and(|line| line.text.trim().is_empty())).collect()
}

fn texts(path: &Path, marked_up: fn(&[Line]) -> Numbered<Document>) -> Numbered<Document> {
    let lines = lines(path)?;
    match lines.first().and_then(|line| line.text.trim_start().chars().next()) {
        Some('<') => marked_up(&lines),
        Some('{') => each(lines, json),
        _ => each(lines, |line| {
            let (id, text) =
                line.split_once('\t').ok_or("give a JSON object, or an id, a tab and the text")?;
            Ok(Document { document: id.trim().into(), title: String::new(), text: text.into() })
        }),
    }
}

/// All are parsed before any error is picked, so that the one shown does not depend on the threads.
fn each<R: Send>(lines: Vec<Line>, parse: impl Fn(&str) -> Result<R, String> + Sync) -> Numbered<R> {
    let numbered = |Line { number, text }| {
        parse(&text).map(|record| (number, record)).map_err(|cause| format!("line {number}: {cause}"))
    };
    lines.into_par_iter().map(numbered).collect::<Vec<_>>().into_iter().collect()
}

fn json(line: &str) -> Result<Document, String> {
    let mut object: serde_json::Map<_, _> = serde_json::from_str(line).map_err(|cause| {
        format!("the JSON breaks at character {}; give one object on each line", cause.column())
    })?;
    let mut field = |names: &[&str]| match names.iter().find_map(|name| object.remove(*name))? {
        Value::String(text) => Some(text),
        Value::Null => Some(String::new()),
        other => Some(other.to_string()),
    };
    let document = field(&["_id", "id"]).filter(|id| !id.is_empty()).ok_or("it has no `_id`; add one")?;
    match (field(&["title"]), field(&["text", "contents"])) {
        (None, None) => Err("it has no `text`; add one, even if it is empty".into()),
        (title, text) => {
            Ok(Document { document, title: title.unwrap_or_default(), text: text.unwrap_or_default() })
        }
    }
}

fn judgement(line: &str) -> Option<Judgement> {
    let parse = |fields: Vec<&str>| {
        let ([query, document, grade] | [query, _, document, grade]) = fields[..] else { return None };
        let grade = grade.parse::<f64>().ok().filter(|grade| grade.fract() == 0.0)?;
        // TREC marks spam with a grade below 0, which is as irrelevant as 0.
        Some(Judgement { query: query.into(), document: document.into(), grade: grade.max(0.0) as usize })
    };
    parse(line.trim().split('\t').map(str::trim).collect())
        .or_else(|| parse(line.split_whitespace().collect()))
}
