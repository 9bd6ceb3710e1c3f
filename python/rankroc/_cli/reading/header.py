"""Finds the header among the first rows, and columns by their names."""

from argparse import Namespace
from itertools import chain

from rankroc._cli.reading.cells import Kind, folded, read_cell, tidy

HEAD_ROWS = 100  # The header is sought among this many.
NO_HEADER = "add one, or pass --no-header and name the columns by number, as in --label 1"


def header_among(rows: list[list[str]], label: str | None) -> int | None:
    """Find the first well-filled row, which must hold the label if given. Titles may precede it."""
    filled = [len(row) - row.count("") for row in rows]
    most = max(filled, default=0)
    order = sorted((k for k, n in enumerate(filled) if n), key=lambda k: 2 * filled[k] <= most)
    return next((k for k in order if label is None or folded(label) in map(folded, rows[k])), None)


def read_header(rows: list[list[str]], options: Namespace) -> tuple[int, list[str]]:
    """Return how many rows come before the data, and the columns' names."""
    if (first := header_among(rows, None)) is None:
        raise ValueError("the input is empty")
    if options.no_header:
        return first, [str(k + 1) for k in range(len(rows[first]))]
    if (header := header_among(rows, options.label)) is None:
        problem = no_column(options.label, options.label_option, list(map(tidy, rows[first])))
        raise ValueError(problem + f". If it has no header, {NO_HEADER}" * _has_number(rows[first]))
    if _is_data(rows[header], rows[header + 1 :], options.label):
        raise ValueError(f"there is no header, as row {header + 1} holds data; {NO_HEADER}")
    return header + 1, list(map(tidy, rows[header]))


def _has_number(row: list[str]) -> bool:
    return any(not read_cell(cell)[1] & (Kind.TEXT | Kind.MISSING) for cell in row)


def _is_data(row: list[str], below: list[list[str]], label: str) -> bool:
    """Whether a row has numbers where the next has, and a class for the label's name."""
    pairs = zip(row, next(filter(any, below), []), strict=False)
    if any((read_cell(a)[1] ^ read_cell(b)[1]) & Kind.TEXT for a, b in pairs):
        return False
    names, k = list(filter(None, row)), list(map(folded, row)).index(folded(label))
    if names == [str(j) for j in range(len(names))]:  # pandas numbers unnamed columns so.
        return row in below
    is_class = read_cell(label)[0] in (-1, 0, 1, 2) or [row[k]] in (r[k : k + 1] for r in below)
    return is_class and _has_number(row)


class Header:
    """Finds columns by name, in any letter case unless that is ambiguous."""

    def __init__(self, names: list[str]) -> None:
        self._names = names
        self._places: dict[str, list[int]] = {}
        for k, name in enumerate(names):
            self._places.setdefault(folded(name), []).append(k)

    def __contains__(self, name: str) -> bool:
        return folded(name) in self._places

    def find(self, name: str, option: str) -> int:
        """Return one column's position."""
        alike = self._places.get(folded(name), [])
        matches = [k for k in alike if self._names[k] == tidy(name)] or alike
        if not matches:
            raise ValueError(no_column(name, option, self._names))
        if len(matches) > 1:
            raise ValueError(f"{option}: {len(matches)} columns are named {name!r}; rename one")
        return matches[0]

    def find_all(self, names: list[str], option: str) -> list[int]:
        """As `find`, for names that may also be joined by commas."""
        parts = ([name] if name in self else name.split(",") for name in names)
        return list(dict.fromkeys(self.find(name, option) for name in chain.from_iterable(parts)))


def no_column(name: str, option: str, names: list[str]) -> str:
    """Say that an option names a column that is not there."""
    return f"{option}: there is no column {name!r}; there are {listed(names)}"


def listed(names: list[str], most: int = 40) -> str:
    """Quote some names."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(repr(name[:100]) for name in names[:most]) + more
