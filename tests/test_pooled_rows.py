"""The kernel's variances for risk models, against influences that are stored row by row."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, logit

import rankroc as r
from rankroc._analyses.risk.arguments import read_risks
from rankroc._design.censoring import with_censoring
from rankroc._design.covariance import Influence, moments_from
from rankroc._design.design import DesignKeys
from rankroc._design.moments import Sizes
from rankroc._design.rows import positive_rows, rows_by_class
from rankroc._kernel import calls
from rankroc._kernel.execution import execution_of
from rankroc._statistics.calibration import design_moments

WEIGHTS = [None, "sampling", "frequency"]
UNITS = ["", "cluster", "strata", "cluster strata"]
# The rows of a stratum are units, so they have no frequencies.
DESIGNS = [pair for pair in product(WEIGHTS, UNITS) if pair != ("frequency", "strata")]
with_and_without_censoring = pytest.mark.parametrize("censored", [False, True])
every_design = pytest.mark.parametrize(("weight_type", "units"), DESIGNS)


def study(censored, weight_type, units, n=4500):
    """Times tie, some risks are 0, 1 or missing, and some weights are 0."""
    rng, rows = np.random.default_rng(5), np.arange(n)
    risks = rng.beta(2, 3, n)
    time = np.ceil(rng.exponential(-40 / np.log1p(-risks)))
    event = rng.choice([0, 1, 2], n, p=[0.3, 0.6, 0.1])
    cases = (time <= 40) & (event == 1)
    risks[:6], risks[6:9] = cases[:6], np.nan
    cluster = rng.permutation(rows // 2)
    keys = {"cluster": cluster, "strata": cluster % 7, "folds": rows % 5}
    options = {key: keys[key] for key in units.split()} | {"nan_policy": "omit"}
    if weight_type:
        weights = rng.integers(0, 4, n) * (rng.random(n) if weight_type == "sampling" else 1)
        options |= {"sample_weight": weights, "weight_type": weight_type}
    return r.Survival(time, event, horizon=40) if censored else cases, risks, options


class Road:
    """Takes influences through `with_censoring` and `moments_from`."""

    def __init__(self, outcome, risks, options):
        keys = DesignKeys(options.get("cluster"), options.get("strata"))
        weights = options.get("sample_weight"), options.get("weight_type")
        self.cohort = read_risks("", (outcome, risks), *weights, keys, None, "omit", None)
        sample, there = self.cohort.sample, ~np.isnan(risks)
        self.y, self.p = 1.0 * positive_rows(sample), np.where(there, risks, 0.5)
        own = there * (1.0 if weights[0] is None else weights[0])
        known = own if sample.censoring is None else np.nan_to_num(sample.weights)
        self.shares, self.own = known / known.sum(), own / own.sum()

    def variance(self, by_shares, by_own=0.0):
        sample, design, _ = self.cohort
        rows = rows_by_class(sample)
        values = (self.shares * by_shares)[None, rows.places]
        influence = Influence(np.zeros(1), values, rows, Sizes(1, 1, 0, (1, 1)), by_class=False)
        influence = with_censoring(influence, sample, execution_of(1, False))
        influence.values[:] += (self.own * by_own)[influence.rows.places]
        return moments_from(influence, design).variance[0]

    def of_fit(self, columns, linear):
        """Return the influences on each coefficient, per share."""
        fitted, predicted = (self.p > 0) & (self.p < 1), expit(linear)
        information = columns * (self.shares * fitted * predicted * (1 - predicted)) @ columns.T
        return np.linalg.solve(information, columns * fitted * (self.y - predicted))


@with_and_without_censoring
@pytest.mark.parametrize("prevalence", [None, 0.1])
@pytest.mark.parametrize(("weight_type", "units"), [*DESIGNS, *product(WEIGHTS, ["folds"])])
def test_each_point_of_a_decision_curve_is_its_net_benefit(
    censored, prevalence, weight_type, units
):
    outcome, risks, options = study(censored, weight_type, units)
    curve = r.decision_curve(outcome, risks, prevalence=prevalence, **options)
    for k in (0, 38, 39, 70, 98):
        benefit = r.NetBenefit(curve.thresholds[k], prevalence=prevalence)
        one = r.auc_interval(outcome, risks, statistic=benefit, **options)
        found = curve.net_benefit[k], curve.standard_error[k], curve.low[k], curve.high[k]
        assert_allclose(found, [one.estimate, one.standard_error, one.low, one.high], 1e-9, 1e-14)


@with_and_without_censoring
@every_design
def test_calibration_has_the_variances_of_its_influences(censored, weight_type, units):
    road, execution = Road(*study(censored, weight_type, units)), execution_of(1, False)
    fit, bins, spline = calls.calibration(road.cohort.sample, 90, None, True, None, execution)
    found, mean_risk = design_moments(fit, bins, spline, road.cohort, execution)
    y, p = road.y, road.p
    x, share = logit(np.where((p > 0) & (p < 1), p, 0.5)), road.shares @ y
    (shift,) = road.of_fit(np.ones((1, len(x))), fit.shift + x)
    intercept, slope = road.of_fit(np.array([x**0, x]), fit.intercept + fit.slope * x)
    excess = (y - p) * (1 - 2 * p)
    excess -= road.shares @ excess
    excess *= np.sqrt((fit.n_positives + fit.n_negatives) / (road.shares @ excess**2))
    assert_allclose(mean_risk, road.own @ p, 1e-12)
    assert_allclose(found.ratio, road.variance(y / mean_risk, -share * p / mean_risk**2), 1e-9)
    variances = found.shift, found.intercept, found.slope, found.prevalence
    variances += found.brier.variance, found.spiegelhalter_effect
    influences = shift, intercept, slope, y - share, (y - p) ** 2 - fit.brier, excess
    assert_allclose(variances, list(map(road.variance, influences)), 1e-7)

    a, b, both = map(road.variance, (intercept, slope, intercept + slope))
    covariance, gaps = (
        [[a, (both - a - b) / 2], [(both - a - b) / 2, b]],
        [fit.intercept, fit.slope - 1],
    )
    assert_allclose(found.joint_wald, gaps @ np.linalg.solve(covariance, gaps), 1e-7)
    for k in (0, 45, 89):
        inside = bins.largest.searchsorted(p) == k
        errors = inside * (y - bins.positives[k] / bins.weight[k]) / (road.shares @ inside)
        assert_allclose(found.bins[k], road.variance(errors), 1e-9)

    # The spline's terms, as a basis of truncated cubes.
    knots = spline.knots[spline.knots == spline.knots]
    z, t = ((values - knots[0]) / np.ptp(knots) for values in (x, knots))
    cubes = np.maximum(z - t[:, None], 0) ** 3
    weights = (1 - t[:-2, None]) / (1 - t[-2])
    terms = np.array([z**0, z, *(cubes[:-2] - weights * cubes[-2] + (weights - 1) * cubes[-1])])
    own = road.of_fit(terms, spline.coefficients[: len(terms)] @ terms)
    matrix = found.spline[0, : len(terms), : len(terms)]
    for at in terms.T[10:13]:
        assert_allclose(at @ matrix @ at, road.variance(at @ own), 1e-6)


@with_and_without_censoring
@every_design
def test_the_spread_has_the_variances_of_its_influences(censored, weight_type, units):
    outcome, risks, options = study(censored, weight_type, units, 400)
    road = Road(outcome, risks, options)
    found = r.risk_spread(outcome, risks, intervals=True, **options)
    share = road.shares @ road.y
    gaps, scale = road.p - share, share * (1 - share)
    for one, values, slope, pairs in (
        (found.gini_interval, abs(gaps - gaps[:, None]) @ road.own, 0, 2),
        (found.pietra_interval, abs(gaps) / 2, -road.own @ np.sign(gaps) / 2, 1),
        (found.scaled_brier_interval, gaps**2, -2 * road.own @ gaps, 1),
    ):
        mean = road.own @ values
        measure = mean / scale / pairs
        by_share = (slope - measure * (1 - 2 * share)) / scale * (road.y - share)
        variance = road.variance(by_share, (values - mean) / scale)
        assert_allclose([one.estimate, one.standard_error**2], [measure, variance], 1e-9)


def test_risks_that_all_equal_the_prevalence_have_no_spread_and_no_error():
    result = r.risk_spread(np.arange(3000) % 10 < 3, np.full(3000, 0.3), intervals=True)
    assert result.gini_interval.standard_error == result.pietra_interval.standard_error == 0


@pytest.mark.parametrize("heavy", [0, 1])
def test_gini_keeps_its_digits_where_one_row_outweighs_all_others(heavy):
    y, risks, weights = np.array([0, 1, 0, 1, 0]), [0.4, 0.5, 0.1, 0.9, 0.7], np.ones(5)
    weights[heavy] = 1e20
    options = {"sample_weight": weights, "weight_type": "sampling"}
    uncensored = r.Survival(2 - y, y, horizon=1.5)
    expected = r.risk_spread(y, risks, **options).gini
    assert r.risk_spread(uncensored, risks, **options).gini == pytest.approx(expected, 1e-12)


@with_and_without_censoring
@pytest.mark.parametrize("units", ["", "cluster"])
def test_threads_change_no_bit(censored, units):
    outcome, risks, options = study(censored, "sampling", units, 140_000)

    def errors(workers):
        own = options | {"workers": workers}
        fit = r.calibration(outcome, risks, n_bins=100, smooth=False, **own)
        gini = r.risk_spread(outcome, risks, intervals=True, **own).gini_interval
        curve = r.decision_curve(outcome, risks, **own)
        return [*curve.standard_error, *fit.curve.low, fit.slope.low, gini.standard_error]

    assert_array_equal(errors(1), errors(3))
