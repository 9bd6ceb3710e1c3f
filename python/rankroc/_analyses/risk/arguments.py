"""The data and the design of a function that judges predicted probabilities."""

from typing import Any

import numpy as np

from rankroc._design.cohorts import Cohort, read_cohort
from rankroc._design.design import NO_KEYS, DesignKeys
from rankroc._inputs.probabilities import ARGUMENTS, as_probabilities, with_probabilities
from rankroc._inputs.read_sample import HIGHER
from rankroc._inputs.samples import Sample
from rankroc._types import Data, NanPolicy, WeightType
from rankroc._warnings import warn_where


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
        ARGUMENTS,
        data,
        weights,
        weight_type,
        keys,
        pos_label,
        HIGHER,
        nan_policy,
        axis,
        censored=True,
    )
    # The kernel would not look at the risks of the censored.
    if cohort.sample.censoring is not None:
        sample = with_probabilities(cohort.sample, function)
        return cohort._replace(sample=_with_follow_up(sample))
    if cohort.sample.source is None:
        return cohort
    return cohort._replace(sample=as_probabilities(cohort.sample))


def _with_follow_up(sample: Sample) -> Sample:
    """Keep a vector in which nobody is followed so long from passing for one of cases alone."""
    assert sample.censoring is not None
    assert sample.weights is not None
    sizes = sample.censoring.sizes(sample.shape)
    unknown = (sizes.n_controls == 0) & (sizes.n_cases > 0)
    if unknown is False or not np.any(unknown):
        return sample
    if not sample.shape and not np.isnan(sample.weights).any():
        raise ValueError(
            "nobody with a weight is followed beyond the horizon; pass an earlier horizon"
        )
    warn_where(unknown, "nobody with a risk and a weight is followed beyond the horizon")
    return sample._replace(weights=sample.weights * ~np.expand_dims(unknown, -1))
