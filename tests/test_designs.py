"""Clusters, partly paired samples, BCa, margins and Venkatraman's tests."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import rankroc
import reference
from rankroc import DegenerateDataWarning, compare, roc

STORED = json.loads((Path(__file__).parent / "answers/proc.json").read_text())["venkatraman"]
STATISTICS = [
    rankroc.AUC(),
    rankroc.PartialAUC(tpr=(0.6, 1)),
    rankroc.AveragePrecision(),
    rankroc.SensitivityAt(0.7),
    rankroc.AtThreshold(0.5, "npv"),
]


def obuchowski(y, a, b, keys):
    """The covariance of two AUCs, term by term as in Obuchowski (1997)."""
    m, n, clusters = y.sum(), (~y).sum(), np.unique(keys)
    sums = []
    for x in (a, b):
        positives, negatives = reference.components(y, x)
        auc = positives.mean()
        sums.append(
            [
                [(v[k == c] - auc).sum() for c in clusters]
                for v, k in ((positives, keys[y]), (negatives, keys[~y]))
            ]
        )
    (p1, n1), (p2, n2) = np.array(sums)
    i10, i01, i = len(set(keys[y])), len(set(keys[~y])), len(clusters)
    s10, s01 = i10 / ((i10 - 1) * m) * (p1 @ p2), i01 / ((i01 - 1) * n) * (n1 @ n2)
    return s10 / m + s01 / n + i / (i - 1) * (p1 @ n2 + p2 @ n1) / (m * n)


def test_obuchowskis_variance(two_markers, rng):
    y, a, b = two_markers
    keys = rng.integers(25, size=80)
    first, second = (roc(y, x, cluster=[f"p{k}" for k in keys]) for x in (a, b))
    assert first.interval().standard_error ** 2 == pytest.approx(obuchowski(y, a, a, keys))
    result = compare(first, second, method="delong")
    variance = obuchowski(y, a, a, keys) + obuchowski(y, b, b, keys) - 2 * obuchowski(y, a, b, keys)
    assert (result.standard_error**2, result.df) == pytest.approx((variance, len(set(keys)) - 1))
    assert rankroc.compare_all([first, second], method="delong").joint.pvalue == pytest.approx(
        result.pvalue
    )


@pytest.mark.parametrize("statistic", STATISTICS, ids=lambda s: s.name)
@pytest.mark.parametrize("method", ["bootstrap", "bca"])
def test_repeated_subjects_in_clusters_are_the_original_data(two_markers, statistic, method):
    y, a, _ = two_markers
    original, repeated = roc(y, a), roc(y.repeat(3), a.repeat(3), cluster=np.arange(80).repeat(3))
    assert repeated.interval().standard_error == pytest.approx(original.interval().standard_error)
    one, other = (
        c.interval(statistic, method=method, n_resamples=20_000, rng=1)
        for c in (original, repeated)
    )
    assert other.standard_error == pytest.approx(one.standard_error, rel=0.03)
    assert (other.low, other.high) == pytest.approx(
        (one.low, one.high),
        abs=(0.7 if isinstance(statistic, rankroc.SensitivityAt) else 0.3) * one.standard_error,
    )


def test_shared_clusters_link_different_subjects(rng):
    keys, y = np.arange(1200) // 4, np.arange(1200) // 4 % 2 == 1
    effect = 2 * rng.normal(size=300)[keys]
    a, b = (
        roc(y, effect + rng.normal(size=1200) + y, ids=1200 * k + np.arange(1200), cluster=keys)
        for k in (0, 1)
    )
    analytic = compare(a, b, method="delong")
    resampled = compare(a, b, method="bootstrap", rng=rng)
    assert (analytic.paired, analytic.df) == (False, 299)
    assert analytic.standard_error < a.interval().standard_error / 2
    assert resampled.standard_error == pytest.approx(analytic.standard_error, rel=0.06)


@pytest.mark.parametrize("weighted", [False, True])
def test_partly_paired_curves(rng, weighted):
    y, shared = rng.random(900) < 0.4, 2 * rng.normal(size=900)
    x, times = (
        shared + rng.normal(size=(2, 900)) + y,
        rng.integers(1, 3, 900) if weighted else np.ones(900, int),
    )
    rows = np.arange(600), rng.permutation(np.arange(200, 900))
    weights = [
        {"sample_weight": times[r], "weight_type": "frequency"} if weighted else {} for r in rows
    ]
    a, b = (roc(y[r], x[k, r], ids=r, **weights[k]) for k, r in enumerate(rows))
    loadings = np.zeros((2, 900))
    for k, r in enumerate(rows):
        r = r.repeat(times[r])  # noqa: PLW2901
        for part, members in zip(
            reference.components(y[r], x[k, r]), (r[y[r]], r[~y[r]]), strict=True
        ):
            loadings[k, members] = (part - part.mean()) / np.sqrt(len(part) * (len(part) - 1))
    result = compare(a, b)
    assert result.pairing == "partly paired by id: 400 subjects are in both"
    assert result.standard_error**2 == pytest.approx(times @ (loadings[0] - loadings[1]) ** 2)
    resampled = compare(a, b, method="bootstrap", n_resamples=8000, rng=0)
    assert resampled.standard_error == pytest.approx(result.standard_error, rel=0.03)
    assert (
        compare(b, a, method="bootstrap", n_resamples=8000, rng=0).statistic == -resampled.statistic
    )


def test_designs_give_the_same_bits_everywhere(each_isa, rng):
    y, x, keys = (
        rng.integers(2, size=600),
        rng.normal(size=(2, 600)).round(1),
        rng.integers(80, size=600),
    )
    plain, clustered = ([roc(y, scores, cluster=k) for scores in x] for k in (None, keys))
    results = [
        (
            compare(*clustered, method="bootstrap", rng=1, workers=k),
            clustered[0].interval(method="bca", rng=1, workers=k),
            plain[0].band(True, rng=1, workers=k),
            plain[0].best_interval(rng=1, workers=k),
            compare(*plain, method="venkatraman", rng=1, workers=k),
            compare(*plain, method="venkatraman", paired=False, rng=1, workers=k),
        )
        for _ in each_isa()
        for k in (1, 3)
    ]
    assert all(result == results[0] for result in results)


def test_bad_designs(two_markers):
    y, a, b = two_markers
    clustered = roc(y, a, cluster=np.arange(80) // 4)
    for other in roc(y, b), roc(y, b, cluster=np.arange(80) // 5):
        with pytest.raises(ValueError, match="different clusters"):
            compare(clustered, other)
    with pytest.raises(ValueError, match="pass method='delong', or no method"):
        compare(clustered, clustered, method="venkatraman")
    with pytest.raises(ValueError, match="some clusters have both classes"):
        clustered.interval(method="bootstrap", stratified=True)
    with pytest.raises(ValueError, match="share only 70"):
        compare(roc(y, a, ids=range(80)), roc(y[10:], b[10:], ids=range(10, 80)), paired=True)
    for method in "logit", "bootstrap":
        with pytest.warns(DegenerateDataWarning, match="one cluster"):
            assert np.isnan(
                roc(y, a, cluster=np.where(y, -1, np.arange(80))).interval(method=method).low
            )


@pytest.mark.parametrize(("m", "n", "tolerance"), [(25, 40, 0.1), (500, 700, 0.1)])
@pytest.mark.parametrize("limits", [(0, 1), (0, 0.1)])
def test_bca_matches_scipy(rng, m, n, tolerance, limits):
    y = np.arange(m + n) < m
    x = rng.normal(size=m + n) + 2.5 * y

    def statistic(positives, negatives, axis):
        scores = np.concatenate([positives, negatives], axis)
        return rankroc.partial_auc(
            np.arange(scores.shape[-1]) < positives.shape[-1], scores, fpr=limits, axis=-1
        )

    expected = stats.bootstrap(
        (x[y], x[~y]), statistic, n_resamples=30_000, batch=2000, random_state=rng
    )
    found = rankroc.auc_interval(
        y, x, statistic=rankroc.PartialAUC(fpr=limits), method="bca", n_resamples=100_000, rng=rng
    )
    assert (found.low, found.high) == pytest.approx(
        expected.confidence_interval, abs=tolerance * found.standard_error * 1.5
    )


def test_bca_of_large_frequencies_is_that_of_their_rows():
    y, x, times = np.repeat([0, 1], 3), np.tile([1, 2, 3], 2), np.array([400, 30, 3, 2, 8, 200])
    options = {"method": "bca", "n_resamples": 50_000, "rng": 0}
    table = rankroc.auc_interval(y, x, sample_weight=times, weight_type="frequency", **options)
    rows = rankroc.auc_interval(y.repeat(times), x.repeat(times), **options)
    assert (table.low, table.high) == pytest.approx(
        (rows.low, rows.high), abs=0.15 * rows.standard_error
    )


def test_margins_on_the_sas_example(published):
    data = published("delong1988_sas.csv")
    result = rankroc.delong_test(
        data.popind, data.alb, data.totscore, pos_label=0, direction="lower", margin=0.15
    )
    assert (result.noninferiority_pvalue, result.equivalence_pvalue) == pytest.approx(
        (0.04589452, 0.07207929), abs=1e-8
    )


@pytest.mark.parametrize("options", [{}, {"paired": False}, {"method": "bootstrap", "rng": 0}])
def test_equivalence_is_the_ninety_percent_interval_within_the_margin(two_markers, options):
    curves = [roc(two_markers[0], x) for x in two_markers[1:]]
    margin = compare(*curves, confidence_level=0.9, **options).high
    result = compare(*curves, margin=margin, **options)
    assert result.equivalence_pvalue == pytest.approx(0.05)
    assert "non-inferiority p = " in str(result)


def test_venkatraman_matches_proc():
    data, other = STORED["data"], STORED["other"]
    first, options = (
        roc(data["y"], data["a"]),
        {"method": "venkatraman", "n_resamples": 50_000, "rng": 0},
    )
    paired = compare(first, roc(data["y"], data["b"]), **options)
    assert paired.statistic == STORED["paired"]["E"]
    assert paired.pvalue == pytest.approx(STORED["paired"]["p"], abs=0.015)
    # With equal samples and equal classes, pROC's mixing weight and ranks are right.
    unpaired = compare(first, roc(other["y"], other["a"]), **options)
    assert unpaired.statistic == pytest.approx(STORED["unpaired"]["E"], rel=0.03)
    assert unpaired.pvalue == pytest.approx(STORED["unpaired"]["p"], abs=0.03)


def test_the_unpaired_venkatraman_test_ignores_row_order(two_markers):
    y, a, b = two_markers
    options = {"method": "venkatraman", "paired": False, "n_resamples": 20_000, "rng": 0}
    one, other = (
        compare(roc(y[r], a[r].round()), roc(y[r], b[r].round()), **options)
        for r in (y.argsort(), y.argsort()[::-1])
    )
    assert one.statistic == pytest.approx(other.statistic)
    assert one.pvalue == pytest.approx(other.pvalue, abs=0.008)


@pytest.mark.parametrize("paired", [True, False])
def test_venkatraman_sees_crossing_curves_of_one_area(rng, paired):
    y = np.arange(600) < 300
    a, b = roc(y, rng.normal(size=600) * (1 + 3 * y)), roc(y, rng.normal(size=600) * (4 - 3 * y))
    options = {"method": "venkatraman", "paired": paired, "n_resamples": 999}
    assert compare(a, b, **options).pvalue == 1 / 1000
    assert compare(a, a, **options).pvalue == 1


def test_bca_without_strata_matches_scipy(rng):
    y, called = np.arange(315) < 15, np.r_[np.arange(15) < 13, np.arange(300) < 100]
    expected = stats.bootstrap(
        (y, called),
        lambda y, c, axis: (y & c).sum(axis) / c.sum(axis),
        paired=True,
        n_resamples=30_000,
        random_state=rng,
    )
    found = roc(y, called).interval(
        rankroc.AtThreshold(1, "ppv"), method="bca", n_resamples=100_000, rng=rng
    )
    assert (found.low, found.high) == pytest.approx(expected.confidence_interval, abs=0.004)


def test_the_bootstrap_of_few_clusters_has_obuchowskis_variance(rng):
    keys = np.arange(200) // 20
    curve = roc(keys < 5, rng.normal(size=200) + 0.3 * rng.normal(size=10)[keys], cluster=keys)
    resampled = curve.interval(method="bootstrap", n_resamples=20_000, rng=rng)
    assert resampled.standard_error == pytest.approx(curve.interval().standard_error, rel=0.05)


def test_a_contrast_of_separate_clustered_samples_is_their_comparison(two_markers):
    y, a, b = two_markers
    curves = [roc(y, a, cluster=np.arange(80) % 5), roc(y[1:], b[1:])]
    assert rankroc.compare_all(curves).contrast([1, -1]).pvalue == pytest.approx(
        compare(*curves).pvalue
    )
