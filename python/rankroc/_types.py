"""Type aliases that all layers share."""

from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
# Rows, units or strata, numbered from 0.
Codes: TypeAlias = NDArray[np.uint32]
# A float for one vector, and an array for a batch.
Numbers: TypeAlias = float | Floats
Flags: TypeAlias = bool | NDArray[np.bool_]
# An array, list, tensor, or a column or table of pandas, polars or Arrow.
Data: TypeAlias = Any
# A float for one vector, an array for a batch, and values by column name for a data frame.
Value: TypeAlias = Any
# Whatever numpy.random.default_rng takes.
Seed: TypeAlias = Any

Alternative: TypeAlias = Literal["two-sided", "greater", "less"]
Direction: TypeAlias = Literal["higher", "lower"]
WeightType: TypeAlias = Literal["frequency", "sampling"]
NanPolicy: TypeAlias = Literal["raise", "omit", "propagate"]
# Turns scores as the kernel has them into the numbers that they stand for.
ScoreNumbers: TypeAlias = Callable[[Array], Floats]
