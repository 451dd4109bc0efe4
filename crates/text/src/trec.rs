//! TREC's markup: documents in `<DOC>`, and topics in `<top>` or, as in later tracks, `<topic number="1">`.
//!
//! Tags may be in either letter case, and a field's closing tag may be left out.

use crate::strip_tags;

/// The fields that may hold a topic's query, in order of preference, each with the label that may start it.
const QUERY_FIELDS: [(&str, &str); 6] = [
    ("title", "Topic:"),
    ("query", ""),
    ("summary", ""),
    ("desc", "Description:"),
    ("description", ""),
    ("question", ""),
];

/// A document or a topic.
#[derive(Clone, Debug, PartialEq)]
pub struct MarkedUpText {
    /// The number of the line on which it starts, from 1.
    pub line: usize,
    /// Its id.
    pub id: String,
    /// Its text, on one line and without tags.
    pub text: String,
}

/// Parses documents. All that follows a document's `<DOCNO>` is its text.
///
/// The error says what is wrong, and on which line.
pub fn documents(markup: &str) -> Result<Vec<MarkedUpText>, String> {
    let parse = |Element { line, attributes, content }| {
        let by_attribute = || Some((attribute(attributes, "id")?, content));
        let (id, text) = field(content, "docno")
            .or_else(by_attribute)
            .ok_or_else(|| format!("line {line}: the document has no <DOCNO>; add one"))?;
        Ok(MarkedUpText { line, id: id.into(), text: plain_text(text) })
    };
    elements(markup, &["doc"])?.into_iter().map(parse).collect()
}

/// Parses topics. A topic's text is its title or query, or else its description.
///
/// The error says what is wrong, and on which line.
pub fn topics(markup: &str) -> Result<Vec<MarkedUpText>, String> {
    let parse = |Element { line, attributes, content }| {
        let labelled = |name, label| Some(field(content, name)?.0.trim_start_matches(label).trim());
        let id = labelled("num", "Number:")
            .or_else(|| labelled("number", ""))
            .or_else(|| ["number", "id"].into_iter().find_map(|name| attribute(attributes, name)))
            .ok_or_else(|| format!("line {line}: the topic has no <num>; add one"))?;
        let text = QUERY_FIELDS.into_iter().find_map(|(name, label)| labelled(name, label));
        // A topic of the Clinical Trials track is nothing but its text.
        let text =
            text.or(Some(content).filter(|content| !content.contains('<') && !content.trim().is_empty()));
        let text =
            text.ok_or_else(|| format!("line {line}: the topic has no <title> or <query>; add one"))?;
        Ok(MarkedUpText { line, id: id.into(), text: plain_text(text) })
    };
    elements(markup, &["top", "topic"])?.into_iter().map(parse).collect()
}

/// What lies between an opening tag and its closing one.
struct Element<'a> {
    line: usize,
    /// What follows the name in the opening tag.
    attributes: &'a str,
    content: &'a str,
}

/// A tag, such as `<topic number="1">`.
struct Tag<'a> {
    /// The offset of its `<`.
    start: usize,
    /// The offset just after its `>`.
    end: usize,
    /// With the slash, if it is a closing tag.
    name: &'a str,
    attributes: &'a str,
}

/// Finds the elements that have one of some names. They do not nest.
fn elements<'a>(markup: &'a str, names: &[&str]) -> Result<Vec<Element<'a>>, String> {
    let is_named = |name: &str| names.iter().any(|wanted| wanted.eq_ignore_ascii_case(name));
    let unclosed = |line, tag: &Tag| {
        format!("line {line}: this <{0}> is never closed; add </{0}>", tag.name.to_lowercase())
    };
    let (mut elements, mut open) = (Vec::new(), None::<Tag>);
    let (mut line, mut counted_to) = (1, 0);
    for tag in tags(markup) {
        match &open {
            None if is_named(tag.name) => {
                line += markup[counted_to..tag.start].matches('\n').count();
                counted_to = tag.start;
                open = Some(tag);
            }
            Some(opening) if tag.name.eq_ignore_ascii_case(opening.name) => {
                return Err(unclosed(line, opening));
            }
            Some(opening)
                if tag.name.strip_prefix('/').is_some_and(|name| name.eq_ignore_ascii_case(opening.name)) =>
            {
                elements.push(Element {
                    line,
                    attributes: opening.attributes,
                    content: &markup[opening.end..tag.start],
                });
                open = None;
            }
            _ => {}
        }
    }
    open.map_or(Ok(elements), |opening| Err(unclosed(line, &opening)))
}

/// Lists the tags of a text: each `<` whose next bracket is a `>`.
fn tags(markup: &str) -> impl Iterator<Item = Tag<'_>> {
    markup.match_indices('<').filter_map(|(start, _)| {
        let rest = &markup[start + 1..];
        let inside = &rest[..rest.find(['<', '>']).filter(|&end| rest[end..].starts_with('>'))?];
        let (name, attributes) = inside.split_once(char::is_whitespace).unwrap_or((inside, ""));
        Some(Tag { start, end: start + inside.len() + 2, name, attributes })
    })
}

/// Returns the text between a field's tag and the next tag, unless it is blank, and all that follows that text.
fn field<'a>(content: &'a str, name: &str) -> Option<(&'a str, &'a str)> {
    let rest = &content[tags(content).find(|tag| tag.name.eq_ignore_ascii_case(name))?.end..];
    let (text, after) = rest.split_at(rest.find('<').unwrap_or(rest.len()));
    (!text.trim().is_empty()).then(|| (text.trim(), after))
}

/// Returns an attribute's value, without its quotes.
fn attribute<'a>(attributes: &'a str, name: &str) -> Option<&'a str> {
    let mut words = attributes
        .split(|letter: char| letter.is_whitespace() || "=\"'".contains(letter))
        .filter(|word| !word.is_empty());
    words.find(|word| word.eq_ignore_ascii_case(name)).and_then(|_| words.next())
}

fn plain_text(markup: &str) -> String {
    strip_tags(markup).trim().replace(['\n', '\r'], " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids_and_texts(entries: Result<Vec<MarkedUpText>, String>) -> Vec<String> {
        entries.unwrap().iter().map(|entry| format!("{} {}: {}", entry.line, entry.id, entry.text)).collect()
    }

    #[test]
    fn topics_of_every_era_give_their_id_and_query() {
        let markup = "<?xml version=\"1.0\"?>\n<topics task=\"a number\">\n\
            <top>\n<num> Number: 051\n<title> Topic: wing flutter\n<desc> Description: more\n</top>\n\
            <topic type='faceted' number=\"52\"><query>caf&#233;\nnoise</query><question>why?</question></topic>\n\
            <TOPIC id='53'><description>a long story</description></TOPIC>\n\
            <topic number=\"54\">A woman of 60</topic><topic><number>55</number><title>heat</title></topic></topics>";
        let expected = [
            "3 051: wing flutter",
            "8 52: café noise",
            "10 53: a long story",
            "11 54: A woman of 60",
            "11 55: heat",
        ];
        assert_eq!(ids_and_texts(topics(markup)), expected);
    }

    #[test]
    fn a_document_has_its_id_in_a_field_or_an_attribute() {
        let markup =
            "<DOC>\n<DOCNO> a1 </DOCNO>\n<TEXT>x < y</TEXT></DOC>\n<doc id=\"b2\" type=\"story\">news</doc>";
        assert_eq!(ids_and_texts(documents(markup)), ["1 a1: x < y", "4 b2: news"]);
    }

    #[test]
    fn broken_markup_is_refused_with_its_line() {
        assert!(
            documents("\n<DOC><DOCNO>a</DOCNO>\n<DOC>")
                .unwrap_err()
                .starts_with("line 2: this <doc> is never closed")
        );
        assert!(
            topics("\n\n<topic><query>a</query></topic>")
                .unwrap_err()
                .starts_with("line 3: the topic has no <num>")
        );
    }
}
