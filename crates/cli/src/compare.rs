//! `bakeoff compare` turns its flags into a pipeline, writes it to the run folder, and runs it.

use std::path::{Path, PathBuf};

use bakeoff::frame::{Damage, SequenceColumns, Transform};
use bakeoff::pipeline::{CollectionSource, Evaluate, Splits, TableSource, ThresholdSetting, Train};
use bakeoff::{Bakeoff, Request, Result};
use toml::{Table, Value};

use crate::flags::{ReadFlags, RunFlags, parse_word};
use crate::list::{self, List};
use crate::listing::print_json;
use crate::results::Results;
use crate::terminal::print_digest;

const EXAMPLES: &str = "\
Examples:
  bakeoff compare patients.csv --target diagnosis
  bakeoff compare visits.xlsx --target dx --group patient --drop notes --metric auc
  bakeoff compare train.csv --target y --test hospital-b.csv --models classic,gradient-boosting
  bakeoff compare cranfield/ --metric ndcg@10";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// CSV, Parquet, xlsx, ods, SPSS, Stata, SAS, ARFF or LIBSVM files, `-`, or BEIR or TREC folders; each is a task
    #[arg(value_name = "TABLE", required = true)]
    tables: Vec<PathBuf>,
    /// The column of labels; a collection's folder or LETOR file takes none
    #[arg(long, value_name = "COL")]
    target: Option<String>,
    /// Models, families (svm) and sets (classic, default, all); see `bakeoff models`
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "default")]
    models: Vec<String>,
    /// Add a tuned model for each family, scored in nested folds; --repeats then defaults to 1
    #[arg(long)]
    tune: bool,
    /// Run even the models that are estimated to take hours
    #[arg(long)]
    insist: bool,
    /// Enter models from elsewhere by their predictions on this run's folds: a table of model, repeat, fold, row,
    /// and `predicted` or `score_<class>`
    #[arg(long, value_name = "FILE")]
    predictions: Vec<PathBuf>,
    /// Print the verdicts and the leaderboard as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    scoring: ScoringFlags,
    #[command(flatten)]
    preprocess: PreprocessFlags,
    #[command(flatten)]
    read: ReadFlags,
    #[command(flatten)]
    collection: CollectionFlags,
    #[command(flatten)]
    pub flags: RunFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Collections")]
#[group(conflicts_with = "target")]
struct CollectionFlags {
    /// Whose stop words and stemmer to use, or `none` [default: english]
    #[arg(long, value_name = "NAME")]
    language: Option<String>,
    /// A file with a word and its lemma on each line
    #[arg(long, value_name = "FILE")]
    lemmas: Option<PathBuf>,
    /// The judgements, where the folder has several files of them [default: qrels/test.tsv]
    #[arg(long, value_name = "FILE")]
    judgements: Option<PathBuf>,
    /// How many of BM25's best documents each query has as candidates [default: 1000]
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
    /// How many irrelevant candidates of each query are drawn to train on [default: 100]
    #[arg(long, value_name = "N")]
    negatives: Option<usize>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Columns")]
#[group(requires = "target")]
struct ColumnFlags {
    /// The column that names each row's subject, or `none` [default: found by the audit]
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    /// Train on the past and test on what follows, by this column; `none` keeps random folds [default: found by
    /// the audit]
    #[arg(long, value_name = "COL")]
    time: Option<String>,
    /// The column that names each row's fold; rows where it is missing, -1 or `train` always train
    #[arg(long, value_name = "COL", conflicts_with = "folds")]
    fold: Option<String>,
    /// Keep the rows that look interpolated between two others, as SMOTE makes them
    #[arg(long)]
    keep_rows: bool,
    /// For a long table of sequences: the column that names each row's sequence
    #[arg(long, value_name = "COL", requires = "sequence_step")]
    sequence_id: Option<String>,
    /// The column that orders a sequence's steps
    #[arg(long, value_name = "COL", requires = "sequence_id")]
    sequence_step: Option<String>,
    /// Columns that are not predictors
    #[arg(long, value_name = "COLS")]
    drop: Vec<List>,
    /// Columns that stay predictors whatever the audit thinks
    #[arg(long, value_name = "COLS")]
    keep: Vec<List>,
    /// Columns of free text, whose words are predictors [default: found by the audit]
    #[arg(long, value_name = "COLS")]
    text: Vec<List>,
    /// Columns that hold an existing score; each competes with the models, and is no predictor
    #[arg(long, value_name = "COLS")]
    score: Vec<List>,
    /// A named set of predictors to compare with the others and with all, such as basic=age,sex or 'acc=acc_*'
    #[arg(long, value_name = "NAME=COLS", value_parser = parse_feature_set)]
    features: Vec<(String, List)>,
    /// The positive class [default: the one that means yes or a case, else the rarer]
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    positive: Option<String>,
    /// Move the non-zero values of these columns to the left
    #[arg(long, value_name = "COLS")]
    pack: Vec<List>,
    /// Move each non-zero value v of these columns to the v-th of them
    #[arg(long, value_name = "COLS")]
    position: Vec<List>,
    /// Add the logarithm of these columns
    #[arg(long, value_name = "COLS")]
    log: Vec<List>,
    /// Add one column divided by another
    #[arg(long, value_name = "A,B", value_parser = parse_ratio)]
    ratio: Vec<[String; 2]>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Scoring")]
struct ScoringFlags {
    /// The metric that ranks the models, such as auc, f1 or balanced-accuracy [default: follows the table]
    #[arg(long, value_name = "NAME")]
    metric: Option<String>,
    /// From which risk a row is called positive: 0.1, sensitivity=0.9, specificity=0.95 or youden
    #[arg(long, value_name = "RULE")]
    threshold: Option<String>,
    /// The number of folds
    #[arg(long, value_name = "N", default_value_t = Splits::default().folds)]
    folds: usize,
    /// How often the folds are drawn anew [default: more on small tables]
    #[arg(long, value_name = "N")]
    repeats: Option<usize>,
    /// Hold out this share of the rows in place of folds
    #[arg(long, value_name = "SHARE", conflicts_with = "folds")]
    holdout: Option<f64>,
    /// Make one fold of each subject
    #[arg(long, conflicts_with = "folds")]
    leave_one_group_out: bool,
    /// Make folds of adjacent rows, with a gap between each fold and its training rows
    #[arg(long)]
    blocks: bool,
    /// The rows on each side of a block that stay out of training [default: as many as are alike]
    #[arg(long, value_name = "N", requires = "blocks")]
    gap: Option<u32>,
    /// An external table on which the models are scored too
    #[arg(long, value_name = "FILE", requires = "target")]
    test: Option<PathBuf>,
    /// Further statistical tests, such as 5x2cv-f or delong
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    tests: Vec<String>,
    /// The significance level
    #[arg(long, value_name = "LEVEL", default_value_t = Evaluate::default().alpha)]
    alpha: f64,
    /// Repeat the whole search on shuffled labels this often
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    permutations: usize,
    /// Score the models under damage too: missing, irrelevant, redundant, interdependent, noise,
    /// swapped, shifted [default: all of them]
    #[arg(long, value_name = "LIST", num_args = 0..=1, value_delimiter = ',', value_parser = parse_word::<Damage>)]
    stress: Option<Vec<Damage>>,
    /// Columns whose subgroups are scored apart
    #[arg(long, value_name = "COLS")]
    by: Vec<List>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Preprocessing, fitted on training rows")]
struct PreprocessFlags {
    /// How missing values are filled in [default: median]
    #[arg(long, value_parser = ["median", "mode", "knn"])]
    impute: Option<String>,
    /// How categories become numbers [default: one-hot]
    #[arg(long, value_parser = ["one-hot", "integer"])]
    coding: Option<String>,
    /// Keep only the N best predictors
    #[arg(long, value_name = "N")]
    top: Option<u32>,
    /// How --top ranks them [default: anova]
    #[arg(long, requires = "top", value_parser = ["anova", "chi-square", "kruskal-wallis", "mrmr", "relieff"])]
    ranking: Option<String>,
    /// Standardise the numbers for every model, and before --pca
    #[arg(long)]
    standardise: bool,
    /// Principal components: a count, or a share of the variance such as 0.95
    #[arg(long, value_name = "AMOUNT")]
    pca: Option<f64>,
    /// Weigh every class the same
    #[arg(long)]
    balance: bool,
    /// The cost of predicting one class when another is true; other mistakes cost 1
    #[arg(long, value_name = "TRUTH,PREDICTED,COST", value_parser = parse_cost, allow_hyphen_values = true)]
    cost: Vec<(String, String, f64)>,
}

pub fn run(args: Args) -> Result<()> {
    let bakeoff = args.flags.machine.start()?;
    let run = bakeoff.compare(args.request(&bakeoff)?)?;
    if args.json { print_json(&Results::of(&run)?) } else { print_digest(&run) }
}

impl Args {
    pub fn request(&self, bakeoff: &Bakeoff) -> Result<Request> {
        let mut request = Request::default();
        for path in &self.tables {
            match &self.target {
                Some(target) => request.pipeline.table.push(self.source(bakeoff, path, target)),
                None => request.add_collection(path, self.collection.settings(&self.read))?,
            }
        }
        let ScoringFlags {
            folds,
            repeats,
            holdout,
            leave_one_group_out,
            blocks,
            gap,
            alpha,
            permutations,
            ..
        } = self.scoring;
        let pipeline = &mut request.pipeline;
        pipeline.splits =
            Splits { folds, repeats, holdout, leave_one_group_out, blocks, gap, ..Splits::default() };
        pipeline.train = Train {
            models: self.models.clone(),
            tune: self.tune,
            insist: self.insist,
            threshold: self
                .scoring
                .threshold
                .clone()
                .map(|text| text.parse().map_or(ThresholdSetting::Rule(text), ThresholdSetting::Risk)),
            predictions: self.predictions.clone(),
            preprocess: self.preprocess.table(),
            ..Train::default()
        };
        pipeline.evaluate = Evaluate {
            metric: self.scoring.metric.clone(),
            alpha,
            permutations,
            stress: match self.scoring.stress.as_deref() {
                Some([]) => Damage::ALL.into(),
                listed => listed.unwrap_or_default().into(),
            },
            tests: self.scoring.tests.clone(),
            by: list::columns(bakeoff, &self.scoring.by, &self.tables[0], &self.read.reading()),
            ..Evaluate::default()
        };
        for (name, list) in &self.columns.features {
            let columns =
                list::columns(bakeoff, std::slice::from_ref(list), &self.tables[0], &self.read.reading());
            pipeline.evaluate.features.entry(name.clone()).or_default().extend(columns);
        }
        Ok(self.flags.apply(request))
    }

    fn source(&self, bakeoff: &Bakeoff, path: &Path, target: &str) -> TableSource {
        let columns = &self.columns;
        let read = self.read.reading();
        let named = |lists: &[List]| list::columns(bakeoff, lists, path, &read);
        let given = |lists: &[List]| (!lists.is_empty()).then(|| named(lists));
        let moves =
            [given(&columns.pack).map(Transform::Pack), given(&columns.position).map(Transform::Position)];
        let ratios = columns.ratio.iter().cloned().map(Transform::Ratio);
        let added = given(&columns.log).map(Transform::Log).into_iter().chain(ratios);
        TableSource {
            path: path.into(),
            target: target.into(),
            positive: columns.positive.clone(),
            group: columns.group.clone(),
            time: columns.time.clone(),
            fold: columns.fold.clone(),
            keep_rows: columns.keep_rows,
            sequence: columns
                .sequence_id
                .clone()
                .zip(columns.sequence_step.clone())
                .map(|(id, step)| SequenceColumns { id, step }),
            drop: named(&columns.drop),
            keep: named(&columns.keep),
            text: named(&columns.text),
            score: named(&columns.score),
            test: self.scoring.test.clone(),
            read,
            transform: moves.into_iter().flatten().chain(added).collect(),
            ..TableSource::default()
        }
    }
}

impl CollectionFlags {
    fn settings(&self, read: &ReadFlags) -> CollectionSource {
        let usual = CollectionSource::default();
        CollectionSource {
            judgements: self.judgements.clone(),
            encoding: read.reading().encoding,
            language: self.language.clone().unwrap_or(usual.language.clone()),
            lemmas: self.lemmas.clone(),
            depth: self.depth.unwrap_or(usual.depth),
            negatives: self.negatives.unwrap_or(usual.negatives),
            ..usual
        }
    }
}

impl PreprocessFlags {
    /// The keys of `[train.preprocess]` that the flags set.
    fn table(&self) -> Table {
        let mut costs = std::collections::BTreeMap::<_, Table>::new();
        for (truth, predicted, cost) in &self.cost {
            costs.entry(truth.clone()).or_default().insert(predicted.clone(), Value::from(*cost));
        }
        let keys = [
            ("impute", self.impute.clone().map(Value::from)),
            ("coding", self.coding.clone().map(Value::from)),
            ("top", self.top.map(Value::from)),
            ("ranking", self.ranking.clone().map(Value::from)),
            ("standardise", self.standardise.then_some(true.into())),
            ("pca", self.pca.map(Value::from)),
            ("class_weights", self.balance.then(|| "balanced".into())),
            ("costs", (!costs.is_empty()).then(|| costs.into())),
        ];
        keys.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
    }
}

fn parse_feature_set(text: &str) -> Result<(String, List), String> {
    let (name, columns) = text.split_once('=').ok_or("give a name and its columns, such as basic=age,sex")?;
    let Ok(list) = columns.parse();
    Ok((name.trim().into(), list))
}

fn parse_ratio(text: &str) -> Result<[String; 2], String> {
    let Ok(List { items, .. }) = text.parse();
    items.try_into().map_err(|_| "name two columns, such as weight,height".into())
}

fn parse_cost(text: &str) -> Result<(String, String, f64), String> {
    let Ok(List { items, .. }) = text.parse();
    match &items[..] {
        [truth, predicted, cost] => cost.parse().ok().map(|cost| (truth.into(), predicted.into(), cost)),
        _ => None,
    }
    .ok_or_else(|| "give the true class, the predicted class and a number, such as malignant,benign,5".into())
}
