"""Each treatment's mean AUC over its readers, and what readers and cases add to its error."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rankroc import _core
from rankroc._design.caution import cautious
from rankroc._design.cohorts import Cohort
from rankroc._design.covariance import Influence, VariancePart, parts_of, scaled, unbiased
from rankroc._design.design import DesignKeys, read_design
from rankroc._design.moments import Moments, Sizes
from rankroc._design.rows import rows_by_class
from rankroc._inputs.arrays import put, take
from rankroc._inputs.keys import read_codes
from rankroc._inputs.reader_study import Factors, Panel, Readings
from rankroc._inputs.samples import Sample, with_rows
from rankroc._kernel.calls import Units
from rankroc._kernel.execution import Execution
from rankroc._scalars import NAN
from rankroc._statistics.delong import auc_influence, sizes_and_df
from rankroc._types import Array, Floats, Numbers


class ReaderMoments(NamedTuple):
    """The matrices have a row and a column for each treatment."""

    aucs: Floats  # Treatments by readers, with NaN where there is no cell.
    means: Floats
    n_readers: Floats
    # The covariance of the means that the spread of the readers' AUCs shows.
    by_readers: Floats
    # Over samples of cases: the mean covariance of two different readers' AUCs. An algorithm is
    # never replaced by another, so all its variance is here.
    by_cases: Floats
    # Over samples of cases: the sum of each reader's own covariances, and the means' covariance.
    same_reader: Floats
    fixed_readers: Floats
    # For each class and treatment, the mean cases of a reader. None if all cells hold all cases.
    cell_sizes: Floats | None = None


class _Cell(NamedTuple):
    """A cell's scaled totals, whose products with another's over shared columns are covariances."""

    treatment: int
    columns: Array | slice
    totals: Floats


def cohort_of_cases(sample: Sample, keys: DesignKeys, readings: Readings) -> Cohort:
    """Return a row for each case, with the design of the cases."""
    used, of_row, names = readings.used, readings.case_of_row, readings.factors.cases
    rows = np.empty(len(names), np.int64)
    for panel in readings.panels:
        put(rows, panel.cases, panel.rows[0])

    def per_case(values: Array, plural: str, remedy: str = "one") -> Array:
        of_case = values[rows]
        conflicts = take(of_case, of_row) != take(values, used)
        if conflicts.any():
            raise ValueError(
                f"case {names[of_row[conflicts.argmax()]]!r} has two {plural}; give each case "
                f"{remedy}, and different cases different keys"
            )
        return of_case

    per_case(sample.labels, "labels", "one truth")
    if sample.weights is not None:
        per_case(sample.weights, "weights")
    cases = with_rows(sample._replace(label_mask=None, score_mask=None), rows)
    codes = (
        None if given is None else per_case(read_codes(given, sample.rows, name)[0], plural)
        for given, name, plural in zip(keys, keys._fields, ("clusters", "strata"), strict=False)
    )
    return Cohort(cases, read_design(DesignKeys(*codes), cases))


def _some_cases(cohort: Cohort, cases: Array) -> tuple[Cohort, Array | slice]:
    """Keep some cases. Also return the numbers that their units had."""
    if len(cases) == cohort.sample.rows:
        return cohort, slice(None)
    sample, units = with_rows(cohort.sample, cases), cohort.design.units
    if units is None:
        return Cohort(sample), cases
    of_row = units.of_row[cases]
    if units.strata is not None:  # As in a subpopulation, a stratum's other units still count.
        design = cohort.design._replace(units=units._replace(of_row=of_row))
        return Cohort(sample, design), slice(None)
    design = cohort.design._replace(units=Units(*_core.unit_codes(of_row)))
    return Cohort(sample, design), np.unique(of_row)


def reader_moments(
    ratings: Array, cohort: Cohort, readings: Readings, jackknife: bool, execution: Execution
) -> ReaderMoments:
    """Rank each cell's ratings, and sum the cells' covariances without forming their matrix."""
    factors = readings.factors
    aucs = np.full((len(factors.treatments), len(factors.readers)), NAN)

    def rank(panel: Panel, own: Cohort) -> tuple[Influence, list[VariancePart]]:
        influence, parts = _panel_parts(ratings, own, panel, factors, execution)
        aucs[panel.treatments, panel.readers] = influence.estimates
        if jackknife:
            # Leaving out case i, of a class of n, moves an AUC by (auc - component_i) / (n - 1).
            of_all = unbiased(float(cohort.sample.rows))
            parts = [VariancePart(factor**2 / of_all, totals) for factor, totals in parts]
        return influence, parts

    if readings.is_full_table:
        _, parts = rank(readings.panels[0], cohort)
        return _from_sums(aucs, *_full_table_covariances(parts, *aucs.shape), False)
    of_reader, columns_of = defaultdict(list), _column_numbers(cohort)
    n_readings = np.zeros((2, len(aucs)))
    for panel in readings.panels:
        own, units = _some_cases(cohort, panel.cases)
        influence, parts = rank(panel, own)
        for counts, members in zip(n_readings, influence.rows.classes, strict=True):
            np.add.at(counts, panel.treatments, members.stop - members.start)
        if own.design.units is None and not isinstance(units, slice):
            units = units[influence.rows.places]
        columns = units if isinstance(units, slice) else columns_of[:, units].ravel()
        for treatment, reader, totals in zip(*panel[:2], scaled(parts), strict=True):
            of_reader[reader].append(_Cell(treatment, columns, totals))
    n_columns = int(columns_of.max()) + 1
    whole, same_reader = _summed_covariances(of_reader.values(), len(aucs), n_columns)
    moments = _from_sums(aucs, whole, same_reader, factors.algorithm is not None)
    return moments._replace(cell_sizes=n_readings / moments.n_readers)


def _from_sums(
    aucs: Floats, whole: Floats, same_reader: Floats, has_algorithm: bool
) -> ReaderMoments:
    """Average the summed covariances over the pairs of cells, and add the spread of the readers."""
    present = (aucs == aucs).astype(np.float64)
    count = present.sum(axis=1)
    means = np.where(present, aucs, 0).sum(axis=1) / count
    residuals = np.where(present, aucs - means[:, None], 0)
    residuals /= np.sqrt(np.maximum(count * (count - 1), 1))[:, None]
    pairs = count * count[:, None]
    by_cases = whole - same_reader
    by_cases[np.abs(by_cases) < 1e-12 * np.abs(whole)] = 0  # A rounding error.
    by_cases /= np.maximum(pairs - present @ present.T, 1)
    if has_algorithm:
        by_cases[0, 0] = whole[0, 0]
    return ReaderMoments(
        aucs, means, count, residuals @ residuals.T, by_cases, same_reader, whole / pairs
    )


def _column_numbers(cohort: Cohort) -> Array:
    """Say where `scaled` puts each unit's totals, in a panel that holds every case.

    Cases go class by class. Clusters with no strata have three totals: the whole and each class.
    """
    units = cohort.design.units
    if units is not None:
        return np.arange(units.count * (3 if units.strata is None else 1)).reshape(-1, units.count)
    places, columns = rows_by_class(cohort.sample).places, np.zeros(cohort.sample.rows, int)
    put(columns, places, np.arange(len(places)))
    return columns[None]


def _panel_parts(
    ratings: Array, cohort: Cohort, panel: Panel, factors: Factors, execution: Execution
) -> tuple[Influence, list[VariancePart]]:
    """Return the influences of a panel's cases on its AUCs, and the parts of their covariance."""
    sample, design, _ = cohort
    rows, name = rows_by_class(sample), factors.cell_name(panel.treatments[0], panel.readers[0])
    for members, word in zip(rows.classes, ("positive", "negative"), strict=True):
        if members.start == members.stop:
            raise ValueError(
                f"{name} has no {word} case, so it has no AUC; leave that reader out, "
                "or pass readings of both classes"
            )
    scores = take(ratings, panel.rows.ravel()).reshape(panel.rows.shape)
    batch = sample._replace(shape=scores.shape[:1], scores=(scores,))
    influence, _ = auc_influence(batch, rows, execution)
    parts = parts_of(influence, design)
    if any(factor != factor for factor, _ in parts):
        raise ValueError(
            f"for {name}, a class has one case or one cluster, so no variance can be estimated; "
            "pass more cases"
        )
    return influence, parts


def _full_table_covariances(
    parts: list[VariancePart], n_treatments: int, n_readers: int
) -> tuple[Floats, Floats]:
    """As `_summed_covariances`, with no copy, since all cells have the same columns."""
    whole, same_reader = np.zeros((2, n_treatments, n_treatments))
    for factor, totals in parts:
        cube = totals.reshape(n_treatments, n_readers, -1)
        sums = cube.sum(axis=1)
        whole += factor * (sums @ sums.T)
        for own in cube.swapaxes(0, 1):
            same_reader += factor * (own @ own.T)
    return whole, same_reader


def _summed_covariances(
    readers: Iterable[list[_Cell]], n_treatments: int, n_columns: int
) -> tuple[Floats, Floats]:
    """For each two treatments, sum over all pairs of cells, and over the pairs of one reader."""
    sums, own = np.zeros((2, n_treatments, n_columns))
    same_reader = np.zeros((n_treatments, n_treatments))
    for cells in readers:
        for treatment, columns, totals in cells:
            own[treatment][columns] = totals
            sums[treatment][columns] += totals
        for treatment, columns, totals in cells:
            same_reader[treatment] += own[:, columns] @ totals
        for treatment, columns, _ in cells:
            own[treatment][columns] = 0
    return sums @ sums.T, same_reader


def case_sizes(
    cohort: Cohort, of_all: Moments, readings: Readings, default: bool, execution: Execution
) -> Moments:
    """Return the sizes and degrees of freedom of each treatment's cases, given those of all."""
    held: list[list[int]] = [[] for _ in readings.factors.treatments]
    for k, panel in enumerate(readings.panels):
        for treatment in set(panel.treatments.tolist()):
            held[treatment].append(k)
    known = {}
    for panels in set(map(tuple, held)):
        own, df, sizes = cohort, of_all.df, of_all.sizes
        if len(panels) < len(readings.panels):
            read = np.zeros(cohort.sample.rows, bool)
            for k in panels:
                put(read, readings.panels[k].cases, True)
            own, _ = _some_cases(cohort, np.flatnonzero(read))
            sizes, df = sizes_and_df(own, execution.again())
        if default:
            _, _, df, sizes, _ = cautious(Moments(NAN, NAN, df, sizes), own, execution)
        known[panels] = df, sizes.n_positives, sizes.n_negatives, *sizes.effective
    df, positives, negatives, m, n = np.array([known[tuple(k)] for k in held], np.float64).T
    return Moments(NAN, NAN, df, Sizes(positives, negatives, 0.0, (m, n)))


def variance_components(
    moments: ReaderMoments, crossed: bool, has_algorithm: bool
) -> dict[str, float]:
    """Return the mean squares and mean covariances that the readers' layout has."""
    people = slice(int(has_algorithm), None)
    means, count = moments.means[people], moments.n_readers[people]
    n_cells = float(count.sum())

    def averages(matrix: Floats) -> tuple[float, float]:
        """Return the mean on the diagonal, and off it."""
        own, n = matrix[people, people], len(means)
        trace = math.fsum(own.diagonal().tolist())
        return trace / n, (float(own.sum()) - trace) / max(n * (n - 1), 1)

    (cov2, cov3), (same_cell, same_reader) = map(averages, (moments.by_cases, moments.same_reader))
    components: dict[str, Numbers] = {}
    several = len(means) > 1
    if several:
        spread = count @ (means - count @ means / n_cells) ** 2
        components["ms_treatment"] = spread / (len(means) - 1)
    if several and crossed:
        variance, covariance = averages(moments.by_readers)
        components["ms_treatment_reader"] = count[0] * max(variance - covariance, 0)
    else:
        squares = moments.by_readers.diagonal()[people] @ (count * (count - 1))
        components["ms_reader"] = squares / max((count - 1).sum(), 1)
    components["var"] = same_cell * len(means) / n_cells
    if several and crossed:
        components["cov1"] = same_reader / count[0]
    components["cov2"] = cov2
    if several:
        components["cov3"] = cov3
    return {name: float(value) for name, value in components.items()}
