"""The content of a report, whatever its format."""

from typing import NamedTuple

from rankroc._results.layout import Part

MOST_REPORTED = 100  # Curves or models.
DOTS_PER_INCH = 250


class Report(NamedTuple):
    """Each section is a list of lines and tables, and each figure a caption and an image."""

    title: str
    results: list[Part]
    figures: list[tuple[str, bytes]]
    methods: list[Part]
