"""What changes for a call that runs inside `studies.simulate`, even from a user's function."""

from contextvars import ContextVar
from typing import NamedTuple

import numpy as np

from rankroc._types import Seed


class Nesting(NamedTuple):
    """A call's default threads and seed. It draws no bar, and does not warn of degenerate data."""

    threads: int
    rng: np.random.Generator


NESTING: ContextVar[Nesting | None] = ContextVar("nesting", default=None)


def generator_from(rng: Seed) -> np.random.Generator:
    """Resolve the option `rng`."""
    nesting = NESTING.get()
    return nesting.rng if rng is None and nesting is not None else np.random.default_rng(rng)
