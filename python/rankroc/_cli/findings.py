"""What a command found, in the forms that its outputs need."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from rankroc._results.layout import Part

Columns = Mapping[str, Any]


class Findings(NamedTuple):
    """One description for the terminal, CSV, JSON and the report.

    Attributes
    ----------
    title, methods
        For the report.
    parts
        Lines and tables for people.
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
    records: Mapping[str, Mapping[str, Any] | None]
    facts: Mapping[str, Any]
    figures: Callable[[], Iterable[tuple[str, Any]]]
    notes: list[str]


def only(columns: Columns, *keys: str) -> dict[str, Any]:
    """Choose those of some columns that are there."""
    return {key: columns[key] for key in keys if key in columns}


def in_panels(names: list[str], most: int = 6) -> list[list[str]]:
    """Share curves evenly among as few panels as stay legible."""
    count = -(-len(names) // most)
    return [names[len(names) * k // count : len(names) * (k + 1) // count] for k in range(count)]
