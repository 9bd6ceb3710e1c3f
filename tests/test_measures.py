"""Partial areas and average precision."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rankroc
import reference
from samples import labelled_scores
from test_proc import each_set

ranges = st.lists(st.integers(0, 40), min_size=2, max_size=2, unique=True).map(
    lambda ends: (min(ends) / 40, max(ends) / 40)
)


@given(labelled_scores(most=40), ranges)
def test_partial_areas(sample, limits):
    y, x = sample
    assert rankroc.partial_auc(y, x, fpr=limits) == pytest.approx(
        reference.partial_auc(y, x, *limits), abs=1e-13
    )
    # Specificity over sensitivity is the curve with classes and direction exchanged.
    mirrored = reference.partial_auc(~y, -reference.ranks(x), 1 - limits[1], 1 - limits[0])
    assert rankroc.partial_auc(y, x, tpr=limits) == pytest.approx(mirrored, abs=1e-13)


@each_set
def test_partial_areas_match_proc(data):
    for focus, limits in (
        ("specificity", {"fpr": (0.05, 0.3)}),
        ("sensitivity", {"tpr": (0.7, 0.95)}),
    ):
        found = [
            rankroc.partial_auc(data["y"], data["a"], standardize=s, **limits)
            for s in (False, True)
        ]
        assert found == pytest.approx(data["partial"][focus], rel=1e-11)


@pytest.mark.parametrize("limits", [{"fpr": (0.1, 0.3)}, {"tpr": (0.6, 0.9)}])
def test_standardised_areas_run_from_below_chance_to_one(limits):
    least = rankroc.PartialAUC(standardize=True, **limits).bounds[0]
    scores = [[4, 3, 2, 1], [1, 1, 1, 1], [1, 2, 3, 4]]
    assert rankroc.partial_auc([0, 0, 1, 1], scores, standardize=True, **limits) == pytest.approx(
        [least, 0.5, 1]
    )


@given(labelled_scores(most=60))
def test_average_precision(sample):
    y, x = sample
    expected = np.mean([y[x >= score].mean() for score in x[y]])
    assert rankroc.average_precision(y, x) == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({}, ValueError),
        ({"fpr": (0, 1), "tpr": (0, 1)}, ValueError),
        ({"fpr": (1, 0.8)}, ValueError),
        ({"tpr": (80, 100)}, ValueError),
        ({"fpr": 0.2}, TypeError),
    ],
)
def test_bad_ranges(options, error):
    with pytest.raises(error, match="pass"):
        rankroc.partial_auc([0, 1], [0, 1], **options)


@pytest.mark.parametrize(
    ("statistic", "slow"),
    [
        (
            rankroc.PartialAUC(fpr=(0, 0.3)),
            lambda y, x: rankroc.partial_auc(y, x, fpr=(0, 0.3), axis=1),
        ),
        (rankroc.AveragePrecision(), lambda y, x: rankroc.average_precision(y, x, axis=1)),
    ],
)
def test_bootstrap_is_that_of_resampled_rows(two_markers, rng, statistic, slow):
    y, a, _ = two_markers
    pools = (
        [np.arange(80)]
        if statistic.depends_on_prevalence
        else [np.flatnonzero(y), np.flatnonzero(~y)]
    )
    rows = np.hstack([rng.choice(pool, (20_000, len(pool))) for pool in pools])
    expected = slow(y[rows], a[rows])
    result = rankroc.auc_interval(y, a, statistic=statistic, n_resamples=20_000, rng=rng)
    assert result.standard_error == pytest.approx(expected.std(), rel=0.03)
    assert result.replicates.mean() == pytest.approx(expected.mean(), abs=0.05 * expected.std())


def test_methods_that_do_not_fit_a_statistic_are_refused(two_markers):
    curve = rankroc.roc(*two_markers[:2])
    with pytest.raises(ValueError, match=r"does not apply to Average precision .*; pass method="):
        curve.interval(rankroc.AveragePrecision(), method="delong")
    with pytest.raises(ValueError, match="depends on prevalence"):
        curve.interval(rankroc.AveragePrecision(), stratified=True)


def test_equal_replicates_give_no_bca_interval():
    with pytest.warns(rankroc.DegenerateDataWarning, match="replicates are equal"):
        result = rankroc.auc_interval(
            [0, 0, 1, 1], [1, 2, 3, 4], statistic=rankroc.PartialAUC(fpr=(0, 0.3)), method="bca"
        )
    assert np.isnan([result.low, result.high]).all()


@pytest.mark.parametrize(
    "statistic",
    [
        rankroc.PartialAUC(fpr=(0, 0.2)),
        rankroc.AveragePrecision(),
        rankroc.SmoothAUC("binormal-ml"),
    ],
)
def test_default_limits_near_the_usual_ones_in_large_samples(rng, statistic):
    y = np.arange(4000) < 2000
    result = rankroc.auc_interval(
        y, rng.normal(size=4000) + y, statistic=statistic, n_resamples=200, rng=rng
    )
    assert result.method == "widened-wilson"
    assert result.high - result.low == pytest.approx(3.92 * result.standard_error, rel=0.04)


@pytest.mark.parametrize(
    "statistic",
    [
        rankroc.PartialAUC(fpr=(0, 0.1)),
        rankroc.PartialAUC(fpr=(0, 0.02)),
        rankroc.AveragePrecision(),
    ],
)
@pytest.mark.parametrize("size", [10, 200])
def test_a_perfect_sample_allows_for_one_more_negative_at_the_top(statistic, size):
    y, x = np.arange(2 * size + 1) % 2 == 1, np.append(np.arange(2 * size) % 2, 2)
    result = rankroc.auc_interval(y[:-1], x[:-1], statistic=statistic, rng=0)
    spoilt = rankroc.auc_interval(y, x + np.linspace(0, 0.1, len(x)), statistic=statistic, rng=0)
    assert result.low <= spoilt.estimate < result.high == pytest.approx(statistic.bounds[1])


def test_the_limits_of_a_partial_area_follow_its_scale_and_its_mirror_image(two_markers):
    y, x, _ = two_markers
    raw, standard = (
        rankroc.auc_interval(y, x, statistic=rankroc.PartialAUC(fpr=(0, 0.2), standardize=s), rng=0)
        for s in (False, True)
    )
    limits = np.array([raw.low, raw.high])
    assert [standard.low, standard.high] == pytest.approx((1 + (limits - 0.02) / 0.18) / 2)
    mirrored = rankroc.auc_interval(~y, -x, statistic=rankroc.PartialAUC(tpr=(0.8, 1)), rng=0)
    assert [mirrored.low, mirrored.high] == pytest.approx(limits, rel=0.04)


def test_a_curve_that_cannot_be_fitted_has_the_empirical_limits():
    y = np.arange(20) < 10
    with pytest.warns(rankroc.DegenerateDataWarning, match="undefined for these data"):
        result = rankroc.auc_interval(y, -np.arange(20), statistic=rankroc.SmoothAUC())
    empirical = rankroc.auc_interval(y, -np.arange(20))
    assert np.isnan(result.estimate)
    assert (result.low, result.high) == (empirical.low, empirical.high)


@pytest.mark.filterwarnings("ignore:.*undefined in over 1%")
@pytest.mark.parametrize("design", [{}, {"cluster": np.arange(60) % 20}], ids=["plain", "clusters"])
def test_a_curve_that_cannot_be_fitted_is_compared_by_its_empirical_auc(rng, design):
    y = np.arange(60) < 30
    (a, b), separated = rng.normal(size=(2, 60)) + y, -np.arange(60.0)
    shared = {"margin": 0.1, **design}
    options = {"statistic": rankroc.SmoothAUC(), "rng": 0, **shared}
    with pytest.warns(rankroc.DegenerateDataWarning, match="those of the empirical AUC"):  # noqa: PT031
        alone = rankroc.auc_difference(y, separated, b, **options)
        batch = rankroc.auc_difference(y, [a, separated], b, **options)
        many = rankroc.compare_all({"separated": separated, "b": b, "a": a}, y_true=y, **options)
    empirical = rankroc.auc_difference(y, separated, b, **shared)
    fitted = rankroc.auc_difference(y, a, b, **options)
    assert np.isnan(alone.difference)
    for key in ("low", "high", "pvalue", "equivalence_pvalue"):
        assert getattr(alone, key) == getattr(empirical, key)
        assert getattr(batch, key).tolist() == [getattr(fitted, key), getattr(empirical, key)]
        assert many.pairs[key][0] == pytest.approx(getattr(empirical, key))
    assert many.joint.pvalue == 3 * many.pairs.pvalue.min()
    contrast = many.contrast([1, -0.5, -0.5])
    assert (contrast.low, contrast.high) == (-1, 1)


def test_a_margin_at_the_limit_of_a_difference_of_areas_is_just_significant(two_markers):
    y, a, b = two_markers
    options = {"statistic": rankroc.AveragePrecision(), "rng": 0}
    low = rankroc.auc_difference(y, b, a, **options).low
    result = rankroc.auc_difference(y, b, a, margin=-low, **options)
    assert result.noninferiority_pvalue == pytest.approx(0.025)
