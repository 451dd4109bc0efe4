//! Splitting a line of ARFF into its values.

use std::borrow::Cow;

use crate::Result;

const UNCLOSED: &str = "a quote is never closed; close or remove it";

/// A value, a name or an index.
pub struct Token<'a> {
    /// Without its quotes and escapes.
    pub text: Cow<'a, str>,
    pub is_quoted: bool,
}

impl Token<'_> {
    /// Whether it stands for a missing value. In quotes, `?` is a value like any other.
    pub fn is_missing(&self) -> bool {
        self.text.is_empty() || (self.text == "?" && !self.is_quoted)
    }
}

/// What stands between values.
#[derive(Clone, Copy, PartialEq)]
pub enum Delimiter {
    /// One comma. A value may then have spaces without being quoted, and may be empty.
    Comma,
    /// Any run of commas, spaces and tabs, as in Weka.
    CommaOrSpace,
}

/// Splits a text into tokens, up to any comment.
pub fn split(text: &str, delimiter: Delimiter) -> Result<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    let mut rest = text;
    loop {
        rest = match delimiter {
            Delimiter::Comma => rest.trim_start(),
            Delimiter::CommaOrSpace => {
                rest.trim_start_matches(|letter: char| letter == ',' || letter.is_whitespace())
            }
        };
        if delimiter == Delimiter::CommaOrSpace && (rest.is_empty() || rest.starts_with('%')) {
            return Ok(tokens);
        }
        let (token, after) = first(rest, delimiter)?;
        tokens.push(token);
        rest = after;
        if delimiter == Delimiter::Comma {
            rest = rest.trim_start();
            if rest.is_empty() || rest.starts_with('%') {
                return Ok(tokens);
            }
            rest = rest.strip_prefix(',').unwrap_or(rest);
        }
    }
}

/// Returns the token that a text starts with, and the text that follows it.
pub fn first(text: &str, delimiter: Delimiter) -> Result<(Token<'_>, &str)> {
    if let Some(quote) = text.chars().next().filter(|first| matches!(first, '"' | '\'')) {
        return quoted(&text[1..], quote);
    }
    let bytes = text.as_bytes();
    let is_space = |index: usize| bytes.get(index).is_some_and(u8::is_ascii_whitespace);
    let is_end = |index: usize| match bytes[index] {
        b',' => true,
        b' ' | b'\t' => delimiter == Delimiter::CommaOrSpace,
        // Weka takes any `%` for a comment, but other writers leave a level such as `50%` unquoted.
        b'%' => {
            index == 0 || is_space(index - 1) || (is_space(index + 1) && !bytes[index - 1].is_ascii_digit())
        }
        _ => false,
    };
    let (token, rest) = text.split_at((0..bytes.len()).find(|&index| is_end(index)).unwrap_or(bytes.len()));
    Ok((Token { text: token.trim_end().into(), is_quoted: false }, rest))
}

/// Reads from just after an opening quote. A backslash escapes the next character.
fn quoted(text: &str, quote: char) -> Result<(Token<'_>, &str)> {
    let mut unescaped = String::new();
    let mut rest = text;
    loop {
        let (before, from_mark) = rest.split_at(rest.find([quote, '\\']).ok_or(UNCLOSED)?);
        if let Some(after) = from_mark.strip_prefix(quote) {
            let text = if unescaped.is_empty() { before.into() } else { (unescaped + before).into() };
            return Ok((Token { text, is_quoted: true }, after));
        }
        let mut after = from_mark[1..].chars();
        unescaped.push_str(before);
        unescaped.push(match after.next().ok_or(UNCLOSED)? {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            other => other,
        });
        rest = after.as_str();
    }
}

/// Splits the text after an opening brace into what the braces enclose and what follows them.
pub fn split_at_closing_brace(text: &str) -> Option<(&str, &str)> {
    let mut rest = text;
    loop {
        let mark = rest.find(['}', '"', '\''])?;
        let offset = text.len() - rest.len() + mark;
        let starts_token =
            text[..offset].chars().next_back().is_none_or(|before| before == ',' || before.is_whitespace());
        rest = match rest.as_bytes()[mark] {
            b'}' => return Some((&text[..offset], &rest[mark + 1..])),
            quote if starts_token => quoted(&rest[mark + 1..], quote.into()).ok()?.1,
            _ => &rest[mark + 1..],
        };
    }
}
