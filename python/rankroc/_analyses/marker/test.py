"""The test of one AUC against a fixed value."""

from typing import Any

from rankroc._analyses.accepts_dask import accepts_dask
from rankroc._analyses.fields import cohort_fields
from rankroc._design.cohorts import Cohort, read_cohort
from rankroc._design.design import INDEPENDENT, NO_KEYS, DesignKeys
from rankroc._inference.tests import test_auc
from rankroc._inputs.options import ALTERNATIVES, choice, proportion
from rankroc._inputs.read_sample import NAMES
from rankroc._kernel.execution import Execution, execution_of
from rankroc._results.base import finish
from rankroc._results.estimates import HypothesisTest
from rankroc._scalars import counts, like
from rankroc._statistics.concordance import Concordance, with_outcome
from rankroc._statistics.definitions import AUC, WHOLE_AUC, Statistic, as_statistic
from rankroc._types import Alternative, Data, Direction, NanPolicy, WeightType

# The defaults are recognised by identity, which spares a small call their checks.
CHANCE = 0.5
TWO_SIDED: Alternative = "two-sided"


@accepts_dask
def auc_test(
    y_true: Data,
    y_score: Data,
    *,
    statistic: Statistic = WHOLE_AUC,
    null: float = CHANCE,
    method: str | None = None,
    alternative: Alternative = TWO_SIDED,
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
) -> HypothesisTest:
    """Test whether the AUC is `null`, for one vector or for each in a batch.

    The default test rejects exactly when the default interval of `auc_interval` omits that value.

    Parameters
    ----------
    y_true, y_score, pos_label, direction, nan_policy, axis, workers, progress
        As for `auc`.
    sample_weight, weight_type, cluster, strata, folds
        As for `auc_interval`.
    statistic
        `AUC()`, or `Concordance()` for a `Survival` or ordered grades.
    null
        Its value under the null hypothesis.
    method
        "mann-whitney" (Ann Math Stat 1947; 18: 50-60) is the normal approximation, corrected for
        ties and not for continuity. It tests that both classes have one distribution, and rejects
        an AUC of 0.5 too often where they differ in spread and size. "logit", "delong" and "score"
        are the tests that those intervals invert.
    alternative
        "two-sided", or whether the AUC is "greater" or "less" than `null`.

    Returns
    -------
    A `HypothesisTest`. For a batch, its numbers are arrays.

    Examples
    --------
    >>> import rankroc
    >>> rankroc.auc_test([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 6, 4, 5, 7, 8])
    AUC 0.875 against 0.5, z = 1.58, p = 0.115 (Wilson score method, shrunken variance; higher
    scores are positive; 4 positives, 4 negatives)
    """
    if type(statistic) is Concordance:
        statistic, y_true = with_outcome(statistic, y_true)
    elif statistic is not WHOLE_AUC and type(as_statistic(statistic)) is not AUC:
        raise ValueError(
            f"statistic is {statistic!r}, but this tests AUC() or Concordance(); "
            "see whether the interval of auc_interval holds the value"
        )
    keys = NO_KEYS if cluster is strata is folds is None else DesignKeys(cluster, strata, folds)
    cohort = read_cohort(
        NAMES,
        (y_true, y_score),
        sample_weight,
        weight_type,
        keys,
        pos_label,
        direction,
        nan_policy,
        axis,
        censored=True,
    )
    return significance_of(
        cohort, direction, null, method, alternative, execution_of(workers, progress), statistic
    )


def significance_of(
    cohort: Cohort,
    direction: str,
    null: float,
    method: str | None,
    alternative: str,
    execution: Execution,
    statistic: Statistic = WHOLE_AUC,
) -> HypothesisTest:
    """Test the AUC or the concordance of checked data."""
    if null is not CHANCE:
        null = proportion(null, "null")
    if alternative is not TWO_SIDED:
        choice(alternative, "alternative", ALTERNATIVES)
    method, moments, outcome = test_auc(cohort, null, alternative, method, execution, statistic)
    sample, estimate, sizes = cohort.sample, moments.estimate, moments.sizes
    result: dict[str, object] = {
        "statistic": outcome.statistic,
        "df": like(estimate, outcome.df),
        "pvalue": outcome.pvalue,
        "estimate": estimate,
        "null": null,
        "alternative": alternative,
        "method": method,
        "direction": direction,
        "n_positives": counts(sizes.n_positives),
        "n_negatives": counts(sizes.n_negatives),
        "n_omitted": counts(sizes.n_omitted),
        "weight_type": None,
        "name": statistic.name,
    }
    if cohort.design is not INDEPENDENT or sample.weights is not None or sample.ordering:
        result.update(cohort_fields(cohort, sizes))
    return finish(HypothesisTest._of(result), sample)
