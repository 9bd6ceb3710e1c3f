"""A censored outcome beside Dask scores. It stays in memory, and every task gets all of it."""

from collections.abc import Callable, Mapping
from typing import Any

import dask.array as da
import numpy as np

from rankroc._inputs.frames import common_index
from rankroc._inputs.probabilities import horizons_error
from rankroc._inputs.read_sample import check_horizons
from rankroc._inputs.survival import Survival, are_several


class WithOutcomes:
    """A function that takes the outcomes in place of the labels that stand in for them."""

    def __init__(self, function: Callable[..., Any], outcomes: dict[str, Survival]) -> None:
        self._function, self._outcomes, self.__name__ = function, outcomes, function.__name__

    def __call__(self, **arguments: Any) -> Any:
        """Run it on a block, or on the batch of no vectors and two rows that tries the options."""
        for name, outcome in self._outcomes.items():
            trial = not arguments[name].size
            arguments[name] = Survival([1, 3], [1, 0], horizon=2) if trial else outcome
        return self._function(**arguments)


def take_outcomes(
    arguments: Mapping[str, Any], samples: list[list[str]]
) -> tuple[dict[str, Survival], dict[str, Any]]:
    """Return each sample's `Survival`, and the arguments with labels that stand in for them."""
    outcomes = {}
    for names in samples:
        if isinstance(outcome := arguments[names[0]], Survival):
            check_horizons(outcome, arguments.get("pos_label"), names[0])
            keys = [key + "_b" * names[0].endswith("_b") for key in ("cluster", "strata", "folds")]
            common_index({name: arguments.get(name) for name in (*names, *keys)})
            outcomes[names[0]] = outcome
    stand_ins = {name: np.zeros(len(outcome), bool) for name, outcome in outcomes.items()}
    return outcomes, {**arguments, **stand_ins}


def add_axis_of_horizons(
    samples: list[dict[str, da.Array]], outcomes: dict[str, Survival], of_risks: bool
) -> None:
    """Give several horizons a first axis in one chunk: the risks' own, or the labels'."""
    for sample in samples:
        name, labels = next(iter(sample.items()))
        if name in outcomes and are_several(horizons := outcomes[name].horizon):
            ndim = max(array.ndim for array in sample.values())
            if of_risks:
                sample.update(_with_own_horizons(sample, len(horizons), ndim))
            else:
                shape = len(horizons), *(1,) * (ndim - 1), len(labels)
                sample[name] = da.zeros(shape, dtype=bool, chunks=-1)


def _with_own_horizons(sample: dict[str, da.Array], count: int, ndim: int) -> dict[str, da.Array]:
    arrays = {}
    for name, array in list(sample.items())[1:]:
        if array.ndim == ndim > 1 and len(array) == count:
            arrays[name] = array.rechunk({0: -1})
        elif not name.startswith("sample_weight"):
            if count > 1:
                raise horizons_error(name, array.shape[:-1], count)
            arrays[name] = array[(None,) * (1 + ndim - array.ndim)]
    return arrays
