//! What the wording of a text column shows: prose, names and addresses, or codes.

use frame::Hint;

use crate::audit::thresholds::{
    MAX_NAME_WORDS, MAX_PREFIXES, MIN_FUNCTION_WORDS, MIN_HASH_LENGTH, MIN_PROSE_WORDS, NEARLY_ALL,
    SPARSE_LEVEL_ROWS,
};
use crate::levels::share;

/// Common words of English, German, French and Spanish sentences. Those that are common in names and addresses too,
/// such as "of", "de" and "la", are left out.
const FUNCTION_WORDS: &str = "the and to is was are were be been has have had it this that with for in on at \
    not no but or as by from my we you he she they i very after und ist nicht mit das ein eine ich sehr auf für \
    et est pas une avec pour que je très dans es con por una muy para";
/// Words that show an address in any letter case.
const STREET_WORDS: &str = "street st road rd avenue ave lane ln drive boulevard blvd way apt suite flat";

/// How the cells of a text column read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wording {
    /// A few words at most.
    Short,
    /// Sentences, or lists of ordinary words.
    Prose,
    /// Several words that name a person, a place or a thing.
    LongNames,
}

/// Judges a sample of a column's cells.
pub fn wording(texts: &[&str], hint: Hint) -> Wording {
    let words: Vec<&str> = texts.iter().flat_map(|text| text.split_whitespace()).collect();
    // Chinese and Japanese have no spaces, and about two characters to a word.
    let is_unspaced = |letter: &char| ('\u{3040}'..='\u{9fff}').contains(letter);
    let unspaced_words = texts.iter().flat_map(|text| text.chars()).filter(is_unspaced).count() / 2;
    let length = share(words.len() + unspaced_words, texts.len());
    // A column that is named as notes needs a word less.
    if length < MIN_PROSE_WORDS - f64::from(hint == Hint::Notes) {
        return Wording::Short;
    }
    if hint == Hint::Notes || length > MAX_NAME_WORDS && hint != Hint::Contact {
        return Wording::Prose;
    }
    let count_in = |list: &str| {
        let bare = |word: &&str| word.trim_matches(|letter: char| !letter.is_alphabetic()).to_lowercase();
        words.iter().map(bare).filter(|word| list.split_whitespace().any(|listed| listed == word)).count()
    };
    let is_proper =
        |word: &&&str| word.contains(|letter: char| letter.is_uppercase() || letter.is_ascii_digit());
    let is_named = hint == Hint::Contact || hint.is_key() || 2 * count_in(STREET_WORDS) > texts.len();
    let is_mostly_proper = 2 * words.iter().filter(is_proper).count() > words.len();
    let has_sentences = share(count_in(FUNCTION_WORDS), words.len()) >= MIN_FUNCTION_WORDS;
    if is_named || is_mostly_proper && !has_sentences { Wording::LongNames } else { Wording::Prose }
}

/// For levels that differ only in their digits, as `S001` and `S002` do, returns the letters that they share. For
/// hashes, which have one length and digits among their letters, it returns no letters.
pub fn code_prefix(texts: &[&str]) -> Option<String> {
    let numbered = texts.iter().filter(|text| text.contains(|letter: char| letter.is_ascii_digit())).count();
    let is_hash =
        |text: &&str| text.len() == texts[0].len() && text.len() >= MIN_HASH_LENGTH && !text.contains(' ');
    let mut prefixes: Vec<_> =
        texts.iter().map(|text| text.replace(|letter: char| letter.is_ascii_digit(), "")).collect();
    prefixes.sort();
    prefixes.dedup();
    let max_prefixes = (texts.len() / SPARSE_LEVEL_ROWS).clamp(1, MAX_PREFIXES);
    if share(numbered, texts.len()) >= NEARLY_ALL && prefixes.len() <= max_prefixes {
        return Some(prefixes.swap_remove(0));
    }
    (2 * numbered > texts.len() && texts.iter().all(is_hash)).then(String::new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_is_told_from_names_and_addresses_in_any_letter_case() {
        let cases = [
            ("came in with a cough again", Wording::Prose),
            ("PAIN IN THE LEFT KNEE AFTER A FALL", Wording::Prose),
            ("fever cough headache nausea rash", Wording::Prose),
            ("患者は昨日から咳と発熱がある", Wording::Prose),
            ("Okafor, Mrs. Ada Maria (Ada Lind)", Wording::LongNames),
            ("12 Mill Close, Upper Norton, NT4 7QX", Wording::LongNames),
            ("12 mill road, upper norton", Wording::LongNames),
            ("type 2 diabetes", Wording::Short),
        ];
        for (text, expected) in cases {
            assert_eq!(wording(&[text], Hint::Unknown), expected, "{text}");
        }
    }
}
