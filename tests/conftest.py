import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

from rankroc import _core

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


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
