"""Phrases that the reports' methods paragraphs share."""

from rankroc._cli.reading.dataset import Dataset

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
        f"The data have {len(codes):,} rows. Those whose {column} is “{levels[1]}” are positive, "
        f"and those with “{levels[0]}” negative."
    )
