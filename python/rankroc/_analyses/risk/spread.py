"""Wu and Lee's measures of the spread of predicted risks."""

from typing import Any

from rankroc._analyses.accepts_dask import accepts_dask
from rankroc._inputs.probabilities import probability_sample
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._results.base import finish
from rankroc._results.risks import RiskSpread
from rankroc._scalars import counts
from rankroc._types import Data, NanPolicy


@accepts_dask
def risk_spread(
    y_true: Data,
    y_prob: Data,
    *,
    pos_label: Any = None,
    nan_policy: NanPolicy = "raise",
    axis: int | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> RiskSpread:
    """Return Wu and Lee's Gini, Pietra and scaled Brier, for one vector or for each in a batch.

    They measure how far predicted risks spread around the prevalence (PLoS ONE 2014; 9: e91249),
    and not whether the right subjects have the high ones: shuffling the outcomes changes nothing.
    Use them on a calibrated model. The options are `calibration`'s.

    Returns
    -------
    A `RiskSpread`. For a batch, its numbers are arrays.

    Examples
    --------
    >>> import rankroc
    >>> rankroc.risk_spread([0, 0, 1, 1], [0.1, 0.3, 0.7, 0.9]).gini
    0.7
    """
    sample = probability_sample(y_true, y_prob, pos_label, nan_policy, axis)
    fields = calls.risk_spread(sample, Execution(workers, progress))
    values = (
        fields.gini,
        fields.pietra,
        fields.scaled_brier,
        *map(counts, (fields.n_positives, fields.n_negatives, fields.n_omitted)),
    )
    return finish(RiskSpread._of(dict(zip(RiskSpread.per_vector, values, strict=True))), sample)
