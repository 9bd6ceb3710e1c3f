"""The hardest settings of examples/error_rates.py, in shorter runs."""

import importlib
import pkgutil

import numpy as np
import pytest
from scipy.special import ndtr, ndtri

import levels
import rankroc
from levels.aucs import POWER
from levels.designs import mean_true_auc
from levels.measures import matched, source_for
from levels.populations import Population
from levels.sources import independent, labels
from levels.splitters import splits_of
from levels.study import GREATEST_SIZE, LEAST_COVERAGE
from rankroc.sklearn._cross_validation import folds_of

MODULES = [
    importlib.import_module(f"levels.{m.name}") for m in pkgutil.iter_modules(levels.__path__)
]
HARDEST = [
    pytest.param(study, setting, runs, id=f"{study.name} {k}")
    for module in MODULES
    for study in getattr(module, "STUDIES", [])
    for k, (setting, runs) in enumerate(study.hardest)
]


@pytest.mark.parametrize(("study", "setting", "runs"), HARDEST)
def test_the_default_holds_its_level_where_the_textbook_method_does_not(study, setting, runs):
    default, textbook = study.run(setting, runs)
    assert not default.coverage < LEAST_COVERAGE
    assert not default.size > GREATEST_SIZE
    assert not np.isnan([default.coverage, default.size]).all()
    assert textbook.coverage < LEAST_COVERAGE or textbook.size > GREATEST_SIZE


def test_a_one_sided_test_holds_its_level_where_two_curves_have_unlike_biases(rng):
    statistic, first = rankroc.PartialAUC(fpr=(0.3, 0.6)), Population("uniform", 0.4)
    second, auc = matched(statistic, first, Population("left-skewed", 1 / 3), 0.75, 0.8)
    source = independent([first.marker(0.75), second.marker(auc)], (200, 50), 0.85)
    options = {"statistic": statistic, "alternative": "less", "n_resamples": 100, "axis": -1}
    result = rankroc.auc_difference(*source.generator(200, 50, 8000, rng), **options, rng=rng)
    assert 100 * np.mean(result.pvalue < 0.05) < GREATEST_SIZE


def test_ratings_do_not_lose_on_average_precision_by_its_bias_alone(rng):
    statistic, first = rankroc.AveragePrecision(), Population("normal", 2.7, 3)
    second, auc = matched(statistic, first, Population("normal", 1 / 3), 0.92, 40 / 440)
    markers = [first.marker(0.92), second.marker(auc)]
    source = source_for(statistic, markers, (40, 400), 0.5)
    options = {"statistic": statistic, "alternative": "less", "n_resamples": 100, "axis": -1}
    result = rankroc.auc_difference(*source.generator(40, 400, 8000, rng), **options, rng=rng)
    assert 100 * np.mean(result.pvalue < 0.05) < GREATEST_SIZE


def test_large_studies_pay_nothing_in_width(rng):
    y = np.arange(2000) < 1000
    x = rng.normal(size=(200, 2000)) + np.sqrt(2) * ndtri(0.8) * y
    default, textbook = (rankroc.auc_interval(y, x, method=m) for m in (None, "delong"))
    assert default.high - default.low == pytest.approx(textbook.high - textbook.low, rel=0.01)


@pytest.mark.parametrize("aucs", [(0.8, 0.73), (0.97, 0.94)])
def test_the_paired_test_keeps_its_power_at_100_per_class(aucs):
    default, textbook = POWER.run((Population("normal", 1), *aucs, 0.5))
    assert 30 < textbook.size < default.size + 3


@pytest.mark.parametrize("splitter", [("repeated", 3, 4), ("shuffled", 5, 0.15)])
def test_the_simulated_splits_are_described_as_for_an_estimator(rng, splitter):
    splits, folds = splits_of(rng, labels(11, 40), *splitter)
    of_row, *numbers = folds_of(splits)
    assert np.array_equal(folds.of_row, of_row)
    assert list(folds[1:]) == pytest.approx(numbers)


@pytest.mark.parametrize("features", [2, 30])
def test_the_true_auc_of_cross_validation_is_the_mean_over_fitted_directions(rng, features):
    shift = 1.2 / np.sqrt(features)
    directions = rng.normal(shift, np.sqrt(1 / 10 + 1 / 12), (50_000, features))
    lead = shift * directions.sum(axis=1) / np.linalg.norm(directions, axis=1)
    assert mean_true_auc(1.2, features, 10, 12) == pytest.approx(
        ndtr(lead / 2**0.5).mean(), abs=1e-3
    )
