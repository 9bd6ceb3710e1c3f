"""The AUC within each group of rows."""

from typing import Any

import numpy as np

from rankroc._inputs.errors import one_class_error
from rankroc._inputs.keys import as_native, read_group_keys
from rankroc._inputs.read_sample import NAMES, make_sample
from rankroc._inputs.samples import OMIT, one_vector
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._results.groups import GroupAucs
from rankroc._scalars import counts
from rankroc._statistics.definitions import WHOLE_AUC
from rankroc._types import Data, Direction, NanPolicy
from rankroc._warnings import warn


def auc_by_group(
    y_true: Data,
    y_score: Data,
    groups: Data,
    *,
    pos_label: Any = None,
    direction: Direction = "higher",
    sample_weight: Data | None = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
    progress: bool | None = None,
) -> GroupAucs:
    """Return the AUC within each group of rows, such as users, sites or folds.

    Groups may differ in size, and their rows may come in any order. A group that lacks a class
    gives NaN, and the call warns once.

    Parameters
    ----------
    y_true, y_score, pos_label, direction, sample_weight, nan_policy, workers, progress
        As for `auc`, for one vector.
    groups
        Each row's key: a number, text, date, category or tuple, or a data frame of several.
        A missing key is an error, except
        that `nan_policy="omit"` leaves its row out.

    Examples
    --------
    >>> import rankroc
    >>> rankroc.auc_by_group([0, 1, 1, 0, 0], [1, 5, 2, 6, 3], ["a", "b", "a", "b", "a"])
    AUC by group (higher scores are positive)
    groups     auc  n_positives  n_negatives
         a  0.5000            1            2
         b  0.0000            1            1
    """
    data, beside = (y_true, y_score), {"groups": groups}
    sample = make_sample(NAMES, data, sample_weight, pos_label, direction, nan_policy, None, beside)
    sample, _ = one_vector(sample)
    keys = read_group_keys(groups, sample.rows)
    if keys.mask is not None and sample.nan_policy != OMIT:
        raise ValueError(
            f"groups has {np.count_nonzero(keys.mask):,} missing keys; "
            "pass nan_policy='omit' to drop those rows"
        )
    fields = calls.measure_by_key(
        sample, WHOLE_AUC._kernel_form(), keys.data, keys.mask, Execution(workers, progress)
    )
    auc, one_class = fields.estimate, fields.n_one_class
    if one_class == len(auc) and (error := one_class_error(sample._replace(shape=auc.shape))):
        raise error
    if one_class:
        warn(f"{one_class:,} of {len(auc):,} groups have one class and give NaN")
    distinct = keys.data[fields.examples]
    if keys.levels is not None:
        distinct = as_native(np.fromiter(keys.levels, object)[distinct])
    m, n, omitted = map(counts, (fields.n_positives, fields.n_negatives, fields.n_omitted))
    keyless = 0 if keys.mask is None else int(keys.mask.sum())
    return GroupAucs(distinct, auc, m, n, omitted, keyless, direction, sample_weight is not None)
