"""Labels with predicted probabilities."""

from typing import Any

import numpy as np

from rankroc._inputs.features import has_fractions
from rankroc._inputs.labels import distinct_labels
from rankroc._inputs.prepare import make_sample, with_markers
from rankroc._inputs.sample import Sample
from rankroc._inputs.values import Values, either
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
    numbers = _as_numbers(given) if isinstance(given, Values) else list(map(_as_numbers, given))
    source = sample.source._replace(arguments={**sample.source.arguments, "y_prob": numbers})
    return with_markers(sample._replace(source=source), [numbers])


def against_the_rest(sample: Sample) -> Sample | None:
    """Recode more than two classes as `pos_label` and the rest. None if the labels are not such."""
    if sample.source is None or sample.source.pos_label is None:
        return None
    labels = sample.source.arguments["y_true"]
    assert isinstance(labels, Values)
    classes = distinct_labels(labels)
    if len(classes) <= 2 or has_fractions(classes):
        return None
    positive = labels.data == sample.positive_label
    if not (positive if labels.mask is None else positive & ~labels.mask).any():
        return None
    absent = either(labels.mask, np.isnan(labels.data) if labels.data.dtype.kind == "f" else None)
    return sample._replace(labels=positive, label_mask=absent, positive_label=None)


def _as_numbers(values: Values) -> Values:
    """Undo the ranks that stand in for decimals and fractions."""
    if values.ordered:
        raise TypeError("y_prob holds categories; pass probabilities")
    if values.levels is None:
        return values
    return Values(np.asarray(values.levels, np.float64)[values.data], values.mask)
