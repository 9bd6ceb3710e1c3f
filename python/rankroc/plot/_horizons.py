"""A statistic of a censored outcome, against the horizon."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rankroc._inputs.options import optional_flag
from rankroc._inputs.survival import DURATIONS, are_several, as_duration
from rankroc._results.base import flat
from rankroc._results.comparisons import Comparison
from rankroc._results.estimates import Estimate
from rankroc._types import Floats
from rankroc.plot import _style as style

MOST_CURVES = 32
MOST_BANDS = 3  # By default. More would hide each other.
MOST_MARKED = 12  # With more horizons, their markers would hide the line.
RESULTS = "results of rankroc.auc_interval or auc_difference for a Survival with several horizons"


def over_time(results: Any, *, band: bool | None = None, ax: Axes | None = None) -> Axes:
    """Draw each marker's AUC or other statistic, or a difference, against the horizon.

    Parameters
    ----------
    results
        A result of `rankroc.auc_interval` or `rankroc.auc_difference` for a `Survival` with several
        horizons, or a list or dict of them, with up to 32 markers. Durations are drawn in days.
    band
        Whether to shade the pointwise limits. None does for up to three markers.
    ax
        The axes to draw on.

    Returns
    -------
    The axes.
    """
    given = list(style.named(results, Estimate | Comparison, RESULTS))
    if not all(are_several(result.horizon) for _, result in given):
        raise ValueError(f"a result has no list of horizons; pass {RESULTS}")
    curves = [curve for key, result in given for curve in _curves(key, result)]
    if not 0 < len(curves) <= MOST_CURVES:
        raise ValueError(
            f"there are {len(curves):,} markers; pass from 1 up to the limit of {MOST_CURVES}"
        )
    kinds = {_axis_labels(result) for _, result in given}
    if len(kinds) > 1:
        raise ValueError("the results have different statistics or units; plot them in turn")
    shaded = len(curves) <= MOST_BANDS if optional_flag(band, "band") is None else band
    axes, (x_label, y_label) = style.axes_for(ax, 5.2, 3.9), kinds.pop()
    is_difference = isinstance(given[0][1], Comparison)
    if not style.series_on(axes) and (is_difference or y_label == "AUC"):
        axes.axhline(0 if is_difference else 0.5, color="0.75", linewidth=0.8, zorder=1)
    for title, x, (values, low, high) in curves:
        look = style.next_style(axes, markers=len(x) <= MOST_MARKED)
        axes.plot(x, values, label=style.plain(title) or None, zorder=3, **look)
        if shaded:
            axes.fill_between(x, low, high, color=look["color"], alpha=0.15, linewidth=0)
    axes.set(xlabel=x_label, ylabel=style.plain(y_label))
    return style.finish(axes, ("lower left", "lower right", "upper right"), ax is None)


def _axis_labels(result: Estimate | Comparison) -> tuple[str, str]:
    return (
        "Horizon" + " (days)" * isinstance(result.horizon[0], DURATIONS),
        "Difference in " * isinstance(result, Comparison) + result.name,
    )


def _curves(key: Any, result: Estimate | Comparison) -> Iterator[tuple[str, Floats, Floats]]:
    """Yield each marker's title, its horizons in order, and its values with their two limits."""
    day = np.timedelta64(1, "D")
    x = np.array(
        [as_duration(h) / day if isinstance(h, DURATIONS) else h for h in result.horizon], float
    )
    order = x.argsort()
    values = result.difference if isinstance(result, Comparison) else result.estimate
    table = np.array(
        [flat(field).reshape(len(x), -1) for field in (values, result.low, result.high)]
    )
    count = table.shape[2]
    names = result.to_dict().get("name") or (range(count) if count > 1 else [None])
    parts = [] if key is None or key is result.name else [key]
    for k in range(count):
        title = ": ".join(map(str, parts + [names[k]] * (names[k] is not None)))
        yield title, x[order], table[:, order, k]
