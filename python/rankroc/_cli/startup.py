"""Shortens the start of the command as a process."""

import sys


class _NoPandas:
    """An import hook under which pandas seems not to be installed."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name, name=name)


def keep_pandas_from_arrow() -> None:
    """Hide pandas as Arrow first looks for it, since its import outlasts a small analysis."""
    import pyarrow

    sys.meta_path.insert(0, hook := _NoPandas())
    try:
        pyarrow.array([0])
    finally:
        sys.meta_path.remove(hook)
