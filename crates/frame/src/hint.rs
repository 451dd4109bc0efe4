//! What a column's name suggests. Values have the last word; a name decides how much they must show.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// What a column seems to be, going by its name alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// `patient_id`, `family_id`.
    SubjectKey,
    /// `participant`, or `subject`, which in a school's table may be mathematics.
    Subject,
    /// `family`, which may name a household, count its members, or classify a plant.
    Household,
    /// `id`, `record_no`, `name`.
    RecordKey,
    /// `PassengerId`, `session_id`: the key of something else.
    OtherKey,
    /// `hospital`, `site_id`, `product_id`: a place or a thing that many rows share.
    Site,
    /// `batch`, `plate_id`: rows that were measured together.
    Batch,
    /// `zip`, `drg`, `diagnosis_code`: a category, even where it is written as a number.
    Code,
    /// `country`, `blood_type`.
    Category,
    /// `timestamp`, `day`.
    Time,
    /// `dob`, `date_of_birth`.
    Birth,
    /// `age`, `total_cost`.
    Measurement,
    /// `comments`.
    Notes,
    /// `address`, `first_name`.
    Contact,
    /// `a`, `V3`, `7`.
    Anonymous,
    /// Any other name.
    Unknown,
}

/// What one word of a name stands for.
#[derive(Clone, Copy, PartialEq)]
enum Word {
    /// It marks a key, whatever it is the key of.
    Key,
    /// It marks a key only at the end of a name: "patient number", but not "number of visits".
    KeyEnding,
    /// It leaves the meaning as it is: a study participant is a participant.
    Qualifier,
    Record,
    Subject,
    /// It names a subject only beside a key, since alone it often counts, classifies or measures.
    KeyedSubject,
    Household,
    Site,
    Batch,
    Code,
    Category,
    Time,
    Birth,
    Measurement,
    Notes,
    Contact,
    Other,
}

const VOCABULARY: [(Word, &str); 16] = [
    (Word::Key, "id ids uid uuid guid identifier idx accession barcode serial rowid rownames rowname"),
    (Word::KeyEnding, "no nr num number name code key index ref initials pseudonym alias hash"),
    (Word::Qualifier, "study test anon anonymous unique hashed sequencing processing assay"),
    (Word::Record, "row record sample case obs observation entry instance specimen file image unnamed"),
    (
        Word::Subject,
        "subject subj sub sbj patient participant ppt person individual respondent volunteer user speaker \
         donor student customer client animal mouse rat pid sid mrn usubjid subjid qid interviewee wearer \
         proband teilnehmer versuchsperson vp vpn paciente participante sujeto sujet soggetto paziente",
    ),
    (Word::KeyedSubject, "pat pt child infant mother employee member player writer query driver athlete"),
    (Word::Household, "family fam household hh litter sibship pedigree twin couple dyad pair cage"),
    (Word::Site, "site centre center hospital clinic ward school classroom store branch village farm lab"),
    (Word::Batch, "batch plate run lot chip lane flowcell scanner slide"),
    (Word::Code, "zip zipcode postcode postal plz icd drg cpt fips naics region province county district"),
    (
        Word::Category,
        "country nation state city town department type category class group diagnosis drug occupation job \
         industry language species breed brand make model product condition",
    ),
    (Word::Time, "time timestamp datetime date year month week day hour minute second step epoch frame tick"),
    (Word::Birth, "birth dob born birthday birthdate"),
    (
        Word::Measurement,
        "age duration visit trial count total amount price cost income salary revenue balance weight height \
         length width area volume size score rank rate level dose population pressure temperature",
    ),
    (Word::Notes, "comment comments note notes remark remarks description text review"),
    (Word::Contact, "address street surname forename firstname lastname fullname email url"),
];

static MEANINGS: LazyLock<FxHashMap<&str, Word>> = LazyLock::new(|| {
    VOCABULARY.iter().flat_map(|&(meaning, list)| list.split(' ').map(move |word| (word, meaning))).collect()
});

impl Hint {
    /// Reads a column's name.
    pub fn of(name: &str) -> Self {
        let words = words(name);
        let meanings: Vec<Word> = words.iter().map(|word| meaning(word)).collect();
        let has = |wanted: Word| meanings.contains(&wanted);
        let says = |wanted: &str| words.iter().any(|word| word == wanted);
        let ends_like_key = meanings.last() == Some(&Word::KeyEnding);
        // Whether the name is such a word, alone or as a key: `batch`, `batch_id`, `Batch No.`.
        let names = |wanted: Word| {
            let is_allowed =
                |word: &Word| [wanted, Word::Key, Word::KeyEnding, Word::Qualifier].contains(word);
            has(wanted) && meanings.iter().all(is_allowed) && (ends_like_key || !has(Word::KeyEnding))
        };
        let is_bare_number =
            words.iter().all(|word| ["no", "num", "number", "code"].contains(&word.as_str()));
        let is_measured = has(Word::Measurement) || has(Word::Time);

        if words.is_empty() {
            Self::Anonymous
        } else if has(Word::Key) && [Word::Subject, Word::KeyedSubject, Word::Household].into_iter().any(has)
        {
            Self::SubjectKey
        } else if names(Word::Subject) {
            if ends_like_key { Self::SubjectKey } else { Self::Subject }
        } else if names(Word::Household) {
            Self::Household
        } else if names(Word::Batch) || says("batch") && !is_measured {
            Self::Batch
        } else if !is_bare_number
            && meanings.iter().all(|word| [Word::Key, Word::KeyEnding, Word::Record].contains(word))
        {
            Self::RecordKey
        } else if names(Word::Site) || has(Word::Key) && (has(Word::Site) || has(Word::Category)) {
            Self::Site
        } else if names(Word::Code) || ends_like_key && says("code") && !says("of") && !is_bare_number {
            Self::Code
        } else if has(Word::Category) || has(Word::Site) || has(Word::Code) {
            Self::Category
        } else if has(Word::Birth) && !has(Word::Measurement) {
            Self::Birth
        } else if has(Word::Key) {
            Self::OtherKey
        } else if names(Word::Time) || name.eq_ignore_ascii_case("t") {
            Self::Time
        } else if is_measured {
            Self::Measurement
        } else if has(Word::Notes) {
            Self::Notes
        } else if has(Word::Contact) || says("name") {
            Self::Contact
        } else if words.len() == 1
            && (words[0].len() == 1 || ["col", "column", "var", "field"].into_iter().any(says))
        {
            Self::Anonymous
        } else {
            Self::Unknown
        }
    }

    /// Whether the name says that the column's values name subjects or rows.
    pub fn is_key(self) -> bool {
        matches!(self, Self::SubjectKey | Self::Subject | Self::RecordKey | Self::OtherKey)
    }
}

fn meaning(word: &str) -> Word {
    MEANINGS.get(word).copied().unwrap_or(Word::Other)
}

/// Splits a name into words in lower case, without digits: `PatientID2`, `patient id` and `patientid` are the same.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for letter in name.replace('#', " number ").chars() {
        if previous.is_lowercase() && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
        previous = letter;
    }
    let takes_id = |stem: &&str| {
        use Word::{Batch, Household, KeyedSubject, Record, Site, Subject};
        matches!(meaning(stem), Subject | KeyedSubject | Household | Record | Site | Batch)
    };
    let mut words = Vec::new();
    for word in spaced.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty()) {
        match word.strip_suffix("id").filter(takes_id) {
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
        let cases: [(Hint, &[&str]); 15] = [
            (
                SubjectKey,
                &["patient_id", "PatientID", "patientid", "Participant No.", "subject#", "family_id"],
            ),
            (Subject, &["subject", "MRN", "study participant"]),
            (Household, &["family", "Litter"]),
            (RecordKey, &["id", "Unnamed: 0", "Sample Number", "name", "row"]),
            (OtherKey, &["PassengerId", "session_id"]),
            (Site, &["site_id", "Hospital Number", "centre"]),
            (Batch, &["batch", "plate_id", "rna_batch", "Sequencing run"]),
            (Code, &["zip code", "ICD10", "diagnosis_code"]),
            (Category, &["native-country", "patient_group", "hospital_days"]),
            (Time, &["timestamp", "Day", "t"]),
            (Birth, &["DOB", "date of birth"]),
            (Measurement, &["patient_age", "credit_amount", "batch_size", "LotArea", "Blood Pressure"]),
            (Contact, &["home address", "first_name"]),
            (Anonymous, &["a", "V12", "3"]),
            (Unknown, &["acid", "PT", "num", "number of children", "lines_of_code", "body mass index"]),
        ];
        for (hint, names) in cases {
            names.iter().for_each(|name| assert_eq!(Hint::of(name), hint, "{name}"));
        }
    }
}
