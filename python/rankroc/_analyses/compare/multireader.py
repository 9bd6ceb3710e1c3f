"""Studies in which several readers rate cases, under one treatment or several."""

from typing import Any, cast

import numpy as np

from rankroc._analyses.fields import cohort_fields
from rankroc._design.cohorts import Cohort
from rankroc._design.design import DesignKeys
from rankroc._design.moments import Moments
from rankroc._design.reader_layout import recognise
from rankroc._inference.readers import (
    Model,
    Pairs,
    compare_treatments,
    treatment_limits,
    treatment_moments,
)
from rankroc._inputs.errors import one_class_error
from rankroc._inputs.options import Confidence, checked_margin, choice, read_confidence
from rankroc._inputs.read_sample import make_sample
from rankroc._inputs.reader_study import Factors, arrange_readings
from rankroc._inputs.samples import one_vector
from rankroc._inputs.weights import for_inference
from rankroc._kernel.execution import execution_of
from rankroc._results.readers import PUBLISHED, Multireader
from rankroc._results.table import Table
from rankroc._scalars import NAN
from rankroc._statistics.delong import sizes_and_df
from rankroc._statistics.reader_moments import (
    case_sizes,
    cohort_of_cases,
    reader_moments,
    variance_components,
)
from rankroc._types import Array, Data, Direction, WeightType
from rankroc._warnings import warn

EFFECTS = ("random", "fixed")
METHODS = ("adjusted-obuchowski-rockette", PUBLISHED)
PAIR_COLUMNS = "difference", "standard_error", "low", "high", "statistic", "df", "pvalue"


def multireader(
    y_true: Data,
    rating: Data,
    *,
    reader: Data,
    treatment: Data | None = None,
    case: Data,
    algorithm: Any = None,
    method: str | None = None,
    covariance: str | None = None,
    readers: str = "random",
    cases: str = "random",
    margin: float | None = None,
    confidence_level: float = 0.95,
    pos_label: Any = None,
    direction: Direction = "higher",
    nan_policy: str = "raise",
    sample_weight: Data | None = None,
    weight_type: WeightType | None = None,
    cluster: Data | None = None,
    strata: Data | None = None,
    folds: Data | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Multireader:
    """Estimate each treatment's mean AUC over readers, and test whether the treatments differ.

    The analysis is Obuchowski and Rockette's (1995) with Hillis's (2007) degrees of freedom. The
    layout is read from the keys: factorial, split-plot or nested, with or without missing
    readings. Ties count half.

    Parameters
    ----------
    y_true, rating, reader, treatment, case
        One row for each reading, in any order. Each reader works under every treatment, or each
        under only one. Different cases need different keys. Leave `treatment` out if there is one.
    algorithm
        The key in `reader` of an algorithm, to compare with each treatment's readers. It rates
        each case once, and the treatment of its rows is ignored.
    method
        None, or "adjusted-obuchowski-rockette", holds its level with few readers and high AUCs.
        "obuchowski-rockette" is as published, and under the jackknife equals the method of
        Dorfman, Berbaum and Metz.
    covariance
        How the AUCs' covariance over cases is estimated: "jackknife" or "delong". None means the
        first, unless there are weights, clusters or strata.
    readers, cases
        "random" to generalise to other readers or cases, or "fixed". One must be random.
    margin
        Also test each pair for the non-inferiority of the first, and for equivalence.
    nan_policy
        "raise", or "omit" to take a row that lacks its rating, label or weight for no reading.
    confidence_level, pos_label, direction, workers, progress
        As for `auc_interval`.
    sample_weight, weight_type, cluster, strata
        As for `auc_interval`. They describe the cases, so all readings of a case must agree.
    folds
        Refused, since readers are not fitted.

    Returns
    -------
    A `Multireader`.
    """
    if folds is not None:
        raise ValueError(
            "readers are not trained on the other cases, so folds has no meaning here; leave it out"
        )
    if choice(readers, "readers", EFFECTS) == choice(cases, "cases", EFFECTS) == "fixed":
        raise ValueError("with readers and cases both fixed nothing is uncertain; leave one random")
    method = METHODS[0] if method is None else choice(method, "method", METHODS)
    omit = choice(nan_policy, "nan_policy", ("raise", "omit")) == "omit"
    confidence, margin = read_confidence(confidence_level), checked_margin(margin, 1.0)
    keys, execution = DesignKeys(cluster, strata, folds), execution_of(workers, progress)
    beside = {"reader": reader, "treatment": treatment, "case": case, **keys._asdict()}
    names = "y_true", "rating", "sample_weight"
    given = make_sample(
        names, (y_true, rating), sample_weight, pos_label, direction, "raise", None, beside
    )
    given, _ = one_vector(for_inference(given, weight_type))
    readings = arrange_readings(given, treatment, reader, case, algorithm, omit)
    factors, cohort = readings.factors, cohort_of_cases(given, keys, readings)
    if margin is not None and len(factors.treatments) == 1:
        raise ValueError("with one treatment and no algorithm nothing is compared; pass no margin")
    layout, covariance = recognise(readings), _covariance_method(covariance, cohort)
    model = Model(
        random_readers=readers == "random",
        random_cases=cases == "random",
        published=method == PUBLISHED,
        crossed=layout.crossed,
        has_algorithm=algorithm is not None,
    )
    sizes, case_df = sizes_and_df(cohort, execution.again())
    if not (sizes.n_positives and sizes.n_negatives):
        raise cast("ValueError", one_class_error(given))
    ratings = np.asarray(given.scores[0])
    moments = reader_moments(ratings, cohort, readings, covariance == "jackknife", execution)
    _require_two_readers(model, moments.n_readers, factors)
    of_all = Moments(NAN, NAN, case_df, sizes)
    of_cases = case_sizes(cohort, of_all, readings, not model.published, execution)
    each, pairs = treatment_moments(model, moments, of_cases), None
    if len(factors.treatments) > 1:
        pairs = compare_treatments(model, moments, each, of_cases, confidence, margin)
    statistic, df, pvalue = (NAN, None, NAN) if pairs is None else pairs.joint
    result = Multireader(
        statistic=statistic,
        df=df,
        pvalue=pvalue,
        auc=moments.aucs,
        treatments=_treatment_table(factors, model, each, confidence),
        differences=_difference_table(factors, pairs),
        reader_names=factors.readers,
        variance_components=variance_components(moments, model.crossed, model.has_algorithm),
        covariance=covariance,
        readers=readers,
        cases=cases,
        confidence_level=confidence.level,
        n_positives=int(sizes.n_positives),
        n_negatives=int(sizes.n_negatives),
        **cast("Any", cohort_fields(cohort, sizes)),
        direction=direction,
        method=method,
        layout=layout.name,
        algorithm=None if factors.algorithm is None else factors.readers[factors.algorithm],
        margin=margin,
        n_missing=layout.n_missing,
        n_omitted=readings.n_omitted,
    )
    _warn_of_no_limits(result.treatments, result.differences)
    return result


def _covariance_method(given: Any, cohort: Cohort) -> str:
    plain = cohort.design.units is None and cohort.sample.weights is None
    if given is None:
        return "jackknife" if plain else "delong"
    if choice(given, "covariance", ("jackknife", "delong")) == "jackknife" and not plain:
        raise ValueError(
            "the jackknife leaves out single cases of equal weight, which weights, clusters and "
            "strata rule out; leave covariance out"
        )
    return str(given)


def _require_two_readers(model: Model, counts: Array, factors: Factors) -> None:
    for k, count in enumerate(counts.tolist()):
        if count < 2 and model.random_readers and not factors.is_algorithm(k):
            name = (
                "the study" if factors.has_one_treatment else f"treatment {factors.treatments[k]!r}"
            )
            raise ValueError(
                f"{name} has one reader, so the spread of readers is unknown; "
                "pass two readers or more, or readers='fixed'"
            )


def _treatment_table(
    factors: Factors, model: Model, each: Moments, confidence: Confidence
) -> Table:
    low, high = treatment_limits(model, each, confidence)
    return Table(
        {
            "treatment": factors.treatments,
            "auc": each.estimate,
            "standard_error": np.sqrt(each.variance),
            "df": each.df,
            "low": low,
            "high": high,
        }
    )


def _difference_table(factors: Factors, pairs: Pairs | None) -> Table:
    if pairs is None:
        return Table({"first": [], "second": []} | {key: np.empty(0) for key in PAIR_COLUMNS})
    limits, outcome, noninferiority, equivalence = pairs.conclusion
    values = pairs.difference.estimate, np.sqrt(pairs.difference.variance), *limits, *outcome
    columns: dict[str, Any] = {
        "first": [factors.treatments[k] for k in pairs.first],
        "second": [factors.treatments[k] for k in pairs.second],
        **dict(zip(PAIR_COLUMNS, values, strict=True)),
    }
    if noninferiority is not None:
        columns |= {"noninferiority_pvalue": noninferiority, "equivalence_pvalue": equivalence}
    return Table(columns)


def _warn_of_no_limits(treatments: Table, pairs: Table) -> None:
    """Warn once, naming the first treatment or pair that has a NaN for want of variance."""
    lacking = np.isnan(pairs.to_dict().get("equivalence_pvalue", pairs.low))
    if not (lacking.any() or np.isnan(treatments.low).any()):
        return
    names = [
        *(f"treatment {treatments.treatment[k]!r}" for k in np.isnan(treatments.low).nonzero()[0]),
        *(
            f"the difference of treatments {pairs.first[k]!r} and {pairs.second[k]!r}"
            for k in lacking.nonzero()[0]
        ),
    ]
    others = f" (and {len(names) - 1:,} more)" * (len(names) > 1)
    warn(
        f"the readers' AUCs show no variance for {names[0]}{others}, so the limits and tests "
        "that need one are NaN"
    )
