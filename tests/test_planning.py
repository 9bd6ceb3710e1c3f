"""Power and sample size, against simulated studies."""

import warnings

import numpy as np
import pytest
from scipy.special import ndtri

import rankroc
import rankroc.metrics
from rankroc import DegenerateDataWarning, roc
from rankroc._plans.effect_size import effect_of


def test_obuchowskis_sample_size_matches_proc():
    assert rankroc.sample_size(
        0.73, power=0.9, method="obuchowski"
    ).unrounded_positives == pytest.approx(29.946782794164)


def simulate(rng, aucs, correlation, plan, runs=6000):
    y = np.arange(plan.n_positives + plan.n_negatives) < plan.n_positives
    first, second = rng.normal(size=(2, runs, len(y)))
    noise = first, correlation * first + np.sqrt(1 - correlation**2) * second
    return y, *(z + y * np.sqrt(2) * ndtri(auc) for z, auc in zip(noise, aucs, strict=False))


@pytest.mark.parametrize("ratio", [0.5, 1, 4])
@pytest.mark.parametrize("wanted", [0.8, 0.9])
def test_a_planned_size_has_the_promised_power(rng, ratio, wanted):
    options = {"power": wanted, "negatives_per_positive": ratio}
    found = []
    for auc, null in (0.62, 0.5), (0.72, 0.5), (0.85, 0.75), (0.7, 0.8), (0.9, 0.7):
        plan = rankroc.sample_size(auc, null=null, **options)
        found.append(rankroc.auc_test(*simulate(rng, [auc], 0, plan), null=null).pvalue)
    plan = rankroc.sample_size(0.85, 0.78, correlation=0.6, **options)
    found.append(rankroc.auc_difference(*simulate(rng, [0.85, 0.78], 0.6, plan)).pvalue)
    y, a, b = simulate(rng, [0.7, 0.85], 0, rankroc.sample_size(0.7, 0.85, paired=False, **options))
    found.append(rankroc.auc_difference(y, a, b, y_true_b=y).pvalue)
    assert np.mean(np.less(found, 0.05), axis=1) == pytest.approx([wanted] * 7, abs=0.03)


@pytest.mark.parametrize("ratio", [1, 10])
def test_a_large_pilot_plans_as_its_population(rng, ratio):
    y, a, b = simulate(
        rng, [0.85, 0.78], 0.6, rankroc.SampleSize(200_000, 100_000, 0, 0, 0, 0), runs=1
    )
    curves, options = [roc(y, x[0]) for x in (a, b)], {"negatives_per_positive": ratio}
    for pilot, numbers in [
        (rankroc.sample_size(curves[1], **options), rankroc.sample_size(0.78, **options)),
        (
            rankroc.sample_size(*curves, **options),
            rankroc.sample_size(0.85, 0.78, correlation=0.6, **options),
        ),
        (
            rankroc.sample_size(*curves, paired=False, **options),
            rankroc.sample_size(0.85, 0.78, paired=False, **options),
        ),
    ]:
        assert pilot.unrounded_positives == pytest.approx(numbers.unrounded_positives, rel=0.06)
    plan = rankroc.sample_size(*curves, **options)
    assert plan == rankroc.sample_size(*curves[::-1], **options)
    assert rankroc.power(
        *curves, n_positives=plan.unrounded_positives, n_negatives=plan.unrounded_negatives
    ) == pytest.approx(0.8, abs=1e-4)


@pytest.mark.parametrize(
    ("aucs", "options", "message"),
    [
        ((0.8, 0.7), {}, "correlation= .* or paired=False"),
        ((0.5,), {}, "no effect"),
        ((0.8,), {"alternative": "less"}, "no effect"),
        ((0.8,), {"correlation": 0.5}, "no effect on one curve"),
        ((0.8,), {"null": 0.7, "method": "mann-whitney"}, "against 0.5 only"),
        ((0.8, 0.7), {"correlation": 0.5, "method": "logit"}, "method is 'logit'"),
    ],
)
def test_plans_that_make_no_sense(aucs, options, message):
    with pytest.raises(ValueError, match=message):
        rankroc.sample_size(*aucs, **options)


@pytest.mark.parametrize(
    ("aucs", "correlation", "wanted"),
    [((0.99, 0.95), 0.5, 0.8), ((0.99, 0.9), 0.5, 0.9), ((0.98, 0.93), 0.9, 0.8)],
)
def test_plans_at_high_aucs(rng, aucs, correlation, wanted):
    plan = rankroc.sample_size(*aucs, correlation=correlation, power=wanted)
    assert rejected(
        rankroc.auc_difference, *simulate(rng, aucs, correlation, plan)
    ) == pytest.approx(wanted, abs=0.03)


def rejected(test, *data, **options):
    with warnings.catch_warnings(action="ignore", category=DegenerateDataWarning):
        return np.mean(test(*data, **options).pvalue < 0.05)


@pytest.mark.parametrize(
    ("tpr", "fpr", "ratio"), [(20, 5, 0.1), (20, 5, 10), (10, 2, 20), (55, 45, 3)]
)
def test_plans_from_a_two_valued_pilot(rng, tpr, fpr, ratio):
    counts = 100 * np.array([tpr, 100 - tpr, fpr, 100 - fpr])
    pilot = roc(
        [1, 1, 0, 0], [0, 1, 0, 1], direction="lower", sample_weight=counts, weight_type="frequency"
    )
    plan = rankroc.sample_size(pilot, negatives_per_positive=ratio, alternative="greater")
    y = np.arange(plan.n_positives + plan.n_negatives) < plan.n_positives
    scores = rng.integers(100, size=(6000, len(y))) < np.where(y, tpr, fpr)
    assert rejected(rankroc.auc_test, y, scores, alternative="greater") == pytest.approx(
        0.8, abs=0.03
    )


def test_a_small_plan_from_a_large_pilot(rng):
    q = ndtri((np.arange(2000) + 0.5) / 2000)
    pilot = roc([0] * 2000 + [1] * 2000, np.r_[q, q + np.sqrt(2) * ndtri(0.95)])
    plan = rankroc.sample_size(pilot, null=0.8)
    assert rejected(rankroc.auc_test, *simulate(rng, [0.95], 0, plan), null=0.8) == pytest.approx(
        0.8, abs=0.03
    )


def test_paired_pilots_plan_from_their_common_subjects(rng):
    y, a, b = simulate(rng, [0.9, 0.75], 0.5, rankroc.SampleSize(36, 74, 0, 0, 0, 0), runs=1)
    a[0, :3] = b[0, -7:] = np.nan
    whole = [roc(y, x[0], nan_policy="omit") for x in (a, b)]
    common = [roc(y[3:-7], x[0, 3:-7]) for x in (a, b)]
    assert rankroc.power(*whole) == rankroc.power(*common) > 0.1


@pytest.mark.parametrize(
    ("aucs", "options", "positives", "unrounded"),
    [
        ((0.73,), {"power": 0.9, "method": "mann-whitney"}, 30, 29.532352),
        ((0.85,), {"null": 0.8, "method": "logit"}, 266, 265.800466),
        ((0.85, 0.78), {"correlation": 0.6, "method": "delong"}, 129, 128.846627),
        ((0.7, 0.85), {"paired": False, "method": "delong"}, 72, 71.137556),
    ],
)
def test_the_plans_of_release_0_1_0_by_name(aucs, options, positives, unrounded):
    plan = rankroc.sample_size(*aucs, **options)
    assert (plan.n_positives, plan.unrounded_positives) == (positives, pytest.approx(unrounded))


@pytest.mark.parametrize("method", ["delong", "logit", "score", "mann-whitney"])
@pytest.mark.parametrize("auc", [0.62, 0.75])
def test_a_named_test_has_the_planned_power(rng, method, auc):
    plan = rankroc.sample_size(auc, method=method)
    assert plan.method == method
    data = simulate(rng, [auc], 0, plan)
    assert rejected(rankroc.auc_test, *data, method=method) == pytest.approx(0.8, abs=0.03)


@pytest.mark.parametrize("paired", [True, False])
def test_a_plan_takes_the_statistic_of_the_real_test(two_markers, paired):
    y, a, b = two_markers
    a, b = roc(y, a), roc(y, b)
    for effect, result in (
        (effect_of(a, b, None, None, paired, None), rankroc.compare(a, b, paired=paired)),
        (effect_of(b, a, None, None, paired, None), rankroc.compare(b, a, paired=paired)),
        (effect_of(a, None, 0.7, None, None, None), a.test(0.7)),
    ):
        _, tested, df = effect.deviations(35.0, 45.0)
        assert (effect.size / tested, df) == pytest.approx((result.statistic, result.df))
        assert effect.method == result.method


@pytest.mark.parametrize(("aucs", "options"), [((0.5,), {}), ((0.8, 0.8), {"correlation": 0.5})])
def test_without_an_effect_the_power_is_the_level(aucs, options):
    chance = rankroc.power(*aucs, n_positives=3000, n_negatives=3000, **options)
    assert chance == pytest.approx(0.05, abs=1e-3)
