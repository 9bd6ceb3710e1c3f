"""Single results hold Python's own scalars, and give a record for JSON and group-bys."""

import dataclasses
import json
import warnings
from decimal import Decimal

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pytest

import rankroc as r
from operations import OPERATIONS, make_data
from rankroc import metrics
from rankroc._results.base import Result
from stored_objects import ROWS, TABLE, A, B, P, Y, make_objects

PLAIN = {bool, int, float, str, type(None)}


def numpy_scalars(value, place=""):
    """Yield the place of each numpy scalar and array without axes, however deep it lies."""
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        yield f"{place}: {value!r}"
    elif isinstance(value, Result):
        members = {f.name: getattr(value, f.name) for f in dataclasses.fields(value)}
        public = {key: x for key, x in members.items() if not key.startswith("_")}
        yield from numpy_scalars(public, place)
        yield from numpy_scalars(getattr(value, "to_dict", dict)(), f"{place}.to_dict()")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from numpy_scalars((key, item), f"{place}.{key}")
    elif isinstance(value, list | tuple):
        for item in value:
            yield from numpy_scalars(item, place)


def assert_plain(result):
    assert not list(numpy_scalars(result))
    if not isinstance(result, Result):
        return
    if not result._is_single():
        with pytest.raises(ValueError, match="not one record"):
            result.to_record()
        return
    record = result.to_record()
    assert {type(value) for value in record.values()} <= PLAIN
    assert any(type(value) is float for value in record.values())
    np.testing.assert_equal(json.loads(json.dumps(record)), record)
    for key, value in vars(result).items():
        if not key.startswith("_") and isinstance(value, int | float | str):
            np.testing.assert_equal(record[key], value)


@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize("name", OPERATIONS)
def test_every_operation(name, dtype, rng):
    data = make_data(120, rng)
    for key in ("a", "b", "table", "p", "weights"):
        setattr(data, key, getattr(data, key).astype(dtype))
    data.resamples = np.int64(20)
    with warnings.catch_warnings(action="ignore"):
        assert_plain(OPERATIONS[name](data))


def test_every_kind_of_result():
    for result in make_objects().values():
        assert_plain(result)


def test_numpy_options_and_bare_functions():
    half, level = np.float32(0.5), {"confidence_level": np.float32(0.875)}
    curve, thirds = r.roc(Y, A), np.full((40, 3), 1 / 3)
    for result in (
        r.auc_interval(Y, A, **level),
        r.auc_test(Y, A, null=half),
        r.auc_difference(Y, A, B, margin=half, **level),
        curve.at(threshold=half),
        curve.at(specificity=np.array(0.5)),
        curve.table(half, prevalence=half, **level),
        curve.smooth().at(specificity=half),
        r.power(np.float32(0.75), n_positives=np.int64(300), n_negatives=np.int64(300)),
        r.studies.Binormal(np.float32(0.75)).true_value(),
        metrics.roc_auc_score(Y, A, max_fpr=half),
        metrics.roc_auc_score(ROWS % 3, thirds, multi_class="ovo"),
        metrics.roc_auc_score(ROWS % 3, thirds, multi_class="ovo", average="weighted"),
        metrics.auc(np.float32([0, 1]), np.float32([0, 1])),
    ):
        assert_plain(result)


@pytest.mark.parametrize(
    ("scores", "threshold"),
    [
        ([Decimal(f"0.{k}0000000000000000001") for k in range(4)], "0.20000000000000000001"),
        (2**60 + np.arange(4), 2**60 + 2),
        (pd.Categorical(list("abcd"), ordered=True), "c"),
    ],
)
def test_thresholds_stay_exact(scores, threshold):
    assert r.roc([0, 0, 1, 1], scores).best().point().to_record()["threshold"] == threshold


def test_one_of_several_points():
    curve = r.roc([0, 1, 0, 1], [1, 2, 3, 4])
    best = curve.best()
    for index, threshold in (0, 4), (1, 2), (-1, 2):
        assert best.point(index) == curve.at(threshold=threshold) == best.point(index).point()
        assert str(best.point(index)) == str(curve.at(threshold=threshold))
        assert_plain(best.point(index))
    with pytest.raises(IndexError, match="2 points"):
        best.point(2)


def test_inner_results_and_pairs():
    table, fit = r.roc(Y, A).table(0.5), r.calibration(Y, P)
    assert table.to_record()["ppv"] == table.ppv.estimate
    assert table.to_record()["ppv_low"] == table.ppv.low
    assert fit.to_record()["slope_high"] == fit.slope.high
    assert fit.to_record().keys() >= fit.to_dict().keys()
    many = r.compare_all(list(TABLE.T), y_true=Y)
    assert many.to_record()["joint_pvalue"] == many.joint.to_record()["pvalue"] == many.joint.pvalue
    record = r.compare(r.roc(Y, A), r.roc(Y, B, direction="lower")).to_record()
    assert (record["direction_1"], record["direction_2"]) == ("higher", "lower")
    logistic = r.studies.fit_logistic(Y, TABLE)
    assert logistic.to_record()["x2"] == logistic.coefficients[3]


def test_a_batch_is_no_record():
    for scores in A[None], {"a": A}, pd.DataFrame({"a": A}):
        with pytest.raises(ValueError, match=r"many rows.*to_dict"):
            r.auc_interval(Y, scores).to_record()


def test_a_lazy_result_is_computed_first():
    lazy = r.auc_interval(Y, da.from_array(A))
    with pytest.raises(ValueError, match=r"compute\(\)"):
        lazy.to_record()
    assert lazy.compute().to_record() == r.auc_interval(Y, A).to_record()


def test_json_takes_asdict():
    curve = r.roc(Y, A)
    for result in curve.interval(), curve.at(threshold=0.5), curve.best().point():
        fields = json.loads(json.dumps(dataclasses.asdict(result)))
        assert fields[result.shown[0]] == getattr(result, result.shown[0])


def test_a_single_result_still_makes_a_frame():
    single, batch = (pd.DataFrame(r.auc_interval(Y, x).to_dict()) for x in (A, A[None]))
    pd.testing.assert_frame_equal(single, batch)


def test_group_bys_give_typed_columns():
    def record(rows):
        return r.auc_interval(rows["y"], rows["x"]).to_record()

    columns = {"site": ROWS % 2, "y": Y, "x": A}
    expected = [r.auc_interval(Y[k::2], A[k::2]).low for k in (0, 1)]
    groups = pd.DataFrame(columns).groupby("site")[["y", "x"]]
    frame = groups.apply(lambda rows: pd.Series(record(rows)))
    assert (frame.low.tolist(), frame.low.dtype, frame.n_positives.dtype) == (expected, float, int)
    groups = pl.DataFrame(columns).group_by("site", maintain_order=True)
    frame = groups.map_groups(lambda rows: pl.DataFrame([record(rows)]))
    assert (frame["low"].to_list(), frame["n_positives"].dtype) == (expected, pl.Int64)
