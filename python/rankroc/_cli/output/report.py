"""The content of a report, whatever its format."""

from typing import NamedTuple

from rankroc._results.layout import Part

MOST_REPORTED = 100  # Curves or models.


class Report(NamedTuple):
    """Results are lines and tables, a figure is a caption and a drawing, and methods are lines."""

    title: str
    results: list[Part]
    figures: list[tuple[str, bytes]]
    methods: list[str]
