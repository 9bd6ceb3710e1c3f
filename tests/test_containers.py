"""The same values give the same result, count and error in every container."""

import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import dask
import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from scipy import stats

import rankroc as r

Y = [0, 0, 1, 0, 1, 1, 0, 1]
S = [0.1, 0.4, 0.35, 0.2, 0.8, 0.7, 0.6, 0.9]


class OnlyDlpack:
    def __init__(self, array):
        self._array = array

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._array.__dlpack_device__()


class OnlyStream:
    """Gives its data once, as a reader does."""

    def __init__(self, data):
        self._left = [data]

    def __arrow_c_stream__(self, requested_schema=None):
        return self._left.pop().__arrow_c_stream__(requested_schema)


def with_none(x, none=None):
    return [none if v != v else v for v in x.tolist()]


CONTAINERS = {
    "list": np.ndarray.tolist,
    "list with None": with_none,
    "objects with NA": lambda x: np.array(with_none(x, pd.NA), object),
    "masked": lambda x: np.ma.array(np.nan_to_num(x, nan=-7), mask=x != x),
    "pandas": pd.Series,
    "nullable": lambda x: pd.array(with_none(x), "Float64"),
    "pandas Arrow": lambda x: pd.Series(with_none(x), dtype="float64[pyarrow]"),
    "polars": lambda x: pl.Series(with_none(x), dtype=pl.Float64),
    "Arrow": lambda x: pa.chunked_array([with_none(x[:7]), with_none(x[7:])], pa.float64()),
    "Arrow stream": lambda x: OnlyStream(pa.chunked_array([with_none(x)], pa.float64())),
    "DLPack": OnlyDlpack,
    "xarray": xr.DataArray,
    "Dask": lambda x: da.from_array(x, chunks=7),
    "xarray on Dask": lambda x: xr.DataArray(x).chunk(7),
}
SAMPLING = {"weight_type": "sampling"}
STATISTICS = [
    r.AUC(),
    r.PartialAUC(fpr=(0, 0.4)),
    r.AtThreshold(0.3, "youden"),
    r.SmoothAUC("density"),
]
CALLS = {
    "auc": lambda y, x, **o: r.auc(y, x, **o),
    "average_precision": lambda y, x, **o: r.average_precision(y, x, **o),
    "auc_test": lambda y, x, **o: r.auc_test(y, x, **SAMPLING, **o),
    **{
        s.name: lambda y, x, s=s, **o: r.auc_interval(
            y, x, statistic=s, n_resamples=50, rng=0, **SAMPLING, **o
        )
        for s in STATISTICS
    },
    "roc": lambda y, x, **o: dask.compute(r.roc(y, x, **SAMPLING, **o))[0].interval(),
    "groups": lambda y, x, **o: r.auc_by_group(y, x, np.arange(30) // 15, **o),
    "compare_all": lambda y, x, **o: (
        r.compare_all({"a": x, "b": np.arange(30)}, y_true=y, **SAMPLING, **o).summary
    ),
}
EAGER = ("groups", "compare_all")


def outcome(call, *data, **options):
    try:
        result = call(*data, **options)
        result = result.compute() if hasattr(result, "compute") else result
    except ValueError as error:
        return str(error).split(" has ")[0]
    columns = result.to_dict() if hasattr(result, "to_dict") else {"value": result}
    return {key: repr(np.ravel(column).tolist()) for key, column in columns.items()}


@pytest.mark.filterwarnings("ignore::rankroc.DegenerateDataWarning")
@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("call", CALLS)
def test_every_container_gives_what_an_array_gives(rng, call, container):
    if "Dask" in container and call in EAGER:
        with pytest.raises(TypeError, match="compute"):
            CALLS[call](*[CONTAINERS[container](np.ones(30))] * 2)
        return
    for gap_in, weight in ((None, 1), (0, 0), (0, 1), (1, 0), (1, 1), (2, 1)):
        y = np.arange(30) % 2.0
        data = np.array([y, (rng.random(30) + y / 2).round(1), rng.integers(1, 4, 30)])
        data[2, 11] = weight
        if gap_in is not None:
            data[gap_in, 11] = np.nan
        for policy in ("raise", "omit", "propagate"):
            y, x, w = map(CONTAINERS[container], data)
            expected = outcome(CALLS[call], *data[:2], sample_weight=data[2], nan_policy=policy)
            own = outcome(CALLS[call], y, x, sample_weight=w, nan_policy=policy)
            if "Dask" in container and call == "roc" and isinstance(expected, dict):
                # A tally adds the rows in another order.
                errors = (float(one.pop("standard_error")[1:-1]) for one in (own, expected))
                np.testing.assert_allclose(*errors, rtol=1e-14)
            assert own == expected
            assert weight or isinstance(expected, dict), "a row of weight 0 is absent"


def test_categories_beside_dask_labels():
    y = da.from_array(np.array([0, 0, 0, 1, 1, 1]))
    grades = pd.Categorical([1, 1, 2, 2, 3, 3], ordered=True)
    assert (
        r.auc_interval(y, grades, statistic=r.AtThreshold(2, "sensitivity")).compute().estimate == 1
    )
    with pytest.raises(ValueError, match="a density needs"):
        r.auc_interval(y, grades, statistic=r.SmoothAUC("density"))
    risks = [Decimal(k) / 10 for k in (1, 2, 3, 5, 7, 9)]
    assert r.risk_spread(y, risks).compute() == r.risk_spread(y.compute(), risks)


def ordered_chunks(*chunks):
    return pa.chunked_array(
        [pa.DictionaryArray.from_arrays(range(len(words)), words, ordered=True) for words in chunks]
    )


def test_ordered_arrow_chunks_with_their_own_categories():
    assert r.auc([0, 0, 1, 1], ordered_chunks(["mid", "hi"], ["lo", "mid"])) == 0.125
    assert r.auc([0, 0, 1, 1, 1], ordered_chunks(["mid", "hi"], ["lo", "mid", "hi"])) == 1 / 3
    for second in (["lo", "hi"], ["hi", "mid"]):
        with pytest.raises(TypeError, match="one list of categories"):
            r.auc([0, 0, 1, 1], ordered_chunks(["mid", "hi"], second))
    assert r.auc(ordered_chunks(["n", "y"], ["y", "n"]), [1, 3, 4, 2], pos_label="y") == 1


@pytest.mark.parametrize("cluster", [None, np.arange(80) // 2])
@pytest.mark.parametrize("spoilt", "abc")
def test_propagation_spoils_one_classifier_by_every_route(two_markers, rng, spoilt, cluster):
    y, a, b = two_markers
    scores = {"a": a, "b": b, "c": a + b}
    clean = r.compare_all(scores, y_true=y, cluster=cluster)
    scores[spoilt][5] = np.nan
    options = {"nan_policy": "propagate", "cluster": cluster}
    curves, shuffled = {}, {}
    for name, x in scores.items():
        rows = rng.permutation(80)
        curves[name] = r.roc(y, x, **options)
        own = None if cluster is None else cluster[rows]
        shuffled[name] = r.roc(y[rows], x[rows], ids=rows, cluster=own, nan_policy="propagate")
    lost = np.array([name == spoilt for name in scores])
    for result in (
        r.compare_all(scores, y_true=y, **options),
        *map(r.compare_all, (curves, shuffled)),
    ):
        assert result.summary.n_omitted.tolist() == lost.tolist()
        np.testing.assert_allclose(result.auc, np.where(lost, np.nan, clean.auc))
        either = lost | lost[:, None]
        np.testing.assert_allclose(result.covariance, np.where(either, np.nan, clean.covariance))
        np.testing.assert_allclose(
            result.pvalues, np.where(either & ~np.eye(3, dtype=bool), np.nan, clean.pvalues)
        )


def test_a_stream_of_a_table_is_a_frame():
    table = pa.table({"a": S, "b": S[::-1]})
    assert r.auc(Y, OnlyStream(table)) == r.auc(Y, table)
    assert r.auc(Y, table.to_reader()) == r.auc(Y, table)
    assert r.compare_all(OnlyStream(table), y_true=Y).names == ["a", "b"]
    labels = OnlyStream(pa.chunked_array([Y]))
    assert r.rank_features(labels, OnlyStream(table)) == r.rank_features(Y, table)


def test_an_unknown_container_is_refused_at_once():
    class Endless:
        shape = 8, 3

        def __len__(self):
            return 8

        def __getitem__(self, key):
            raise AssertionError("it was indexed")

    for call in (r.auc, r.roc, r.rank_features, r.multiclass_auc, r.calibration):
        for scores in (Endless(), [Endless()]):
            with pytest.raises(TypeError, match="is of type Endless"):
                call(Y, scores)


@pytest.mark.parametrize("kind", [float, int, bool])
def test_nested_lists_give_the_result_of_the_array(kind):
    scores = np.random.default_rng(0).integers(-1, 3, size=(5, len(Y))).astype(kind)
    rows = scores.tolist()
    for given in (
        rows,
        tuple(map(tuple, rows)),
        [*rows[:4], scores[4] * 1.0],
        [*rows[:4], [x + 0.0 for x in rows[4]]],
    ):
        assert r.auc(Y, given).tolist() == r.auc(Y, scores).tolist()
    for ragged in ([*rows, rows[0][1:]], [*rows, 1]):
        with pytest.raises(ValueError, match="different lengths"):
            r.auc(Y, ragged)
    assert r.auc([0, 1], [[2**53, 2**53 + 1], [2**64 + 1, 2**64], [1, 1]]).tolist() == [1, 0, 0.5]


def test_tensors_that_need_gradients():
    torch = pytest.importorskip("torch")
    scores = torch.tensor(S, requires_grad=True)
    assert r.auc(Y, list(scores)) == 0.875
    assert r.auc(Y, [scores, -scores]).tolist() == [0.875, 0.125]


def in_tokyo(times):
    """Polars 1.0 would store them in UTC."""
    return pl.Series(times).dt.convert_time_zone("Asia/Tokyo")


@pytest.mark.parametrize("container", [pd.Series, in_tokyo, pa.array])
def test_group_keys_keep_their_time_zone(container):
    days = [datetime.datetime(2020, 1, day, tzinfo=ZoneInfo("Asia/Tokyo")) for day in (2, 1)]
    keys = container([days[0]] * 4 + [days[1]] * 3 + [None])
    result = r.auc_by_group(Y, S, keys, nan_policy="omit")
    assert [key.isoformat() for key in result.groups] == [day.isoformat() for day in days[::-1]]
    assert result.auc.tolist() == [1, 2 / 3]


@pytest.mark.parametrize("function", [r.auc, r.average_precision])
def test_scipy_resamples_our_statistics(function):
    test = stats.permutation_test((Y, S), function, permutation_type="pairings", n_resamples=99)
    assert test.statistic == function(Y, S)
    assert 0 < test.pvalue <= 1
