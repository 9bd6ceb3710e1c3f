"""The comparison of two curves."""

import numpy as np

from rankroc._analyses import difference
from rankroc._analyses.curve import Roc
from rankroc._analyses.resampling import DEFAULT_RESAMPLES, plan_for
from rankroc._analyses.statistics import WHOLE_AUC, Statistic, choose_method
from rankroc._inputs.options import optional_flag, tail_probability
from rankroc._inputs.pairing import Rows, decide_pairing
from rankroc._inputs.sample import OMIT, PROPAGATE, Sample
from rankroc._inputs.values import either
from rankroc._inputs.weights import for_inference
from rankroc._results.inference import Comparison
from rankroc._types import Alternative, Seed


def compare(
    a: Roc,
    b: Roc,
    *,
    statistic: Statistic = WHOLE_AUC,
    method: str | None = None,
    paired: bool | None = None,
    confidence_level: float = 0.95,
    alternative: Alternative = "two-sided",
    n_resamples: int = DEFAULT_RESAMPLES,
    stratified: bool | None = None,
    rng: Seed = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Compare two curves, paired if they are on the same subjects.

    Parameters
    ----------
    a, b
        Curves from `roc`. The difference is the first's statistic minus the second's.
    statistic
        `AUC()`, `PartialAUC(...)` or `AveragePrecision()`. The last two take the bootstrap.
    method
        "delong", the default, as in `delong_test`; or "bootstrap", which divides the difference by
        its bootstrap standard error and refers that to the normal distribution.
    paired
        None decides from `ids`, pandas indexes and labels, and raises where they leave doubt. The
        result's `pairing` gives the reason.
    confidence_level, alternative
        As in scipy.stats. "greater" means that the first statistic is the larger.
    n_resamples, stratified, rng, workers, progress
        As for `auc_interval`.

    Examples
    --------
    >>> import rankroc
    >>> y = [0, 0, 0, 0, 1, 1, 1, 1]
    >>> a = rankroc.roc(y, [1, 2, 3, 6, 4, 5, 7, 8])
    >>> b = rankroc.roc(y, [5, 1, 7, 3, 2, 8, 4, 6])
    >>> rankroc.compare(a, b).pairing
    'paired by position, inferred from identical label sequences'
    """
    for name, curve in (("a", a), ("b", b)):
        if not isinstance(curve, Roc):
            raise TypeError(
                f"{name} is of type {type(curve).__name__}; pass a curve from rankroc.roc, "
                "or call delong_test on arrays"
            )
        for_inference(curve._sample)
    method = choose_method(statistic, method, ("delong",))
    tail = tail_probability(confidence_level, alternative)
    plan = plan_for(statistic, method, n_resamples, stratified, rng)
    reason, rows = decide_pairing(a._subjects, b._subjects, optional_flag(paired, "paired"))
    if rows is None and plan is None:
        found = difference.unpaired_delong(a._sample, b._sample, workers, progress)
    elif rows is None and plan is not None:
        samples = (a._sample, b._sample)
        found = difference.unpaired_bootstrap(samples, statistic, plan, workers, progress)
    else:
        assert rows is not None
        sample = _joined(a._sample, b._sample, rows)
        if plan is not None and not isinstance(rows, slice) and b.auc < a.auc:
            # Draws follow the row order, which must not depend on which curve came first.
            inverse = np.empty_like(rows)
            inverse[rows] = np.arange(len(rows))
            sample = _joined(b._sample, a._sample, inverse)
            sample = sample._replace(
                scores=sample.scores[::-1], groups=sample.groups and sample.groups[::-1]
            )
        if plan is None:
            found = difference.paired_delong(sample, workers, progress)
        else:
            found = difference.paired_bootstrap(sample, statistic, plan, workers, progress)
    return difference.conclude(found, statistic, reason, plan, confidence_level, alternative, tail)


def _joined(a: Sample, b: Sample, rows: Rows) -> Sample:
    """Put the second curve's tie groups beside the first's, in the first's row order."""
    assert a.groups is not None
    assert b.groups is not None
    groups_b, mask_a, mask_b = b.scores[0], a.score_mask, b.score_mask
    assert not isinstance(groups_b, tuple)
    assert not isinstance(mask_a, tuple)
    assert not isinstance(mask_b, tuple)
    if a.weight_type != b.weight_type or (
        a.weights is not None
        and b.weights is not None
        and (abs(a.weights - b.weights[rows]) > 0).any()
    ):
        raise ValueError(
            "paired curves have different weights; give both the same, or pass paired=False"
        )
    propagates = any(s.nan_policy == PROPAGATE and s.score_mask is not None for s in (a, b))
    return a._replace(
        scores=(*a.scores, groups_b[rows]),
        higher=(False, False),
        nan_policy=PROPAGATE if propagates else OMIT,
        score_mask=either(mask_a, None if mask_b is None else mask_b[rows]),
        groups=a.groups + b.groups,
        names=("y_true", "a", "b", "sample_weight"),
    )
