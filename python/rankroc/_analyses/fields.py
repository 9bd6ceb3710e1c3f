"""The fields that results share: their sizes, and how their data were taken."""

from collections.abc import Sequence

import numpy as np

from rankroc._design.cohorts import Cohort
from rankroc._design.design import INDEPENDENT
from rankroc._design.moments import Sizes
from rankroc._design.rows import rows_observed
from rankroc._inference.interval_methods import Interval
from rankroc._inference.scales import method_used
from rankroc._inputs.options import Confidence
from rankroc._inputs.samples import WEIGHT_TYPES, Sample
from rankroc._scalars import counts, sqrt

WEIGHT_WORDS = {code: word for word, code in WEIGHT_TYPES.items()}


def weight_word(sample: Sample) -> str | None:
    """Return the caller's `weight_type`."""
    return None if sample.counted else WEIGHT_WORDS.get(sample.given.weight_type)


def size_fields(sizes: Sizes) -> dict[str, object]:
    """Return `n_positives`, `n_negatives` and `n_omitted`."""
    return {
        "n_positives": counts(sizes.n_positives),
        "n_negatives": counts(sizes.n_negatives),
        "n_omitted": counts(sizes.n_omitted),
    }


def horizon_fields(sample: Sample) -> dict[str, object]:
    """Return `horizon` and `n_censored`, if the outcome is censored and they apply."""
    if sample.censoring is None:
        return {} if sample.ordering is None else {"horizon": sample.ordering.horizon}
    n_censored = counts(sample.censoring.sizes(sample.shape).n_censored)
    return {"horizon": sample.censoring.horizon, "n_censored": n_censored}


def design_fields(blocks: Sequence[Sequence[Cohort]]) -> dict[str, object]:
    """Return those of `weight_type`, `n_clusters`, `n_strata` and `n_folds` that apply."""
    weights: dict[str | None, None] = {}
    n_clusters = n_strata = n_folds = 0
    for block in blocks:
        for cohort in block:
            weights[weight_word(cohort.sample)] = None
        units, clustered, folds = block[0].design
        n_folds += 0 if folds is None else folds.n_folds
        if units is not None and clustered:
            n_clusters += _count_clusters(block, units.count)
        if units is not None and units.strata is not None:
            n_strata += int(units.strata.max()) + 1
    weight_type = " and ".join(filter(None, weights)) or None
    return {
        "weight_type": weight_type,
        "n_clusters": n_clusters or None,
        "n_strata": n_strata or None,
        "n_folds": n_folds or None,
    }


def cohort_fields(cohort: Cohort, sizes: Sizes) -> dict[str, object]:
    """As `design_fields` for one cohort, with any `horizon_fields`."""
    if cohort.sample.censoring is not None or cohort.sample.ordering is not None:
        return _cohort_fields(cohort, sizes) | horizon_fields(cohort.sample)
    if cohort.design is INDEPENDENT:
        return {"weight_type": weight_word(cohort.sample)}
    return _cohort_fields(cohort, sizes)


def _cohort_fields(cohort: Cohort, sizes: Sizes) -> dict[str, object]:
    """Take the number of one vector's clusters from its sizes, which spares counting them."""
    units, clustered, folds = cohort.design
    if folds is not None:
        return design_fields([[cohort]])
    if units is None:
        return {"weight_type": weight_word(cohort.sample)}
    in_use = not isinstance(sizes.n_units, np.ndarray) and sizes.n_units > 0
    return {
        "weight_type": weight_word(cohort.sample),
        "n_clusters": (int(sizes.n_units) if in_use else units.count) if clustered else None,
        "n_strata": None if units.strata is None else int(units.strata.max()) + 1,
    }


def _count_clusters(block: Sequence[Cohort], count: int) -> int:
    """Count the clusters that have a row in use. A batch's vectors may differ, so all count."""
    held = np.zeros(count, bool)
    for sample, design, members in block:
        if sample.shape and len(members) == len(sample.scores):
            return count
        assert design.units is not None
        held[design.units.of_row[rows_observed(sample)]] = True
    return int(np.count_nonzero(held))


def estimate_fields(
    interval: Interval, name: str, method: str, confidence: Confidence
) -> dict[str, object]:
    """Return the fields of an `Estimate` that an interval gives."""
    moments, (low, high), replicates = interval
    return {
        "estimate": moments.estimate,
        "standard_error": sqrt(moments.variance),
        "low": low,
        "high": high,
        "confidence_level": confidence.level,
        "alternative": confidence.alternative,
        "method": method_used(method, moments),
        "name": name,
        "replicates": replicates,
        "n_positives": counts(moments.sizes.n_positives),
        "n_negatives": counts(moments.sizes.n_negatives),
        "n_omitted": counts(moments.sizes.n_omitted),
    }
