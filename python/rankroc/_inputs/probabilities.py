"""Labels with predicted probabilities."""

from typing import Any

import numpy as np

from rankroc._inputs.arrays import Values
from rankroc._inputs.read_sample import make_sample, with_markers
from rankroc._inputs.samples import Sample
from rankroc._types import Data

ARGUMENTS = ("y_true", "y_prob", "sample_weight")


def probability_sample(
    y_true: Data, y_prob: Data, pos_label: Any, nan_policy: Any, axis: int | None
) -> Sample:
    """Check all but the range of the probabilities, which the kernel checks as it reads them."""
    sample = make_sample(ARGUMENTS, (y_true, y_prob), None, pos_label, "higher", nan_policy, axis)
    if sample.source is None:
        return sample
    given = sample.source.arguments["y_prob"]
    numbers = (
        _as_probabilities(given)
        if isinstance(given, Values)
        else list(map(_as_probabilities, given))
    )
    source = sample.source._replace(arguments={**sample.source.arguments, "y_prob": numbers})
    return with_markers(sample._replace(source=source), [numbers])


def _as_probabilities(values: Values) -> Values:
    """Undo the ranks that stand in for decimals and fractions."""
    if values.ordered:
        raise TypeError("y_prob holds categories; pass probabilities")
    if values.levels is None:
        return values
    return Values(np.asarray(values.levels, np.float64)[values.data], values.mask)
