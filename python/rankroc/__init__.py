"""Fast, exact ROC analysis."""

import importlib
from typing import TYPE_CHECKING, Any

from rankroc import _core
from rankroc._format_1 import add_stand_ins as _add_stand_ins
from rankroc._kernel.config import choose_instruction_set as _choose_instruction_set

__version__ = _core.VERSION
_choose_instruction_set()
_add_stand_ins()

if TYPE_CHECKING:
    from rankroc._public import *  # noqa: F403
else:
    # The analyses load on first use, which lets the command start at once.

    def _load() -> None:
        public = importlib.import_module("rankroc._public")
        for name in ("__all__", *public.__all__):
            globals().setdefault(name, getattr(public, name))
        # A module without this hook has faster attributes.
        globals().pop("__getattr__", None)

    def __getattr__(name: str) -> Any:
        if name == "__all__" or not name.startswith("_"):
            _load()
        if name not in globals():
            raise AttributeError(f"module 'rankroc' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        _load()
        return [*globals()["__all__"], "__version__"]
