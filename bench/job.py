"""What a benchmark is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Call = Callable[..., Any]
Inputs = list[tuple[Any, ...]]


@dataclass(frozen=True)
class Contender:
    """`prepare` converts the inputs outside the timing. `share` times only that part of them.

    A contender that is given less work than the job has its time multiplied by `scale`. One that
    takes minutes is called just `once`, unchecked.
    """

    call: Call
    prepare: Call = lambda *arguments: arguments
    share: float = 1.0
    scale: float = 1.0
    once: bool = False


@dataclass(frozen=True)
class Job:
    """`units` says how many vectors one input holds. Targets are ratios over library and recipe."""

    name: str
    kind: str
    make: Callable[[np.random.Generator], Inputs]
    contenders: dict[str, Contender]
    targets: tuple[float | None, float | None]
    units: int = 1
    tolerance: float = 1e-9
    rest: float = 0.0  # Seconds between rounds, for threads that spin after their work.

    @property
    def key(self) -> str:
        return f"{self.name}-{self.kind}"
