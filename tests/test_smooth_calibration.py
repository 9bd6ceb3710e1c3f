"""The smooth calibration curve, its band and its distances."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit, logit

import rankroc
from rankroc import DegenerateDataWarning

approx = pytest.approx
ANSWERS = json.loads((Path(__file__).parent / "answers/smooth_calibration.json").read_text())
Z = 1.959963984540054


def distances(result):
    return [result.ici, result.e50, result.e90]


def summarised(gaps):
    return [gaps.mean(), *np.quantile(gaps, [0.5, 0.9])]


def outcomes(rng, p):
    return rng.random(p.shape) < 0.02 + 0.8 * p


def slow_curve(y, p, knots):
    """Each row's fitted risk, by Newton's method on scipy's natural splines."""
    from scipy.interpolate import CubicSpline

    x, spline = logit(p), CubicSpline(knots, np.eye(len(knots)), bc_type="natural")
    within = np.clip(x, knots[0], knots[-1])
    terms, b = spline(within) + (x - within)[:, None] * spline(within, 1), np.zeros(len(knots))
    for _ in range(40):
        risks = expit(terms @ b)
        b += np.linalg.solve(terms.T * (risks * (1 - risks)) @ terms, terms.T @ (y - risks))
    return risks


@pytest.mark.parametrize("case", ANSWERS["rms"], ids=lambda case: str(len(case["knots"])))
def test_it_agrees_with_rms(case):
    result = rankroc.calibration(case["y"], case["p"])
    curve, margins = result.smooth.at(ANSWERS["at"]), Z * np.array(case["errors"])
    assert curve.knots == approx(case["knots"], abs=1e-9)
    assert distances(result) == approx(case["distances"], abs=1e-6)
    assert curve.observed == approx(expit(case["log_odds"]), abs=1e-6)
    assert curve.low == approx(expit(case["log_odds"] - margins), abs=1e-4)
    assert curve.high == approx(expit(case["log_odds"] + margins), abs=1e-4)


def test_it_agrees_with_survey():
    case = ANSWERS["survey"]
    design = {"sample_weight": case["w"], "cluster": case["cluster"], "strata": case["stratum"]}
    result = rankroc.calibration(case["y"], case["p"], weight_type="sampling", **design)
    curve, slope = result.smooth.at(ANSWERS["at"]), result.slope
    assert curve.knots == approx(case["knots"], abs=1e-9)
    assert distances(result) == approx(case["distances"], abs=1e-6)
    assert curve.observed == approx(expit(case["log_odds"]), abs=1e-6)
    quantile = (slope.high - slope.estimate) / slope.standard_error
    errors = (logit(curve.high) - logit(curve.low)) / (2 * quantile)
    assert errors == approx(case["errors"], rel=1e-3)


KINDS = {
    "plain": lambda z: expit(z),
    "rare": lambda z: expit(z - 6),
    "piled": lambda z: expit(12 * z).clip(1e-12, 1 - 1e-12),
    "rounded": lambda z: np.round(expit(z), 1).clip(0.1, 0.9),
    "floor": lambda z: expit(np.maximum(z, 0.3)),
    "nearly all alike": lambda z: np.where(abs(z) < 2.2, 0.3 + 1e-13 * z, expit(z)),
    "three values": lambda z: expit(np.sign(np.round(z))),
    "two values": lambda z: np.where(z > 1.5, 0.6, 0.2),
    "outliers": lambda z: np.where(z < -2.5, 1e-200, expit(z)),
}


@pytest.mark.parametrize("n", [380, 3000, 140_000])
@pytest.mark.parametrize("kind", KINDS)
def test_it_matches_a_slow_fit(rng, kind, n):
    p = KINDS[kind](rng.normal(size=n))
    y = outcomes(rng, p)
    result = rankroc.calibration(y, p)
    curve = result.smooth
    fitted = slow_curve(y, p, curve.knots)
    assert distances(result) == approx(summarised(abs(fitted - p)), abs=1e-6)
    assert curve.at(p[:300]).observed == approx(fitted[:300], abs=1e-6)
    assert (curve.predicted[0], curve.predicted[-1]) == (p.min(), p.max())
    assert (curve.low <= curve.observed).all()
    assert (curve.observed <= curve.high).all()
    assert curve.at(curve.predicted) == curve
    assert len(pickle.dumps(result)) < 12_000


@pytest.mark.parametrize("values", [2, 3, 4])
def test_with_few_values_the_curve_meets_each_share(rng, values):
    levels = np.linspace(0.2, 0.7, values)
    p = np.repeat(levels, 200)
    y = outcomes(rng, p)
    assert rankroc.calibration(y, p).smooth.at(levels).observed == approx(
        y.reshape(-1, 200).mean(1)
    )


def test_a_spline_that_separates_gives_way_to_fewer_knots():
    p = np.linspace(0.01, 0.6, 400)
    y = (np.arange(400) > 385) & (np.arange(400) % 2 == 0)
    result = rankroc.calibration(y, p)
    line = result.intercept.estimate + result.slope.estimate * logit(result.smooth.predicted)
    assert len(result.smooth.knots) == 2
    assert result.smooth.observed == approx(expit(line), abs=1e-6)


def test_a_spline_whose_maximum_lies_far_keeps_its_knots():
    rng = np.random.default_rng(12)
    x = 2 * rng.normal(size=300)
    y = rng.random(300) < expit(10 * x)
    curve = rankroc.calibration(y, expit(x)).smooth
    assert len(curve.knots) == 5
    assert curve.at(expit(x)).observed.sum() == approx(y.sum(), abs=1e-6)


def test_risks_of_0_and_1_count_with_their_own_shares(rng):
    p = expit(rng.normal(size=500))
    y = outcomes(rng, p)
    alone, order = rankroc.calibration(y, p), rng.permutation(700)
    certain, happened = np.repeat([0.0, 1.0], 100), np.repeat([0, 1, 0, 1], [90, 10, 30, 70])
    with pytest.warns(DegenerateDataWarning, match="refutes"):
        result = rankroc.calibration(np.r_[y, happened][order], np.r_[p, certain][order])
    assert result.smooth.observed == approx(alone.smooth.observed)
    gaps = np.r_[abs(alone.smooth.at(p).observed - p), np.repeat([0.1, 0.3], 100)]
    assert distances(result) == approx(summarised(gaps))
    with pytest.warns(DegenerateDataWarning):
        assert rankroc.calibration(happened, certain).ici == approx(0.2)


def test_degenerate_data():
    y = np.arange(40) >= 30
    with pytest.warns(DegenerateDataWarning, match="constant"):
        assert distances(rankroc.calibration(y, np.full(40, 0.1))) == approx([0.15] * 3)
    for labels, cause in ((y, "separates"), (y & False, "one class")):
        with pytest.warns(DegenerateDataWarning, match=f"{cause}.*smooth curve"):
            result = rankroc.calibration(labels, np.linspace(0.1, 0.9, 40))
        assert np.isnan([*distances(result), *result.smooth.observed, *result.smooth.low]).all()
        assert "ICI" not in str(result)


def test_frequencies_repeat_rows_and_the_scale_of_sampling_weights_is_lost(rng):
    p = expit(rng.normal(size=500))
    y, w = outcomes(rng, p), rng.integers(0, 4, 500)
    pairs = [
        (
            rankroc.calibration(y, p, sample_weight=w, weight_type="frequency"),
            rankroc.calibration(y.repeat(w), p.repeat(w)),
        ),
        [rankroc.calibration(y, p, sample_weight=x, weight_type="sampling") for x in (w, w / 7e9)],
    ]
    for one, other in pairs:
        assert distances(one) == approx(distances(other), abs=1e-6)
        assert one.smooth.high == approx(other.smooth.high, abs=1e-4)
        assert one.smooth.histogram == approx(other.smooth.histogram)


@pytest.mark.parametrize("design", [{}, {"cluster": np.arange(600) % 30}])
def test_a_batch_equals_its_vectors_and_is_smoothed_on_request(rng, design):
    p = expit(rng.normal(size=(2, 3, 600)))
    y, options = outcomes(rng, p), {"axis": -1, "nan_policy": "omit", **design}
    p[0, 1, :50] = np.nan
    plain = rankroc.calibration(y, p, **options)
    assert [plain.smooth, *distances(plain)] == [None] * 4
    batch = rankroc.calibration(y, p, smooth=True, **options)
    for k in np.ndindex(2, 3):
        one = rankroc.calibration(y[k], p[k], **options)
        assert [field[k] for field in distances(batch)] == distances(one)
        assert batch.smooth.at([0.3, 0.6]).low[k] == approx(one.smooth.at([0.3, 0.6]).low)
    assert rankroc.calibration(y[0, 0], p[0, 0], smooth=False).ici is None
    named = rankroc.calibration(y[0, 0], {"a": p[0, 0], "b": p[1, 1]}, **design)
    assert named.ici["a"] == batch.ici[0, 0]
    assert named.smooth.at(0.5).to_dict()["name"] == ["a", "b"]


def test_dask_batches(rng):
    da = pytest.importorskip("dask.array")
    p = expit(rng.normal(size=(4, 200)))
    y = outcomes(rng, p)
    for rows, chunks in ((slice(None), (2, 200)), (0, 200)):
        options = {"smooth": True, "axis": -1}
        lazy = rankroc.calibration(y[rows], da.from_array(p[rows], chunks), **options).compute()
        eager = rankroc.calibration(y[rows], p[rows], **options)
        assert lazy.ici == approx(eager.ici)
        assert lazy.smooth.at([0.4]).low == approx(eager.smooth.at([0.4]).low)


def test_the_histogram_and_points_outside_the_range(rng):
    p = rng.uniform(0.1, 0.6, 300)
    y = outcomes(rng, p)
    curve = rankroc.calibration(y, p).smooth
    for counts, members in zip(curve.histogram, (~y, y), strict=True):
        assert counts.tolist() == np.histogram(p[members], 50, (0, p.max()))[0].tolist()
    assert np.isnan(curve.at([0.05, 0.3, 0.7]).observed).tolist() == [True, False, True]
    for risks in (0, 1, np.nan, [[0.5]]):
        with pytest.raises(ValueError, match="above 0 and below 1"):
            curve.at(risks)
    with pytest.raises(TypeError, match="risks must be a number"):
        curve.at("high")
    with pytest.raises(TypeError, match="smooth is 'lowess'; pass True or False"):
        rankroc.calibration(y, p, smooth="lowess")


def test_the_plot_shows_the_curve_band_bins_and_risks(rng):
    figure = pytest.importorskip("matplotlib.figure").Figure
    p = expit(rng.normal(size=500))
    y = outcomes(rng, p)
    result = rankroc.calibration(y, p)
    ax = result.plot(figure((3.4, 3.4)).subplots())
    drawn = [line.get_ydata() for line in ax.lines]
    for part in (result.smooth.observed, result.curve.observed):
        assert any(np.array_equal(part, line) for line in drawn)
    assert ax.collections[0].get_paths()[0].vertices[:, 1].max() == result.smooth.high.max()
    assert len(ax.patches) == 2
    assert ax.get_legend().get_window_extent().width < ax.figure.bbox.width
    assert not result.plot(figure().subplots(), bins=False, band=False).collections
    unsmoothed = rankroc.calibration(y, p, smooth=False).plot(figure().subplots())
    assert (len(unsmoothed.patches), len(unsmoothed.lines)) == (0, 2)
