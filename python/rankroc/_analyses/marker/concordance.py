"""The concordance of scores with follow-up or with grades."""

import numpy as np

from rankroc._analyses.accepts_dask import accepts_dask
from rankroc._inputs.read_sample import NAMES, ordered_sample
from rankroc._kernel import calls, pairs
from rankroc._kernel.execution import execution_of
from rankroc._results.base import finish, labelled
from rankroc._results.pairs import PairCounts
from rankroc._scalars import counts
from rankroc._statistics.concordance import Concordance, with_outcome
from rankroc._statistics.definitions import WHOLE_AUC
from rankroc._types import Data, Direction, NanPolicy, Value

HARRELL = Concordance()


@accepts_dask
def concordance(
    y_true: Data,
    y_score: Data,
    *,
    method: str = HARRELL.method,
    groups: Data | None = None,
    direction: Direction = "higher",
    sample_weight: Data | None = None,
    nan_policy: NanPolicy = "raise",
    axis: int | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Value:
    """Return the C-index of one vector of scores, or of each in a batch.

    It is the share of comparable pairs in which the subject with the earlier event, or the higher
    grade, scores higher, a tie counting half. A pair is comparable if one has the event, by the
    horizon if there is one, and the other has a later time or is censored at the same time. Times
    and scores are compared exactly. For an interval or a comparison, see `Concordance`.

    Parameters
    ----------
    y_true
        A `Survival`, or grades: numbers or an ordered categorical. With grades this is the
        generalised AUC, and with two it is `auc`. A batch shares one outcome, and several horizons
        are its first axis.
    y_score
        Scores. Axes other than the subjects' make a batch.
    method
        "harrell" counts each pair once (JAMA 1982; 247: 2543-2546), so it depends on the censoring.
        "uno" weights a pair by 1 / G^2, where G is the chance of being uncensored just before its
        event (Stat Med 2011; 30: 1105-1117). Give it a horizon at which many are still followed.
        With competing events "uno" is Wolbers' C (Biostatistics 2014; 15: 526-539), in which an
        event also pairs with each competing event up to its time. "harrell" leaves those pairs out,
        and so judges the cause-specific hazard. To count a competing event as censored, which adds
        the pairs tied in time, pass `event == 1`.
    groups
        A key for each row, such as its centre. Pairs, and G, are then within each group, and the
        pairs of all groups are pooled.
    direction
        Whether "higher" or "lower" scores mean an earlier event or a higher grade. Predicted
        survival times need "lower".
    sample_weight
        Non-negative weights. A pair counts with the product of its two, and they enter G too.
    nan_policy, axis, workers, progress
        As for `auc`. An omitted row is left out of G too.

    Returns
    -------
    As `auc`: a float, an array, or values by column name.

    Examples
    --------
    >>> import rankroc
    >>> outcome = rankroc.Survival([2, 3, 5, 6, 8], [1, 0, 1, 1, 0])
    >>> round(rankroc.concordance(outcome, [9, 4, 3, 5, 1]), 4)
    0.8571
    >>> rankroc.concordance([0, 0, 1, 2], [0.1, 0.4, 0.35, 0.8])
    0.8
    """
    statistic, outcome = with_outcome(_statistic(method, groups), y_true)
    sample = ordered_sample(
        NAMES, (outcome, y_score), sample_weight, None, direction, nan_policy, axis
    )
    execution = execution_of(workers, progress)
    if statistic is WHOLE_AUC:
        return labelled(calls.measure(sample, statistic._kernel_form(), execution), sample)
    return labelled(pairs.estimates(sample, execution), sample)


@accepts_dask
def pair_counts(
    y_true: Data,
    y_score: Data,
    *,
    method: str = HARRELL.method,
    groups: Data | None = None,
    direction: Direction = "higher",
    sample_weight: Data | None = None,
    nan_policy: NanPolicy = "raise",
    axis: int | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> PairCounts:
    """Count the concordant, discordant and tied pairs behind `concordance`, whose options it takes.

    Returns
    -------
    A `PairCounts`. For a batch, its numbers are arrays. Where C is NaN, the counts are 0.

    Examples
    --------
    >>> import rankroc
    >>> outcome = rankroc.Survival([2, 3, 5, 6, 8], [1, 0, 1, 1, 0])
    >>> pairs = rankroc.pair_counts(outcome, [9, 4, 3, 5, 3])
    >>> pairs.concordant, pairs.discordant, pairs.tied
    (5, 1, 1)
    """
    statistic, outcome = _statistic(method, groups)._read(y_true)
    data = outcome, y_score
    sample = ordered_sample(NAMES, data, sample_weight, None, direction, nan_policy, axis)
    sums, exact = pairs.sums(sample, execution_of(workers, progress))
    fields = sums._asdict() | {key: counts(getattr(sums, key)) for key in sums._fields[:3]}
    if method == "harrell" and sample_weight is None:
        each = np.moveaxis(exact, -1, 0) if sample.shape else exact.tolist()
        fields.update(zip(sums._fields[-3:], each, strict=True))
    fields.update(name=statistic.name, direction=direction, horizon=sample.horizon)
    return finish(PairCounts._of(fields), sample)


def _statistic(method: str, groups: Data | None) -> Concordance:
    is_default = method is HARRELL.method and groups is None
    return HARRELL if is_default else Concordance(method, groups=groups)
