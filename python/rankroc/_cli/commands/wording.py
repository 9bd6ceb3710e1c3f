"""Phrases and headings that the commands share."""

from argparse import Namespace

from rankroc._cli.output.findings import Columns, only
from rankroc._cli.reading.dataset import Dataset
from rankroc._cli.reading.follow_up import COMPETING
from rankroc._inputs.survival import time_in_words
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
    if data.times is not None:
        meanings = zip(levels, ("censoring", "the event", "a competing event"), strict=True)
        *first, last = [f"{values} means {meaning}" for values, meaning in meanings if values]
        return (
            f"The data have {len(codes):,} rows, with follow-up times in {data.columns['time']}. "
            f"In {column}, {', '.join(first)}{' and ' * bool(first)}{last}."
        )
    if len(levels) > 2:
        return f"The data have {len(codes):,} rows in {len(levels)} classes of {column}."
    return (
        f"The data have {len(codes):,} rows. Those with “{levels[1]}” in {column} are positive, "
        + (f"and those with “{levels[0]}” negative." if levels[0] else "and none is negative.")
    )


def at_horizon(data: Dataset) -> str:
    """Such as " at time 5", or nothing without follow-up."""
    return "" if data.times is None else f" at time {time_in_words(data.horizon)}"


def describe_horizon(data: Dataset) -> str:
    """Say who are cases and controls at a horizon, and how censoring was allowed for."""
    if data.times is None:
        return ""
    several = isinstance(data.horizon, list)
    when = "At each horizon" if several else f"At the horizon of {time_in_words(data.horizon)}"
    competing = " or who had a competing event by then" * bool(data.labels.levels[COMPETING])
    return (
        f"{when}, the cases are those who had the event by then, and the controls those who were "
        f"followed beyond it{competing}. Censoring was allowed for by inverse probability of "
        "censoring weighting (IPCW), with weights from the Kaplan-Meier estimate of the censoring "
        "distribution. That assumes that censoring is independent of the outcome and the scores."
    )


def level_of(options: Namespace) -> str:
    """Such as "95% CI"."""
    return text.level(1 - options.alpha, "two-sided")


def row_counts(columns: Columns) -> dict[str, object]:
    """Head the counts for people. Omitted rows show only if there are some."""
    counts = only(columns, "n_positives", "n_negatives")
    if "n_censored" in columns:
        counts = {"cases": counts["n_positives"], "controls": counts["n_negatives"]}
    counts |= only(columns, "n_censored", "n_omitted", "n_clusters")
    if not any(counts["n_omitted"]):
        del counts["n_omitted"]
    return {key.removeprefix("n_"): values for key, values in counts.items()}
