import tracemalloc

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rankroc
import reference

Y = [0, 1, 0, 1, 1]
COLUMNS = {
    "float": [0.5, 0.7, 0.1, 0.3, 0.9],
    "large": [2**60 + k for k in (1, 3, 2, 2, 0)],
    "flag": [False, True, True, True, False],
}
EXPECTED = {name: reference.auc_by_pairs(Y, column) for name, column in COLUMNS.items()}
each_library = pytest.mark.parametrize(
    "frame", [pd.DataFrame, pl.DataFrame, pa.table, pa.RecordBatch.from_pydict]
)


@each_library
def test_mixed_columns_stay_exact_and_label_the_results(frame):
    found = rankroc.auc(Y, frame(COLUMNS))
    assert isinstance(found, pd.Series if frame is pd.DataFrame else dict)
    assert dict(found) == EXPECTED
    assert dict(rankroc.partial_auc(Y, frame(COLUMNS), fpr=(0, 1))) == pytest.approx(EXPECTED)
    result = rankroc.auc_interval(Y, frame(COLUMNS))
    assert result.low["large"] == rankroc.auc_interval(Y, COLUMNS["large"]).low
    assert result.to_dict()["name"] == list(COLUMNS)
    assert "large" in str(result)


@each_library
def test_each_column_against_one_marker(frame):
    for other in (COLUMNS["float"], frame({"float": COLUMNS["float"]})):
        result = rankroc.delong_test(Y, frame(COLUMNS), other)
        assert (
            result.pvalue["flag"]
            == rankroc.delong_test(Y, COLUMNS["flag"], COLUMNS["float"]).pvalue
        )


@each_library
def test_missing_values_are_dropped_per_column(frame):
    columns = {"a": [1, None, 2, 3, 0], "b": [1.0, 2, 3, 4, 5]}
    assert dict(rankroc.auc_test(Y, frame(columns), nan_policy="omit").n_omitted) == {
        "a": 1,
        "b": 0,
    }


@each_library
def test_frames_of_labels(frame):
    labels = frame({name: Y if name == "flag" else Y[::-1] for name in COLUMNS})
    assert rankroc.auc(labels, frame(COLUMNS))["flag"] == EXPECTED["flag"]
    assert rankroc.auc(frame({"y": Y}), COLUMNS["large"]) == EXPECTED["large"]
    assert rankroc.roc(Y, frame({"x": COLUMNS["large"]})).auc == EXPECTED["large"]


@each_library
def test_a_square_frame_has_its_subjects_in_rows(frame, rng):
    columns = {str(k): rng.normal(size=5) for k in range(5)}
    assert dict(rankroc.auc(Y, frame(columns))) == {
        k: rankroc.auc(Y, x) for k, x in columns.items()
    }


@each_library
def test_bad_frames(frame):
    with pytest.raises(TypeError, match="column 'site' of y_score"):
        rankroc.auc(Y, frame({**COLUMNS, "site": list("abcde")}))
    with pytest.raises(ValueError, match="subjects are its rows"):
        rankroc.auc(Y, frame(COLUMNS), axis=1)
    with pytest.raises(ValueError, match="in different places"):
        rankroc.delong_test(Y, frame(COLUMNS), frame(dict(reversed(COLUMNS.items()))))
    with pytest.raises(ValueError, match="takes one vector"):
        rankroc.roc(Y, frame(COLUMNS))


def test_columns_are_read_in_place(rng):
    y, x = rng.random(100_000) < 0.5, rng.normal(size=(100_000, 12))
    edited = pd.DataFrame(x)
    edited[7] = edited[7] * 2
    named = {str(k): x[:, k].copy() for k in range(12)}
    for frame in pd.DataFrame(x), edited, pl.DataFrame(named), pa.table(named):
        rankroc.auc(y, frame)  # Imports what it needs.
        tracemalloc.start()
        rankroc.auc(y, frame)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < x.nbytes / 20


def test_a_dict_of_columns_is_a_frame():
    y, a = pd.Series([0, 0, 1, 1]), pd.Series([1, 3, 2, 4])
    assert rankroc.auc(y, {"a": a, "b": [2**60, 1.5, 2**60 + 1, 2**61]}) == {"a": 0.75, "b": 1}
    with pytest.raises(ValueError, match="vectors of one length"):
        rankroc.auc(y, {"a": a, "b": [1, 2]})
    with pytest.raises(ValueError, match="different pandas indexes"):
        rankroc.auc(y, {"a": a[::-1]})
