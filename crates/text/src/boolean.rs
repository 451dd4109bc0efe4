//! The Boolean model. NOT binds tightest, then AND, then OR; words side by side are joined by AND.

use crate::{Analyser, Index};

/// Brackets and NOTs may nest this deep.
const DEEPEST: usize = 100;

/// A query that breaks the grammar, shown with a mark under the place.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{problem}, at character {}\n  {query}\n  {:place$}^", place + 1, "")]
pub struct SyntaxError {
    query: String,
    /// In characters, from 0.
    pub place: usize,
    problem: &'static str,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Expression {
    Term(String),
    Not(Box<Expression>),
    All(Vec<Expression>),
    Any(Vec<Expression>),
}

impl Expression {
    /// None for a query of nothing but stop words. The index lacks those, so they set no condition.
    pub fn parse(query: &str, analyser: &Analyser) -> Result<Option<Self>, SyntaxError> {
        let mut parser = Parser { query, rest: query.trim_start(), analyser };
        let expression = parser.any(0)?;
        if parser.rest.is_empty() { Ok(expression) } else { Err(parser.error("this bracket closes nothing")) }
    }

    pub fn all_words(text: &str, analyser: &Analyser) -> Option<Self> {
        joined(analyser.terms(text).into_iter().map(Self::Term).collect(), Self::All)
    }

    /// Whether each of these documents satisfies it.
    pub fn holds(&self, index: &Index, documents: &[u32]) -> Vec<bool> {
        let combine = |parts: &[Self], start: bool, join: fn(bool, bool) -> bool| {
            parts.iter().fold(vec![start; documents.len()], |so_far, part| {
                so_far.into_iter().zip(part.holds(index, documents)).map(|(a, b)| join(a, b)).collect()
            })
        };
        match self {
            Self::Term(term) => {
                let having = index.find(term).map_or(&[][..], |term| &term.documents);
                documents.iter().map(|document| having.binary_search(document).is_ok()).collect()
            }
            Self::Not(inner) => inner.holds(index, documents).into_iter().map(|holds| !holds).collect(),
            Self::All(parts) => combine(parts, true, |a, b| a && b),
            Self::Any(parts) => combine(parts, false, |a, b| a || b),
        }
    }
}

fn joined(parts: Vec<Expression>, join: fn(Vec<Expression>) -> Expression) -> Option<Expression> {
    (!parts.is_empty()).then(|| join(parts))
}

struct Parser<'a> {
    query: &'a str,
    /// What is still to read. It starts with no space.
    rest: &'a str,
    analyser: &'a Analyser,
}

type Parsed = Result<Option<Expression>, SyntaxError>;

impl<'a> Parser<'a> {
    fn any(&mut self, depth: usize) -> Parsed {
        let mut parts = Vec::from_iter(self.all(depth)?);
        while self.take("OR") {
            parts.extend(self.all(depth)?);
        }
        Ok(joined(parts, Expression::Any))
    }

    fn all(&mut self, depth: usize) -> Parsed {
        let mut parts = Vec::from_iter(self.operand(depth)?);
        while self.take("AND") || !matches!(self.peek(), "" | "OR" | ")") {
            parts.extend(self.operand(depth)?);
        }
        Ok(joined(parts, Expression::All))
    }

    fn operand(&mut self, depth: usize) -> Parsed {
        if depth > DEEPEST {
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
            word => Ok(Expression::all_words(word, self.analyser)),
        }
    }

    /// The next bracket or word; empty at the end.
    fn peek(&self) -> &'a str {
        let end = self.rest.find(|next: char| next.is_whitespace() || next == '(' || next == ')');
        &self.rest[..end.map_or(self.rest.len(), |end| end.max(1))]
    }

    fn take(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        if is_next {
            self.rest = self.rest[token.len()..].trim_start();
        }
        is_next
    }

    fn error(&self, problem: &'static str) -> SyntaxError {
        let place = self.query[..self.query.len() - self.rest.len()].chars().count();
        SyntaxError { query: self.query.replace(char::is_control, " "), place, problem }
    }
}
