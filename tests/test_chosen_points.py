"""Points chosen by an F score or a predictive value, and points of smooth curves."""

import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import fbeta_score, precision_recall_curve

import rankroc

ARCHIVES = sorted(Path(__file__).parent.glob("stored/format-*.zip"))


def sample(seed, n=150):
    rng = np.random.default_rng(seed)
    y = rng.random(n) < 0.35
    weights = rng.integers(0, 4, n) * 0.5 if seed % 2 else None
    return y, (rng.normal(size=n) + y).round(seed % 3), weights


@pytest.mark.parametrize("beta", [0.5, 1, 3])
@pytest.mark.parametrize("prevalence", [None, 0.1])
@pytest.mark.parametrize("seed", range(6))
def test_the_best_f_score_is_the_greatest(seed, prevalence, beta):
    y, x, given = sample(seed)
    weights = np.ones(len(y)) if given is None else given
    if prevalence:
        weights = weights * np.where(y, 0.1 / weights[y].sum(), 0.9 / weights[~y].sum())
    ppv, recall, thresholds = precision_recall_curve(y, x, sample_weight=weights)
    scores = ((1 + beta**2) * ppv * recall / np.maximum(beta**2 * ppv + recall, 1e-300))[:-1]
    curve = rankroc.roc(y, x, sample_weight=given)
    best = curve.best("fbeta", beta=beta, prevalence=prevalence)
    assert best.fbeta(beta) == pytest.approx(scores.max())
    optima = np.intersect1d(thresholds[scores > scores.max() - 1e-12], curve.thresholds)
    assert best.threshold.tolist() == optima[::-1].tolist()
    if beta == 1:
        assert curve.best("f1", prevalence=prevalence) == best


def test_each_replicate_maximises_f1():
    y, x, _ = sample(2, 20_000)
    curve = rankroc.roc(y, x)
    result, best = curve.best_interval("f1", n_resamples=50, rng=0), curve.best("f1")
    assert best.f1 == pytest.approx(fbeta_score(y, x >= best.threshold[0], beta=1))
    assert result.threshold.low < best.threshold[0] < result.threshold.high
    assert result.threshold.high - result.threshold.low < 0.4
    assert np.median(result.threshold.replicates) == pytest.approx(best.threshold[0], abs=0.08)
    assert result.out_of_bag.f1 == pytest.approx(best.f1[0], abs=0.005)


@pytest.mark.parametrize("prevalence", [None, 0.2])
@pytest.mark.parametrize("name", ["ppv", "npv"])
@pytest.mark.parametrize("seed", range(6))
def test_a_predictive_value_gives_the_best_threshold_that_meets_it(seed, name, prevalence):
    y, x, weights = sample(seed)
    curve = rankroc.roc(y, x, sample_weight=weights)
    every = curve.at(threshold=curve.thresholds, prevalence=prevalence)
    values = getattr(every, name)
    wanted = np.append(values[~np.isnan(values)], 0)
    order = list(zip(*[every.tp, every.tn][:: 1 if name == "ppv" else -1], strict=True))
    best = [max(np.flatnonzero(values >= w - 1e-13), key=order.__getitem__) for w in wanted]
    points = curve.at(**{name: wanted}, prevalence=prevalence)
    assert points == curve.at(threshold=curve.thresholds[best], prevalence=prevalence)


def test_a_precision_that_no_threshold_has_is_nan():
    curve = rankroc.roc([0, 1, 1, 0], [4, 3, 2, 1])
    with pytest.warns(rankroc.DegenerateDataWarning, match="the greatest is 0.6667"):
        points = curve.at(ppv=[0.6, 0.9])
    np.testing.assert_equal([points.threshold, points.tp], [[2, np.nan], [2, np.nan]])


@pytest.mark.parametrize("method", ["binormal", "binormal-ml", "density"])
def test_points_of_a_smooth_curve(method):
    y, x, _ = sample(2)
    smooth = rankroc.roc(y, x).smooth(method)
    grid = np.linspace(0, 1, 4001)
    points = smooth.at(specificity=grid)
    assert points.sensitivity[1:].mean() == pytest.approx(smooth.auc, abs=1e-3)
    inner = slice(200, -200)
    assert smooth.at(sensitivity=points.sensitivity[inner]).specificity == pytest.approx(
        grid[inner]
    )
    point = smooth.at(specificity=0.9)
    if method != "density":
        expected = stats.norm.cdf(smooth.a + smooth.b * stats.norm.ppf(0.1))
        assert point.sensitivity == pytest.approx(expected)
    for one, share in ((point, y.mean()), (smooth.at(specificity=0.9, prevalence=0.02), 0.02)):
        hits = share * point.sensitivity
        assert one.ppv == pytest.approx(hits / (hits + 0.1 * (1 - share)))
    assert repr(point).startswith("On the smooth curve: sensitivity")


@pytest.mark.parametrize("path", ARCHIVES)
def test_stored_points_and_curves_have_the_new_measures(path):
    point, smooth = (
        pickle.loads(zipfile.Path(path, f"{name}.pickle").read_bytes())
        for name in ("points", "smooth binormal")
    )
    assert point.f1 == pytest.approx(2 * point.tp / (2 * point.tp + point.fp + point.fn))
    assert point.diagnostic_odds_ratio == pytest.approx(point.tp * point.tn / (point.fp * point.fn))
    assert point.to_dict()["f1"] == [point.f1]
    assert 0 < smooth.at(specificity=0.9).sensitivity < 1
    assert 0 < smooth.at(specificity=0.9, prevalence=0.1).ppv < 1


@pytest.mark.parametrize("sign", [1, -1])
def test_the_limit_is_open_if_calling_everyone_may_be_best(sign):
    y, x, direction = np.arange(40) % 2, np.arange(40.0), "higher" if sign > 0 else "lower"
    curve = rankroc.roc(y, sign * x, direction=direction)
    best = curve.best_interval("fbeta", beta=3, n_resamples=50, rng=0)
    assert repr(best).startswith("Best threshold (fbeta, beta 3)")
    assert (best.threshold.low if sign > 0 else -best.threshold.high) == -np.inf
    assert "inf" in repr(best)
