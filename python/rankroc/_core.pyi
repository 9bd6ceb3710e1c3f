from collections.abc import Callable
from typing import Any, TypeAlias

from rankroc._types import Array

_Sample: TypeAlias = tuple[Any, ...]
_Execution: TypeAlias = tuple[int, Callable[[float], None] | None]
_Statistic: TypeAlias = tuple[int, float, float, bool]
# The fields, and how many vectors lack a class.
_Found: TypeAlias = tuple[Any, int]

COMPILER: str
MAX_ROWS: int
VERSION: str

class BadInputError(Exception): ...

def instruction_set() -> str: ...
def supported_instruction_sets() -> list[str]: ...
def cap_instruction_set(cap: str, /) -> None: ...
def plain_rows(*arrays: object) -> int: ...
def small_auc(
    labels: object, scores: object, direction: object, nan_policy: object, /, *unset: object
) -> float | None: ...
def measure(sample: _Sample, execution: _Execution, statistic: _Statistic, /) -> _Found: ...
def measure_by_key(
    sample: _Sample,
    execution: _Execution,
    statistic: _Statistic,
    keys: Array,
    missing: Array | None,
    /,
) -> _Found: ...
def segments(keys: Array, execution: _Execution, /) -> tuple[Array, Array]: ...
def curve_points(sample: _Sample, execution: _Execution, keep: int, /) -> _Found: ...
def delong(sample: _Sample, execution: _Execution, /) -> _Found: ...
def paired_delong(sample: _Sample, execution: _Execution, /) -> _Found: ...
def tie_table(sample: _Sample, execution: _Execution, /) -> _Found: ...
def components(sample: _Sample, execution: _Execution, /) -> _Found: ...
def bootstrap(
    sample: _Sample,
    execution: _Execution,
    statistic: _Statistic,
    n_resamples: int,
    stratified: bool,
    seed: int,
    low: float,
    high: float,
    streams: Array | None,
    replicates: Array | None,
    /,
) -> _Found: ...
