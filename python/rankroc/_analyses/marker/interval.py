"""Confidence intervals for one marker."""

from typing import Any

from rankroc._analyses.accepts_dask import accepts_dask
from rankroc._analyses.fields import cohort_fields, estimate_fields
from rankroc._design.cohorts import Cohort, read_cohort
from rankroc._design.design import DesignKeys
from rankroc._inference.bootstrap import DEFAULT_RESAMPLES, DrawArguments, options_for
from rankroc._inference.interval_methods import Request, interval_method
from rankroc._inputs.options import Confidence, read_confidence
from rankroc._inputs.read_sample import NAMES
from rankroc._kernel.execution import Execution, execution_of
from rankroc._results.base import finish
from rankroc._results.estimates import Estimate
from rankroc._statistics.concordance import Concordance, with_outcome
from rankroc._statistics.definitions import WHOLE_AUC, Statistic, as_statistic
from rankroc._statistics.estimation import sample_for
from rankroc._types import Alternative, Data, Direction, NanPolicy, Seed, WeightType


@accepts_dask
def auc_interval(
    y_true: Data,
    y_score: Data,
    *,
    statistic: Statistic = WHOLE_AUC,
    method: str | None = None,
    confidence_level: float = 0.95,
    alternative: Alternative = "two-sided",
    n_resamples: int = DEFAULT_RESAMPLES,
    stratified: bool | None = None,
    rng: Seed = None,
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
) -> Estimate:
    """Return a statistic with its interval, for one vector or for each in a batch.

    Ties count half. The standard error is that of DeLong, DeLong and Clarke-Pearson (Biometrics
    1988; 44: 837-845), or the bootstrap's.

    Parameters
    ----------
    y_true, y_score, pos_label, direction, nan_policy, axis, workers, progress
        As for `auc`.
    sample_weight, weight_type
        Non-negative weights, and what they are: "frequency" if each counts that many identical
        subjects, "sampling" if they reflect unequal chances of selection.
    cluster
        A key for each row, where rows with one key are not independent, such as the lesions of one
        patient. The clusters are then the sample. All vectors of a batch share them.
    strata
        Each row's stratum, in a survey that drew its rows or clusters within strata. Cluster keys
        count within their stratum.
    folds
        For out-of-fold scores, each row's fold of one cross-validation. The estimate is then the
        mean over the folds, and its variance allows for their overlapping training sets.
    statistic
        `AUC()`, `PartialAUC`, `AveragePrecision`, `SensitivityAt`, `SpecificityAt`,
        `AtThreshold` or `SmoothAUC`. For predicted probabilities, `BrierScore()` or `NetBenefit`.
        For a `Survival` or ordered grades, `Concordance()`.
    method
        None takes one that holds its level in small studies. For the AUC that is "shrunken-wilson",
        and with folds "nadeau-bengio". The rest are as published. "delong" is the textbook interval
        that pROC and SAS print, "logit" is Student's on the logit scale, and "score" is Newcombe's.
        At a threshold, "wilson" and "clopper-pearson" are for a plain proportion, and "log" for a
        likelihood or odds ratio. "bootstrap" is the percentile interval, and "bca" corrects it for
        bias and skew. "hanley-mcneil", "exponential", "bamber", "binomial" and
        "binomial-unrounded" reproduce other programs.
    confidence_level, alternative
        As in scipy.stats. "greater" gives a lower limit alone, and "less" an upper one.
    n_resamples, stratified, rng
        For the bootstrap only: how many replicates, whether each keeps the class sizes (it does
        unless the statistic depends on prevalence), and whatever
        `numpy.random.default_rng` takes.

    Returns
    -------
    An `Estimate`. For a batch, its numbers are arrays.

    Examples
    --------
    >>> import rankroc
    >>> rankroc.auc_interval([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 6, 4, 5, 7, 8])
    AUC 0.875, 95% CI 0.415 to 0.986 (Wilson score method, shrunken variance; higher scores are
    positive; 4 positives, 4 negatives)
    """
    if type(statistic) is Concordance:
        statistic, y_true = with_outcome(statistic, y_true)
    keys = DesignKeys(cluster, strata, folds)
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
    if as_statistic(statistic) is not WHOLE_AUC:
        cohort = cohort._replace(sample=sample_for(statistic, cohort.sample))
    confidence = read_confidence(confidence_level, alternative)
    draws = n_resamples, stratified, rng
    return interval_of(
        cohort, direction, statistic, method, confidence, draws, execution_of(workers, progress)
    )


def interval_of(
    cohort: Cohort,
    direction: str,
    statistic: Statistic,
    method: str | None,
    confidence: Confidence,
    draws: DrawArguments,
    execution: Execution,
) -> Estimate:
    """Estimate a statistic of checked data."""
    name, chosen = interval_method(method, statistic, cohort)
    options = options_for(chosen, method, statistic, draws)
    interval = chosen.compute(Request(statistic, cohort, confidence, options, execution))
    fields = estimate_fields(interval, statistic.name, name, confidence)
    fields.update(
        cohort_fields(cohort, interval.moments.sizes),
        direction=direction,
        n_resamples=options and options.n_resamples,
    )
    return finish(Estimate._of(fields), cohort.sample)
