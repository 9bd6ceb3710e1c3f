"""Optional dependencies."""

import importlib

MODULES = {
    "sklearn": ("sklearn",),
    "plot": ("matplotlib",),
}


def require(extra: str, purpose: str) -> None:
    """Import an extra's packages, or say how to install them."""
    for module in MODULES[extra]:
        try:
            importlib.import_module(module)
        except ImportError as error:
            package = "scikit-learn" if module == "sklearn" else module
            raise ImportError(f"{purpose} needs {package}; install rankroc[{extra}]") from error
