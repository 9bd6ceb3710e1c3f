"""A table of results."""

from dataclasses import dataclass
from typing import Any

from rankroc._results.base import Result
from rankroc._results.layout import Part


@dataclass(frozen=True, repr=False, eq=False)
class Table(Result):
    """Named columns, which can be read as attributes or items."""

    _columns: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        """Return the columns, for `pandas.DataFrame` or `polars.DataFrame`."""
        return dict(self._columns)

    _compared = to_dict

    def _is_single(self) -> bool:
        return False

    def __getitem__(self, name: str) -> Any:
        return self._columns[name]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._columns:
            raise AttributeError(f"the table has no column {name!r}")
        return self._columns[name]

    def __len__(self) -> int:
        return len(next(iter(self._columns.values())))

    def _parts(self) -> list[Part]:
        return [self._columns]
