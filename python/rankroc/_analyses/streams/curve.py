"""The curve of a tally."""

from collections.abc import Sequence

import numpy as np

from rankroc._analyses.curves.roc import Roc
from rankroc._analyses.curves.sorted_marker import sort_marker
from rankroc._analyses.streams.census import Census, Options, is_undefined
from rankroc._analyses.streams.tally import Tally, merged
from rankroc._design.design import INDEPENDENT, NO_KEYS
from rankroc._inputs.arrays import Values
from rankroc._inputs.options import within_limit
from rankroc._inputs.read_sample import NAMES, make_sample
from rankroc._inputs.samples import FREQUENCY, one_vector
from rankroc._inputs.weights import with_weight_type
from rankroc._kernel.execution import Execution


def curve_of(
    parts: Sequence[Tally], census: Census, options: Options, name: str | None, execution: Execution
) -> Roc:
    """Return the curve of all the rows, whose intervals are those of the rows themselves."""
    undefined = is_undefined(census, options)
    positive, scores, weights, sampling = merged(parts, execution)
    if sampling is not None:  # A variance and a bootstrap need each sampled row on its own.
        within_limit(census.n_rows, "a curve with sampling weights")
        times = 1 if weights is None else weights.astype(np.int64)
        positive, scores, weights = (np.repeat(x, times) for x in (positive, scores, sampling))
    elif weights is None and census.weight is not None:
        weights = np.ones(len(scores))
    mask = None
    if census.n_omitted:  # Every result counts the missing rows for itself, so they get stand-ins.
        rows = len(scores) + census.n_omitted
        within_limit(rows, "the curve, with its missing rows,")
        mask = np.arange(rows) >= len(scores)
        positive, scores = np.resize(positive, rows), np.resize(scores, rows)
        weights = None if weights is None else np.append(weights, np.ones(census.n_omitted))
    categories = census.categories
    values = Values(scores, mask, categories, categories is not None, census.epsilon)
    given = make_sample(
        NAMES, (positive, values), weights, None, options.direction, options.nan_policy, None
    )
    if census.weight is not None:
        given = with_weight_type(given, options.weight_type)
    elif weights is not None:
        given = given._replace(weight_type=FREQUENCY, counted=True)
    execution = execution._replace(quiet=undefined)
    marker = sort_marker(*one_vector(given), None, NO_KEYS, INDEPENDENT, execution)
    subjects = marker.subjects._replace(pos_label=census.positive_label, tallied=True)
    if options.weight_type != "frequency":
        n_negatives = census.n_rows - census.n_positives
        marker = marker._replace(n_positives=census.n_positives, n_negatives=n_negatives)
    return Roc._of_marker(marker._replace(subjects=subjects), name)
