"""How objects are pickled: as a public name, a format version and plain data.

Pickles name `restore`, so it must stay here.
"""

import importlib
from typing import Any, Self, SupportsIndex

FORMAT = 2
EDGES = ("sklearn", "studies")


class Stored:
    """An object that users may keep. Its pickle does not depend on where its class is defined."""

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        package, _, module = type(self).__module__.partition(".")
        edge = module.partition(".")[0]
        if package != "rankroc":  # A user's subclass.
            return super().__reduce_ex__(protocol)
        name = f"rankroc.{f'{edge}.' * (edge in EDGES)}{type(self).__name__}"
        return restore, (name, FORMAT, self._state())

    def _state(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def _from_state(cls, state: dict[str, Any]) -> Self:
        stored = object.__new__(cls)
        vars(stored).update(state)
        return stored


def restore(name: str, version: int, state: dict[str, Any]) -> Stored:
    """Make the object that a pickle describes."""
    if version > FORMAT:
        raise ValueError(
            f"this {name} was stored by a later rankroc, in format {version}; upgrade rankroc"
        )
    module, _, class_name = name.rpartition(".")
    kind: type[Stored] = getattr(importlib.import_module(module), class_name)
    return kind._from_state(state)
