"""The interval and the test of a long vector's AUC, from its sums in place of its rows."""

from collections.abc import Mapping
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask.utils import parse_bytes

from rankroc._analyses.marker.interval import interval_of
from rankroc._analyses.marker.test import significance_of
from rankroc._dask.packing import pack
from rankroc._design.cohorts import Cohort
from rankroc._inference.other_variances import VARIANCES
from rankroc._inputs.options import read_confidence
from rankroc._inputs.samples import Sample
from rankroc._kernel.execution import BY_DEFAULT
from rankroc._results.base import Result
from rankroc._statistics.definitions import AUC, WHOLE_AUC
from rankroc._types import Array


def is_long(arrays: Mapping[str, da.Array]) -> bool:
    """Whether the scores exceed Dask's own limit for a chunk. Below it, one task is faster."""
    limit = parse_bytes(dask.config.get("array.chunk-size"))
    return arrays["y_score"].nbytes > limit and any(x.npartitions > 1 for x in arrays.values())


def needs_only_sums(function: str, options: Mapping[str, Any], template: Result) -> bool:
    """Whether a call on independent rows rests on nothing but the AUC and DeLong's variance."""
    return (
        function in ("auc_interval", "auc_test")
        and type(options.get("statistic", WHOLE_AUC)) is AUC
        and options["method"] not in VARIANCES
        and options["weight_type"] != "sampling"
        and not getattr(template, "n_resamples", None)
    )


def infer_from_sums(
    function: str, options: Mapping[str, Any], dtype: np.dtype[Any], sample: Sample
) -> Array:
    """Return the result as a record."""
    cohort, direction, method = Cohort(sample), options["direction"], options["method"]
    alternative = options["alternative"]
    result: Result
    if function == "auc_test":
        result = significance_of(
            cohort, direction, options["null"], method, alternative, BY_DEFAULT
        )
    else:
        confidence = read_confidence(options["confidence_level"], alternative)
        draws = options["n_resamples"], options["stratified"], options["rng"]
        statistic = options["statistic"]
        result = interval_of(cohort, direction, statistic, method, confidence, draws, BY_DEFAULT)
    packed = np.empty((), dtype)
    pack(result, packed)
    return packed
