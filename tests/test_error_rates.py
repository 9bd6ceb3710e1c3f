"""The hardest settings of examples/error_rates.py, in shorter runs."""

import importlib
import pkgutil

import numpy as np
import pytest

import levels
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
