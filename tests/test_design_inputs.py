"""Clusters and strata with uneven batches, Dask, feature matrices, several classes and readers."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import rankroc as r
import reference

N = 90
ROWS = np.arange(N)
CLUSTER, STRATA, WEIGHTS = ROWS // 3, ROWS // 6 % 3, 1 + ROWS % 7 / 3
SURVEY = {"cluster": CLUSTER, "strata": STRATA, "sample_weight": WEIGHTS, "weight_type": "sampling"}
DESIGNS = {
    "frequency": {"sample_weight": ROWS % 4, "weight_type": "frequency"},
    "clusters": {"cluster": np.char.add("c", CLUSTER.astype(str))},
    "strata": {"strata": STRATA},
    "survey": SURVEY,
}
each_design = pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
METHODS = [
    {"method": "delong"},
    {"method": "bootstrap", "n_resamples": 50, "rng": 3},
    {"statistic": r.AveragePrecision(), "method": "bootstrap", "n_resamples": 50, "rng": 3},
]


def assert_same_columns(actual, expected, row=slice(None)):
    for key, column in expected.to_dict().items():
        np.testing.assert_allclose(actual.to_dict()[key][row], column, 1e-9, 1e-13, err_msg=key)


@pytest.fixture
def uneven(rng):
    """Four vectors, each with labels of its own, and each lacking other rows and clusters."""
    y = rng.random((4, N)) < 0.45
    y[1] = CLUSTER % 2
    a, b = (rng.normal(size=(2, 4, N)) + y).round(1)
    a[rng.random(a.shape) < 0.1] = np.nan
    b[rng.random(a.shape) < 0.1] = np.nan
    for k in range(4):
        a[k, : 9 * k] = np.nan
    return np.where(rng.random(y.shape) < 0.05, np.nan, y), a, b


ANALYSES = {
    "interval": lambda y, a, b, **options: r.auc_interval(y, a, **options),
    "paired": r.auc_difference,
    "unpaired": lambda y, a, b, **options: r.auc_difference(
        y,
        a,
        b[..., ::-1],
        y_true_b=y[..., ::-1],
        **options,
        **{
            f"{key}_b": options[key]
            for key in ("cluster", "strata", "sample_weight")
            if key in options
        },
    ),
}
each_analysis = pytest.mark.parametrize("analyse", ANALYSES.values(), ids=ANALYSES)


@each_design
@each_analysis
@pytest.mark.parametrize("method", METHODS)
def test_each_vector_has_its_own_rows(uneven, design, analyse, method):
    options = {"nan_policy": "omit", "axis": -1, **design, **method}
    for k in range(4):
        # The first vector of a batch has the random draws of a single one.
        batch = analyse(*(np.roll(x, -k, 0) for x in uneven), **options)
        assert_same_columns(batch, analyse(*(x[k] for x in uneven), **options), slice(1))


@each_design
@each_analysis
def test_later_vectors_are_resampled_by_their_own_rows(uneven, design, analyse):
    options = {"nan_policy": "omit", "axis": -1, "method": "bootstrap", "rng": 0, **design}
    singles = [analyse(*data, **options).standard_error for data in zip(*uneven, strict=True)]
    assert analyse(*uneven, **options).standard_error == pytest.approx(singles, rel=0.08)


@each_design
@each_analysis
@pytest.mark.parametrize("method", METHODS[:2])
def test_a_missing_value_propagates_to_its_own_vector(uneven, design, analyse, method):
    y, a, b = (np.nan_to_num(x[:2]) for x in uneven)
    options = {"axis": -1, **design, **method}
    whole = analyse(y, a, b, **options)
    a[0, 5] = np.nan
    result = analyse(y, a, b, nan_policy="propagate", **options)
    assert np.isnan([result.standard_error[0], result.low[0]]).all()
    assert (result.low[1], result.high[1]) == (whole.low[1], whole.high[1])


@each_design
@each_analysis
@pytest.mark.parametrize("method", METHODS[:2])
@pytest.mark.parametrize("vectors", [slice(None), 3])
def test_dask_gives_the_same(uneven, design, analyse, method, vectors):
    data, options = [x[vectors] for x in uneven], {"nan_policy": "omit", "axis": -1, **method}
    expected = analyse(*data, **design, **options)
    lazy_design = {k: v if isinstance(v, str) else da.from_array(v, 40) for k, v in design.items()}
    for keys in (design, lazy_design):
        lazy = analyse(*(da.from_array(x, (3, 50)[-x.ndim :]) for x in data), **keys, **options)
        assert lazy.compute(scheduler="sync") == expected


@each_analysis
@pytest.mark.parametrize("design", [{}, *DESIGNS.values()])
@pytest.mark.parametrize("method", METHODS[:2])
def test_a_batch_of_no_vectors(design, analyse, method):
    none = np.empty((0, N))
    assert analyse(ROWS % 2, none, none, **design, **method).low.shape == (0,)


@pytest.mark.parametrize("analyse", [ANALYSES["paired"], ANALYSES["unpaired"]])
@pytest.mark.parametrize(
    "method",
    [
        {"method": "venkatraman", "n_resamples": 50, "rng": 0},
        {"method": "hanley-mcneil"},
        {"statistic": r.AtThreshold((0.5, 0.2), "npv"), **METHODS[1]},
        {"statistic": r.SmoothAUC("density"), **METHODS[1]},
        {"method": "delong", "margin": 0.1, "direction": ("higher", "lower")},
    ],
)
def test_dask_takes_every_comparison(uneven, analyse, method):
    options = {"nan_policy": "omit", "axis": -1, **method}
    lazy = analyse(*(da.from_array(x, (3, 50)) for x in uneven), **options)
    assert lazy.compute(scheduler="sync") == analyse(*uneven, **options)


@pytest.mark.parametrize("key", ["cluster", "strata"])
def test_keys_alone_may_be_dask_arrays(uneven, key):
    y, a, _ = (x[0] for x in uneven)
    result = r.auc_test(y, a, nan_policy="omit", **{key: da.from_array(CLUSTER)})
    assert result.compute() == r.auc_test(y, a, nan_policy="omit", **{key: CLUSTER})


def test_dask_refuses_a_bad_design_at_once():
    y, x = ROWS % 2, da.ones((2, N))
    with pytest.raises(ValueError, match="cluster has"):
        r.auc_interval(y, x, cluster=CLUSTER[1:])
    with pytest.raises(ValueError, match="the stratum of row 7 has one row"):
        r.auc_interval(y, x, strata=ROWS == 7)
    with pytest.raises(ValueError, match="repeat each row"):
        r.auc_interval(y, x, strata=STRATA, **DESIGNS["frequency"])


def test_keys_go_by_their_pandas_index(uneven):
    y, a = pd.Series(ROWS % 2), pd.Series(np.nan_to_num(uneven[1][0]))
    shuffled = pd.Series(STRATA).sample(frac=1, random_state=0)
    for key in ("cluster", "strata"):
        for call in (
            lambda **keys: r.auc_interval(y, a, **keys),
            lambda **keys: r.auc_difference(y, a, -a, **keys),
            lambda **keys: r.rank_features(y, a.to_frame(), **keys),
            lambda **keys: r.multiclass_auc(y, pd.concat([-a, a], axis=1), **keys),
            lambda **keys: r.compare_all({"a": a, "b": -a}, y_true=y, **keys),
        ):
            with pytest.raises(ValueError, match="index"):
                call(**{key: shuffled})


def survey_error(values):
    return np.sqrt(reference.survey_covariance(values, CLUSTER, STRATA).item())


@pytest.fixture
def counts(rng):
    """Three classes, and sparse features of which some mark a class."""
    classes = rng.permutation(N) % 3
    return classes, rng.poisson(0.6 + (classes[:, None] == np.arange(7))) * 1.0


@pytest.mark.parametrize(
    "container", [np.asarray, sparse.csr_array, sparse.csc_matrix, pd.DataFrame]
)
def test_features_of_a_survey(counts, container, monkeypatch):
    monkeypatch.setattr("rankroc._inference.screening.VALUES_AT_ONCE", 3 * N)
    classes, x = counts
    x[:3, 4] = np.nan
    result = r.rank_features(classes, container(x), nan_policy="omit", **SURVEY)
    for label, feature in np.ndindex(3, 7):
        y, column = classes == label, np.nan_to_num(x[:, feature])
        weights = WEIGHTS * ~np.isnan(x[:, feature])
        test = r.auc_test(y, x[:, feature], nan_policy="omit", **SURVEY)
        expected = {
            "auc": reference.weighted_auc(y, column, weights),
            "standard_error": survey_error(reference.linearised(y, column, weights)),
            "pvalue": test.pvalue,
            "n_omitted": 3 * (feature == 4),
        }
        for key, value in expected.items():
            assert np.asarray(getattr(result, key))[label, feature] == pytest.approx(value), key
    assert (result.n_clusters, result.n_strata) == (30, 3)


@each_design
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_features_leave_out_unlabelled_rows(counts, design, container):
    classes, x = counts
    labels = np.ma.array(classes, mask=ROWS % 11 == 2)
    options = {"nan_policy": "omit", **design}
    result = r.rank_features(labels, container(x), top_k=2, n_resamples=20, rng=0, **options)
    for label in range(3):
        method = "mann-whitney" if design is DESIGNS["frequency"] else None
        expected = r.auc_test(labels == label, x.T, method=method, **options)
        assert result.pvalue[label] == pytest.approx(expected.pvalue)
        assert result.n_omitted[label].tolist() == expected.n_omitted.tolist()
    assert result.top_probability.sum(axis=1) == pytest.approx(2)


@pytest.mark.parametrize("statistic", [r.AUC(), r.PartialAUC(fpr=(0, 0.3))])
@pytest.mark.parametrize("alternative", ["two-sided", "less"])
def test_features_with_frequencies_equal_repeated_rows(counts, statistic, alternative):
    classes, x = counts
    rows = np.repeat(ROWS, ROWS % 4)
    options = {"statistic": statistic, "alternative": alternative, "top_k": 2, "rng": 0}
    options["n_resamples"] = 400
    result = r.rank_features(classes, x, **DESIGNS["frequency"], **options)
    expected = r.rank_features(classes[rows], x[rows], **options)
    for key in ("auc", "standard_error", "score", "pvalue", "order", "n_positives"):
        np.testing.assert_allclose(getattr(result, key), getattr(expected, key), 1e-10, err_msg=key)
    np.testing.assert_allclose(result.top_probability, expected.top_probability, atol=0.1)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_the_top_features_of_a_survey_follow_its_draws(rng, container):
    y = rng.random(N) < 0.5
    x = rng.normal(size=(30, 4))[CLUSTER] + 0.3 * rng.normal(size=(N, 4))
    wins = np.zeros(4)
    for _ in range(1500):
        drawn = [rng.choice(np.unique(CLUSTER[k == STRATA]), 9) for k in range(3)]
        weights = WEIGHTS * np.bincount(np.concatenate(drawn), minlength=30)[CLUSTER]
        wins[np.argmax([reference.weighted_auc(y, column, weights) for column in x.T])] += 1
    options = {"alternative": "greater", "top_k": 1, "n_resamples": 1500, "rng": 0, **SURVEY}
    result = r.rank_features(y, container(x), **options)
    assert result.top_probability == pytest.approx(wins / 1500, abs=0.05)


@pytest.mark.parametrize("design", [{}, *DESIGNS.values()])
def test_features_without_a_score_or_a_signal(counts, design):
    classes, x = counts
    x[1, 0], x[:, 1] = np.nan, 0
    options = {"alternative": "greater", "nan_policy": "propagate", "n_resamples": 20, "rng": 0}
    for top_k in (1, 7):
        result = r.rank_features(classes == 0, x, top_k=top_k, **options, **design)
        assert result.top_probability[0] == 0
        assert result.top_probability.sum() == pytest.approx(min(top_k, 6))
        assert result.pvalue[1] == 1


def test_features_need_weight_in_two_classes(counts):
    classes, x = counts
    with pytest.raises(ValueError, match="sample_weight is 0 outside one class"):
        r.rank_features(classes, x, sample_weight=classes == 1, weight_type="sampling")


@pytest.mark.parametrize("scheme", ["ovo", "ovr"])
def test_several_classes_in_a_survey(counts, scheme):
    classes, x = counts
    if scheme == "ovo":
        parts = [(i, WEIGHTS * np.isin(classes, [i, j])) for i, j in np.ndindex(3, 3) if i != j]
    else:
        parts = [(i, WEIGHTS) for i in range(3)]
    data = [(classes == i, x[:, i], weights) for i, weights in parts]
    values = np.mean([reference.linearised(*one) for one in data], axis=0)
    result = r.multiclass_auc(classes, x[:, :3], scheme=scheme, method="delong", **SURVEY)
    assert result.estimate == pytest.approx(np.mean([reference.weighted_auc(*one) for one in data]))
    assert result.standard_error == pytest.approx(survey_error(values))
    assert result.high == pytest.approx(
        result.estimate + stats.t.ppf(0.975, 27) * survey_error(values)
    )


@pytest.fixture
def readings(rng):
    """Two treatments by four readers, with the rows in no order."""
    y = rng.random(N) < 0.5
    ratings = rng.normal(size=(2, 4, N)) + rng.normal(size=(2, 1, N)) + rng.normal(size=N) + 1.5 * y
    order = rng.permutation(ratings.size)
    treatment, reader, case = np.unravel_index(order, ratings.shape)

    def analyse(design, rows=slice(None), **options):
        keys = {k: v if isinstance(v, str) else v[case] for k, v in design.items()}
        factors = {"treatment": treatment, "reader": reader, "case": case}
        return r.multireader(y[case], ratings.ravel()[order], **factors, **keys, **options)

    return y, ratings, analyse


def test_readers_of_a_survey(readings):
    y, ratings, analyse = readings
    values = [reference.linearised(y, x, WEIGHTS) for x in ratings.reshape(8, N)]
    covariance = reference.survey_covariance(values, CLUSTER, STRATA)
    treatment, reader = (x[:, None] == x for x in np.divmod(np.arange(8), 4))
    cov2, cov3 = covariance[treatment & ~reader].mean(), covariance[~treatment & ~reader].mean()
    gaps = np.subtract(*([reference.weighted_auc(y, x, WEIGHTS) for x in own] for own in ratings))
    by_readers, by_cases = gaps.var(ddof=1) / 4, 2 * (cov2 - cov3)
    variance = by_readers + by_cases
    df = variance**2 / (by_readers**2 / 3 + by_cases**2 / 27)
    result = analyse(SURVEY, method="obuchowski-rockette")
    assert result.differences.standard_error[0] ** 2 == pytest.approx(variance)
    assert result.df == pytest.approx((1, df))
    assert result.pvalue == pytest.approx(stats.f.sf(gaps.mean() ** 2 / variance, 1, df))


def test_readers_with_frequencies_equal_repeated_cases(readings):
    y, ratings, analyse = readings
    rows = np.repeat(ROWS, ROWS % 4)
    treatment, reader, case = np.indices((2, 4, len(rows))).reshape(3, -1)
    factors = {"treatment": treatment, "reader": reader, "case": case}
    expected = r.multireader(
        y[rows][case], ratings[..., rows].ravel(), **factors, covariance="delong"
    )
    result = analyse(DESIGNS["frequency"])
    assert result.variance_components == pytest.approx(expected.variance_components)
    assert (result.pvalue, result.n_positives) == pytest.approx(
        (expected.pvalue, expected.n_positives)
    )
