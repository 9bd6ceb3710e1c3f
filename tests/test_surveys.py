"""Strata against the answers of R's survey package, which answers/survey.R stores."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import rankroc as r

STORED = json.loads((Path(__file__).parent / "answers/survey.json").read_text())
DATA = {key: np.array(values) for key, values in STORED["data"].items()}
Y, A, B = DATA["y"], DATA["a"], DATA["b"]
pytestmark = pytest.mark.parametrize("answer", STORED["answers"].values(), ids=STORED["answers"])


def design_of(answer):
    """A subpopulation is the whole survey, with weight 0 outside it."""
    return {
        "strata": DATA["stratum"],
        "cluster": DATA["cluster"] if answer["clustered"] else None,
        "sample_weight": DATA["w"] * answer["keep"],
        "weight_type": "sampling",
    }


def results(design, y=Y, **options):
    aucs = r.auc_interval(y, [A, B], **options, **design)
    difference = r.auc_difference(y, A, B, **options, **design)
    errors = [*aucs.standard_error, difference.standard_error]
    return [*aucs.estimate, difference.difference], errors, difference.df


def test_linearisation(answer):
    estimates, errors, df = results(design_of(answer), method="delong")
    assert estimates == pytest.approx(answer["estimates"], rel=1e-12)
    assert errors == pytest.approx(answer["standard_errors"], rel=1e-12)
    assert df == answer["df"]
    many = r.compare_all([A, B], y_true=Y, method="delong", **design_of(answer))
    np.testing.assert_allclose(many.covariance, answer["covariance"], 1e-12)
    interval = r.roc(Y, A, **design_of(answer)).interval(method="delong")
    assert interval.high == pytest.approx(estimates[0] + stats.t.ppf(0.975, df) * errors[0])


def test_rows_outside_a_subpopulation_may_be_missing_instead(answer):
    design = design_of(answer) | {"sample_weight": DATA["w"], "nan_policy": "omit"}
    _, errors, df = results(design, np.where(answer["keep"], Y, np.nan), method="delong")
    assert errors == pytest.approx(answer["standard_errors"], rel=1e-12)
    assert df == answer["df"]


def test_the_jackknife_is_close_to_linearisation(answer):
    _, errors, _ = results(design_of(answer), method="delong")
    assert errors == pytest.approx(answer["jackknife"], rel=0.1)


def test_the_bootstrap_is_rao_and_wus(answer):
    _, errors, df = results(design_of(answer), method="bootstrap", n_resamples=20_000, rng=0)
    assert errors == pytest.approx(answer["bootstrap"], rel=0.04)
    assert df == answer["df"]
