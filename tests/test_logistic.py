"""Batches of logistic regressions, against scikit-learn and a linear programme."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from rankroc import DegenerateDataWarning
from rankroc.studies import fit_logistic


def draw(rng, studies, rows, count, strength=1.0):
    X = rng.normal(size=(studies, rows, count))
    slopes = strength * rng.normal(size=count) / np.sqrt(max(count, 1))
    return rng.random((studies, rows)) < expit(X @ slopes - 0.5), X


def quiet_fit(y, X):
    with warnings.catch_warnings(action="ignore", category=DegenerateDataWarning):
        return fit_logistic(y, X)


def with_intercept(X):
    return np.column_stack([np.ones(len(X)), X])


def is_separated(y, X):
    """Whether some direction puts no row on the wrong side, and some on the right one."""
    signed = with_intercept(X) * np.where(y, 1, -1)[:, None]
    return linprog(-signed.sum(axis=0), -signed, np.zeros(len(y)), bounds=(-1, 1)).fun < -1e-6


@pytest.mark.parametrize(
    ("rows", "count"), [(43, 1), (500, 5), (513, 6), (1030, 12), (9001, 23), (70_001, 2)]
)
def test_fits_match_scikit_learn(rng, rows, count):
    y, X = draw(rng, 2, rows, count)
    fit = fit_logistic(y, X)
    assert fit.converged.all()
    risks = fit.predict(X)
    # scikit-learn 1.10 has alpha in place of 1 / C.
    unpenalised = {"alpha": 0} if "alpha" in LogisticRegression().get_params() else {"C": 1e300}
    for k in range(2):
        peer = LogisticRegression(**unpenalised, solver="newton-cholesky", tol=1e-12).fit(
            X[k], y[k]
        )
        np.testing.assert_allclose(fit.coefficients[k], [*peer.intercept_, *peer.coef_[0]], 0, 1e-9)
        np.testing.assert_allclose(risks[k], peer.predict_proba(X[k])[:, 1], 1e-8)


def test_without_predictors_the_intercept_is_the_log_odds():
    fit = fit_logistic([0, 0, 0, 1], np.empty((4, 0)))
    np.testing.assert_allclose(fit.coefficients, [np.log(1 / 3)])
    np.testing.assert_allclose(fit.predict(np.empty((2, 0))), [0.25, 0.25])


@pytest.mark.parametrize("kind", ["normal", "binary", "grades", "mixed", "skewed"])
@pytest.mark.parametrize(("rows", "count"), [(18, 3), (40, 10)])
def test_flags_match_a_linear_programme(rng, kind, rows, count):
    y, X = draw(rng, 150, rows, count, 2)
    binary = 1.0 * (X > 0.8)
    mixed = np.dstack([X[..., :2], binary[..., 2:]])
    X = {"normal": X, "binary": binary, "grades": X.round(), "mixed": mixed}.get(kind, X**5)
    fit = quiet_fit(y, X)
    collinear = np.array([np.linalg.matrix_rank(with_intercept(x)) <= count for x in X])
    separated = np.array(list(map(is_separated, y, X))) & ~collinear
    assert 0 < separated.sum() < len(y)
    np.testing.assert_array_equal(fit.collinear, collinear)
    np.testing.assert_array_equal(fit.separated, separated)
    np.testing.assert_array_equal(fit.converged, ~collinear & ~separated)
    np.testing.assert_array_equal(np.isnan(fit.coefficients).all(axis=1), ~fit.converged)
    scores = np.einsum("sr,srp->sp", y - fit.predict(X), X)
    np.testing.assert_allclose(scores[fit.converged], 0, atol=1e-7)


@pytest.mark.parametrize("gap", [1e-1, 1e-2, 1e-3, 1e-4])
def test_nearly_collinear_predictors_give_the_same_risks(rng, gap):
    y, X = draw(rng, 20, 300, 12)
    close = X.copy()
    close[..., 5] = X[..., 4] + gap * X[..., 5]
    risks = fit_logistic(y, X).predict(X)
    np.testing.assert_allclose(fit_logistic(y, close).predict(close), risks, 0, 1e-9)


def test_collinearity_spread_over_many_predictors_is_flagged(rng):
    y, X = draw(rng, 5, 300, 12)
    X[..., 1:] = X[..., :-1] + 0.2 * X[..., 1:]
    assert quiet_fit(y, X).collinear.all()


def test_one_row_decides_separation_in_a_long_study(rng):
    y, X = draw(rng, 1, 50_000, 3)
    X = X.repeat(2, axis=0)
    X[..., 2] = 0
    X[:, np.flatnonzero(y)[0], 2] = X[1, np.flatnonzero(~y)[0], 2] = 1
    fit = quiet_fit(y[0], X)
    assert (fit.separated.tolist(), fit.converged.tolist()) == ([True, False], [False, True])


def test_one_warning_counts_the_studies_without_a_fit(rng):
    y, X = draw(rng, 6, 80, 3)
    y[0], y[1] = X[0, :, 0] > X[0, :, 1], True
    X[2, :, 2], X[3, :, 1] = 0.1 * X[2, :, 0] - 7 * X[2, :, 1] + 3, 0.3
    words = "4 of 6 fits give NaN: 2 with separated classes, 2 with collinear predictors"
    with pytest.warns(DegenerateDataWarning, match=words) as caught:
        fit = fit_logistic(y, X)
    assert len(caught) == 1
    assert np.isnan(fit.predict(X)).all(axis=1).tolist() == [True] * 4 + [False] * 2
    assert str(fit).startswith("Logistic regression: 2 of 6 converged")
    assert pd.DataFrame(fit.to_dict()).collinear.tolist() == [0, 0, 1, 1, 0, 0]


@pytest.mark.parametrize("repeats", [1, 4])
def test_origin_and_unit_do_not_matter(rng, repeats):
    y, X = draw(rng, 20, 200, 3 * repeats)
    X = (X * 1024).round() / 1024
    units = np.array([1e200, 1e-200, 1] * repeats)
    moved = fit_logistic(y, X * units + [0, 0, 1e9] * repeats).coefficients
    np.testing.assert_allclose(
        moved[:, 1:] * units, fit_logistic(y, X).coefficients[:, 1:], 0, 1e-9
    )


@pytest.mark.parametrize("size", [1e3, 1e6, 1e9])
@pytest.mark.parametrize("count", [2, 11])
def test_an_outlier_on_the_right_side_changes_nothing(rng, size, count):
    X = rng.normal(size=(20, 200, count))
    y = rng.random((20, 200)) < expit(2 * X[..., 0])
    y[:, 0], X[:, 0, 0] = True, size
    expected = fit_logistic(y[:, 1:], X[:, 1:]).coefficients
    np.testing.assert_allclose(fit_logistic(y, X).coefficients, expected, 0, 1e-8)


@pytest.mark.parametrize(
    ("studies", "rows", "count"), [(300, 101, 4), (50, 531, 20), (2, 40_003, 9)]
)
def test_bits_do_not_depend_on_threads_or_instructions(rng, each_isa, studies, rows, count):
    y, X = draw(rng, studies, rows, count)
    fit = fit_logistic(y, X, workers=1)
    risks = fit.predict(X, workers=1)
    for _ in each_isa():
        assert fit_logistic(y, X, workers=3) == fit
        np.testing.assert_array_equal(fit.predict(X, workers=3), risks)


def test_labels_and_predictors_broadcast_in_any_type_and_layout(rng):
    y, X = draw(rng, 6, 90, 2)
    X = (4 * X).round()
    fit = fit_logistic(y, X)
    for same in (X.astype("i1"), X.astype(">f8"), X.astype("f4", order="F"), X.tolist()):
        assert fit_logistic(y, same) == fit
    assert fit_logistic(np.where(y, "ill", "well"), X, pos_label="ill") == fit
    assert fit_logistic(y[0], X) == fit_logistic(np.tile(y[0], (6, 1)), X)
    assert fit_logistic(y, X[0]) == fit_logistic(y, np.tile(X[0], (6, 1, 1)))
    np.testing.assert_array_equal(fit.predict(X[0]), fit.predict(np.tile(X[0], (6, 1, 1))))
    grid = fit_logistic(y.reshape(2, 3, 90), X.reshape(2, 3, 90, 2))
    np.testing.assert_array_equal(grid.coefficients.reshape(6, 3), fit.coefficients)
    one = fit_logistic(pd.Series(y[0]), pd.DataFrame(X[0]).astype({0: int}))
    np.testing.assert_array_equal(one.coefficients, fit.coefficients[0])
    assert fit_logistic(y[:0], X[:0]).predict(X[:0]).shape == (0, 90)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("row", [0, 25, 49])
def test_predictors_must_be_finite(rng, bad, row):
    y, X = draw(rng, 3, 50, 2)
    fit = fit_logistic(y, X)
    X[1, row, 1] = bad
    for call in (lambda: fit_logistic(y, X), lambda: fit.predict(X)):
        with pytest.raises(ValueError, match="X has missing or infinite values"):
            call()


def test_predict_refuses_other_columns(rng):
    y, X = draw(rng, 1, 50, 2)
    frame = pd.DataFrame(X[0], columns=["age", "dose"])
    fit = pickle.loads(pickle.dumps(fit_logistic(y[0], frame)))
    np.testing.assert_array_equal(fit.predict(frame), fit.predict(X[0]))
    with pytest.raises(ValueError, match=r"pass \['age', 'dose'\], as in the fit"):
        fit.predict(frame[["dose", "age"]])


def test_bad_input(rng):
    y, X = draw(rng, 3, 50, 2)
    for labels, predictors, words in [
        (y, X[..., 0], "One predictor is"),
        (y[0], X[0, :, 0], "One predictor is"),
        (y[:2], X, "do not broadcast"),
        (y[:, :0], X[:, :0], "no rows"),
        (np.where(y, np.nan, 0), X, "y_true has missing values"),
        (y + 1, X, "pass pos_label="),
        (y, np.ma.masked_less(X, 0), "X has missing"),
        (y, np.zeros((50, 501)), "at most 500"),
    ]:
        with pytest.raises(ValueError, match=words):
            fit_logistic(labels, predictors)
    with pytest.raises(TypeError, match="real numbers"):
        fit_logistic(y, X.astype(str))
    for other in (X[:2], X[..., :1]):
        with pytest.raises(ValueError, match=r"pass \(3, rows, 2\)"):
            fit_logistic(y, X).predict(other)
