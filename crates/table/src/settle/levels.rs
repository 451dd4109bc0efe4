//! A column of words as text: which spellings are missing, and which are the same level.

use std::cmp::Reverse;

use frame::{MISSING, Values};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::Settler;
use crate::cells::Words;
use crate::number;
use crate::read::Wanted;
use frame::names::fold;

/// A spelling is a stray if another of the same word is this many times as common, or it alone occurs once.
const STRAY_RATIO: usize = 5;

impl Settler<'_> {
    pub(super) fn levels(&mut self, words: Words) -> Values {
        let known = match self.wanted {
            Wanted::Like(column) => match &column.values {
                Values::Text { levels, .. } => Some(levels),
                _ => None,
            },
            _ => None,
        };
        let words = match known {
            // Nothing is known of an identifier, which must come back as it was written.
            Some(levels) if levels.is_empty() => words,
            Some(levels) => self.match_levels(words, levels),
            None => {
                let words = self.blank_missing(words);
                self.join_strays(words)
            }
        };
        words.into_text()
    }

    /// Blanks the missing tokens, and composes accents, which macOS stores as separate characters.
    fn blank_missing(&mut self, words: Words) -> Words {
        let missing = &self.request.missing;
        let is_code =
            |spelling: &String| spelling.len() == 2 && spelling.bytes().all(|byte| byte.is_ascii_uppercase());
        let is_na_a_code = !missing.is_given()
            && words.spellings.contains("NA")
            && words.spellings.len() > 3
            && words.spellings.iter().all(is_code);
        if is_na_a_code {
            self.note("has two-letter codes, so `NA` is read as one of them; --missing NA says otherwise");
        }
        respell(words, |_, spelling| match spelling {
            _ if missing.among_words(&spelling) && !is_na_a_code => None,
            _ if spelling.is_ascii() || is_nfc(&spelling) => Some(spelling),
            _ => Some(spelling.nfc().collect()),
        })
    }

    fn join_strays(&mut self, words: Words) -> Words {
        let counts = words.counts();
        if counts.iter().all(|&count| count == 1) {
            return words;
        }
        let mut alike = IndexMap::<String, Vec<usize>, FxBuildHasher>::default();
        for (index, spelling) in words.spellings.iter().enumerate() {
            alike.entry(fold(spelling)).or_default().push(index);
        }
        let mut joined = FxHashMap::default();
        let (mut strays, mut apart) = (Vec::new(), Vec::new());
        for (word, group) in alike.iter().filter(|(_, group)| group.len() > 1) {
            // Each program has its own spelling of these two.
            let is_boolean = word == "true" || word == "false";
            let main = *group.iter().min_by_key(|&&index| Reverse(counts[index])).expect("it is not empty");
            for &index in group.iter().filter(|&&index| index != main && counts[main] > 1) {
                if is_boolean || counts[index] == 1 || STRAY_RATIO * counts[index] <= counts[main] {
                    joined.insert(index, words.spellings[main].clone());
                    strays.push(index);
                } else {
                    apart.push((main, index));
                }
            }
        }
        if let Some(first) = strays.first() {
            self.note(&format!("has {}, which is read as `{}`", self.cite(&words, &strays), joined[first]));
        }
        if let Some(&(a, b)) = apart.first() {
            let [a, b] = [a, b].map(|index| format!("`{}` ({} rows)", words.spellings[index], counts[index]));
            self.note(&format!(
                "has both {a} and {b}, which stay apart; if they are the same, spell them alike"
            ));
        }
        respell(words, |index, spelling| joined.remove(&index).or(Some(spelling)))
    }

    /// Gives each spelling the form that it has among the known levels, if it is one of them.
    fn match_levels(&self, words: Words, known: &[String]) -> Words {
        // A spreadsheet turns `007` into `7`, and a data frame turns `7` into `7.0`.
        let key = |word: &str| match word.parse::<f64>() {
            Ok(x) if x.abs() < number::LARGEST_EXACT as f64 => frame::spell::number(x),
            _ => fold(word),
        };
        let exact: IndexSet<&str, FxBuildHasher> = known.iter().map(String::as_str).collect();
        let mut alike = FxHashMap::default();
        for level in known {
            alike.entry(key(level)).and_modify(|only| *only = None).or_insert(Some(level));
        }
        respell(words, |_, spelling| match spelling {
            _ if exact.contains(spelling.as_str()) => Some(spelling),
            _ if self.request.missing.among_words(&spelling) => None,
            _ => alike.get(&key(&spelling)).copied().flatten().cloned().or(Some(spelling)),
        })
    }
}

/// Replaces each spelling, given with its index. Those that become equal merge; none means missing.
fn respell(words: Words, mut change: impl FnMut(usize, String) -> Option<String>) -> Words {
    let Words { spellings: old, mut codes } = words;
    let mut spellings = IndexSet::with_capacity_and_hasher(old.len(), FxBuildHasher);
    let recode = |(index, spelling)| {
        change(index, spelling).map_or(MISSING, |new| spellings.insert_full(new).0 as u32)
    };
    let recoded: Vec<u32> = old.into_iter().enumerate().map(recode).collect();
    codes.iter_mut().filter(|code| **code != MISSING).for_each(|code| *code = recoded[*code as usize]);
    Words { spellings, codes }
}
