"""How the rows were drawn: for the library, and in words."""

from argparse import Namespace
from typing import Any

import numpy as np

from rankroc._cli.commands.outcomes import Outcomes, horizons_of
from rankroc._cli.output.findings import only
from rankroc._cli.reading.dataset import Dataset
from rankroc._types import Array


def design_of(data: Dataset, rows: Array | slice = slice(None)) -> dict[str, Any]:
    """Return the library's keywords for the weights, clusters and strata of some rows."""
    columns = {"sample_weight": data.weights, "cluster": data.clusters, "strata": data.strata}
    given: dict[str, Any] = {k: v[rows] for k, v in columns.items() if v is not None}
    return given if data.weights is None else given | {"weight_type": data.weight_type}


def shared_options(data: Dataset, options: Namespace) -> dict[str, Any]:
    """Return the design with the level, for a call that leaves out incomplete rows."""
    return {**design_of(data), "confidence_level": 1 - options.alpha, "nan_policy": "omit"}


def subpopulation(data: Dataset, rows: Array) -> dict[str, Any]:
    """As `design_of`, with `ids`, for a group within strata. It takes all of the survey's rows.

    Those outside the group get weight 0, so that their units still count in the variance. Their
    ids are the group's own, so that groups share units but are not paired.
    """
    numbers = np.arange(len(data.labels.codes))
    ids = -1 - numbers - rows[0] * len(numbers)
    ids[rows] = rows
    weights = np.where(ids >= 0, 1.0 if data.weights is None else data.weights, 0)
    return {
        "ids": ids,
        "sample_weight": weights,
        "weight_type": data.weight_type or "sampling",
        "cluster": numbers if data.clusters is None else data.clusters,
        "strata": data.strata,
    }


def is_complex(data: Dataset) -> bool:
    """Whether variances come from the design, as the rows are no simple random sample."""
    return data.clusters is not None or data.strata is not None or data.weight_type == "sampling"


def count_clusters(data: Dataset, y: Outcomes, rows: Array | slice) -> int:
    """Count the clusters that have a complete row of some weight among these."""
    assert data.clusters is not None
    used = ~np.ma.getmaskarray(y) & (data.weights is None or data.weights > 0)
    return len(np.unique(data.clusters[rows][used[rows]]))


def design_facts(data: Dataset) -> dict[str, Any]:
    """Return the columns of the design and of any follow-up, with their options, for JSON."""
    facts = only(data.columns, "weight", "strata")
    if data.times is not None:
        facts |= {"time": data.columns["time"], "event": data.columns["label"]}
        facts["horizons"] = horizons_of(data)
    return facts if data.weight_type is None else facts | {"weight_type": data.weight_type}


def describe_design(data: Dataset) -> str:
    """Name the weights, the strata and the clusters."""
    names, sentences = data.columns, []
    if data.weight_type == "frequency":
        sentences.append(
            f"Each row stands for as many subjects as its frequency weight, {names['weight']}."
        )
    elif data.weight_type == "sampling":
        sentences.append(
            f"Estimates are weighted by the sampling weights in {names['weight']}, and the numbers "
            f"of {'positives and negatives' if data.times is None else 'subjects'} are of rows."
        )
    if data.clusters is not None:
        within = " within a stratum" * (data.strata is not None)
        sentences.append(f"Rows with the same {names['cluster']}{within} form a cluster.")
    if data.strata is not None:
        sentences.append(
            f"The {'rows' if data.clusters is None else 'clusters'} were taken as drawn with "
            f"replacement within the {data.strata.max() + 1:,} strata of {names['strata']}."
        )
    if data.weights is not None and (count := np.count_nonzero(data.weights == 0)):
        sentences.append(f"Rows of weight 0, {count:,} in all, add nothing to the estimates.")
    return " ".join(sentences)


def describe_weighted(data: Dataset, y: Outcomes) -> str:
    """Say what the complete rows stand for, in a sentence that starts with a space."""
    if data.weights is None:
        return ""
    total, positives = (data.weights[rows].sum() for rows in (~y.mask, y.filled(False)))
    share, labelled = f"{positives / total:.1%}", data.times is None
    if data.weight_type == "sampling":
        return f" By weight, {share} {'are positive' if labelled else 'had the event'}."
    kind = "positive" if labelled else "with the event"
    return f" They stand for {total:,.0f} subjects, {share} of them {kind}."


def drawn_by_bootstrap(data: Dataset) -> str:
    """Say what a bootstrap draws."""
    units = "whole rows" if data.clusters is None else "whole clusters"
    if data.strata is not None:
        return f"{units} within each stratum"
    return units + " within each class" * (data.clusters is None and data.times is None)
