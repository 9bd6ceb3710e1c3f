"""The mean AUC over several classes, and its influences."""

import numpy as np

from rankroc._design.cohorts import Cohort
from rankroc._design.covariance import Influence, unbiased
from rankroc._design.moments import Sizes
from rankroc._design.rows import RowsByClass, in_classes
from rankroc._inputs.arrays import take
from rankroc._inputs.read_sample import NAMES, make_sample
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._scalars import sqrt
from rankroc._types import Array, Floats


def multiclass_influence(
    cohort: Cohort, columns: list[Array], rows: RowsByClass, by_pairs: bool, execution: Execution
) -> tuple[Influence, Floats]:
    """Average the AUC of each class's column against the rest. Also return those AUCs.

    The mean over pairs of classes is the same with weights that make all classes equally large.
    """
    sample = cohort.sample
    weights = (
        None if sample.weights is None else take(sample.weights, rows.places).astype(np.float64)
    )
    own = np.ones(len(rows.places)) if weights is None else weights
    shares = np.concatenate([own[c] / own[c].sum() for c in rows.classes])
    subjects = [
        float(c.stop - c.start if rows.frequencies is None else own[c].sum()) for c in rows.classes
    ]
    lengths = [c.stop - c.start for c in rows.classes]
    class_factors = np.repeat([sqrt(unbiased(max(size, 2))) for size in subjects], lengths)
    everyone = np.arange(len(shares), dtype=np.uint32)
    aucs, values = np.zeros(len(columns)), np.zeros(len(shares))
    for k, (column, positives) in enumerate(zip(columns, rows.classes, strict=True)):
        labels = np.zeros(len(shares), bool)
        labels[positives] = True
        data = labels, take(column, rows.places)
        one = make_sample(
            NAMES, data, shares if by_pairs else weights, None, "higher", "raise", None
        )
        fields, influences, _ = calls.influences(
            one._replace(higher=sample.higher), everyone, execution
        )
        aucs[k] = fields.auc
        if not (by_pairs or cohort.design.is_complex):
            # The rest are one sample, so DeLong's factor takes their size, not each class's.
            factors = sqrt(unbiased(sum(subjects) - subjects[k])) / class_factors
            factors[positives] = 1
            influences *= factors
        values += influences / len(columns)
    for c in rows.classes if by_pairs else ():  # Each pair's AUC is the centre of its own rows.
        values[c] -= shares[c] * values[c].sum()
    effective = subjects
    if weights is not None and rows.frequencies is None:
        effective = [1 / float(shares[c] @ shares[c]) for c in rows.classes]
    sizes = Sizes(sum(subjects), sum(subjects), 0.0, tuple(effective))
    return Influence(aucs.mean(keepdims=True), values[None], rows, sizes), aucs


def with_lone_classes(
    cohort: Cohort, influence: Influence, aucs: Floats, units: Floats, by_pairs: bool
) -> Influence:
    """Give a class of one unit an error, which it cannot show about its own AUC.

    It takes that AUC's distance from the mean. `units` counts each class's subjects or clusters.
    """
    values, (places, classes, _) = influence.values.copy(), influence.rows
    weights = cohort.sample.weights
    gaps = (aucs - aucs.mean()) * (2 if by_pairs else 1) / (len(aucs) - 1)
    for c, gap, count in zip(classes, gaps, units, strict=True):
        if count > 1 + 1e-9:
            values[:, c] *= sqrt(unbiased(float(count)))
        else:
            own = np.ones(c.stop - c.start) if weights is None else weights[places[c]]
            values[:, c] += gap * own / own.sum(dtype=np.float64)
    return influence._replace(values=values, by_class=False)


def multiclass_by_fold(
    cohort: Cohort, columns: list[Array], members: list[Array], by_pairs: bool, execution: Execution
) -> Floats:
    """Return the mean AUC within each fold."""
    assert cohort.design.folds is not None
    of_row, values = cohort.design.folds.of_row, []
    for fold in range(cohort.design.folds.n_folds):
        own = [rows[of_row[rows] == fold] for rows in members]
        if not all(map(len, own)):
            raise ValueError("a fold lacks a class; pass fewer folds, stratified by class")
        _, aucs = multiclass_influence(cohort, columns, in_classes(own, None), by_pairs, execution)
        values.append(aucs.mean())
    return np.array(values)
