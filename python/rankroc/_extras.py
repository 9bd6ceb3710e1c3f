"""Optional dependencies."""

import importlib
from importlib.util import find_spec
from typing import Any

MODULES = {
    "sklearn": ("sklearn",),
    "plot": ("matplotlib",),
    "cli": (
        "pyarrow",
        "clevercsv",
        "python_calamine",
        "pyreadstat",
        "matplotlib",
        "reportlab",
        "pypdf",
    ),
}


def require(extra: str, purpose: str) -> None:
    """Say how to install an extra, if a package of it is missing."""
    for module in MODULES[extra]:
        if find_spec(module) is None:
            package = "scikit-learn" if module == "sklearn" else module
            raise ImportError(f"{purpose} needs {package}; install rankroc[{extra}]")


def draw(name: str, result: Any, **options: Any) -> Any:
    """Call a function of `rankroc.plot`, which is imported only then."""
    return getattr(importlib.import_module("rankroc.plot"), name)(result, **options)
