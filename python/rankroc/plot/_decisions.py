"""Decision curves."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rankroc._inputs.options import choice, optional_flag
from rankroc._results.decisions import DecisionCurve
from rankroc._types import Floats
from rankroc.plot import _style as style

MOST_CURVES = 32
MOST_BANDS = 3  # By default. More would hide each other.
# Each has the label of its axis, and the fields of its limits.
MEASURES = {
    "net_benefit": ("Net benefit", "low", "high"),
    "interventions_avoided": ("Interventions avoided per subject", "avoided_low", "avoided_high"),
}


def decision_curve(
    results: Any,
    *,
    measure: str = "net_benefit",
    band: bool | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each model's net benefit against the threshold, beside treating all and treating none.

    The vertical axis ends a little below 0, since a strategy that falls further is of no use.

    Parameters
    ----------
    results
        A result of `rankroc.decision_curve`, or a list or dict of them, with up to 32 models.
    measure
        "net_benefit", or "interventions_avoided" for the gain over treating all.
    band
        Whether to shade the pointwise limits. None does for up to three models.
    ax
        The axes to draw on.

    Returns
    -------
    The axes.
    """
    of_benefit = choice(measure, "measure", MEASURES) == "net_benefit"
    curves = list(style.named(results, DecisionCurve, "results of rankroc.decision_curve"))
    count = sum(np.size(curve.harm) for _, curve in curves)
    if not 0 < count <= MOST_CURVES:
        raise ValueError(
            f"there are {count:,} models; pass from 1 up to the limit of {MOST_CURVES}"
        )
    shaded = count <= MOST_BANDS if optional_flag(band, "band") is None else band
    label, *limits = MEASURES[measure]
    axes = style.axes_for(ax, 5.2, 3.9)
    top = axes.get_ylim()[1] / 1.05 if style.series_on(axes) else 0.0
    references: list[tuple[Floats, Floats]] = []
    for key, curve in curves:
        order = curve.thresholds.argsort()
        x = curve.thresholds[order]
        values, low, high, everyone = (
            getattr(curve, field).reshape(-1, len(x))[:, order]
            for field in (measure, *limits, "treat_all")
        )
        for k, title in enumerate(style.curve_titles(key, curve.names, curve.horizon, len(values))):
            look = style.next_style(axes, markers=len(x) == 1)
            axes.plot(x, values[k], label=style.plain(title or "Model"), zorder=3, **look)
            if shaded:
                axes.fill_between(x, low[k], high[k], color=look["color"], alpha=0.15, linewidth=0)
            shown = [high[k] if shaded else values[k], *[everyone[k]] * of_benefit]
            top = np.fmax.reduce(np.concatenate(shown), initial=top)
            if of_benefit:
                references.append((x, everyone[k]))
    _draw_references(axes, references, of_benefit)
    axes.margins(x=0)
    top = top or 1.0
    axes.set(xlabel="Threshold probability", ylabel=label, ylim=(-0.15 * top, 1.05 * top))
    corners = ("upper right", "lower left") if of_benefit else ("upper left", "lower right")
    return style.finish(axes, corners, ax is None)


def _draw_references(axes: Axes, treat_all: list[tuple[Floats, Floats]], of_benefit: bool) -> None:
    """Draw each distinct curve of treating all, and the line at 0, unless the axes have them."""
    for x, y in treat_all:
        drawn = [line for line in axes.lines if line.get_gid() == "treat-all"]
        known = (np.asarray(line.get_ydata()) for line in drawn)
        if np.isnan(y).all() or any(len(old) == len(y) and np.allclose(old, y) for old in known):
            continue
        label = None if drawn else "Treat all"
        marker = "_" if len(x) == 1 else None
        axes.plot(
            x, y, color=style.GREY, linewidth=1.2, marker=marker, label=label, gid="treat-all"
        )
    if not any(line.get_gid() == "zero" for line in axes.lines):
        label = "Treat none" if of_benefit else "Treat all"
        axes.axhline(0, color="black", linewidth=0.7, label=label, gid="zero")
