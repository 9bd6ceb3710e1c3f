"""Plots, on matplotlib. Needs the extra `plot`.

Each function draws on `ax`, or on a new figure, and returns the axes. Lines differ in dashes and
markers as well as in colour, so they can be told apart in greyscale.
"""

from rankroc._extras import require

require("plot", "plotting")

from rankroc.plot._comparisons import forest, pairs  # noqa: E402
from rankroc.plot._curves import crossings, precision_recall, roc  # noqa: E402
from rankroc.plot._decisions import decision_curve  # noqa: E402
from rankroc.plot._horizons import over_time  # noqa: E402
from rankroc.plot._performance import performance  # noqa: E402
from rankroc.plot._risks import calibration, risk_histograms  # noqa: E402

__all__ = [
    "calibration",
    "crossings",
    "decision_curve",
    "forest",
    "over_time",
    "pairs",
    "performance",
    "precision_recall",
    "risk_histograms",
    "roc",
]
