"""The kernel's calls for a concordance. Each takes a sample that has an `ordering`."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from rankroc import _core
from rankroc._inputs.samples import Sample
from rankroc._kernel.calls import Units
from rankroc._kernel.execution import Execution, run
from rankroc._kernel.fields import CautiousFields, ConcordanceFields
from rankroc._types import Array, Codes, Floats, Numbers

Fields = TypeVar("Fields")


class PairSums(NamedTuple):
    """The comparable pairs of each vector."""

    n_positives: Numbers
    n_negatives: Numbers
    n_omitted: Numbers
    estimate: Numbers
    concordant: Numbers
    discordant: Numbers
    tied: Numbers


def _run(
    function: Callable[..., tuple[Fields, int]], sample: Sample, execution: Execution, *rest: Any
) -> Fields:
    if sample.ordering is None:
        raise TypeError(
            "a concordance needs the order of the outcome, which is not kept here; pass y_true and "
            "the scores to auc_interval, auc_test, auc_difference or compare_all"
        )
    return run(function, sample, execution, sample.ordering.timeline, sample.ordering.uno, *rest)


def estimates(sample: Sample, execution: Execution) -> Numbers:
    """Return each vector's concordance."""
    return _run(_core.concordance, sample, execution)[0]


def sums(sample: Sample, execution: Execution) -> tuple[PairSums, Array]:
    """Weigh the pairs. If all weigh 1, the array has the three exact counts on its last axis."""
    fields, exact = _run(_core.pair_sums, sample, execution)
    return PairSums._make(fields), exact


def moments(sample: Sample, units: Units | None, execution: Execution) -> ConcordanceFields:
    """Estimate one marker or two, with the sums of squared influences of rows or units."""
    arguments = (None, 0, None) if units is None else units
    return ConcordanceFields(*_run(_core.concordance_moments, sample, execution, *arguments))


def influences(
    sample: Sample, rows: Codes, execution: Execution
) -> tuple[ConcordanceFields, Floats]:
    """Return the influence of each of `rows` on each concordance, with no sums of squares."""
    fields, values = _run(_core.concordance_influences, sample, execution, rows)
    return ConcordanceFields(*fields), values


def cautious_sizes(sample: Sample, clusters: Units | None, execution: Execution) -> CautiousFields:
    """As `calls.cautious_sizes`, with the rows that lead pairs and those that trail as classes."""
    arguments = (None, 0) if clusters is None else (clusters.of_row, clusters.count)
    return CautiousFields(*_run(_core.cautious_roles, sample, execution, *arguments))
