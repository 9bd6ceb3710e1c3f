"""Studies in which several readers rate the same cases under several treatments."""

import math
from typing import Any

import numpy as np

from rankroc._analyses.compare.conclusion import Difference, gap_between, limits_and_test
from rankroc._core import Cause
from rankroc._inference.covariance import NEGLIGIBLE, profile
from rankroc._inference.distributions import quantile
from rankroc._inputs.errors import explain
from rankroc._inputs.options import choice, tail_probability
from rankroc._inputs.read_sample import make_sample
from rankroc._inputs.reader_study import Readings, arrange_readings
from rankroc._inputs.samples import Sample, one_vector
from rankroc._results.readers import Multireader
from rankroc._results.table import Table
from rankroc._scalars import INF, special
from rankroc._types import Array, Data, Direction

EFFECTS = ("random", "fixed")


def multireader(
    y_true: Data,
    rating: Data,
    *,
    reader: Data,
    treatment: Data,
    case: Data,
    covariance: str = "jackknife",
    readers: str = "random",
    cases: str = "random",
    confidence_level: float = 0.95,
    pos_label: Any = None,
    direction: Direction = "higher",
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
        How the AUCs' covariance over cases is estimated: "jackknife" or "delong".
    readers, cases
        "random" to generalise to other readers or cases, or "fixed". One must be random.
    confidence_level, pos_label, direction, workers, progress
        As for `auc_interval`.
    """
    choice(covariance, "covariance", ("jackknife", "delong"))
    if choice(readers, "readers", EFFECTS) == choice(cases, "cases", EFFECTS) == "fixed":
        raise ValueError("with readers and cases both fixed nothing is uncertain; leave one random")
    tail = tail_probability(confidence_level, "two-sided")
    factors = {"reader": reader, "treatment": treatment, "case": case}
    given = make_sample(
        ("y_true", "rating", "sample_weight"),
        (y_true, rating),
        None,
        pos_label,
        direction,
        "raise",
        None,
        factors,
    )
    given, _ = one_vector(given)
    readings = arrange_readings(given, treatment, reader, case)
    n_treatments, n_readers, n_cases = readings.rows.shape
    if n_treatments < 2 or (n_readers < 2 and readers == "random"):
        raise ValueError(
            "a reader study needs two treatments, and two readers unless readers='fixed'"
        )
    sample, positive = _as_batch(given, readings)
    fields, loadings = profile(sample, workers, progress)
    m, n = fields[:2, 0, 0].tolist()
    if min(m, n) < 2:
        raise ValueError("a class has one case, so no variance can be estimated; pass more cases")
    if covariance == "jackknife":
        # Leaving out a case moves an AUC by its centred component over the rest of its class.
        loadings *= np.sqrt((n_cases - 1) / n_cases * np.where(positive, m / (m - 1), n / (n - 1)))
    aucs, (variance, cov1, cov2, cov3) = fields[3], _mean_covariances(loadings)

    means, df1 = aucs.mean(axis=1), n_treatments - 1
    between = n_readers * float(means.var(ddof=1))
    residuals = aucs - means[:, None] - aucs.mean(axis=0) + aucs.mean()
    residual_df = df1 * (n_readers - 1)
    interaction = float((residuals**2).sum()) / max(1, residual_df)
    shared = max(cov2 - cov3, 0) if cases == "random" else 0.0
    if readers == "fixed":
        error, df2 = variance - cov1 + (n_readers - 1) * shared, INF
    else:
        error = interaction + n_readers * shared
        df2 = residual_df * (error / interaction) ** 2 if interaction > NEGLIGIBLE else INF
    error = 0.0 if error < max(NEGLIGIBLE, 1e-12 * variance) else error
    ratio = between / error if error else 0.0 if between < NEGLIGIBLE else math.nan
    pvalue = (
        special("chdtrc", float(df1), df1 * ratio)
        if df2 == INF
        else special("fdtrc", float(df1), df2, ratio)
    )
    return Multireader(
        statistic=df1 * ratio if readers == "fixed" else ratio,
        df=df1 if readers == "fixed" else (df1, df2),
        pvalue=pvalue,
        auc=aucs,
        treatments=_treatment_table(readings, aucs, loadings, readers, cases, tail),
        differences=_difference_table(readings, means, math.sqrt(2 * error / n_readers), df2, tail),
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
        confidence_level=float(confidence_level),
        n_positives=int(m),
        n_negatives=int(n),
        direction=direction,
    )


def _as_batch(sample: Sample, readings: Readings) -> tuple[Sample, Array]:
    """Return a vector for each treatment and reader, and which cases are positive."""
    labels = sample.labels[readings.rows]
    if sample.label_mask is not None or (labels != labels).any():
        raise explain(sample, Cause.MISSING)
    conflicts = (labels != labels[0, 0]).any(axis=(0, 1))
    if conflicts.any():
        raise ValueError(
            f"case {readings.cases[conflicts.argmax()]!r} has two labels; give each case one truth"
        )
    scores = np.asarray(sample.scores[0])[readings.rows]
    batch = sample._replace(
        shape=scores.shape[:2],
        rows=scores.shape[2],
        scores=(scores,),
        labels=labels[0, 0],
        score_mask=None,
        source=sample.described(),
    )
    return batch, labels[0, 0] == (1 if sample.positive_label is None else sample.positive_label[0])


def _mean_covariances(loadings: Array) -> tuple[float, float, float, float]:
    """Average the AUCs' covariances: own, same reader, same treatment, and neither.

    Squares of sums give these without the matrix itself.
    """
    i, j = loadings.shape[:2]
    own, by_reader, by_treatment, whole = (
        float((loadings.sum(axis=axes) ** 2).sum()) for axes in ((), 0, 1, (0, 1))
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
    readings: Readings, aucs: Array, loadings: Array, readers: str, cases: str, tail: float
) -> Table:
    """Estimate each treatment's mean AUC from its own readings alone."""
    count, means = aucs.shape[1], aucs.mean(axis=1)
    own = (loadings**2).sum(axis=(1, 2))
    cov2 = np.maximum((loadings.sum(axis=1) ** 2).sum(axis=1) - own, 0) / (
        count * max(1, count - 1)
    )
    if readers == "fixed":
        variance, df = (own / count + (count - 1) * cov2) / count, np.full(len(means), INF)
    else:
        spread = aucs.var(axis=1, ddof=1) / count
        variance = spread + cov2 * (cases == "random")
        df = np.where(
            spread > 0, (count - 1) * (variance / np.where(spread > 0, spread, 1)) ** 2, INF
        )
    reach = quantile(tail, df) * np.sqrt(np.where(variance > NEGLIGIBLE, variance, np.nan))
    low, high = np.clip([means - reach, means + reach], 0, 1)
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
    readings: Readings, means: Array, error: float, df: float, tail: float
) -> Table:
    first, second = np.triu_indices(len(means), 1)
    a, b, ones = means[first], means[second], np.ones(len(first))
    found = Difference(a, b, gap_between(a, b), error * ones, df * ones, True)
    low, high, statistic, pvalue = limits_and_test(found, (0.0, 1.0), "two-sided", tail)
    return Table(
        {
            "first": [readings.treatments[k] for k in first],
            "second": [readings.treatments[k] for k in second],
            "difference": found.difference,
            "standard_error": found.standard_error,
            "low": low,
            "high": high,
            "statistic": statistic,
            "df": found.df,
            "pvalue": pvalue,
        }
    )
