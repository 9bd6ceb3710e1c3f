"""The route through influences: the fused kernels equal it, and it is all a statistic needs."""

from dataclasses import dataclass

import numpy as np
import pytest

import rankroc as r
import reference
from rankroc._design.caution import cautious
from rankroc._design.cohorts import Study, read_cohort
from rankroc._design.covariance import Influence
from rankroc._design.design import DesignKeys
from rankroc._kernel.execution import Execution
from rankroc._records import pick
from rankroc._statistics.concordance import with_outcome
from rankroc._statistics.delong import auc_influence, fused_difference, fused_moments
from rankroc._statistics.estimation import difference_of, joint_of, moments_of
from samples import KINDS, labels

QUIET = Execution(quiet=True)


def random_cohorts(seed, outcome_of=None):
    """One marker, and the same with a second, under a random design with missing values."""
    rng = np.random.default_rng(seed)
    n = rng.choice([24, 70, 400, 9000], p=[0.35, 0.35, 0.25, 0.05])
    y = labels(rng, n, rng.uniform(0.2, 0.8))
    a, b = (KINDS[kind](rng, n) for kind in rng.choice(list(KINDS), 2))
    y = np.ma.array(y, mask=rng.random(n) < rng.choice([0, 0.1]))
    y = y if outcome_of is None else outcome_of(rng, n)
    a = np.ma.array(a, mask=rng.random(n) < rng.choice([0, 0.1]))
    weight_type = (None, "frequency", "sampling")[seed % 3]
    weights = weight_type and rng.integers(4, size=n) * (1 if weight_type == "frequency" else 0.7)
    cluster = rng.permutation(n) % (n // rng.integers(1, 4)) if seed % 2 else None
    strata = None
    if seed % 4 > 1 and (cluster is not None or weight_type != "frequency"):
        strata = np.arange(n) % 3
    options = weights, weight_type, DesignKeys(cluster, strata), None, "higher", "omit", None
    return (
        read_cohort(("y", "a", "w"), (y, a), *options, (0,), True),
        read_cohort(("y", "a", "b", "w"), (y, a, b), *options, (0, 1), True),
    )


def assert_same_moments(fused, general):
    for field in ("estimate", "variance", "df"):
        expected = getattr(general, field)
        assert getattr(fused, field) == pytest.approx(expected, 1e-10, 1e-15, nan_ok=True), field
    assert np.hstack(fused.sizes) == pytest.approx(np.hstack(general.sizes), 1e-12)


@pytest.mark.parametrize("first_seed", range(0, 600, 100))
def test_the_fused_kernels_equal_the_general_route(first_seed):
    def general(cohort):
        return joint_of(r.AUC()._influence, Study([[cohort]], "paired", ""), QUIET)

    for seed in range(first_seed, first_seed + 100):
        one, two = random_cohorts(seed)
        fused, moments = fused_moments(one, QUIET), pick(general(one).each, 0)
        assert_same_moments(fused, moments)
        if fused.class_variances:
            assert fused.class_variances == pytest.approx(moments.class_variances, 1e-10, 1e-15)
        difference = pick(general(two).difference(np.array([0]), np.array([1])), 0)
        assert_same_moments(fused_difference(two, QUIET), difference)


@pytest.mark.parametrize("statistic", [r.AUC(), r.Concordance(), r.Concordance("uno")], ids=str)
def test_the_fused_kernels_equal_the_general_route_under_censoring(statistic):
    def outcome_of(rng, n):
        time = rng.permutation(n) // rng.choice([1, 6])
        event = rng.choice([0, 1, 1, 1, rng.choice([0, 2])], n)
        outcome = r.Survival(time, event, horizon=np.quantile(time, 0.6))
        return outcome if statistic == r.AUC() else with_outcome(statistic, outcome)[1]

    for seed in range(96):
        one, two = (Study([[c]], "paired", "") for c in random_cohorts(seed, outcome_of))
        moments = pick(joint_of(statistic._influence, one, QUIET).each, 0)
        gaps = joint_of(statistic._influence, two, QUIET).difference(np.array([0]), np.array([1]))
        for both in (
            (moments_of(statistic, one.cohorts[0], QUIET), moments),
            (difference_of(statistic, two, QUIET), pick(gaps, 0)),
        ):
            clustered = one.cohorts[0].design.clustered  # Then `cautious` gives the sizes.
            assert_same_moments(
                *(cautious(m, one.cohorts[0], QUIET) if clustered else m for m in both)
            )


@dataclass(frozen=True)
class SquaredAUC(r.Statistic):
    """A statistic that the kernel does not know."""

    name = "Squared AUC"

    def _influence(self, sample, rows, execution):
        aucs, values, _, sizes, _ = auc_influence(sample, rows, execution)[0]
        return Influence(aucs**2, 2 * aucs[:, None] * values, rows, sizes)


ROWS = np.arange(80)
DESIGNS = [
    {},
    {"sample_weight": ROWS % 3, "weight_type": "frequency"},
    {"sample_weight": 1 + ROWS / 50, "weight_type": "sampling"},
    {"cluster": ROWS // 4},
    {"cluster": ROWS // 4, "strata": ROWS // 20},
]


@pytest.mark.parametrize("design", DESIGNS)
def test_influences_give_a_new_statistic_intervals(two_markers, design):
    y, a, b = two_markers
    auc = r.auc_interval(y, [a, b], method="delong", **design)
    batch = r.auc_interval(y, [a, b], statistic=SquaredAUC(), **design)
    assert batch.estimate == pytest.approx(auc.estimate**2)
    assert batch.standard_error == pytest.approx(2 * auc.estimate * auc.standard_error)
    for one in (
        r.auc_interval(y, b, statistic=SquaredAUC(), **design),
        r.roc(y, b, **design).interval(SquaredAUC()),
    ):
        assert (one.low, one.high) == pytest.approx((batch.low[1], batch.high[1]))
        assert one.low < one.estimate < one.high
        assert str(one).startswith("Squared AUC")


@pytest.mark.parametrize("design", DESIGNS)
def test_influences_give_a_new_statistic_comparisons(two_markers, design):
    y, a, b = two_markers
    aucs = r.compare_all([a, b], y_true=y, method="delong", **design)
    gradient = 2 * aucs.auc * [1, -1]
    expected = np.sqrt(gradient @ aucs.covariance @ gradient)
    curves, options = [r.roc(y, x, **design) for x in (a, b)], {"statistic": SquaredAUC()}
    for result in (
        r.compare(*curves, **options),
        r.auc_difference(y, a, b, **options, **design),
        r.auc_difference(y, [a, a], b, **options, **design),
        r.compare_all(curves, **options).pairs,
        r.compare_all([a, b], y_true=y, **options, **design).pairs,
    ):
        assert result.difference == pytest.approx(aucs.auc**2 @ [1, -1])
        assert result.standard_error == pytest.approx(expected)


def test_influences_give_a_new_statistic_unpaired_comparisons(two_markers):
    y, a, b = two_markers
    result = r.auc_difference(y, a, b[:50], y_true_b=y[:50], statistic=SquaredAUC())
    variances = [
        4 * reference.auc_by_pairs(*data) ** 2 * sum(reference.variance_parts(*data))
        for data in ((y, a), (y[:50], b[:50]))
    ]
    assert result.standard_error**2 == pytest.approx(sum(variances))


def test_a_statistic_that_the_kernel_lacks_is_not_bootstrapped(two_markers):
    y, a, b = two_markers
    with pytest.raises(ValueError, match="does not apply to Squared AUC"):
        r.auc_interval(y, a, statistic=SquaredAUC(), method="bootstrap")
    with pytest.raises(ValueError, match="does not apply to Squared AUC"):
        r.auc_difference(y, a, b, statistic=SquaredAUC(), method="bootstrap")
