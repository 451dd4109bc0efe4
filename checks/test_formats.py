"""Files as they were published, against pandas, pyarrow and their own answer keys."""

import gzip
import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest

TARGETS = {
    "arff/credit-g.arff": ("class", 1000, 21),
    "arff/diabetes.arff": ("class", 768, 9),
    "arff/weather.numeric.arff": ("play", 14, 5),
    "libsvm/heart_scale": ("label", 270, 14),
    "libsvm/letor_mq2008_part.txt": ("label", 795, 48),
    "xlsx/Raisin_Dataset.xlsx": ("Class", 900, 8),
    "xlsx/Cryotherapy.xlsx": ("Result_of_Treatment", 90, 7),
    "messy/bank.csv": ("y", 4521, 17),
    "messy/student-mat.csv": ("G3", 395, 33),
    "messy/winequality-red.csv": ("quality", 1599, 12),
    "messy/breast-cancer-wisconsin.data": ("11", 699, 11),
    "messy/horse-colic.data": ("24", 300, 28),
    "messy/ecoli.data": ("9", 336, 9),
    "messy/adult-test.csv": ("15", 16281, 15),
    "messy/processed.cleveland.data": ("Target", 303, 14),
    "messy/mammography.csv": ("7", 11183, 7),
}
SPECTRUM = """comma_in_quotes empty empty_crlf escaped_quotes json newlines newlines_crlf quotes_and_newlines
simple simple_crlf utf8"""
PARQUET = """alltypes_dictionary alltypes_plain alltypes_plain.snappy alltypes_tiny_pages byte_array_decimal
byte_stream_split.zstd datapage_v2.snappy delta_binary_packed delta_byte_array delta_encoding_optional_column
delta_length_byte_array fixed_length_decimal float16_nonzeros_and_nans hadoop_lz4_compressed int32_decimal
int32_with_null_pages int64_decimal lz4_raw_compressed rle_boolean_encoding
byte_stream_split_extended.gzip concatenated_gzip_members"""


def imported(run):
    (path,) = (run / "gen/tables").iterdir()
    return pd.read_parquet(path)


@pytest.fixture
def read(bakeoff, tmp_path):
    """Runs gen alone, and returns the table as it was understood."""

    def read(path, target):
        pipeline = tmp_path / "pipeline.toml"
        pipeline.write_text(f"[[table]]\npath = {json.dumps(str(path))}\ntarget = {json.dumps(target)}\n")
        bakeoff("gen", pipeline, "--out", tmp_path / "run")
        return imported(tmp_path / "run")

    return read


@pytest.mark.parametrize("name", TARGETS)
def test_every_classification_file_runs(bakeoff, data, tmp_path, name):
    target, *shape = TARGETS[name]
    flags = ["--models", "tree-coarse", "--repeats", 1, "--out", tmp_path]
    bakeoff("compare", data / "formats" / name, "--target", target, *flags)
    assert list(imported(tmp_path).shape) == shape


@pytest.mark.parametrize("name", SPECTRUM.split())
def test_quoting_matches_the_answer_key(read, data, name):
    expected = json.loads((data / f"formats/csv-spectrum/json/{name}.json").read_text())
    table = read(data / f"formats/csv-spectrum/csvs/{name}.csv", next(iter(expected[0])))
    found = table.convert_dtypes().astype("string").fillna("").to_dict("records")
    assert found == [
        {key: cell.replace("\r\n", "\n").strip() for key, cell in row.items()} for row in expected
    ]


@pytest.mark.parametrize("name", PARQUET.split())
def test_parquet_matches_pyarrow(read, data, name):
    path = data / f"formats/parquet/{name}.parquet"
    expected = pd.read_parquet(path, dtype_backend="pyarrow").drop(columns="e", errors="ignore")
    expected.columns = expected.columns.str.strip()
    table = read(path, expected.columns[0])
    assert list(table.columns) == list(expected.columns)
    for column, found in table.items():
        cells = expected[column].astype(object).where(expected[column].notna(), None)
        cells = [cell.decode() if isinstance(cell, bytes) else cell for cell in cells]
        if pd.api.types.is_numeric_dtype(found):
            np.testing.assert_allclose(found, [np.nan if cell is None else float(cell) for cell in cells])
        elif pd.api.types.is_datetime64_any_dtype(found):
            gaps = found - pd.to_datetime(pd.Series(cells), format="mixed")
            assert gaps.abs().max() <= pd.Timedelta("1ms")
        else:
            texts = ["" if cell is None else str(cell).strip().lower() for cell in cells]
            assert list(found.fillna("").str.lower()) == texts


def test_arff_matches_the_same_rows_as_csv(read, data):
    table = read(data / "formats/arff/credit-g.arff", "class")
    expected = pd.read_csv(data / "tables/german_credit.csv", keep_default_na=False)
    assert table.to_numpy().tolist() == expected.to_numpy().tolist()


def test_a_sheet_with_notes_above_and_below_matches_pandas(read, data):
    path = data / "formats/xlsx/deaths.xlsx"
    table, expected = read(path, "Profession"), pd.read_excel(path, skiprows=4, nrows=10)
    for column in ["Name", "Age", "Date of birth"]:
        assert list(table[column]) == list(expected[column])


def test_a_mistyped_target_gets_the_nearest_name(bakeoff, data, tmp_path):
    result = bakeoff(
        "compare", data / "tables/iris.csv", "--target", "speces", "--out", tmp_path, check=False
    )
    assert result.returncode == 2
    assert "did you mean `species`" in result.stderr


def test_sparks_timestamps_keep_their_years(read, data):
    years = read(data / "formats/parquet/int96_from_spark.parquet", "a").a.dt.year
    assert years.dropna().tolist()[:4] == [2024, 2024, 9999, 2024]


@pytest.mark.parametrize("extension", ["sav", "dta"])
def test_a_survey_reads_as_pyreadstat_reads_it(read, data, extension):
    path = data / f"studies/efc.{extension}"
    codes, declared = getattr(pyreadstat, f"read_{extension}")(path)
    table = read(path, "e42dep")
    assert list(table.columns) == list(codes.columns)
    categories = 0
    for column, expected in codes.items():
        labels = declared.variable_value_labels.get(column, {})
        if labels and expected.dropna().isin(list(labels)).all():
            categories += 1
            assert list(table[column].fillna("")) == list(expected.map(labels).fillna("").str.strip())
        else:
            np.testing.assert_array_equal(table[column].astype(float), expected.astype(float))
    assert 0 < categories < len(codes.columns)


@pytest.mark.parametrize(("extension", "program"), [("sav", "SPSS"), ("dta", "Stata")])
def test_a_survey_that_was_cut_short_is_refused(bakeoff, data, tmp_path, extension, program):
    whole = (data / f"studies/efc.{extension}").read_bytes()
    (tmp_path / "short").write_bytes(whole[: len(whole) // 2])
    result = bakeoff("compare", tmp_path / "short", "--target", "e42dep", "--out", tmp_path, check=False)
    assert result.returncode == 2
    assert f"the {program} file cannot be read" in result.stderr
    assert "panic" not in result.stderr


def test_gzip_gives_the_plain_table(read, data, tmp_path):
    plain = data / "tables/titanic.csv"
    (tmp_path / "titanic.csv.gz").write_bytes(gzip.compress(plain.read_bytes()))
    pd.testing.assert_frame_equal(read(tmp_path / "titanic.csv.gz", "Survived"), read(plain, "Survived"))
