//! Taking the tags out of HTML, XML and SGML.

use std::borrow::Cow;

/// Removes the markup from a text.
///
/// Tags, comments, scripts and named entities become a space, and numbered entities their character.
/// A `<` that opens no tag, as in `x<y`, stays.
pub fn strip_tags(text: &str) -> Cow<'_, str> {
    if !text.contains('<') && !text.contains('&') {
        return text.into();
    }
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.find(['<', '&']) {
        plain.push_str(&rest[..start]);
        rest = &rest[start..];
        let markup = if rest.starts_with('<') { tag(rest).map(|length| (' ', length)) } else { entity(rest) };
        let (character, length) = markup.unwrap_or((rest.as_bytes()[0].into(), 1));
        plain.push(character);
        rest = &rest[length..];
    }
    (plain + rest).into()
}

/// Returns the length of the tag that starts `text`, with all that it hides.
fn tag(text: &str) -> Option<usize> {
    let through = |end: &str| {
        let is_end = |window: &[u8]| window.eq_ignore_ascii_case(end.as_bytes());
        text.as_bytes().windows(end.len()).position(is_end).map_or(text.len(), |start| start + end.len())
    };
    if text.starts_with("<!--") {
        return Some(through("-->"));
    }
    let inside = &text[1..=text[1..].find(['<', '>']).filter(|&end| text[1 + end..].starts_with('>'))?];
    let name = inside.split(char::is_whitespace).next()?;
    let is_named = name.trim_start_matches('/').starts_with(|first: char| first.is_ascii_alphabetic());
    let is_bare = inside.trim_end_matches(['/', ' ']).len() <= name.len();
    if !(name.starts_with(['!', '?']) || is_named && (is_bare || inside.contains('='))) {
        return None;
    }
    let hides = ["script", "style"].iter().any(|hiding| name.eq_ignore_ascii_case(hiding));
    Some(if hides && !inside.ends_with('/') { through(&format!("</{name}>")) } else { inside.len() + 2 })
}

/// Returns the character that the entity at the start of `text` stands for, and the entity's length.
fn entity(text: &str) -> Option<(char, usize)> {
    const MAX_LENGTH: usize = 10;
    let name = &text[1..text.bytes().take(MAX_LENGTH).position(|byte| byte == b';')?];
    let character = match name.strip_prefix('#') {
        Some(number) => {
            let (digits, radix) = number.strip_prefix(['x', 'X']).map_or((number, 10), |digits| (digits, 16));
            char::from_u32(u32::from_str_radix(digits, radix).ok()?)?
        }
        None => name.bytes().all(|byte| byte.is_ascii_alphanumeric()).then_some(' ')?,
    };
    Some((character, name.len() + 2))
}
