"""A concordance of Dask scores. Every task needs the whole outcome, so it stays in memory."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from rankroc._inputs.adapters import is_lazy
from rankroc._inputs.frames import common_index
from rankroc._inputs.survival import are_several
from rankroc._statistics.concordance import Concordance

OF_EACH_SAMPLE = ("y_true", "cluster", "strata", "folds")
WHOLE = (*OF_EACH_SAMPLE, *(f"{name}_b" for name in OF_EACH_SAMPLE), "groups")


class _OnOutcome:
    """A function that is given stand-ins for labels, and puts the outcome in their place."""

    def __init__(self, function: Callable[..., Any], whole: dict[str, Any]) -> None:
        self._function, self._whole, self.__name__ = function, whole, function.__name__

    def __call__(self, **arguments: Any) -> Any:
        if arguments["y_true"].shape == (0, 2):  # The trial on no vectors.
            del arguments["pos_label"]
            for name in ("y_score", "score_a", "score_b", "sample_weight", "sample_weight_b"):
                if arguments.get(name) is not None:
                    is_second = name.endswith("_b") and "y_true_b" in self._whole
                    arguments[name] = np.ones((0, len(self._whole["y_true" + "_b" * is_second])))
        return self._function(**(arguments | self._whole))


def is_concordance(arguments: Mapping[str, Any]) -> bool:
    """Whether a call has that statistic, or is one of the two that take its options."""
    return "groups" in arguments or isinstance(arguments.get("statistic"), Concordance)


def with_outcome_kept(
    function: Callable[..., Any], arguments: Mapping[str, Any]
) -> tuple[Callable[..., Any], dict[str, Any]]:
    """Return a function and arguments that `lazily` can take as it takes labels."""
    common_index(arguments)
    given = {name: arguments[name] for name in WHOLE if arguments.get(name) is not None}
    whole = {name: value.compute() if is_lazy(value) else value for name, value in given.items()}
    if are_several(getattr(whole["y_true"], "horizon", None)):
        raise ValueError("a concordance of Dask arrays takes one horizon; pass one at a time")
    labels = {name: np.zeros(len(y), bool) for name, y in whole.items() if "y_true" in name}
    return _OnOutcome(function, whole), {**arguments, **whole, **labels}
