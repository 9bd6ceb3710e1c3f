"""Decision curves: the net benefit of acting on predicted probabilities."""

from typing import Any

import numpy as np

from rankroc._analyses.fields import cohort_fields, size_fields
from rankroc._design.cohorts import read_cohort
from rankroc._design.design import DesignKeys
from rankroc._inference.call_limits import call_limits
from rankroc._inference.choice import FOLD_METHOD
from rankroc._inference.intervals import warn_of_one_member
from rankroc._inputs.adapters import read_values
from rankroc._inputs.options import proportion, read_confidence
from rankroc._inputs.probabilities import ARGUMENTS, with_probabilities
from rankroc._inputs.samples import Sample, complete_in_all
from rankroc._kernel.execution import execution_of
from rankroc._results.decisions import DecisionCurve
from rankroc._scalars import NAN
from rankroc._statistics.call_series import series_moments
from rankroc._statistics.risks import net_benefit_ratio, threshold_probabilities
from rankroc._types import Data, Floats, NanPolicy, WeightType

PERCENTS = np.arange(1, 100) / 100
MOST_POINTS = 10**7
LEAST_ODDS = 1e-100  # Lower ones count as 0, since the square of their inverse may overflow.


def decision_curve(
    y_true: Data,
    y_prob: Data,
    *,
    thresholds: Data | None = None,
    prevalence: float | None = None,
    harm: Data = 0.0,
    confidence_level: float = 0.95,
    pos_label: Any = None,
    sample_weight: Data | None = None,
    weight_type: WeightType | None = None,
    cluster: Data | None = None,
    strata: Data | None = None,
    folds: Data | None = None,
    nan_policy: NanPolicy = "raise",
    axis: int | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> DecisionCurve:
    """Return the net benefit of one model or several, beside that of treating all or none.

    A subject is treated if the predicted probability is at least the threshold t. The net benefit
    is TP / n - (FP / n) * t / (1 - t) - harm (Vickers and Elkin, Med Decis Making 2006; 26:
    565-574). The intervals are pointwise, and those of `auc_interval` with `NetBenefit(t)`.

    Parameters
    ----------
    y_true, pos_label, axis, workers, progress
        As for `auc`.
    y_prob
        The predicted probability of the positive class, on data that the model has not seen. For
        several models, a dict, a data frame or a batch in memory. A yes-or-no test is given as 0
        and 1. For a `Survival`, the probability of the event by the horizon; several horizons each
        need their own, along the batch's first axis.
    thresholds
        Probabilities from 0 to below 1. None takes 0.01, 0.02, ..., 0.99.
    prevalence
        A known prevalence to use in place of the sample's, as in a case-control study.
    harm
        What using a model costs each subject, in true positives: one number, or one for each
        model. A dict goes by name, and a model that it leaves out does no harm.
    confidence_level
        Of the intervals.
    sample_weight, weight_type, cluster, strata, folds
        As for `auc_interval`. With folds the estimate is that of the pooled counts.
    nan_policy
        As for `auc`. For named models on the same labels, "omit" keeps the rows that are complete
        in all.

    Returns
    -------
    A `DecisionCurve`.

    Examples
    --------
    >>> import rankroc
    >>> y, risks = [0, 0, 1, 0, 1, 1], [0.1, 0.2, 0.4, 0.6, 0.7, 0.9]
    >>> curve = rankroc.decision_curve(y, risks, thresholds=[0.25, 0.5])
    >>> curve.net_benefit.round(3), curve.treat_all.round(3)
    (array([0.444, 0.167]), array([0.333, 0.   ]))
    """
    cuts, confidence = _read_thresholds(thresholds), read_confidence(confidence_level)
    given = None if prevalence is None else proportion(prevalence, "prevalence")
    keys = DesignKeys(cluster, strata, folds)
    data = y_true, y_prob
    cohort = read_cohort(
        ARGUMENTS,
        data,
        sample_weight,
        weight_type,
        keys,
        pos_label,
        "higher",
        nan_policy,
        axis,
        censored=True,
    )
    sample = with_probabilities(cohort.sample, "Net benefit")
    columns = sample.described().columns
    names = None if columns is None else list(columns.names)
    weights = sample.given.weights
    if names is not None and sample.labels.ndim == getattr(weights, "ndim", 1) == 1:
        sample = complete_in_all(sample)
    if (points := len(cuts) * np.prod(sample.shape, dtype=int)) > MOST_POINTS:
        raise ValueError(
            f"the curves would have {points:,} points, and the limit is {MOST_POINTS:,}; "
            "pass fewer thresholds, or fewer models at a time"
        )
    cohort, harms = cohort._replace(sample=sample), _read_harm(harm, sample, names)

    odds = cuts / (1 - cuts)
    # The interventions avoided, TN / n - (FN / n) / odds, are the net benefit of not treating.
    inverse_odds = 1 / np.where(odds >= LEAST_ODDS, odds, NAN)
    ratio = net_benefit_ratio(odds, given)
    sparing = net_benefit_ratio(inverse_odds, None if given is None else 1 - given)
    marker, spared = series_moments(ratio, sparing, cuts, cohort, execution_of(workers, progress))
    moments, (tp, fn, fp, tn) = marker.moments, map(np.asarray, marker.cells)
    estimate, variance = np.asarray(moments.estimate), np.asarray(moments.variance)
    warn_of_one_member(moments._replace(estimate=estimate[..., 0], variance=variance[..., 0]))
    low, high = call_limits(ratio, marker, moments.df, confidence.tail)
    fewest, most = call_limits(sparing, spared, moments.df, confidence.tail)
    positives, negatives = (tp + fn)[..., :1], (fp + tn)[..., :1]
    share = positives / (positives + negatives) if given is None else 0 * positives + given
    cost = harms[..., None]
    sizes = marker.moments.sizes
    if sample.shape:
        sizes = sizes._replace(**{key: getattr(sizes, key)[..., 0] for key in sizes._fields[:3]})
    fields = {
        "thresholds": cuts,
        "net_benefit": estimate - cost,
        "standard_error": np.sqrt(variance),
        "low": low - cost,
        "high": high - cost,
        "treat_all": share - (1 - share) * odds,
        "interventions_avoided": spared.moments.estimate - cost * inverse_odds,
        "avoided_low": fewest - cost * inverse_odds,
        "avoided_high": most - cost * inverse_odds,
        "true_positives": share * (tp / positives),
        "false_positives": (1 - share) * (fp / negatives),
        "prevalence": share[..., 0] if sample.shape else share.item(),
        "prevalence_given": given is not None,
        "harm": harms if sample.shape else harms.item(),
        "names": names,
        "confidence_level": confidence.level,
        "method": "mover-wilson" if cohort.design.folds is None else FOLD_METHOD,
    }
    return DecisionCurve._of(fields | size_fields(sizes) | cohort_fields(cohort, sizes))


def _read_thresholds(given: Data | None) -> Floats:
    if given is None:
        return PERCENTS.copy()
    data, mask, levels, *_ = read_values([given] if np.ndim(given) == 0 else given, "thresholds")
    if levels is not None or data.dtype.kind not in "iuf":
        raise TypeError(
            "thresholds holds other things than numbers; pass floats, such as [0.1, 0.2]"
        )
    if data.ndim != 1 or not data.size:
        raise ValueError(f"thresholds has shape {data.shape}; pass a list of one or more")
    filled = data if mask is None else np.where(mask, NAN, data)
    return threshold_probabilities(filled, "thresholds")


def _read_harm(harm: Data, sample: Sample, names: list[Any] | None) -> Floats:
    """Return the harm of each model."""
    if hasattr(harm, "keys"):
        if names is None:
            raise TypeError("harm has names, but the models have none; pass y_prob as a dict")
        by_name = dict(harm)
        if unknown := [key for key in by_name if key not in names]:
            raise ValueError(f"harm names {unknown[0]!r}, which is no model; pass one of {names}")
        harm = [by_name.get(name, 0.0) for name in names]
    try:
        harms = np.asarray(harm)
    except ValueError:  # Ragged.
        harms = np.asarray(harm, object)
    if harms.dtype.kind not in "iuf":
        raise TypeError(f"harm is {harm!r}; pass numbers")
    if harms.ndim and harms.shape != sample.shape:
        models = f"the models {sample.shape}" if sample.shape else "there is one model"
        raise ValueError(
            f"harm has shape {harms.shape}, and {models}; pass one number, or one for each model"
        )
    if not ((harms >= 0) & (harms <= 1)).all():
        raise ValueError(f"harm is {harm!r}; pass true positives per subject, from 0 to 1")
    return np.full(sample.shape, harms, np.float64)
