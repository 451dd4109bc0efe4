//! TREC's markup: documents in `<DOC>` and topics in `<top>`, with tags in either letter case.

use artifact::records::Document;
use table::Line;
use text::strip_tags;

use super::Numbered;

/// All that follows `<DOCNO>` is the text.
pub(super) fn documents(lines: &[Line]) -> Numbered<Document> {
    elements(lines, "doc", |element| {
        let (id, rest) = field(element, "docno").ok_or("the document has no <DOCNO>; add one")?;
        Ok(Document { document: id.into(), title: String::new(), text: strip_tags(rest).trim().into() })
    })
}

/// A topic's query is its title, or else its description.
pub(super) fn topics(lines: &[Line]) -> Numbered<Document> {
    elements(lines, "top", |element| {
        let labelled = |tag, label| Some(field(element, tag)?.0.trim_start_matches(label).trim());
        let id = labelled("num", "Number:").ok_or("the topic has no <num>; add one")?;
        let text = labelled("title", "Topic:").or_else(|| labelled("desc", "Description:"));
        let text = text.ok_or("the topic has no <title>; add one")?.into();
        Ok(Document { document: id.into(), title: String::new(), text })
    })
}

/// Parses what lies within each element of a name.
fn elements(
    lines: &[Line],
    name: &str,
    parse: fn(&str) -> Result<Document, &'static str>,
) -> Numbered<Document> {
    let (opening, closing) = (format!("<{name}>"), format!("</{name}>"));
    let unclosed = |start| format!("line {start}: this {opening} is never closed; add {closing}");
    let (mut records, mut open) = (Vec::new(), None::<(usize, String)>);
    for line in lines {
        for piece in line.text.split_inclusive('>') {
            let ends = |tag: &str| piece.len().checked_sub(tag.len()).filter(|&end| starts(piece, end, tag));
            if ends(&opening).is_some() {
                if let Some((start, _)) = open.replace((line.number, String::new())) {
                    return Err(unclosed(start));
                }
            } else if let Some((start, element)) = &mut open {
                element.push_str(&piece[..ends(&closing).unwrap_or(piece.len())]);
                if ends(&closing).is_some() {
                    records.push((*start, parse(element).map_err(|cause| format!("line {start}: {cause}"))?));
                    open = None;
                }
            }
        }
        open.iter_mut().for_each(|(_, element)| element.push(' '));
    }
    open.map_or(Ok(records), |(start, _)| Err(unclosed(start)))
}

/// The text between a tag and the next one, if there is any, and all that follows it.
fn field<'a>(element: &'a str, name: &str) -> Option<(&'a str, &'a str)> {
    let tag = format!("<{name}>");
    let (start, _) = element.match_indices('<').find(|&(start, _)| starts(element, start, &tag))?;
    let rest = &element[start + tag.len()..];
    let (text, rest) = rest.split_at(rest.find('<').unwrap_or(rest.len()));
    (!text.trim().is_empty()).then(|| (text.trim(), rest))
}

fn starts(text: &str, place: usize, tag: &str) -> bool {
    text.get(place..place + tag.len()).is_some_and(|found| found.eq_ignore_ascii_case(tag))
}
