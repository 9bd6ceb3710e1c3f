"""Phrases and headings that the commands share."""

from argparse import Namespace

from rankroc._cli.output.findings import Columns, only
from rankroc._cli.reading.dataset import Dataset
from rankroc._results import text

ADJUSTMENTS = {
    "holm": "adjusted by Holm's method",
    "bonferroni": "adjusted by Bonferroni's method",
    "bh": "adjusted for the false discovery rate (Benjamini and Hochberg)",
    "by": "adjusted for the false discovery rate (Benjamini and Yekutieli)",
    "none": "left unadjusted",
}


def describe_outcomes(data: Dataset) -> str:
    """Say what was read, and who is positive."""
    (codes, levels), column = data.labels, data.columns["label"]
    if len(levels) > 2:
        return f"The data have {len(codes):,} rows in {len(levels)} classes of {column}."
    return (
        f"The data have {len(codes):,} rows. Those with “{levels[1]}” in {column} are positive, "
        + (f"and those with “{levels[0]}” negative." if levels[0] else "and none is negative.")
    )


def level_of(options: Namespace) -> str:
    """Such as "95% CI"."""
    return text.level(1 - options.alpha, "two-sided")


def row_counts(columns: Columns) -> dict[str, object]:
    """Head the counts for people. Omitted rows show only if there are some."""
    counts = only(columns, "n_positives", "n_negatives", "n_omitted", "n_clusters")
    if not any(counts["n_omitted"]):
        del counts["n_omitted"]
    return {key.removeprefix("n_"): values for key, values in counts.items()}
