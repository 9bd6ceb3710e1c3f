import os
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

from rankroc import _core
from rankroc._cli.main import main

matplotlib.use("agg")
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.fixture
def command(capsys):
    """Runs the command, and returns its status, standard output and standard error."""
    return lambda *words: (main(list(map(str, words))), *capsys.readouterr())


@pytest.fixture
def scores(rng):
    """A table as a user would have it."""
    y = rng.permutation(60) < 25
    return pd.DataFrame(
        {
            "patient": [f"P{k}" for k in range(60)],
            "outcome": np.where(y, "yes", "no"),
            "alpha": (rng.normal(size=60) + 1.5 * y).round(3),
            "beta": (2000 + 900 * (rng.normal(size=60) - y)).round(1),
            "risk": (rng.uniform(0.05, 0.65, 60) + 0.3 * y).round(4),
            "site": np.tile(["north", "south"], 30),
        }
    )


@pytest.fixture
def rng():
    return np.random.default_rng(2027)


@pytest.fixture
def each_isa():
    """A generator function that switches to each instruction set that the CPU has."""
    before = _core.instruction_set()

    def switch():
        for name in _core.supported_instruction_sets():
            _core.cap_instruction_set(name)
            yield name

    yield switch
    _core.cap_instruction_set(before)


@pytest.fixture
def two_markers(rng):
    """Labels and two correlated markers for 80 unsorted subjects."""
    y = rng.permutation(80) < 35
    shared = rng.normal(size=80)
    return y, shared + rng.normal(size=80) + 1.8 * y, shared + rng.normal(size=80) + 0.7 * y


@pytest.fixture
def published():
    """Reads a public data set that is not part of this repository."""
    folder = os.environ.get("RANKROC_REFERENCE_DATA")
    if not folder:
        pytest.skip("RANKROC_REFERENCE_DATA is unset")
    return lambda name: pd.read_csv(Path(folder) / name)
