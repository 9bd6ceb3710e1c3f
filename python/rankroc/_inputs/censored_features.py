"""Features that are screened against a censored outcome."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rankroc._inputs.censoring import Censoring
from rankroc._inputs.features import ARGUMENTS, Features
from rankroc._inputs.frames import common_index
from rankroc._inputs.read_sample import HIGHER, REFUSE, at_horizons, make_sample
from rankroc._inputs.samples import UNTYPED, require_one_horizon
from rankroc._inputs.survival import Survival, time_in_words
from rankroc._inputs.weights import for_inference, require_narrow_range
from rankroc._types import Array, Data


def cases_of(
    outcome: Survival, pos_label: Any, reference: Any, beside: Mapping[str, Data]
) -> Array:
    """Mark who has the event by the horizon. They are the class that is set against the rest."""
    if reference is not None:
        raise ValueError("a Survival has no classes, so reference has no meaning; leave it out")
    common_index({"y_true": outcome, **beside})
    data = outcome, np.zeros(len(outcome))
    sample = make_sample(ARGUMENTS, data, None, pos_label, HIGHER, REFUSE, None, censored=True)
    require_one_horizon(sample)
    if not sample.labels.any():
        raise ValueError(
            f"nobody has the event by the horizon {time_in_words(outcome.horizon)}; "
            "pass a later horizon"
        )
    return sample.labels


def with_outcome(features: Features, outcome: Survival, weight_type: Any) -> Features:
    """Weight all the samples. A feature that lacks some is `reweighted` when it is screened."""
    sample = features.sample
    require_narrow_range(sample.weights, sample.names[-1])
    rows = sample._replace(
        shape=(),
        scores=(),
        score_mask=None,
        censoring=Censoring(outcome, sample.weights, UNTYPED),
    )
    weighted = for_inference(at_horizons(rows), weight_type)._replace(
        shape=sample.shape, scores=sample.scores, score_mask=sample.score_mask
    )
    return features._replace(sample=weighted, pos_label=None)
