"""DeLong's covariance of AUCs under every design.

Each curve gets a row of loadings, one for each independent unit, such that products of rows are
covariances. Units are subjects, or clusters by Obuchowski's formula (Biometrics 1997; 53: 567-578).
"""

from typing import NamedTuple

import numpy as np

from rankroc._design.cohorts import Cohort, classes_by_unit, positive_rows
from rankroc._design.degrees_of_freedom import welch_df
from rankroc._inference.intervals import DeLong
from rankroc._inputs.samples import FREQUENCY, Sample
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._scalars import INF
from rankroc._types import Array

# Variances below this are rounding errors.
NEGLIGIBLE = 1e-28


class Joint(NamedTuple):
    """What is known of several AUCs together. Each field has one entry per curve."""

    each: DeLong
    most_accurate: Array  # Accuracy, FPR, TPR, and the row that has the threshold or -1.
    covariance: Array
    df: Array  # Of each difference.
    together: Array  # Whether two curves have the same subjects.
    loadings: list[Array]

    def df_of(self, curves: Array) -> tuple[float, bool]:
        """Return the degrees of freedom of some curves' covariance, and if they have clusters."""
        among = np.ix_(curves, curves)
        if (self.each.cluster_df[curves] > 0).any():
            pairs = self.df[among][~np.eye(len(curves), dtype=bool)]
            return float(pairs.min() if len(pairs) else self.each.cluster_df[curves[0]]), True
        finite = self.each.df[curves][np.isfinite(self.each.df[curves])]
        return float(finite.mean()) if len(finite) and self.together[among].all() else INF, False

    def difference_variances(self) -> Array:
        """Return the variance of each difference."""
        variances = self.covariance.diagonal()
        sums = variances + variances[:, None]
        found = sums - 2 * self.covariance
        # Between nearly equal markers that subtraction leaves only rounding error.
        for i, j in zip(*np.nonzero(np.triu(found < 1e-7 * sums)), strict=True):
            gaps = self.loadings[i] - self.loadings[j] if i != j else np.zeros(0)
            found[i, j] = found[j, i] = gaps @ gaps
        return np.where(found < NEGLIGIBLE, 0, found)


def profile(sample: Sample, workers: int | None, progress: bool | None) -> tuple[Array, Array]:
    """Return the kernel's fields and the influences of the rows, for each marker of a sample."""
    if sample.groups is not None:
        columns = tuple(np.asarray(scores) for scores in sample.scores)
        sample = sample._replace(
            shape=(len(columns),), scores=(columns,), groups=(max(sample.groups),)
        )
    rows = np.arange(sample.rows, dtype=np.uint32)
    fields, matrix, best = calls.influences(sample, rows, Execution(workers, progress), True)
    if sample.clusters is None:
        m, n = (np.asarray(size)[..., None] for size in (fields.n_positives, fields.n_negatives))
        sizes = np.where(positive_rows(sample), m, n)
        matrix *= np.sqrt(sizes / np.where(sizes > 1, sizes - 1, np.nan))
        if sample.weight_type == FREQUENCY and sample.weights is not None:
            matrix /= np.sqrt(np.where(sample.weights > 0, sample.weights, 1))
    return np.asarray([*fields, *(best or ())]), matrix


def estimate_jointly(cohorts: list[Cohort], workers: int | None, progress: bool | None) -> Joint:
    """Estimate all AUCs of a design, with their covariance."""
    count = sum(len(cohort.members) for cohort in cohorts)
    n_units = max((int(c.units.max()) + 1 for c in cohorts if c.units is not None), default=0)
    clustered = any(cohort.sample.clusters is not None for cohort in cohorts)
    fields, covariance = np.zeros((14, count)), np.zeros((count, count))
    loadings: dict[int, Array] = {}
    present: dict[int, Array] = {}
    for c, (members, sample, units) in enumerate(cohorts):
        found, matrix = profile(sample, workers, progress)
        fields[:9, members], fields[10:, members] = found[:9], found[9:]
        if units is None:
            covariance[np.ix_(members, members)] = matrix @ matrix.T
        else:
            kinds = classes_by_unit(sample, units, n_units)
            present[c] = kinds > 0
            matrix = _by_unit(matrix, sample, units, kinds, 3 if clustered else 1)
            if sample.clusters is not None:
                variances = np.einsum("ij,ij->i", matrix, matrix)
                fields[4, members] = np.where(variances < NEGLIGIBLE, 0, variances)
                sizes = (
                    np.count_nonzero(kinds & 2),
                    np.count_nonzero(kinds & 1),
                    np.count_nonzero(kinds) - 1,
                )
                fields[5:10, members] = np.array([0, np.nan, *sizes])[:, None]
        loadings.update(zip(members, matrix, strict=True))
    linked = [k for c in present for k in cohorts[c].members]
    if linked:
        matrix = np.array([loadings[k] for k in linked])
        covariance[np.ix_(linked, linked)] = matrix @ matrix.T
    each = DeLong(*fields[:10])
    covariance[np.isnan(each.auc)] = covariance[:, np.isnan(each.auc)] = np.nan
    cohort_of = np.empty(count, int)
    for c, cohort in enumerate(cohorts):
        cohort_of[cohort.members] = c
    df = _degrees_of_freedom(each, cohorts, present, cohort_of)
    return Joint(
        each,
        fields[10:],
        covariance,
        df,
        cohort_of == cohort_of[:, None],
        [loadings[k] for k in range(count)],
    )


def _by_unit(influences: Array, sample: Sample, units: Array, kinds: Array, parts: int) -> Array:
    """Move loadings from rows to units. Clusters take three parts: all, negatives and positives."""
    loadings = np.zeros((len(influences), parts, len(kinds)))
    if sample.clusters is None:
        loadings[:, 0, units] = influences
        return loadings.reshape(len(influences), -1)
    sizes = np.array(
        [np.count_nonzero(kinds), np.count_nonzero(kinds & 1), np.count_nonzero(kinds & 2)]
    )
    factors = sizes / np.where(sizes > 1, sizes - 1, np.nan)
    scales = np.sqrt(factors - [0, factors[0], factors[0]])
    slots = units + len(kinds) * positive_rows(sample)
    for row, values in zip(loadings, influences, strict=True):
        row[1:] = np.bincount(slots, values, 2 * len(kinds)).reshape(2, -1)
        row[0] = row[1] + row[2]
    return (loadings * scales[:, None]).reshape(len(influences), -1)  # type: ignore[no-any-return]


def _degrees_of_freedom(
    each: DeLong, cohorts: list[Cohort], present: dict[int, Array], cohort_of: Array
) -> Array:
    """Welch's for separate samples, one less than the clusters for shared ones, else infinite."""
    sizes = np.where(
        each.cluster_df > 0,
        each.cluster_df + 1,
        each.effective_positives + each.effective_negatives,
    )
    df: Array = welch_df(each.variance[:, None], sizes[:, None], each.variance, sizes)
    counts = np.zeros((len(cohorts),) * 2)  # Of the units that two cohorts both have.
    if present:
        from scipy import sparse

        holds = sparse.vstack(
            [sparse.csr_array(row[None], dtype=float) for row in present.values()]
        )
        counts[np.ix_(list(present), list(present))] = (holds @ holds.T).toarray()
    own, clustered = counts.diagonal(), [c.sample.clusters is not None for c in cohorts]
    shared = np.where(np.array(clustered)[:, None], own[:, None] + own - counts - 1, INF)
    linked = (counts > 0) | np.eye(len(cohorts), dtype=bool)
    among = np.ix_(cohort_of, cohort_of)
    df = np.where(linked[among], shared[among], df)
    return df


def delong_of(sample: Sample, workers: int | None, progress: bool | None) -> DeLong:
    """Estimate the AUC of each vector, with its variance."""
    if sample.clusters is None:
        return DeLong(*calls.delong(sample, Execution(workers, progress)))
    joint = estimate_jointly([Cohort([0], sample, sample.clusters)], workers, progress)
    return DeLong(*(float(field[0]) for field in joint.each))
