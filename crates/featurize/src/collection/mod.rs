//! A collection as a task. Its rows are pairs of a query and a candidate, its classes are relevant and
//! irrelevant, and each query is a group.

mod candidates;
mod census;
mod splits;

use crate::Run;
use artifact::Output;
use artifact::records::{ColumnKind, ColumnRole, JudgedQuery, Judgement, Query, Role, Task};
use candidates::Rows;
use error::Result;
use frame::{Column, Table, Values};
use pipeline::{Candidate, CollectionSource};
use rand::seq::IndexedRandom;
use rustc_hash::FxHashMap;
use seed::Seed;

use crate::findings::{Findings, counted};
use crate::{Featurized, features};

/// Each judged query's grades, by document.
type Grades<'a> = FxHashMap<&'a str, FxHashMap<&'a str, usize>>;

pub(crate) fn featurize(run: &Run, output: &Output, source: &CollectionSource) -> Result<Featurized> {
    let (name, seed) = (source.name(), run.seed().child("featurize"));
    let mut findings = Findings::new(&name);
    let judgements: Vec<Judgement> = run.read_of(&name)?;
    let mut grades = Grades::default();
    for one in &judgements {
        grades.entry(&one.query).or_default().insert(&one.document, one.grade);
    }
    let queries = census::judged_queries(run.read_of(&name)?, &judgements, &grades, &mut findings)?;
    let rows = match source.has_text() {
        true => candidates::retrieve(run, output, source, &queries, &judgements, &mut findings)?,
        false => candidates::given(run, &name)?,
    };
    let labels = labels(&rows, &queries, &grades);
    census::of_candidates(&rows, &labels, &queries, &grades, &mut findings)?;
    let sampled = sample(&rows, &labels, source.negatives, seed.child("negatives"), &mut findings);

    let design = splits::QuerySplitter::new(&run.settings.splits, &rows, &labels, &sampled, seed);
    let judged = queries.iter().zip(&rows.of_query).zip(design.folds_of_queries());
    let record = |((query, rows), fold): ((&Query, &Vec<u32>), _)| JudgedQuery {
        query: query.query.clone(),
        candidates: rows.len(),
        fold,
    };
    output.write_of(&name, &judged.map(record).collect::<Vec<_>>())?;
    let (splits, columns) = (design.splits(&name), roles(&name, &rows));
    let task = Task {
        target: Candidate::TARGET.into(),
        classes: Candidate::CLASSES.map(String::from).into(),
        positive: Some(Candidate::CLASSES[1].into()),
        group: Some(Candidate::QUERY.into()),
        groups: Some(queries.len()),
        rows: labels.len(),
        predictors: rows.features.len(),
        design: design.to_string(),
        synthetic: source.synthetic.is_some(),
        credit: source.credit.clone(),
        task: name,
        ..Task::default()
    };
    output.write_table(&task.features_path(), &table(&task, rows, queries, labels, &sampled))?;
    Ok(Featurized { task, columns, findings: findings.into_records(), splits, ..Featurized::default() })
}

/// 1 for a relevant row. An unjudged document is irrelevant.
fn labels(rows: &Rows, queries: &[Query], grades: &Grades) -> Vec<u32> {
    let mut labels = vec![0; rows.documents.len()];
    for (query, own) in queries.iter().zip(&rows.of_query) {
        let grades = &grades[query.query.as_str()];
        for &row in own {
            let document = rows.names[rows.documents[row as usize] as usize].as_str();
            labels[row as usize] = u32::from(grades.get(document).is_some_and(|&grade| grade > 0));
        }
    }
    labels
}

/// Whether each row may train. Drawing the irrelevant ones evenly shifts the log-odds of relevance by a
/// constant, and so leaves the best order as it was.
fn sample(rows: &Rows, labels: &[u32], negatives: usize, seed: Seed, findings: &mut Findings) -> Vec<bool> {
    let mut sampled: Vec<_> = labels.iter().map(|&label| label == 1).collect();
    let mut rng = seed.rng();
    for own in &rows.of_query {
        let irrelevant: Vec<_> = own.iter().filter(|&&row| labels[row as usize] == 0).collect();
        irrelevant.sample(&mut rng, negatives).for_each(|&&row| sampled[row as usize] = true);
    }
    if sampled.contains(&false) {
        let message = format!(
            "models train on each query's relevant candidates and up to {} drawn at random; a test query keeps \
             all its candidates",
            counted(negatives, "irrelevant one")
        );
        findings.add("sampled-negatives", None, message);
    }
    sampled
}

fn roles(task: &str, rows: &Rows) -> Vec<ColumnRole> {
    let own = [
        (Candidate::TARGET, Role::Target, ColumnKind::Category, "whether the judgement's grade is above 0"),
        (Candidate::QUERY, Role::Group, ColumnKind::Identifier, "a query's candidates stay in one fold"),
        (Candidate::DOCUMENT, Role::Dropped, ColumnKind::Identifier, "it names the candidate"),
        (Candidate::SAMPLED, Role::Dropped, ColumnKind::Number, "it marks the rows that may train"),
    ];
    let predictors = rows
        .features
        .iter()
        .map(|(column, meaning)| (&*column.name, Role::Predictor, ColumnKind::Number, *meaning));
    let role = |(column, role, kind, reason): (&str, Role, ColumnKind, &str)| ColumnRole {
        task: task.into(),
        column: column.into(),
        role,
        kind,
        reason: reason.into(),
        ..ColumnRole::default()
    };
    own.into_iter().chain(predictors).map(role).collect()
}

fn table(task: &Task, rows: Rows, queries: Vec<Query>, labels: Vec<u32>, sampled: &[bool]) -> Table {
    let mut codes = vec![0; labels.len()];
    for (own, query) in rows.of_query.iter().zip(0..) {
        own.iter().for_each(|&row| codes[row as usize] = query);
    }
    let levels = queries.into_iter().map(|query| query.query).collect();
    let own = [
        Column::new(Candidate::TARGET, Values::Text { levels: task.classes.clone(), codes: labels }),
        Column::new(Candidate::QUERY, Values::Text { levels, codes }),
        Column::new(Candidate::DOCUMENT, Values::Text { levels: rows.names, codes: rows.documents }),
        Column::new(Candidate::SAMPLED, Values::Number(sampled.iter().map(|&is| f64::from(is)).collect())),
    ];
    let columns = own.into_iter().chain(rows.features.into_iter().map(|(column, _)| column));
    features::numbered(Table { columns: columns.collect() })
}

/// Refuses a language that has no stemmer, before any stage does work.
pub fn check(sources: &[CollectionSource]) -> Result<()> {
    sources.iter().try_for_each(|source| text::Analyser::new(source, &[]).map(drop))
}
