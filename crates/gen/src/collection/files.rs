//! The files of a collection. A file's first character tells JSON lines from TREC's markup and from
//! tab-separated lines.

use std::path::Path;

use artifact::records::{Document, Judgement, Lemma, Query};
use error::{Error, Result};
use rayon::prelude::*;
use serde_json::Value;
use table::Line;
use text::trec;

/// A record, and the number of the line on which it starts.
pub(super) struct Numbered<R> {
    pub line: usize,
    pub record: R,
}

/// A file's records. The error says what is wrong and where, and does not name the file.
pub(super) type Records<R> = Result<Vec<Numbered<R>>, String>;

/// Reads the files of one collection, and keeps the choices that were made in doing so.
pub(super) struct FileReader<'a> {
    pub encoding: Option<&'a str>,
    pub notes: Vec<String>,
}

impl FileReader<'_> {
    /// Decodes a file, which gzip may have compressed, and parses its text.
    pub fn read<T>(&mut self, path: &Path, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<T> {
        let in_file = |cause| Error::input(format!("{}: {cause}", path.display()));
        let has_extension = |end: &&str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(end));
        if let Some(end) = ["z", "zip", "bz2", "xz", "zst", "parquet"].into_iter().find(has_extension) {
            return Err(in_file(format!(
                "a collection's files are plain text or gzip, and this is a .{end} file; unpack it"
            )));
        }
        let decoded = table::read_text(path, self.encoding).map_err(in_file)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        self.notes.extend(decoded.note.map(|note| format!("{name}: {}", note.message)));
        parse(&decoded.text).map_err(in_file)
    }
}

pub(super) fn documents(text: &str) -> Records<Document> {
    texts(text, trec::documents)
}

pub(super) fn queries(text: &str) -> Records<Query> {
    let query = |Numbered { line, record: Document { document, title, text } }| Numbered {
        line,
        record: Query { query: document, text: format!("{title} {text}").trim().into() },
    };
    Ok(texts(text, trec::topics)?.into_iter().map(query).collect())
}

/// Parses BEIR's `query document grade` under a header, or TREC's `query iteration document grade`.
pub(super) fn judgements(text: &str) -> Records<Judgement> {
    let mut lines = filled_lines(text);
    if lines
        .first()
        .is_some_and(|first| judgement(first.text).is_none() && !first.text.contains(char::is_numeric))
    {
        lines.remove(0);
    }
    let hint = "give a query, a document and a whole number, with tabs or spaces between";
    parse_each(lines, |line| judgement(line).ok_or_else(|| format!("this is not a judgement; {hint}")))
}

pub(super) fn lemmas(text: &str) -> Result<Vec<Lemma>, String> {
    let lemma = |line: &str| {
        let words = line.split(|mark: char| mark.is_whitespace() || mark == ',');
        match words.filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
            [word, lemma] => Ok(Lemma { word: word.into(), lemma: lemma.into() }),
            _ => Err("give one word and then its lemma, such as `mice mouse`".into()),
        }
    };
    Ok(parse_each(filled_lines(text), lemma)?.into_iter().map(|numbered| numbered.record).collect())
}

/// Lists the lines that are not blank.
pub(super) fn filled_lines(text: &str) -> Vec<Line<'_>> {
    table::lines(text).filter(|line| !line.text.trim().is_empty()).collect()
}

/// Parses texts with ids, in any of the three formats.
fn texts(text: &str, parse_markup: fn(&str) -> Result<Vec<trec::MarkedUpText>, String>) -> Records<Document> {
    let untitled = |id: &str, text: String| Document { document: id.into(), title: String::new(), text };
    match text.trim_start().chars().next() {
        Some('<') => {
            let entries = parse_markup(text)?.into_iter();
            Ok(entries
                .map(|entry| Numbered { line: entry.line, record: untitled(&entry.id, entry.text) })
                .collect())
        }
        Some('{') => parse_each(filled_lines(text), json),
        _ => parse_each(filled_lines(text), |line| {
            let (id, text) =
                line.split_once('\t').ok_or("give a JSON object, or an id, a tab and the text")?;
            Ok(untitled(id.trim(), text.into()))
        }),
    }
}

/// Parses each line. All are parsed before any error is picked, so that it does not depend on the threads.
fn parse_each<R: Send>(lines: Vec<Line>, parse: impl Fn(&str) -> Result<R, String> + Sync) -> Records<R> {
    let numbered = |Line { number, text, .. }| match parse(text) {
        Ok(record) => Ok(Numbered { line: number, record }),
        Err(cause) => Err(format!("line {number}: {cause}")),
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
