//! What a column's name suggests. Values have the last word; a name decides how much they must show.

/// Words that mark a key, whatever it is the key of.
const KEYS: &str = "id ids uid uuid guid identifier idx accession barcode serial rowid rownames rowname";
/// Words that mark a key only after a subject or a record: "patient number", but not "number of visits".
const KEY_ENDINGS: &str = "no nr num number name code key index ref";
const RECORDS: &str = "row record sample case obs observation entry instance specimen file image unnamed";
const SUBJECTS: &str = "subject subj sub sbj patient participant ppt person individual respondent \
    volunteer user speaker donor student customer client animal mouse rat pid sid mrn usubjid subjid qid";
/// Subjects only beside a key, since alone they often count, classify or measure.
const KEYED_SUBJECTS: &str =
    "pat pt family household child infant mother employee member player writer query";
const CATEGORIES: &str = "country nation state region province county district city town zip zipcode postcode \
    postal site centre center hospital clinic ward department school store branch type category class group \
    diagnosis icd drug occupation job industry language species breed brand make model product condition";
const MEASURES: &str = "age year month week day hour minute second time date duration visit trial step count \
    total amount price cost income salary revenue balance weight height length width area volume size score \
    rank rate level dose population";
const NOTES: &str = "comment comments note notes remark remarks description text";

/// What a column's name suggests that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// `patient_id`.
    SubjectKey,
    /// `subject`, which in a school's table may be mathematics.
    Subject,
    /// `id`, `record_no`, `name`.
    RecordKey,
    /// `PassengerId`, `session_id`: the key of something else.
    OtherKey,
    /// `site_id`, `hospital number`.
    CategoryKey,
    /// `country`.
    Category,
    /// `age`, `total_cost`.
    Measure,
    Notes,
    /// `a`, `V3`, `7`.
    Anonymous,
    Unknown,
}

impl Hint {
    /// Reads a name by its words.
    pub fn of(name: &str) -> Self {
        let words = words(name);
        let has = |list: &str| words.iter().any(|word| is_in(word, list));
        let has_only = |lists: &[&str]| words.iter().all(|word| lists.iter().any(|list| is_in(word, list)));
        let ends_like_key = words.last().is_some_and(|word| is_in(word, KEY_ENDINGS));
        if words.is_empty() {
            Self::Anonymous
        } else if has(KEYS) && (has(SUBJECTS) || has(KEYED_SUBJECTS))
            || ends_like_key && has(SUBJECTS) && has_only(&[SUBJECTS, KEY_ENDINGS])
        {
            Self::SubjectKey
        } else if has_only(&[SUBJECTS]) {
            Self::Subject
        } else if has_only(&[KEYS, RECORDS, KEY_ENDINGS]) && !has_only(&["no num number code"]) {
            Self::RecordKey
        } else if has(CATEGORIES) && (has(KEYS) || has("no nr number")) {
            Self::CategoryKey
        } else if has(CATEGORIES) {
            Self::Category
        } else if has(KEYS) {
            Self::OtherKey
        } else if has(MEASURES) {
            Self::Measure
        } else if has(NOTES) {
            Self::Notes
        } else if words.len() == 1 && (words[0].len() == 1 || is_in(&words[0], "col column var field")) {
            Self::Anonymous
        } else {
            Self::Unknown
        }
    }

    /// Whether the column names subjects, records or other things.
    pub fn is_key(self) -> bool {
        matches!(self, Self::SubjectKey | Self::Subject | Self::RecordKey | Self::OtherKey)
    }
}

fn is_in(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// A name's words in lower case, without digits: `PatientID2`, `patient id` and `patientid` are the same.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for letter in name.replace('#', " number ").chars() {
        if previous.is_lowercase() && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
        previous = letter;
    }
    let mut words = Vec::new();
    for word in spaced.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty()) {
        let is_known = |stem: &&str| [SUBJECTS, KEYED_SUBJECTS, RECORDS].iter().any(|list| is_in(stem, list));
        match word.strip_suffix("id").filter(is_known) {
            Some(stem) => words.extend([stem.into(), "id".into()]),
            None => words.push(word.into()),
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::Hint::{self, *};

    #[test]
    fn a_name_is_read_by_its_words_and_not_its_letters() {
        let cases: [(Hint, &[&str]); 9] = [
            (
                SubjectKey,
                &["patient_id", "PatientID", "patientid", "Participant No.", "subject#", "family_id"],
            ),
            (Subject, &["subject", "MRN"]),
            (RecordKey, &["id", "Unnamed: 0", "Sample Number", "name", "row"]),
            (OtherKey, &["PassengerId", "session_id"]),
            (CategoryKey, &["site_id", "Hospital Number"]),
            (Category, &["native-country", "zip code", "patient_group"]),
            (Measure, &["patient_age", "credit_amount"]),
            (Anonymous, &["a", "V12", "3"]),
            (
                Unknown,
                &[
                    "acid",
                    "PT",
                    "lipid",
                    "num",
                    "number of children",
                    "family",
                    "humidity",
                    "body mass index",
                ],
            ),
        ];
        for (hint, names) in cases {
            names.iter().for_each(|name| assert_eq!(Hint::of(name), hint, "{name}"));
        }
    }
}
