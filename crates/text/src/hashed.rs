//! The terms of a table's free text, as numbers that need no vocabulary.

use crate::analyser::each_word;

/// The start and the multiplier of the FNV-1a hash. Saved models hold its values, so it never changes.
const FNV_OFFSET: u64 = 0xcbf2_9ce4_8422_2325;
const FNV_PRIME: u64 = 0x0100_0000_01b3;

/// Hashes each word of a text and each pair of adjacent words, and sorts the hashes. No word is left out or stemmed:
/// the language is unknown, and "not good" must differ from "good".
pub fn hashed_terms(text: &str) -> Vec<u64> {
    let (mut terms, mut previous) = (Vec::new(), None);
    each_word(text, |word| {
        let own = extend_hash(FNV_OFFSET, word);
        terms.push(own);
        terms.extend(previous.replace(own).map(|previous| extend_hash(extend_hash(previous, " "), word)));
    });
    terms.sort_unstable();
    terms
}

fn extend_hash(hash: u64, text: &str) -> u64 {
    text.bytes().fold(hash, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_is_fnv_and_only_the_words_and_their_order_count() {
        // From the test vectors of FNV-1a.
        assert_eq!(hashed_terms("foobar"), [0x8594_4171_f739_67e8]);
        assert_eq!(hashed_terms("<b>Not</b>  GOOD!"), hashed_terms("not good"));
        assert_ne!(hashed_terms("good not"), hashed_terms("not good"));
    }
}
