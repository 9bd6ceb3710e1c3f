"""The hardest settings of examples/error_rates.py, in shorter runs."""

import importlib
import pkgutil

import numpy as np
import pytest
from scipy.special import ndtri

import levels
import rankroc
from levels.aucs import POWER
from levels.populations import Population
from levels.study import GREATEST_SIZE, LEAST_COVERAGE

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


def test_large_studies_pay_nothing_in_width(rng):
    y = np.arange(2000) < 1000
    x = rng.normal(size=(200, 2000)) + np.sqrt(2) * ndtri(0.8) * y
    default, textbook = (rankroc.auc_interval(y, x, method=m) for m in (None, "delong"))
    assert default.high - default.low == pytest.approx(textbook.high - textbook.low, rel=0.01)


@pytest.mark.parametrize("aucs", [(0.8, 0.73), (0.97, 0.94)])
def test_the_paired_test_keeps_its_power_at_100_per_class(aucs):
    default, textbook = POWER.run((Population("normal", 1), *aucs, 0.5))
    assert 30 < textbook.size < default.size + 3
