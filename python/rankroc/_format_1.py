"""Opens the pickles of stored format 1, which name the modules of release 0.1.0.

Each module that has since moved gets a stand-in, which finds a class by its public name.
"""

import importlib
import sys
from types import ModuleType

MOVED = (
    *("_analyses.auc_limits", "_analyses.covariance", "_analyses.crossings", "_analyses.curve"),
    *("_analyses.many_results", "_analyses.planning", "_analyses.statistics", "_inputs.pairing"),
    *("_inputs.sample", "_inputs.values", "_results.inference"),
)


def _find(name: str) -> type:
    if name.startswith("_"):
        raise AttributeError(name)
    private = {
        "DeLong": "_inference.intervals",
        "Joint": "_inference.covariance",
        "Subjects": "_design.pairing",
        "Sample": "_inputs.samples",
        "Values": "_inputs.arrays",
    }
    return getattr(importlib.import_module("rankroc." + private.get(name, "_public")), name)  # type: ignore[no-any-return]


def add_stand_ins() -> None:
    """Let pickle find the old modules."""
    for name in MOVED:
        sys.modules[f"rankroc.{name}"] = module = ModuleType(f"rankroc.{name}")
        vars(module)["__getattr__"] = _find
