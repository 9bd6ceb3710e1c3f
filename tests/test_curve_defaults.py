"""The default limits of rates at a fixed rate, bands and the best threshold, and tied curves."""

import numpy as np
import pytest
from scipy import stats

import rankroc
from rankroc import SensitivityAt, SpecificityAt, compare, roc

Z = stats.norm.isf(0.025)
DRAWS = {"n_resamples": 200, "rng": 0}


def limits(result):
    return np.array([result.low, result.high])


def agresti_coull(share, size):
    centre = (share * size + Z**2 / 2) / (size + Z**2)
    half_width = Z * np.sqrt(centre * (1 - centre) / (size + Z**2))
    return np.clip([centre - half_width, centre + half_width], 0, 1)


def limits_by_order_statistics(positives, negatives, fpr):
    """For scores without ties."""
    n, descending = len(negatives), np.sort(negatives)[::-1]

    def share_at(z):
        skew = (z * z - 1) * (1 - 2 * fpr) / 6
        count = n * fpr + z * np.sqrt(n * fpr * (1 - fpr)) + skew * (skew * z > 0)
        return np.mean(positives > descending[int(count)])

    share = np.mean(positives > descending[int(n * fpr)])
    own = abs(agresti_coull(share, len(positives)) - share)
    far, near = (abs(np.array([share_at(-z), share_at(z)]) - share) for z in (Z, 0.6 * Z))
    return share + np.maximum(np.hypot(own, far), 0.8 * own + near) * [-1, 1]


@pytest.mark.parametrize("specificity", [0.31, 0.79, 0.91])
def test_a_sensitivity_has_the_limits_of_its_order_statistics(rng, specificity):
    y = np.arange(190) < 60
    x = rng.normal(size=190) + 0.5 * y
    result = roc(y, x).interval(SensitivityAt(specificity), **DRAWS)
    expected = limits_by_order_statistics(x[y], x[~y], 1 - specificity)
    assert limits(result) == pytest.approx(expected.clip(0, 1))
    assert "Agresti-Coull and order-statistic limits" in str(result)


@pytest.mark.parametrize("decimals", [0, 9])
def test_a_specificity_is_a_sensitivity_with_the_classes_exchanged(two_markers, decimals):
    y, x = two_markers[0], two_markers[1].round(decimals)
    for rate in (0.37, 0.83, 0.99, 1):
        one = roc(y, x).interval(SpecificityAt(rate), **DRAWS)
        other = roc(y == 0, -x).interval(SensitivityAt(rate), **DRAWS)
        assert limits(one) == pytest.approx(limits(other))


def test_a_threshold_beyond_the_sample_leaves_the_sensitivity_open():
    y = np.arange(40) < 20
    curve = roc(y, -np.arange(40))
    assert limits(curve.interval(SensitivityAt(0.95), **DRAWS)).tolist() == [0, 1]
    assert limits(curve.interval(SensitivityAt(0.5), **DRAWS)) == pytest.approx(
        agresti_coull(1, 20)
    )
    assert limits(curve.interval(SensitivityAt(0), **DRAWS)).tolist() == [1, 1]


@pytest.mark.parametrize("ratings", [False, True])
@pytest.mark.parametrize("clustered", [False, True])
def test_large_samples_have_the_width_of_the_bootstrap(rng, ratings, clustered):
    y, cluster = np.arange(20_000) % 2, np.arange(20_000) // 10
    x = rng.normal(size=(8, 20_000)) + y + clustered * rng.normal(size=(8, 2000))[:, cluster] / 2
    options = {"statistic": SensitivityAt(0.8), "n_resamples": 400, "rng": 0, "axis": -1}
    options["cluster"] = cluster if clustered else None
    default, percentile = (
        rankroc.auc_interval(y, x.round() if ratings else x, method=method, **options)
        for method in (None, "bootstrap")
    )
    ratio = (default.high - default.low) / (percentile.high - percentile.low)
    assert ratio.mean() == pytest.approx(1, abs=0.08)


def test_each_limit_holds_its_level_at_a_corner_of_a_tied_curve(rng):
    y = np.arange(500) < 250
    x = rng.random((4000, 500)) < np.where(y, 0.97, 0.3)
    options = {"statistic": SpecificityAt(0.97), "confidence_level": 0.9, "n_resamples": 2}
    result = rankroc.auc_interval(y, x, **options, rng=0, axis=-1)
    assert max(np.mean(result.low > 0.7), np.mean(result.high < 0.7)) < 0.06


def test_a_band_is_the_intervals_of_its_points(two_markers):
    curve = roc(two_markers[0], two_markers[1].round(1))
    band, whole = curve.band(), curve.band(True)
    for k in (0, 3, 20, 55, 100):
        point = curve.interval(SensitivityAt(band.specificity[k]), **DRAWS)
        assert limits(band)[:, k] == pytest.approx(limits(point))
    assert (whole.low <= band.low).all()
    assert (whole.high >= band.high).all()
    assert (band.method, band.n_resamples) == ("binomial-ranks", None)
    assert curve.band(method="bootstrap", **DRAWS).method == "bootstrap"


def test_separated_classes_have_a_band_and_limits_for_the_best_threshold():
    curve = roc(np.arange(40) < 20, -np.arange(40.0))
    band, best = curve.band(True), curve.best_interval(**DRAWS)
    assert (band.low < band.high)[:-1].all()
    assert best.threshold.low < -20 < -19 < best.threshold.high
    assert best.sensitivity.low < best.sensitivity.high == 1
    assert "likelihood-ratio limits" in str(best)


@pytest.mark.parametrize(
    ("criterion", "options"), [("youden", {}), ("youden", {"cost": 3}), ("accuracy", {})]
)
def test_the_best_thresholds_limits_are_those_of_a_g_test(rng, criterion, options):
    y = np.arange(300) < 100
    x = rng.normal(size=300) + 1.5 * y
    result = roc(y, x).best_interval(criterion, **options, **DRAWS).threshold
    odds = (1 if criterion == "accuracy" else 100 / 200) / options.get("cost", 1)
    kept = [result.estimate]
    for threshold in x[x != result.estimate]:
        between = y[(x >= threshold) != (x >= result.estimate)]
        expected = len(between) * np.array([odds, 1]) / (1 + odds)
        test = stats.power_divergence([between.sum(), (~between).sum()], expected, lambda_=0)
        kept += [threshold] * bool(test.statistic <= 0.8 * Z**2)
    assert (result.low, result.high) == (x[x < min(kept)].max(), max(kept))


def test_a_clearly_best_rating_is_its_own_limits():
    counts = {"sample_weight": [700, 200, 100, 100, 500, 400], "weight_type": "frequency"}
    result = roc([0, 0, 0, 1, 1, 1], [1, 2, 3] * 2, **counts).best_interval(**DRAWS)
    assert limits(result.threshold).tolist() == [2, 2]
    assert limits(result.sensitivity) == pytest.approx(agresti_coull(0.9, 1000))


def test_frequency_weights_give_the_limits_of_repeated_rows(two_markers, rng):
    y, x, _ = two_markers
    counts = rng.integers(1, 4, len(y))
    weighted = roc(y, x, sample_weight=counts, weight_type="frequency")
    repeated = roc(y.repeat(counts), x.repeat(counts))
    for call in (
        lambda curve: curve.band(True),
        lambda curve: curve.best_interval("topleft", **DRAWS).threshold,
        lambda curve: curve.best_interval(**DRAWS).specificity,
    ):
        assert limits(call(weighted)) == pytest.approx(limits(call(repeated)))


def test_padding_only_widens_the_bands_of_crossings(two_markers):
    y, a, b = two_markers
    padded, plain = (
        rankroc.crossings(roc(y, a), roc(y, b), method=method, **DRAWS)
        for method in (None, "bootstrap")
    )
    assert (padded.method, plain.method) == ("padded-bootstrap", "bootstrap")
    assert (padded.sectors.low < plain.sectors.low).all()
    assert (padded.sectors.simultaneous_high > plain.sectors.simultaneous_high).all()


def test_an_unknown_method_is_refused(two_markers):
    curve = roc(*two_markers[:2])
    for call in (curve.band, curve.best_interval, lambda **o: rankroc.crossings(curve, curve, **o)):
        with pytest.raises(ValueError, match=r"method is 'delong'.*'bootstrap'"):
            call(method="delong")


def test_venkatramans_paired_test_has_its_level_under_heavy_ties(rng):
    y = np.arange(200) % 2
    noise = rng.normal(size=(3, 3000, 200))
    a, b = np.digitize(noise[0] + noise[1:] + y, [0, 1.5])
    result = rankroc.auc_difference(y, a, b, method="venkatraman", n_resamples=199, rng=0, axis=-1)
    assert np.mean(result.pvalue <= 0.05) == pytest.approx(0.05, abs=0.012)


def test_broken_ties_favour_no_curve_and_no_layout_of_the_rows(two_markers, rng):
    y, a, b = two_markers[0], two_markers[1].round(), two_markers[2].round()
    counts = rng.integers(1, 4, len(y))
    options = {"method": "venkatraman", "n_resamples": 99}
    weighted = [roc(y, x, sample_weight=counts, weight_type="frequency") for x in (a, b)]
    forth, back = (compare(*weighted[::step], **options, rng=0) for step in (1, -1))
    assert (forth.statistic, forth.pvalue) == (back.statistic, back.pvalue)
    rows = np.arange(len(y)).repeat(counts)
    rows = rows[y[rows].argsort()]
    by_class = [roc(y[rows], x[rows]) for x in (a, b)]
    one, other = (
        [compare(*curves, **options, rng=rng).statistic for _ in range(300)]
        for curves in (weighted, by_class)
    )
    assert stats.mannwhitneyu(one, other).pvalue > 0.001
