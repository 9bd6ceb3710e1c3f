"""The default intervals and tests: their formula, and what must hold of them on any data."""

import pickle
from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats

import rankroc as r
import reference

approx = pytest.approx
SIDES = ("two-sided", "greater", "less")
LEVELS = (0.8, 0.95, 0.999)
# Each makes three markers of labels and noise.
DATA = {
    "continuous": lambda y, z: z + y * np.array([[1.0], [2.5], [0.0]]),
    "tied": lambda y, z: (z / 2 + y * np.array([[1.0], [0.4], [-0.5]])).round(),
    "separated": lambda y, z: z + y * np.array([[30.0], [1.0], [-30.0]]),
    "all separated": lambda y, z: z + 30.0 * y,
    "constant": lambda y, z: z * np.array([[0], [1], [0]]) + y * np.array([[0.0], [1.0], [1.0]]),
}
# Each gives the keywords for some rows. Every cluster, stratum and fold has both classes.
DESIGNS = {
    "plain": lambda k: {},
    "frequency": lambda k: {"sample_weight": 1 + k % 3, "weight_type": "frequency"},
    "sampling": lambda k: {"sample_weight": 0.5 + k % 5, "weight_type": "sampling"},
    "clusters": lambda k: {"cluster": k % 8},
    "strata": lambda k: {"strata": k % 2},
    "survey": lambda k: {"cluster": k % 8, "strata": k % 2} | DESIGNS["sampling"](k),
    "folds": lambda k: {"folds": k % 4},
}
each_kind = pytest.mark.parametrize("kind", DATA)
each_design = pytest.mark.parametrize("design", DESIGNS)
each_pairing = pytest.mark.parametrize(
    ("design", "pairing"),
    [
        case
        for case in product(DESIGNS, ("paired", "unpaired", "partly paired"))
        if case != ("folds", "partly paired")
    ],
)


def sample(rng, kind, m=16, n=32):
    y = np.arange(m + n) < m
    return y, DATA[kind](y, rng.normal(size=(3, m + n)) + rng.normal(size=m + n))


def curves(rng, kind, design, pairing, direction="higher"):
    (y, scores), rows = sample(rng, kind), np.arange(48)
    for k, x in enumerate(scores):
        ids = {
            "paired": rows,
            "unpaired": rows + 48 * k,
            "partly paired": rows + 48 * k * (rows % 3 == 0),
        }[pairing]
        yield r.roc(y, x, ids=ids, direction=direction, **DESIGNS[design](rows))


@each_kind
@pytest.mark.parametrize(("m", "n"), [(2, 2), (10, 200), (45, 30)])
def test_the_shrunken_wilson_formula(rng, kind, m, n):
    y, scores = sample(rng, kind, m, n)
    for x, level in zip(scores, LEVELS, strict=True):
        auc, variance = reference.auc_by_pairs(y, x), sum(reference.variance_parts(y, x))
        result = r.auc_interval(y, x, confidence_level=level)
        expected = reference.shrunken_wilson(auc, variance, m, n, level)
        assert (result.low, result.high) == approx(expected, abs=1e-12)
        z = (auc - 0.7) / np.sqrt(reference.shrunken_ratio(auc, variance, m, n) * 0.7 * 0.3)
        test = r.auc_test(y, x, null=0.7)
        assert (test.statistic, test.pvalue) == approx((z, 2 * stats.norm.sf(abs(z))))


def assert_agree(pvalue, level, result, value):
    """A test rejects a value exactly if the interval omits it."""
    assert np.array_equal(pvalue < 1 - level, (value < result.low) | (result.high < value))


@each_kind
@each_design
def test_the_test_of_an_auc_inverts_its_interval(rng, kind, design):
    y, scores = sample(rng, kind)
    for side, level in product(SIDES, LEVELS):
        options = {"alternative": side, **DESIGNS[design](np.arange(48))}
        result = r.auc_interval(y, scores, confidence_level=level, **options)
        limits = np.concatenate([result.low, result.high])
        nulls = np.concatenate([[0.5], limits * (1 - 1e-7), limits * (1 + 1e-7)])
        for null in nulls[(nulls > 0) & (nulls < 1)].tolist():
            assert_agree(r.auc_test(y, scores, null=null, **options).pvalue, level, result, null)


@each_kind
@each_pairing
def test_a_comparison_and_its_margins_agree_with_its_interval(rng, kind, design, pairing):
    for (a, b), side in product(combinations(curves(rng, kind, design, pairing), 2), SIDES):
        pvalue = r.compare(a, b, alternative=side).pvalue
        close = [1 - pvalue * x for x in (0.999, 1.001) if 1e-9 < pvalue < 0.49]
        for level in (*LEVELS, *close):
            result = r.compare(a, b, alternative=side, confidence_level=level)
            assert_agree(result.pvalue, level, result, 0)
        both = r.compare(a, b, confidence_level=0.9)
        for margin in np.outer(np.abs([both.low, both.high]), [0.999, 1.001]).ravel().tolist():
            if 0 < margin < 1:
                result = r.compare(a, b, margin=margin, alternative=side)
                assert (result.noninferiority_pvalue < 0.05) == (both.low > -margin)
                assert (result.equivalence_pvalue < 0.05) == (
                    -margin < both.low and both.high < margin
                )


@each_kind
@each_pairing
def test_pairs_and_contrasts_agree_with_their_intervals(rng, kind, design, pairing):
    three = list(curves(rng, kind, design, pairing))
    for level in LEVELS:
        many = r.compare_all(three, confidence_level=level)
        assert_agree(many.pairs.pvalue, level, many.pairs, 0)
        if design == "strata" and pairing != "paired":
            continue  # The third sample's subjects count among a shared stratum's units.
        for k, pair in enumerate(combinations(three, 2)):
            alone = r.compare(*pair, confidence_level=level)
            for key in ("low", "high", "pvalue"):
                assert many.pairs[key][k] == approx(getattr(alone, key), abs=1e-9)
    for weights in ([1, -0.5, -0.5], [0, -2, 2], [-1, 3, -2]):
        pvalue = many.contrast(weights).pvalue
        for level in (*LEVELS, *(1 - pvalue * x for x in (0.999, 1.001) if 1e-9 < pvalue < 0.99)):
            contrast = r.compare_all(three, confidence_level=level).contrast(weights)
            assert_agree(contrast.pvalue, level, contrast, 0)


@each_kind
@each_pairing
def test_swapping_markers_or_directions_mirrors_the_result(kind, design, pairing):
    higher, lower = (
        list(curves(np.random.default_rng(5), kind, design, pairing, direction))
        for direction in ("higher", "lower")
    )
    for up, down in zip(higher, lower, strict=True):
        one, other = up.interval(), down.interval()
        assert (one.low, one.high) == approx((1 - other.high, 1 - other.low))
    for i, j in combinations(range(3), 2):
        one = r.compare(higher[i], higher[j])
        for other in r.compare(higher[j], higher[i]), r.compare(lower[i], lower[j]):
            assert (one.low, one.high, one.pvalue) == approx(
                (-other.high, -other.low, other.pvalue)
            )
    expected = r.compare_all(higher).joint.pvalue
    assert [r.compare_all(x).joint.pvalue for x in (higher[::-1], lower)] == approx([expected] * 2)


@pytest.mark.parametrize("design", ["plain", "frequency", "sampling"])
def test_no_limit_is_nan_from_two_subjects_per_class(design):
    y, scores = [1, 1, 0, 0], np.array(list(product(range(4), repeat=4)))
    keys = DESIGNS[design](np.arange(4))
    keys_b = {"sample_weight_b": keys["sample_weight"]} if keys else {}
    for result in (
        r.auc_interval(y, scores, **keys),
        r.auc_difference(y, scores[:, None], scores, **keys),
        r.auc_difference(y, scores[:, None], scores, y_true_b=y, **keys, **keys_b),
    ):
        assert (result.low <= result.high).all()
        assert not np.isnan(getattr(result, "pvalue", 0)).any()


@pytest.mark.parametrize("sizes", [(10, 10), (10, 150), (30, 30)])
@pytest.mark.parametrize("first", [(0.15, 0.001), (0.95, 0.02)])
def test_binary_tests_that_often_never_vary_are_covered(sizes, first):
    y, rng = np.arange(sum(sizes)) < sizes[0], np.random.default_rng(0)
    a, b = (rng.random((2000, len(y))) < np.where(y, *rates) for rates in (first, (0.02, 0.001)))
    truth = (first[0] - first[1] - 0.019) / 2
    result = r.auc_difference(y, a, b)
    assert np.mean((result.low <= truth) & (truth <= result.high)) >= 0.9


@pytest.mark.parametrize("statistic", [r.AUC(), r.PartialAUC(fpr=(0, 0.2))], ids=["auc", "partial"])
def test_the_limits_of_a_contrast_stay_within_its_range(rng, statistic):
    y, top = np.arange(16) < 6, statistic.bounds[1]
    scores = {
        name: rng.normal(size=16) + shift * y for name, shift in zip("abc", (4, 3, -3), strict=True)
    }
    many = r.compare_all(scores, y_true=y, statistic=statistic, confidence_level=0.999, rng=0)
    weights = [[1, 0, 0], [0, 0, -2], [0.5, 0.5, 0], [0.5, 0.5, -1]]
    contrast = pickle.loads(pickle.dumps(many)).contrast(weights)
    assert contrast.high == approx([top, 0, top, top])
    assert (contrast.low >= [0, -2 * top, 0, -top]).all()


@pytest.mark.parametrize("statistic", [r.AUC(), r.AtThreshold((1, 1, 1), "sensitivity")])
def test_a_contrast_of_markers_that_agree_is_nearly_as_wide_as_their_pair(statistic):
    y, calls = np.arange(40) < 10, np.arange(40) % 2 * (np.arange(40) < 16)
    many = r.compare_all(dict.fromkeys("abc", calls), y_true=y, statistic=statistic)
    contrast = many.contrast([1, -0.5, -0.5])
    assert min(-contrast.low, contrast.high) > 0.9 * many.pairs.high[0]
