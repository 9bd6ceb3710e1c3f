"""Results as text and as HTML, from one description."""

from collections.abc import Mapping
from html import escape
from typing import Any

from rankroc._results import text

# A line of text, or a table as named columns.
Part = str | Mapping[str, Any]


class Printable:
    """A result that prints as text, and shows as tables in a notebook."""

    def _parts(self) -> list[Part]:
        return [repr(self)]  # For a dataclass that keeps its own repr.

    def _notebook_parts(self) -> list[Part]:
        return self._parts()

    def __repr__(self) -> str:
        return as_text(self._parts())

    def _repr_html_(self) -> str:
        # The classes keep MathJax from reading a name such as "$a$" as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{as_html(self._notebook_parts())}</div>'


def as_text(parts: list[Part], most_rows: int | None = text.TABLE_ROWS) -> str:
    """Lay out lines and tables, leaving out the middle of a table with more rows."""
    return "\n".join(p if isinstance(p, str) else text.table(p, most_rows) for p in parts)


def as_html(parts: list[Part], most_rows: int | None = 5 * text.TABLE_ROWS) -> str:
    """As `as_text`. All text is escaped."""
    return "\n".join(_paragraph(p) if isinstance(p, str) else _table(p, most_rows) for p in parts)


def _paragraph(words: str) -> str:
    return "<p>" + escape(words).replace("\n", "<br>") + "</p>"


def _table(columns: Mapping[str, Any], most_rows: int | None) -> str:
    cells, note = text.cells(columns, most_rows)
    kinds = [' class="text"' * text.holds_text(values) for values in columns.values()]

    def row(tag: str, line: tuple[str, ...]) -> str:
        pairs = zip(kinds, line, strict=True)
        return f"<tr>{''.join(f'<{tag}{kind}>{escape(cell)}</{tag}>' for kind, cell in pairs)}</tr>"

    head, *body = zip(*cells, strict=True)
    rows = "\n".join(row("td", line) for line in body)
    table = f"<table>\n<thead>{row('th', head)}</thead>\n<tbody>\n{rows}\n</tbody>\n</table>"
    return table + (_paragraph(note) if note else "")
