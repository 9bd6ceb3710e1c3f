"""Studies in which several readers rate the same cases under several treatments."""

import math
from typing import Any, cast

import numpy as np

from rankroc import _core
from rankroc._analyses.fields import cohort_fields
from rankroc._design.cohorts import Cohort
from rankroc._design.covariance import VariancePart, moments_from, parts_of, scaled, unbiased
from rankroc._design.degrees_of_freedom import satterthwaite
from rankroc._design.design import DesignKeys, read_design
from rankroc._design.moments import (
    NEGLIGIBLE,
    Difference,
    Moments,
    Sizes,
    gap_between,
    rounded_to_zero,
)
from rankroc._design.rows import rows_by_class
from rankroc._inference.intervals import bounded
from rankroc._inference.scales import wald_limits
from rankroc._inference.tests import wald_conclusion
from rankroc._inputs.errors import explain
from rankroc._inputs.keys import read_codes
from rankroc._inputs.options import Confidence, choice, read_confidence
from rankroc._inputs.read_sample import make_sample
from rankroc._inputs.reader_study import Readings, arrange_readings
from rankroc._inputs.samples import Sample, one_vector
from rankroc._inputs.weights import for_inference
from rankroc._kernel.execution import execution_of
from rankroc._records import pick
from rankroc._results.readers import Multireader
from rankroc._results.table import Table
from rankroc._scalars import INF, NAN, like, special, sqrt
from rankroc._statistics.delong import auc_influence
from rankroc._types import Array, Data, Direction, Numbers, WeightType

EFFECTS = ("random", "fixed")


def multireader(
    y_true: Data,
    rating: Data,
    *,
    reader: Data,
    treatment: Data,
    case: Data,
    covariance: str | None = None,
    readers: str = "random",
    cases: str = "random",
    confidence_level: float = 0.95,
    pos_label: Any = None,
    direction: Direction = "higher",
    sample_weight: Data | None = None,
    weight_type: WeightType | None = None,
    cluster: Data | None = None,
    strata: Data | None = None,
    folds: Data | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Multireader:
    """Test whether treatments differ in their mean AUC over readers.

    The method is Obuchowski and Rockette's (1995) with Hillis's (2007) degrees of freedom. Under
    the jackknife it equals that of Dorfman, Berbaum and Metz. Ties count half.

    Parameters
    ----------
    y_true, rating, reader, treatment, case
        One row for each reading, in any order. Every reader must rate every case once under every
        treatment.
    covariance
        How the AUCs' covariance over cases is estimated: "jackknife" or "delong". None means the
        first, unless there are weights, clusters or strata.
    readers, cases
        "random" to generalise to other readers or cases, or "fixed". One must be random.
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
    confidence, keys = read_confidence(confidence_level), DesignKeys(cluster, strata, folds)
    factors = {"reader": reader, "treatment": treatment, "case": case, **keys._asdict()}
    given = make_sample(
        ("y_true", "rating", "sample_weight"),
        (y_true, rating),
        sample_weight,
        pos_label,
        direction,
        "raise",
        None,
        factors,
    )
    given, _ = one_vector(for_inference(given, weight_type))
    readings = arrange_readings(given, treatment, reader, case)
    n_treatments, n_readers, _ = readings.rows.shape
    if n_treatments < 2 or (n_readers < 2 and readers == "random"):
        raise ValueError(
            "a reader study needs two treatments, and two readers unless readers='fixed'"
        )
    cohort = _of_cases(given, keys, readings)
    covariance = _covariance_method(covariance, cohort)
    influence, _ = auc_influence(
        cohort.sample, rows_by_class(cohort.sample), execution_of(workers, progress)
    )
    moments = pick(moments_from(influence, cohort.design), 0)
    if math.isnan(moments.variance):
        raise ValueError(
            "a class has one case or one cluster, so no variance can be estimated; pass more cases"
        )
    parts = parts_of(influence, cohort.design)
    if covariance == "jackknife":
        # Leaving out case i, of a class of n, moves an AUC by (auc - component_i) / (n - 1).
        parts = [
            VariancePart(factor**2 / unbiased(float(cohort.sample.rows)), own)
            for factor, own in parts
        ]
    aucs = influence.estimates.reshape(n_treatments, n_readers)
    totals = scaled(parts).reshape(*aucs.shape, -1)
    variance, cov1, cov2, cov3 = _mean_covariances(totals)
    case_df = float(moments.df) if cases == "random" else INF

    means, df1 = aucs.mean(axis=1), n_treatments - 1
    between = n_readers * float(means.var(ddof=1))
    residuals = aucs - means[:, None] - aucs.mean(axis=0) + aucs.mean()
    residual_df = df1 * (n_readers - 1)
    interaction = float((residuals**2).sum()) / max(1, residual_df)
    shared = max(cov2 - cov3, 0) if cases == "random" else 0.0
    if readers == "fixed":
        error, df2 = variance - cov1 + (n_readers - 1) * shared, df1 * case_df
    else:
        error = interaction + n_readers * shared
        df2 = float(hillis(interaction, residual_df, n_readers * shared, df1 * case_df))
    error = 0.0 if error < max(NEGLIGIBLE, 1e-12 * variance) else error
    ratio = between / error if error else 0.0 if between < NEGLIGIBLE else math.nan
    pvalue = float(
        special("chdtrc", float(df1), df1 * ratio)
        if df2 == INF
        else special("fdtrc", float(df1), df2, ratio)
    )
    chi_square = readers == "fixed" and df2 == INF
    return Multireader(
        statistic=df1 * ratio if chi_square else ratio,
        df=df1 if chi_square else (df1, df2),
        pvalue=pvalue,
        auc=aucs,
        treatments=_treatment_table(readings, aucs, totals, readers, cases, case_df, confidence),
        differences=_difference_table(
            readings, means, Moments(NAN, 2 * error / n_readers, df2, moments.sizes), confidence
        ),
        reader_names=readings.readers,
        variance_components={
            "ms_treatment": between,
            "ms_treatment_reader": interaction,
            "var": variance,
            "cov1": cov1,
            "cov2": cov2,
            "cov3": cov3,
        },
        covariance=covariance,
        readers=readers,
        cases=cases,
        confidence_level=confidence.level,
        n_positives=int(moments.sizes.n_positives),
        n_negatives=int(moments.sizes.n_negatives),
        **cast("Any", cohort_fields(cohort, moments.sizes)),
        direction=direction,
    )


def hillis(by_readers: Numbers, reader_df: float, by_cases: Numbers, case_df: float) -> Numbers:
    """Return Hillis's degrees of freedom, in which clusters or strata also count."""
    return satterthwaite((rounded_to_zero(by_readers), by_cases), (float(reader_df), case_df))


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


def _of_cases(sample: Sample, keys: DesignKeys, readings: Readings) -> Cohort:
    """Return a vector of ratings for each treatment and reader, with the design of the cases."""

    def per_case(values: Array, plural: str, remedy: str = "one") -> Array:
        values = values[readings.rows]
        if (values != values).any():
            raise explain(sample, _core.Cause.MISSING)
        conflicts = (values != values[0, 0]).any(axis=(0, 1))
        if conflicts.any():
            key = readings.cases[conflicts.argmax()]
            raise ValueError(f"case {key!r} has two {plural}; give each case {remedy}")
        return values[0, 0]  # type: ignore[no-any-return]

    if sample.label_mask is not None:
        raise explain(sample, _core.Cause.MISSING)
    scores = np.asarray(sample.scores[0])[readings.rows.reshape(-1, len(readings.cases))]
    batch = sample._replace(
        shape=scores.shape[:1],
        rows=scores.shape[1],
        scores=(scores,),
        labels=per_case(sample.labels, "labels", "one truth"),
        weights=None if sample.weights is None else per_case(sample.weights, "weights"),
        score_mask=None,
        source=sample.described(),
    )
    codes = (
        None if given is None else per_case(read_codes(given, sample.rows, name)[0], plural)
        for given, name, plural in zip(keys, keys._fields, ("clusters", "strata"), strict=False)
    )
    return Cohort(batch, read_design(DesignKeys(*codes), batch))


def _mean_covariances(totals: Array) -> tuple[float, float, float, float]:
    """Average the AUCs' covariances: own, same reader, same treatment, and neither.

    Squares of sums give these without the matrix itself.
    """
    i, j = totals.shape[:2]
    own, by_reader, by_treatment, whole = (
        float((totals.sum(axis=axes) ** 2).sum()) for axes in ((), 0, 1, (0, 1))
    )
    others = max(1, j - 1)
    cov3 = (whole - by_reader - by_treatment + own) / (i * j * (i - 1) * others)
    return (
        own / (i * j),
        (by_reader - own) / (i * j * (i - 1)),
        (by_treatment - own) / (i * j * others),
        cov3,
    )


def _treatment_table(
    readings: Readings,
    aucs: Array,
    totals: Array,
    readers: str,
    cases: str,
    case_df: float,
    confidence: Confidence,
) -> Table:
    """Estimate each treatment's mean AUC from its own readings alone."""
    count, means = aucs.shape[1], aucs.mean(axis=1)
    own = (totals**2).sum(axis=(1, 2))
    cov2 = np.maximum((totals.sum(axis=1) ** 2).sum(axis=1) - own, 0) / (count * max(1, count - 1))
    if readers == "fixed":
        variance, df = (own / count + (count - 1) * cov2) / count, like(means, case_df)
    else:
        by_readers, by_cases = aucs.var(axis=1, ddof=1) / count, cov2 * (cases == "random")
        variance, df = by_readers + by_cases, hillis(by_readers, count - 1, by_cases, case_df)
    moments = Moments(
        means, np.where(variance > NEGLIGIBLE, variance, NAN), df, Sizes(NAN, NAN, NAN, ())
    )
    low, high = bounded(wald_limits(moments, confidence.tail), (0.0, 1.0), confidence)
    return Table(
        {
            "treatment": readings.treatments,
            "auc": means,
            "standard_error": np.sqrt(variance),
            "df": df,
            "low": low,
            "high": high,
        }
    )


def _difference_table(
    readings: Readings, means: Array, shared: Moments, confidence: Confidence
) -> Table:
    """Compare each pair of treatments. All differences have one variance."""
    first, second = np.triu_indices(len(means), 1)
    a, b = means[first], means[second]
    variance, df = like(a, shared.variance), like(a, shared.df)
    difference = Difference(
        gap_between(a, b), variance, df, shared.sizes, (), a, b, shared.sizes, True
    )
    (low, high), (statistic, _, pvalue), *_ = wald_conclusion(
        difference, (0.0, 1.0), confidence, None
    )
    return Table(
        {
            "first": [readings.treatments[k] for k in first],
            "second": [readings.treatments[k] for k in second],
            "difference": difference.estimate,
            "standard_error": sqrt(variance),
            "low": low,
            "high": high,
            "statistic": statistic,
            "df": df,
            "pvalue": pvalue,
        }
    )
