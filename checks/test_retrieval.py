"""Rankers on Cranfield and on a LETOR file, against pytrec_eval, bm25s and SciPy."""

import json

import bm25s
import pandas as pd
import pytest
import pytrec_eval
from scipy.stats import ttest_rel

MEASURES = {
    "map": "map",
    "ndcg@10": "ndcg_cut_10",
    "p@10": "P_10",
    "recall@100": "recall_100",
    "recall": "set_recall",
    "mrr": "recip_rank",
}


@pytest.fixture(scope="module")
def cranfield(bakeoff, data, tmp_path_factory):
    run = tmp_path_factory.mktemp("cranfield")
    bakeoff("compare", data / "ir/cranfield", "--out", run)
    return run


def maps(run):
    return pd.read_parquet(run / "evaluate/scores.parquet").query("metric == 'map'").set_index("model").value


def assert_agrees(run, judgements):
    """Every metric of every model, on each query and as a mean."""
    qrels = {}
    for query, document, grade in judgements:
        qrels.setdefault(query, {})[document] = int(grade)
    evaluator = pytrec_eval.RelevanceEvaluator(qrels, set(MEASURES.values()))
    by_query = (
        pd.read_parquet(run / "evaluate/queries").set_index(["model", "metric", "query"]).value.sort_index()
    )
    for (task, model), scores in pd.read_parquet(run / "evaluate/scores.parquet").groupby(["task", "model"]):
        with (run / f"evaluate/runs/{task}/{model}.txt").open() as file:
            theirs = pd.DataFrame(evaluator.evaluate(pytrec_eval.parse_run(file))).T
        assert len(theirs) == len(qrels)
        for metric, measure in MEASURES.items():
            assert (by_query[model, metric] - theirs[measure]).abs().max() < 1e-6, (model, metric)
            assert scores.set_index("metric").value[metric] == pytest.approx(theirs[measure].mean(), abs=1e-6)


def test_metrics_on_cranfield_equal_pytrec_evals(cranfield, data):
    lines = (data / "ir/cranfield/qrels.tsv").read_text().splitlines()[1:]
    assert_agrees(cranfield, [line.split("\t") for line in lines])


def test_metrics_on_a_letor_file_equal_pytrec_evals(bakeoff, data, tmp_path):
    path = data / "formats/libsvm/letor_mq2008_part.txt"
    bakeoff("compare", path, "--out", tmp_path)
    rows = [line.split() for line in path.read_text().splitlines()]
    assert_agrees(tmp_path, [(row[1][4:], row[row.index("#docid") + 2], row[0]) for row in rows])


def test_map_on_cranfield_reaches_the_reference_figures(cranfield):
    found = maps(cranfield)
    assert found["bm25"] >= 0.30 and found["tf-idf"] >= 0.29 and found["lsi"] >= 0.34
    assert found[["logistic", "gradient-boosting", "ranking-svm"]].max() >= 0.35


def test_the_paired_t_equals_scipys(cranfield):
    by_query = pd.read_parquet(cranfield / "evaluate/queries").query("metric == 'map'")
    by_query = by_query.pivot_table(index="query", columns="model", values="value")
    tests = pd.read_parquet(cranfield / "evaluate/comparisons.parquet").query("test == 'paired-t'")
    assert len(tests) == 45
    for test in tests.itertuples():
        assert test.p == pytest.approx(ttest_rel(by_query[test.a], by_query[test.b]).pvalue, rel=1e-6)


def test_bm25_equals_bm25s_on_the_same_words(bakeoff, data, tmp_path):
    folder = data / "ir/cranfield"
    settings = f"path = '{folder}', language = 'none', dimensions = 0, depth = 20"
    (tmp_path / "plain.toml").write_text(f"collection = [{{ {settings} }}]")
    for stage in ("gen", "featurize"):
        bakeoff(stage, tmp_path / "plain.toml", "--out", tmp_path / "run")
    ours = pd.read_parquet(tmp_path / "run/featurize/features/cranfield.parquet")

    def words(name):
        records = [json.loads(line) for line in (folder / name).read_text().splitlines()]
        texts = [f"{record.get('title', '')} {record['text']}" for record in records]
        return bm25s.tokenize(texts, token_pattern="[a-z0-9]+", stopwords=[], return_ids=False)

    peer = bm25s.BM25(k1=1.2, b=0.75)
    peer.index(words("corpus.jsonl"))
    _, scores = peer.retrieve(words("queries.jsonl"), k=20)
    # bm25s leaves out the constant factor k1 + 1.
    assert ours.bm25.to_numpy() == pytest.approx(2.2 * scores.ravel(), rel=1e-5)


def test_cranfields_empty_documents_are_named(cranfield):
    findings = pd.read_parquet(cranfield / "featurize/findings.parquet").set_index("kind").message
    assert findings["empty-documents"].endswith("2 (`471`, `995`)")
