"""The data and the design of a function that judges predicted probabilities."""

from typing import Any

from rankroc._design.cohorts import Cohort, read_cohort
from rankroc._design.design import NO_KEYS, DesignKeys
from rankroc._inputs.probabilities import ARGUMENTS, as_probabilities
from rankroc._inputs.read_sample import HIGHER
from rankroc._types import Data, NanPolicy, WeightType


def read_risks(
    function: str,
    data: tuple[Data, Data],
    weights: Data | None,
    weight_type: WeightType | None,
    keys: DesignKeys,
    pos_label: Any,
    nan_policy: NanPolicy,
    axis: int | None,
) -> Cohort:
    """Check the outcomes and risks in `data`, and their design."""
    if keys.folds is not None:
        raise ValueError(
            f"{function} takes no folds, since it judges one model's risks and cannot allow for "
            "overlapping training sets; pass no folds, to treat out-of-fold risks as given"
        )
    keys = keys if keys.are_given() else NO_KEYS
    cohort = read_cohort(
        ARGUMENTS, data, weights, weight_type, keys, pos_label, HIGHER, nan_policy, axis
    )
    if cohort.sample.source is None:
        return cohort
    return cohort._replace(sample=as_probabilities(cohort.sample))
