"""An Accumulator gives what the functions give on all its rows together."""

import copy
import functools
import pickle
import sys
import threading
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from decimal import Decimal
from fractions import Fraction
from multiprocessing import get_context

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rankroc as r
import reference
from rankroc._analyses.streams import pile
from rankroc._analyses.streams.batches import CLOSED
from samples import KINDS, labels
from stored_objects import describe, differences


@pytest.fixture(params=["as shipped", "merging often"])
def limits(request, monkeypatch):
    if request.param == "merging often":
        monkeypatch.setattr("rankroc._analyses.streams.accumulator.inbox_for", lambda *_: CLOSED)
        for name, value in ("LEAST_LIMIT", 20), ("MOST_RECENT", 2), ("SAMPLING_BITS", 1):
            monkeypatch.setattr(pile, name, value)
        monkeypatch.setattr("rankroc._analyses.streams.accumulator.EMPTY_PILE", pile.Pile(limit=20))


def filled(*columns, size=17, **options):
    stream = r.Accumulator(**options)
    for start in range(0, len(columns[0]), size):
        stream.update(*(column[start : start + size] for column in columns))
    return stream


def assert_alike(found, expected):
    assert not differences(describe(found), describe(expected), 1e-9, 1e-12)
    assert str(found) == str(expected)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_the_auc_and_the_curve_are_exact(rng, limits, kind, direction):
    y, x = np.sort(labels(rng, 500)), KINDS[kind](rng, 500)  # Most batches have one class.
    stream, whole = filled(y, x, direction=direction), r.roc(y, x, direction=direction)
    assert stream.auc() == reference.auc_by_search(y == (direction == "higher"), x)
    assert type(stream.auc()) is float
    for field in ("fpr", "tpr", "thresholds"):
        np.testing.assert_array_equal(getattr(stream.roc(), field), getattr(whole, field))


@pytest.mark.parametrize("decimals", [1, 4, 15])
def test_a_long_stream(rng, decimals):
    y = labels(rng, 700_000)
    x = (rng.normal(size=len(y)) + y).round(decimals)
    stream = filled(y, x, size=3001)
    assert stream.auc() == reference.auc_by_search(y, x)
    assert_alike(stream.roc().interval(), r.auc_interval(y, x))


USES = {
    "curve": lambda c: c,
    "interval": lambda c: c.interval(),
    "delong": lambda c: c.interval(method="delong"),
    "test": lambda c: c.test(0.6),
    "partial": lambda c: c.interval(r.PartialAUC(fpr=(0, 0.3)), n_resamples=50).estimate,
    "precision": lambda c: c.interval(r.AveragePrecision(), n_resamples=50).estimate,
    "brier": lambda c: c.interval(r.BrierScore()),
    "table": lambda c: c.table(0.5),
    "best": lambda c: c.best(),
    "band": lambda c: c.band(n_resamples=50).tpr,
    "smooth": lambda c: c.smooth(),
    "unpaired": lambda c: r.compare(c, r.roc([0, 0, 1, 1, 0], [1, 3, 2, 5, 0]), paired=False),
}


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("weight_type", [None, "frequency", "sampling"])
def test_inference_is_that_of_the_whole_data(rng, limits, use, weight_type):
    y = labels(rng, 300)
    x = (0.7 * rng.random(300) + 0.3 * y).round(1)
    x[::50] = np.nan
    weights = {"frequency": rng.integers(4, size=300), "sampling": rng.choice([0, 0.3, 7], 300)}
    w = [weights[weight_type]] if weight_type else []
    options = {"weight_type": weight_type, "nan_policy": "omit"}
    stream, whole = (
        filled(y, x, *w, **options),
        r.roc(y, x, sample_weight=weights.get(weight_type), **options),
    )
    assert stream.auc() == pytest.approx(whole.auc, rel=1e-13)
    assert_alike(USES[use](pickle.loads(pickle.dumps(stream.roc()))), USES[use](whole))


def test_named_methods_and_the_bootstrap_see_rows_not_entries(rng):
    y = labels(rng, 400)
    x = (rng.normal(size=400) + y).round()
    curve, whole = filled(y, x).roc(), r.roc(y, x)
    for method in ("logit", "score", "hanley-mcneil", "bamber", "binomial"):
        assert_alike(curve.interval(method=method), whole.interval(method=method))
    assert_alike(curve.test(method="mann-whitney"), whole.test(method="mann-whitney"))
    assert_alike(curve.band(), whole.band())
    drawn = curve.interval(method="bootstrap", n_resamples=4000, rng=0)
    assert drawn.standard_error == pytest.approx(whole.interval().standard_error, rel=0.05)
    assert drawn.weight_type is None


def test_weights_without_a_type(rng, limits):
    y, x, w = labels(rng, 200), rng.integers(9, size=200), rng.random(200)
    stream = filled(y[:150], x[:150], w[:150])
    stream.update(y[150:], x[150:])
    w[150:] = 1
    assert_alike(stream.roc(), r.roc(y, x, sample_weight=w))
    assert stream.auc() == pytest.approx(r.auc(y, x, sample_weight=w), rel=1e-13)
    with pytest.raises(ValueError, match="needs weight_type"):
        stream.roc().interval()


def test_a_small_weight_keeps_its_score(limits):
    y, x, w = [0, 1, 0, 1] * 20, [1, 2, 3, 4] * 20, [1e30, 1, 1e-30, 1] * 20
    assert filled(y, x, w).roc().thresholds.tolist() == [np.inf, 4, 3, 2, 1]


def test_counts_beyond_64_bit_products_stay_exact():
    stream = filled([0, 1, 0, 1, 1], [1, 1, 2, 3, 0])
    stream = pickle.loads(pickle.dumps(stream.merge(copy.copy(stream))))
    for _ in range(36):
        stream = pickle.loads(pickle.dumps(stream.merge(copy.copy(stream))))
    assert stream.auc() == 5 / 12
    assert stream.roc().interval().n_positives == 3 * 2**37


@pytest.mark.parametrize(
    "batches",
    [
        [np.float32([0.1, 0.2]), np.float64([0.1, 0.2]), np.float16([0.1, 0.2])],
        [np.int64([2**53 + 1, 2**53]), np.float64([2**53, 0.5]), np.int8([1, -1])],
        [np.uint64([2**64 - 1, 2**63]), np.int64([2**63 - 1, -1]), [2**64 - 2, 2**70]],
        [np.int64([2**62 + 1, 2**62]), np.int32([5, 7]), np.array([True, False])],
        [[Decimal("0.1"), Decimal("0.3")], [0.1, 0.3], [Fraction(1, 3), Fraction(1, 10)]],
        [np.array([-0.0, 2], ">f8"), np.array([0.0, np.inf], "<f4"), np.arange(4)[::-2]],
    ],
)
def test_scores_may_change_their_type(limits, batches):
    stream, y, exact = r.Accumulator(), [], []
    for k, batch in enumerate(batches * 9):
        y += [k % 5 < 2, k % 4 > 0]
        stream.update(y[-2:], batch)
        exact += np.asarray(batch, object).tolist()
    ranks = np.array([sorted(set(exact)).index(score) for score in exact])
    assert stream.auc() == stream.roc().auc == reference.auc_by_search(np.array(y), ranks)
    assert stream.roc().thresholds[1:].tolist() == sorted(set(exact), reverse=True)


def test_ordered_categories(limits):
    grades = pd.Categorical(["low", "high", "mid", "low", "mid"] * 9, ["low", "mid", "high"], True)
    y = [0, 1, 1, 0, 0] * 9
    stream = filled(y, grades, size=2)
    assert_alike(stream.roc(), r.roc(y, grades))
    for other in (grades.reorder_categories(["high", "mid", "low"]), range(45)):
        with pytest.raises(ValueError, match="one list of ordered categories"):
            stream.update(y, other)


@pytest.mark.parametrize(
    "wrap",
    [list, tuple, pd.Series, pl.Series, pa.array, lambda v: v[:, None], pd.DataFrame, np.ma.array],
)
def test_containers_and_empty_batches(rng, wrap):
    y, x, w = labels(rng, 40), rng.normal(size=40), rng.integers(1, 5, 40)
    stream = r.Accumulator()
    for rows in (slice(0), slice(1), slice(1, 3), slice(3, 3), slice(3, None)):
        stream.update(wrap(y[rows]), wrap(x[rows]), wrap(w[rows]))
    assert stream.auc() == pytest.approx(r.auc(y, x, sample_weight=w), rel=1e-14)


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float32"])
def test_tensors(rng, limits, dtype):
    torch = pytest.importorskip("torch")
    y = torch.tensor(labels(rng, 300)).float()[:, None]
    x = torch.tensor(rng.random((300, 1)).round(1), requires_grad=True).to(getattr(torch, dtype))
    stream = filled(y, x, size=13)  # The last batch has one row.
    stream.update(y[:0], x[:0])
    assert stream.auc() == r.auc(y, x)
    # A threshold is rounded to the scores' type.
    for threshold in (0.1, 0.3, 0.7, 0.9):
        assert_alike(stream.roc().at(threshold=threshold), r.roc(y, x).at(threshold=threshold))


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16", "int64", "half", "bfloat16", "double"])
def test_views_of_tensors(rng, dtype):
    torch = pytest.importorskip("torch")
    table = torch.tensor(rng.integers(2, size=(3000, 3)) * [1, 1, 90]).to(getattr(torch, dtype))
    for y, x in [
        (table[5:, 0], table[5:, 2:]),
        (table[:, 1].contiguous()[7:], table[:-7, 0].contiguous()),
        (table[:, 0], table[0, 1].expand(3000)),
        (table[:, 0], torch.complex(table[:, 0].float(), table[:, 0].float()).conj().imag),
    ]:
        assert_alike(filled(y, x, size=1500).roc(), r.roc(y, x))


def test_tensors_that_are_refused():
    torch = pytest.importorskip("torch")
    stream, y = r.Accumulator(), torch.tensor([0.0, 1.0])
    for scores, message in [(y.to("meta"), "cpu"), (y.to_sparse(), "dense"), (y[0], "one value")]:
        with pytest.raises(TypeError, match=message):
            stream.update(y, scores)
    with pytest.raises(ValueError, match="missing value"):
        stream.update(y, (y / y).bfloat16())
    assert repr(stream) == "<Accumulator of 0 rows, 0 positive>"


def test_arrays_must_agree_with_the_batches_before():
    y, x = np.array([0, 1]), np.array([1, 2])
    for options, first, then in [
        ({}, (2 * y - 1, x), (y, x)),
        ({}, (y, x), (2 * y - 1, x)),
        ({"pos_label": 1}, (y + 1, x), (y, x)),
        ({}, (y, pd.Categorical(x, ordered=True)), (y, x)),
        ({"weight_type": "frequency"}, (y, x, x), (y, x)),
    ]:
        stream = filled(*first, **options)
        before = stream.roc()
        with pytest.raises(ValueError, match=r"two values|categories|sample_weight"):
            stream.update(*then)
        assert stream.roc() == before
    assert filled(y, x, pos_label=0).auc() == 0


def test_parquet_row_groups(rng, tmp_path):
    y = np.where(np.sort(labels(rng, 500)), "ill", "well")
    x = pa.array(rng.normal(size=500).round(1), mask=np.arange(500) < 60)
    table = pa.table({"y": pa.array(y, mask=np.arange(500) % 70 == 0), "x": x})
    pq.write_table(table, tmp_path / "scores.parquet", row_group_size=50)
    options = {"pos_label": "ill", "nan_policy": "omit"}
    stream, file = r.Accumulator(**options), pq.ParquetFile(tmp_path / "scores.parquet")
    for k in range(file.num_row_groups):
        stream.update(*file.read_row_group(k).columns)
    assert_alike(stream.roc().interval(), r.auc_interval(*table.columns, **options))


def test_a_batch_is_copied():
    y, x, w = np.array([False, True]), np.array([1.0, 2.0]), np.ones(2)
    stream = filled(y, x, w)
    y[:], x[:], w[:] = True, 0, 0
    assert stream.auc() == 1


@pytest.mark.parametrize(
    ("options", "batch", "message"),
    [
        ({}, ([0, 1], [0.5, np.nan]), "1 missing value"),
        ({}, ([1, 1], [0.5, np.nan]), "1 missing value"),
        ({}, ([0, 2], [1, 2]), "pos_label"),
        ({}, ([-1, -1], [1, 2]), "more than two values"),
        ({"nan_policy": "omit"}, ([-1], [np.nan]), "more than two values"),
        ({"pos_label": 1}, ([5], [1]), "more than two values"),
        ({}, ([0, 1], [1, 2, 3]), "2 subjects"),
        ({}, ([], [1]), "0 subjects"),
        ({}, ([0, 1, 1], np.ones((3, 2))), r"y_score\[:, 1\]"),
        ({}, ([0, 1, 1], np.ones((2, 3))), "takes one vector"),
        ({}, ([0, 1], [1, 2], [1, -1]), "not negative"),
        ({}, (pd.Series([0, 1]), pd.Series([1, 2])[::-1]), "different pandas indexes"),
        ({"weight_type": "frequency"}, ([0, 1], [1, 2], [1, 0.5]), "whole numbers"),
        ({"weight_type": "frequency"}, ([0], [1], [2**53 - 1]), r"more than 2\^53"),
        ({"weight_type": "sampling"}, ([0], [1]), "without sample_weight"),
    ],
)
def test_a_refused_batch_changes_nothing(options, batch, message):
    stream = filled([0, 1, 0, 1], [1, 2, 3, 4], [1, 1, 1, 1], **options)
    before = pickle.dumps(stream)
    with pytest.raises(ValueError, match=message):
        stream.update(*batch)
    assert pickle.dumps(stream) == before


@pytest.mark.parametrize("wrap", [list, tuple, np.array, functools.partial(np.array, dtype=object)])
@pytest.mark.parametrize("names", [("no", "yes", "ye"), (7, 0, 1), (0, 2, 1)])
def test_labels_that_earlier_batches_have_shown(rng, wrap, names):
    negative, positive, third = names
    y, x = labels(rng, 200), rng.random(200)
    stream = r.Accumulator(pos_label=positive, nan_policy="omit")
    for rows in np.array_split(np.arange(200), 60):
        stream.update(wrap([positive if one else negative for one in y[rows]]), x[rows])
    with pytest.raises(ValueError, match="more than two values"):
        stream.update(wrap([negative, positive, third]), [1, 2, 3])
    stream.update(wrap([negative, None]), [np.nan, 1])
    assert (stream.auc(), stream.roc().n_omitted) == (r.auc(y, x), 2)


def test_refusals_name_remedies_that_update_has():
    for shape in (4, 2), (4, 3, 3), (1, 4):
        with pytest.raises(ValueError, match=r"takes one vector.*reshape"):
            r.Accumulator().update([0, 1, 0, 1], np.ones(shape))
    with pytest.raises(ValueError, match="weights with every batch"):
        r.Accumulator(weight_type="sampling").update([0, 1], [1, 2])


def test_a_censored_outcome_is_refused():
    with pytest.raises(TypeError, match="need all subjects at once"):
        r.Accumulator().update(r.Survival([1, 2, 3], [1, 0, 1], horizon=2.5), [3, 2, 1])


def test_an_interruption_at_any_line_adds_all_or_nothing(rng, limits):
    y, x = labels(rng, 60), rng.integers(3, size=60)
    later = y[15:].tolist(), x[15:].tolist()
    outcomes = {repr(filled(y[:n], x[:n])): r.auc(y[:n], x[:n]) for n in (15, 60)}
    seen = []
    for step in range(1000):
        stream, left = filled(y[:15], x[:15]), iter(range(step))

        def interrupt(frame, event, _, left=left):
            if event == "line" and frame.f_code.co_name != "_add" and next(left, None) is None:
                raise KeyboardInterrupt
            return interrupt

        previous = sys.gettrace()
        sys.settrace(interrupt)
        try:
            stream.update(*later)
            break
        except KeyboardInterrupt:
            seen.append(repr(stream))
            assert stream.auc() == outcomes[seen[-1]]
            stream.update([], [])  # The lock is free.
        finally:
            sys.settrace(previous)
    assert set(seen) == {next(iter(outcomes))}
    assert stream.auc() == r.auc(y, x)


def test_threads_lose_nothing(rng, limits):
    y, x = labels(rng, 8000), rng.integers(50, size=8000)
    stream = r.Accumulator()

    def feed(first):
        for start in range(first, 8000, 40):
            scores = x[start : start + 10]  # Lists take the lock, and arrays mostly do not.
            stream.update(y[start : start + 10], scores if start % 7 else scores.tolist())

    threads = [threading.Thread(target=feed, args=(first,)) for first in (0, 10, 20, 30)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert_alike(stream.roc(), r.roc(y, x))


def test_accumulators_merge_across_processes(rng):
    y, x = np.sort(labels(rng, 900)), rng.normal(size=900).round(1)
    shards = [filled(y[k : k + 300], x[k : k + 300]) for k in (0, 300, 600)]
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pair = pool.submit(r.Accumulator.merge, *shards[:2]).result()
    whole = functools.reduce(r.Accumulator.merge, [pair, r.Accumulator(), shards[2]])
    assert_alike(whole.roc().interval(), r.auc_interval(y, x))
    assert whole.roc() == filled(y[::-1], x[::-1]).roc()
    assert repr(shards[2]).startswith("<Accumulator of 300 rows")


def test_merges_that_are_refused():
    stream = filled([0, 1], [1, 2])
    for other, message in [
        (stream, "each row twice"),
        (r.Accumulator(direction="lower"), "other has direction='lower'"),
        (filled([-1, 1], [1, 2]), "more than two values"),
    ]:
        with pytest.raises(ValueError, match=message):
            stream.merge(other)
    with pytest.raises(TypeError, match="pass an Accumulator"):
        stream.merge(stream.roc())
    assert repr(stream) == "<Accumulator of 2 rows, 1 positive>"


class Named(r.Accumulator):
    pass


def test_a_subclass_pickles():
    stream = Named()
    stream.name = "validation"
    stream.update([0], [1])
    twin = pickle.loads(pickle.dumps(stream))
    twin.update([1], [2])
    assert (twin.name, twin.auc()) == ("validation", 1)


def test_results_need_both_classes():
    stream = r.Accumulator(pos_label="ill", nan_policy="omit")
    for batch, message in [
        (([], []), "no rows yet"),
        ((["well"], [1]), "'ill' is not in y_true"),
        ((["ill"], [None]), "only one class is left"),
    ]:
        stream.update(*batch)
        for result in (stream.auc, stream.roc):
            with pytest.raises(ValueError, match=message):
                result()
    stream.update(["ill"], [2])
    stream.update(pd.Series([np.nan]), [3])
    assert stream.auc() == 1
    stream.reset()
    stream.update(["ill", "healthy"], [1, 2])
    assert (stream.auc(), stream.roc().n_omitted) == (0, 0)


@pytest.mark.parametrize("x", [[1, 2, np.nan, 4], [np.nan] * 4])
def test_a_missing_value_propagates(x):
    stream = filled([0, 1, 0, 1], x, size=1, nan_policy="propagate")
    assert np.isnan(stream.auc())
    assert_alike(stream.roc(), r.roc([0, 1, 0, 1], x, nan_policy="propagate"))


@pytest.mark.parametrize("name", ["direction", "weight_type", "nan_policy", "pos_label", "workers"])
def test_options_are_checked_at_once(name):
    with pytest.raises((ValueError, TypeError), match=name):
        r.Accumulator(**{name: ["wrong"]})


@pytest.mark.parametrize("paired", [None, True])
def test_curves_are_never_paired_by_their_entries(rng, paired):
    y, (a, b) = labels(rng, 50), rng.normal(size=(2, 50))
    tallied, other = pickle.loads(pickle.dumps(filled(y, a).roc())), filled(y, b).roc()
    rows = r.roc(y, b)
    for compare in (
        lambda: r.compare(tallied, other, paired=paired),
        lambda: r.compare(rows, tallied, paired=paired),
        lambda: r.compare_all([rows, r.roc(y, a), tallied], paired=paired),
        lambda: r.compare_all([tallied, rows, r.roc(y[1:], a[1:])], paired=paired),
        lambda: r.crossings(tallied, other, paired=paired),
        lambda: r.power(tallied, other, n_positives=50, n_negatives=50, paired=paired),
    ):
        with pytest.raises(ValueError, match="cannot be paired"):
            compare()
    with pytest.raises(ValueError, match="components belong to rows"):
        _ = tallied.components


@pytest.mark.parametrize("weight_type", [None, "frequency", "sampling"])
def test_memory_follows_the_distinct_scores(rng, weight_type):
    y, x, w = labels(rng, 10_000), rng.random(10_000).round(3), rng.integers(1, 3, 10_000)
    stream = r.Accumulator(weight_type=weight_type)
    tracemalloc.start()
    try:
        for _ in range(150):  # 13 MB of rows, or 25 MB with weights.
            stream.update(y, x, w if weight_type else None)
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < 3_000_000
    assert len(pickle.dumps(stream)) < 120_000
