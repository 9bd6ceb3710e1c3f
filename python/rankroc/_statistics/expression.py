"""Each class's mean, share expressed and fold change."""

from typing import NamedTuple

import numpy as np

from rankroc._inputs.expression import LOGARITHMS, refuse_wrong_scale
from rankroc._inputs.features import Features
from rankroc._kernel.execution import Execution
from rankroc._kernel.features import class_sums
from rankroc._types import Floats


class Expression(NamedTuple):
    """Fields of a FeatureRanking, with a row for each class and a column for each feature."""

    mean: Floats
    mean_reference: Floats
    share_expressed: Floats
    share_expressed_reference: Floats
    log2_fold_change: Floats | None


def expression_of(
    features: Features, scale: str | None, auc: Floats, execution: Execution
) -> tuple[Expression, Floats]:
    """Return the fields, NaN wherever the AUC is, and the range of each feature."""
    sums, ranges = class_sums(features, None if scale is None else LOGARITHMS[scale], execution)
    if scale is not None:
        refuse_wrong_scale(scale, ranges)

    def both(values: Floats) -> Floats:
        others = _all_but_each(values) if features.tested.start == 0 else values[0]
        return np.array(np.broadcast_arrays(values[features.tested.start :], others))

    with np.errstate(all="ignore"):
        sizes = np.where(np.isnan(auc), np.nan, both(sums.samples))
        fold_change = None
        if scale is not None:
            own, other = np.log2(both(sums.amounts) / sizes)
            fold_change = own - other
        means, shares = both(sums.values) / sizes, both(sums.nonzero) / sizes
    return Expression(means[0], means[1], shares[0], shares[1], fold_change), ranges


def _all_but_each(sums: Floats) -> Floats:
    """Add up the other rows. Subtracting a row from the total would lose small ones."""
    others = np.zeros(sums.shape)
    others[1:] = sums[:-1].cumsum(axis=0)
    others[:-1] += sums[:0:-1].cumsum(axis=0)[::-1]
    return others
