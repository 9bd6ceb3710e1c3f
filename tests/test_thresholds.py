"""A threshold that is typed, printed or passed back gives the point that it stands beside."""

import re
from decimal import Decimal
from fractions import Fraction

import dask.array as da
import numpy as np
import pandas as pd
import pytest

import rankroc as r
import rankroc.plot

Y = [0, 0, 0, 1, 1, 1]
TYPED = ["0.1", "0.7", "3.3", "6.1", "6.1", "7.4"]
KINDS = {
    "float64": lambda x: np.array(x, np.float64),
    "float32": lambda x: np.array(x, np.float64).astype(np.float32),
    "float16": lambda x: np.array(x, np.float64).astype(np.float16),
    "big-endian": lambda x: np.array(x, np.float64).astype(">f4"),
    "objects": lambda x: np.array([np.float32(v) for v in x], object),
    "nullable": lambda x: pd.array(np.array(x, np.float64), "Float32"),
    "decimal": lambda x: [Decimal(str(v)) for v in x],
    "fraction": lambda x: [Fraction(str(v)) for v in x],
}


def check_typed(scores, as_threshold):
    exact = np.array(TYPED, float)
    for direction, meets in (("higher", np.greater_equal), ("lower", np.less_equal)):
        curve = r.roc(Y, scores, direction=direction)
        for typed in TYPED:
            called, threshold = meets(exact, float(typed)), as_threshold(typed)
            point = curve.at(threshold=threshold)
            assert (point.fp, point.tp) == (called[:3].sum(), called[3:].sum())
            statistic = r.AtThreshold(threshold, "accuracy")
            options = {"statistic": statistic, "direction": direction}
            lazy = r.auc_interval(da.from_array(np.array(Y)), scores, **options).compute()
            for result in (curve.interval(statistic), r.auc_interval(Y, scores, **options), lazy):
                assert result.estimate == point.accuracy


@pytest.mark.parametrize("as_threshold", [float, np.float64, Decimal, Fraction])
@pytest.mark.parametrize("kind", KINDS)
def test_subjects_on_a_typed_threshold_meet_it(kind, as_threshold):
    check_typed(KINDS[kind](TYPED), as_threshold)


def test_bfloat16_tensors():
    torch = pytest.importorskip("torch")
    check_typed(torch.tensor(KINDS["float64"](TYPED)).bfloat16(), float)


def test_bfloat16_arrays():
    check_typed(KINDS["float64"](TYPED).astype(pytest.importorskip("ml_dtypes").bfloat16), float)


def test_thresholds_beyond_the_scores_type():
    scores = np.array([-np.inf, 0, 1, np.inf], np.float16)
    thresholds = [-np.inf, -1e9, -1e-30, 0, 1e-30, 1e9, 10**400, np.inf]
    for direction, called in (
        ("higher", [4, 3, 3, 3, 2, 1, 1, 1]),
        ("lower", [1, 1, 1, 2, 2, 3, 3, 4]),
    ):
        points = r.roc([0, 1, 0, 1], scores, direction=direction).at(threshold=thresholds)
        assert (points.tp + points.fp).tolist() == called


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int8, np.int64, np.uint64])
def test_integer_scores_against_python_comparisons(dtype):
    low, high = (0, 1) if dtype is bool else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    scores = [low, 0, 1, high - 1, high, 1]
    small = [-np.float64(300), -0.5, 0, 0.5, 1, 126.5, 255, 256]
    for thresholds in (
        np.array(small),
        [*small, low - 1, low, high - 1, high, high + 1, -np.inf, np.inf],
    ):
        for direction, sign in (("higher", 1), ("lower", -1)):
            points = r.roc(Y, np.array(scores, dtype), direction=direction).at(threshold=thresholds)
            exact = [t.item() if isinstance(t, np.generic) else t for t in thresholds]
            expected = [sum(sign * x >= sign * t for x in scores) for t in exact]
            assert (points.tp + points.fp).tolist() == expected


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("kind", ["float64", "float32", "float16", "decimal"])
@pytest.mark.parametrize("scale", [1 / 65, 1e-7, 1e-12])
def test_printed_thresholds_reproduce_their_points(rng, kind, direction, scale):
    y = rng.permutation(40) < 20
    shift = y if direction == "higher" else ~y
    scores = KINDS[kind](1 / 3 + scale * rng.integers(3 + 6 * shift, 14 + 6 * shift))
    curve = r.roc(y, scores, direction=direction)
    parse = Decimal if kind == "decimal" else float

    def same(text, threshold):
        one, other = curve.at(threshold=parse(text)), curve.at(threshold=threshold)
        return (one.tp, one.fp) == (other.tp, other.fp)

    for threshold in curve.thresholds:
        sign, text = re.match(
            r"Threshold (.)= (\S+):", repr(curve.at(threshold=threshold))
        ).groups()
        assert sign == (">" if direction == "higher" else "<")
        assert same(text, threshold)
    best = curve.best()
    rows = repr(best).splitlines()[2:]
    assert all(same(row.split()[0], t) for row, t in zip(rows, best.threshold, strict=True))
    (label,) = rankroc.plot.roc(curve, interval=False, thresholds="best").texts
    assert same(label.get_text(), best.threshold[len(rows) // 2])
    if len(curve.thresholds) > 4:
        resampled = curve.best_interval(n_resamples=200, rng=0)
        limits = resampled.threshold.estimate, resampled.threshold.low, resampled.threshold.high
        for printed in (resampled, resampled.threshold):
            texts = re.search(r"= (\S+), 95% CI (\S+) to ([^ :]+)", repr(printed)).groups()
            assert all(map(same, texts, limits))
        summary = r.compare_all([curve, curve]).summary
        assert same(repr(summary).splitlines()[1].split()[8], summary.threshold[0])


def test_a_printed_threshold_is_short_where_it_can_be():
    scores = np.array([1, 2, 0, 3, 3, 9]) / 65
    assert "0.0461538 " in repr(r.roc(Y, scores).best())
    assert " 6.1 " in repr(r.roc(Y, KINDS["float32"](TYPED)).best())


def test_a_missing_threshold_is_refused():
    curve = r.roc(Y, [1, 2, 3, 3, 4, 5])
    for threshold in (curve.at(specificity=0.8).threshold, [3, None], pd.array([pd.NA, 3])):
        with pytest.raises(ValueError, match="interpolate=False"):
            curve.at(threshold=threshold)


@pytest.mark.parametrize(
    "scores", [[1, 2, 3, 3, 4, np.inf], pd.Categorical(list("aabbcc"), ordered=True)]
)
def test_a_curve_takes_its_own_thresholds(scores):
    curve = r.roc(Y, scores)
    assert np.array_equal(curve.at(threshold=curve.thresholds).sensitivity, curve.tpr)
