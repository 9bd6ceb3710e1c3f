"""Resolves the option `method`, for intervals, tests and comparisons alike."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, Protocol, TypeVar

from rankroc._inputs.options import choice
from rankroc._statistics.concordance import Concordance
from rankroc._statistics.definitions import Statistic

FOLD_METHOD = "nadeau-bengio"
D = TypeVar("D", contravariant=True)


class Method(Protocol[D]):
    """What the entries of a table of methods have in common."""

    @property
    def applies(self) -> Callable[[Statistic, D], bool]:
        """Whether it suits a statistic and some data."""

    @property
    def resamples(self) -> bool:
        """Whether it draws. A default does only for a statistic that has no influences."""

    @property
    def is_default(self) -> bool:
        """Whether it is one of those that hold their level in small studies."""


def choose_method(
    method: Any, table: Mapping[str, Method[D]], statistic: Statistic, data: D
) -> str:
    """Check a named method, or take the first in the table that applies."""
    if method is not None and table[choice(method, "method", table)].applies(statistic, data):
        return str(method)
    for name, candidate in table.items():
        if candidate.applies(statistic, data):
            if method is None:
                return name
            break
    raise ValueError(
        f"method={method!r} does not apply to {statistic.name} with this design; "
        f"pass method={name!r}"
    )


def is_in_kernel(statistic: Statistic, data: object) -> bool:
    """Say that a method needs the kernel to evaluate the statistic."""
    return statistic._is_in_kernel or isinstance(statistic, Concordance)


def has_influence(statistic: Statistic, data: object) -> bool:
    """Say that a method needs the statistic's influences."""
    return statistic.has_influence


def for_folds(method: Any, known: Collection[str]) -> str:
    """Refuse any method but the one that allows for overlapping training sets."""
    if method is not None and choice(method, "method", known) != FOLD_METHOD:
        raise ValueError(
            f"method={method!r} takes the scores as independent, which out-of-fold scores are "
            f"not; pass method={FOLD_METHOD!r}, or no method"
        )
    return FOLD_METHOD
