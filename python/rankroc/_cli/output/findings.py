"""A command's results, arranged for each output format."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from rankroc._results.layout import Part

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Columns = Mapping[str, Any]
Figures = Iterable[tuple[str, "Axes"]]


class Findings(NamedTuple):
    """One description for the terminal, CSV, JSON and the report.

    Attributes
    ----------
    title, methods
        The report's title, and the paragraphs that follow the results, one to a line.
    parts
        Lines and tables for people. The line before a table is its caption.
    tables, records, facts
        For programs: tables of many rows, single rows (or None), and what only JSON can hold.
    figures
        Draws the report's plots, and yields each one's caption and axes.
    notes
        For standard error.
    """

    title: str
    methods: str
    parts: list[Part]
    tables: Mapping[str, Columns]
    records: Mapping[str, Mapping[str, object] | None]
    facts: Mapping[str, object]
    figures: Callable[[], Figures]
    notes: list[str]


def only(columns: Columns, *keys: str) -> dict[str, Any]:
    """Choose those of some columns that are there."""
    return {key: columns[key] for key in keys if key in columns}


def in_panels(names: list[str], most: int, run: int = 1) -> list[list[str]]:
    """Share curves evenly among few panels. Each `run` of them stays together, if it can."""
    run = run if run <= 2 * most else 1
    runs = len(names) // run
    count = -(-runs // max(1, most // run))
    return [names[runs * k // count * run : runs * (k + 1) // count * run] for k in range(count)]
