//! The Boolean model. NOT binds tightest, then AND, then OR; words side by side are joined by AND.

use crate::analyser::Analyser;
use crate::index::Index;

/// Brackets and NOTs may nest this deep.
const MAX_DEPTH: usize = 100;
/// An error shows this many characters of the query on each side of the fault.
const CHARACTERS_SHOWN: usize = 40;

/// A query that breaks the grammar. It is shown with a mark under the fault.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{problem}, at character {}\n  {before}{after}\n  {}^", position + 1, " ".repeat(before.chars().count()))]
pub struct SyntaxError {
    /// Where the fault is, in characters from 0.
    pub position: usize,
    problem: &'static str,
    /// The query just before the fault.
    before: String,
    /// The query from the fault on.
    after: String,
}

/// A parsed query.
pub(crate) enum Expression<'a> {
    /// The documents that have a term, ascending.
    Term(&'a [u32]),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl<'a> Expression<'a> {
    /// Parses a query. One of nothing but stop words gives `None`: the index lacks those, so they set no condition.
    pub fn parse(query: &str, index: &'a Index, analyser: &'a Analyser) -> Parsed<'a> {
        let mut parser = Parser { query, rest: query.trim_start(), index, analyser };
        let expression = parser.any(0)?;
        if parser.rest.is_empty() { Ok(expression) } else { Err(parser.error("this bracket closes nothing")) }
    }

    /// Requires every word of a text, whatever brackets and operators it has.
    pub fn all_words(text: &str, index: &'a Index, analyser: &Analyser) -> Option<Self> {
        let term = |term: &String| Self::Term(index.find(term).map_or(&[], |term| &term.documents));
        Self::joined(analyser.terms(text).iter().map(term).collect(), Self::All)
    }

    /// Whether a document satisfies the query.
    pub fn holds(&self, document: u32) -> bool {
        match self {
            Self::Term(documents) => documents.binary_search(&document).is_ok(),
            Self::Not(inner) => !inner.holds(document),
            Self::All(parts) => parts.iter().all(|part| part.holds(document)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(document)),
        }
    }

    fn joined(parts: Vec<Self>, join: fn(Vec<Self>) -> Self) -> Option<Self> {
        (!parts.is_empty()).then(|| join(parts))
    }
}

struct Parser<'a, 'q> {
    query: &'q str,
    /// What is still to read. It starts with no space.
    rest: &'q str,
    index: &'a Index,
    analyser: &'a Analyser,
}

type Parsed<'a> = Result<Option<Expression<'a>>, SyntaxError>;

impl<'a, 'q> Parser<'a, 'q> {
    fn any(&mut self, depth: usize) -> Parsed<'a> {
        let mut parts = Vec::from_iter(self.all(depth)?);
        while self.take("OR") {
            parts.extend(self.all(depth)?);
        }
        Ok(Expression::joined(parts, Expression::Any))
    }

    fn all(&mut self, depth: usize) -> Parsed<'a> {
        let mut parts = Vec::from_iter(self.operand(depth)?);
        while self.take("AND") || !matches!(self.peek(), "" | "OR" | ")") {
            parts.extend(self.operand(depth)?);
        }
        Ok(Expression::joined(parts, Expression::All))
    }

    fn operand(&mut self, depth: usize) -> Parsed<'a> {
        if depth > MAX_DEPTH {
            return Err(self.error("the query is nested too deeply"));
        }
        let (token, unclosed) = (self.peek(), self.rest);
        if matches!(token, "" | "AND" | "OR" | ")") {
            return Err(self.error("a word or an opening bracket is missing"));
        }
        self.take(token);
        match token {
            "NOT" => Ok(self.operand(depth + 1)?.map(|inner| Expression::Not(inner.into()))),
            "(" => {
                let inner = self.any(depth + 1)?;
                if self.take(")") {
                    return Ok(inner);
                }
                self.rest = unclosed;
                Err(self.error("this bracket is never closed"))
            }
            word => Ok(Expression::all_words(word, self.index, self.analyser)),
        }
    }

    /// Returns the next bracket or word, which is empty at the end.
    fn peek(&self) -> &'q str {
        let end = self.rest.find(|next: char| next.is_whitespace() || next == '(' || next == ')');
        &self.rest[..end.map_or(self.rest.len(), |end| end.max(1))]
    }

    /// Moves past a token if it comes next, and returns whether it did.
    fn take(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        if is_next {
            self.rest = self.rest[token.len()..].trim_start();
        }
        is_next
    }

    /// Makes an error that points at what is still to read.
    fn error(&self, problem: &'static str) -> SyntaxError {
        let position = self.query[..self.query.len() - self.rest.len()].chars().count();
        let start = position.saturating_sub(CHARACTERS_SHOWN);
        let mut shown =
            self.query.chars().skip(start).map(|letter| if letter.is_control() { ' ' } else { letter });
        let mut before: String = shown.by_ref().take(position - start).collect();
        let mut after: String = shown.by_ref().take(CHARACTERS_SHOWN).collect();
        if start > 0 {
            before.insert(0, '…');
        }
        after.extend(shown.next().map(|_| '…'));
        SyntaxError { position, problem, before, after }
    }
}
