"""The AUC within each group of rows."""

from typing import Any

import numpy as np

from rankroc._analyses.fields import design_fields
from rankroc._design.cohorts import Cohort
from rankroc._design.design import DesignKeys, read_design
from rankroc._design.moments import Moments
from rankroc._inference.interval_methods import Request, default_limits, interval_method
from rankroc._inputs.errors import one_class_error
from rankroc._inputs.grouping import Grouping, read_grouping
from rankroc._inputs.keys import as_native
from rankroc._inputs.options import Confidence, flag, read_confidence
from rankroc._inputs.read_sample import NAMES, make_sample
from rankroc._inputs.samples import OMIT, PROPAGATE, Sample, require_one_horizon
from rankroc._inputs.weights import for_inference, with_weight_type
from rankroc._kernel.execution import Execution, execution_of, team_for
from rankroc._results.groups import GroupAucs, by_model
from rankroc._scalars import counts, sqrt
from rankroc._statistics.by_group import GroupMoments, group_moments
from rankroc._statistics.definitions import WHOLE_AUC
from rankroc._types import Array, Data, Direction, NanPolicy, WeightType
from rankroc._warnings import warn


def auc_by_group(
    y_true: Data,
    y_score: Data,
    groups: Data,
    *,
    intervals: bool = False,
    confidence_level: float = 0.95,
    pos_label: Any = None,
    direction: Direction = "higher",
    sample_weight: Data | None = None,
    weight_type: WeightType | None = None,
    cluster: Data | None = None,
    strata: Data | None = None,
    folds: Data | None = None,
    nan_policy: NanPolicy = "raise",
    axis: int | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> GroupAucs:
    """Return the AUC within each group of rows, such as users, sites or folds.

    Groups may differ in size, and their rows may come in any order. A group that lacks a class
    gives NaN, and the call warns once.

    Parameters
    ----------
    y_true, y_score, pos_label, direction, sample_weight, nan_policy, axis, workers, progress
        As for `auc`. Several models come as a data frame, a dict or a batch, and share the groups.
        A `Survival` needs one horizon, and its censoring is estimated within each group.
    groups
        Each row's key: a number, text, date, category or tuple. Several keys come as a data frame
        or a dict of columns. A missing key is an error, except that `nan_policy="omit"` leaves its
        row out.
    intervals
        Whether to add each group's default interval, and the test that the groups' AUCs are equal.
    confidence_level, weight_type, cluster, strata, folds
        As for `auc_interval`, with `intervals=True`. Clusters and folds may run across groups. In a
        survey each group is a domain, so units outside it still count in their strata.

    Returns
    -------
    A `GroupAucs`, whose `pooled()` gives the mean over the groups.

    Examples
    --------
    >>> import rankroc
    >>> rankroc.auc_by_group([0, 1, 1, 0, 0], [1, 5, 2, 6, 3], ["a", "b", "a", "b", "a"])
    AUC by group (higher scores are positive)
    groups     auc  n_positives  n_negatives
         a  0.5000            1            2
         b  0.0000            1            1
    """
    keys, confidence = DesignKeys(cluster, strata, folds), read_confidence(confidence_level)
    has_design = keys.are_given()
    if not flag(intervals, "intervals") and (has_design or confidence.level != 0.95):
        raise ValueError(
            "confidence_level, cluster, strata and folds are for intervals; pass intervals=True"
        )
    data, beside = (y_true, y_score), {"groups": groups, **(keys._asdict() if has_design else {})}
    sample = make_sample(
        NAMES, data, sample_weight, pos_label, direction, nan_policy, axis, beside, censored=True
    )
    require_one_horizon(sample)
    sample = (for_inference if intervals else with_weight_type)(sample, weight_type)
    execution = execution_of(workers, progress)
    grouping = read_grouping(groups, sample.rows, team_for(sample.rows, execution)[0])
    keyless = 0 if grouping.missing is None else int(np.count_nonzero(grouping.missing))
    if keyless and sample.nan_policy != OMIT:
        raise ValueError(
            f"groups has {keyless:,} missing keys; pass nan_policy='omit' to drop those rows"
        )
    cohort = Cohort(sample, read_design(keys, sample))
    found = group_moments(cohort, grouping, intervals, execution)
    if intervals or found.n_one_class or not found.fields.auc.size:
        _report_undefined(found, sample, cohort.design.clustered)

    fields, shape = found.fields, (*sample.shape, len(found.examples))
    numbers = {
        "auc": fields.auc,
        "n_positives": counts(fields.n_positives),
        "n_negatives": counts(fields.n_negatives),
        "n_omitted": counts(fields.n_omitted),
    }
    figures: dict[str, Any] = {}
    result = _key_fields(grouping, found.examples)
    if found.n_censored is not None:
        assert sample.censoring is not None
        numbers["n_censored"], result["horizon"] = (
            counts(found.n_censored),
            sample.censoring.horizon,
        )
    weighted = sample.given.weights is not None
    if sample.weights is not None:
        figures = {key: getattr(fields, key) for key in ("positive_weight", "negative_weight")}
    if weighted or intervals:
        result |= design_fields([[cohort]])
    if (moments := found.moments) is not None:
        numbers |= _intervals(cohort, moments, confidence, execution)
        figures |= dict(zip("mn", moments.sizes.effective, strict=True))
        figures |= {"variance": moments.variance, "df": moments.df}
        figures["corrected_variance"] = found.corrected_variance
        result["method"] = interval_method(None, WHOLE_AUC, cohort)[0]
        result["confidence_level"] = confidence.level
        result["_links"] = [(*links,) for links in found.links or ()]
    names = None if sample.source is None else sample.source.columns
    for key, values in numbers.items():
        result[key] = by_model(np.asarray(values).reshape(shape), names)
    result.update(
        n_ungrouped=keyless,
        direction=direction,
        weighted=weighted,
        _figures={key: x if type(x) is float else x.reshape(shape) for key, x in figures.items()},
        _propagates=sample.nan_policy == PROPAGATE,
    )
    return GroupAucs._of(result)


def _intervals(
    cohort: Cohort, moments: Moments, confidence: Confidence, execution: Execution
) -> dict[str, Any]:
    low, high = default_limits(Request(WHOLE_AUC, cohort, confidence, None, execution), moments)
    error = sqrt(moments.variance)
    return {"auc": moments.estimate, "standard_error": error, "low": low, "high": high}


def _report_undefined(found: GroupMoments, sample: Sample, clustered: bool) -> None:
    """Refuse labels of one class, and warn once of the groups that lack a number."""
    size, notes = found.fields.auc.size, []
    if found.n_one_class == size and (error := one_class_error(sample._replace(shape=(size,)))):
        raise error
    whole = f"{size:,} groups" if len(found.fields.auc) == 1 else f"the models' {size:,} groups"
    if found.n_one_class:
        lack = (
            "lack cases or follow-up beyond the horizon" if sample.censoring else "have one class"
        )
        notes.append(f"{found.n_one_class:,} of {whole} {lack} and give NaN")
    if found.moments is not None:
        lone = np.count_nonzero(
            np.isnan(found.moments.variance) & ~np.isnan(found.moments.estimate)
        )
        one = "cluster" if clustered else "member"
        if lone:
            notes.append(f"{lone:,} of {whole} have a class of one {one} and give no interval")
    if notes:
        warn("; ".join(notes))


def _key_fields(grouping: Grouping, examples: Array) -> dict[str, Any]:
    """Return one key as `groups`, and several as named columns."""
    columns = grouping.keys_at(examples)
    if grouping.names is not None:
        names = list(map(str, grouping.names))
        if len(set(names)) < len(names):
            names = [f"{name}_{k}" for k, name in enumerate(names)]
        return {"_keys": dict(zip(names, columns, strict=True))}
    (keys,) = columns
    is_tuples = len(keys) and type(keys[0]) is tuple and set(map(type, keys)) == {tuple}
    if not is_tuples or len(set(map(len, keys))) > 1 or not keys[0]:
        return {"groups": keys}
    parts = (as_native(np.fromiter(part, object)) for part in zip(*keys, strict=True))
    return {"groups": keys, "_keys": {f"groups_{k}": part for k, part in enumerate(parts)}}
