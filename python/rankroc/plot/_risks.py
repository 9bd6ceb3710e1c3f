"""Calibration curves and histograms of predicted risks."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rankroc._results.risks import Calibration
from rankroc.plot import _style as style
from rankroc.studies import WuLeeStudy

MOST_CURVES = 100


def calibration(results: Any, *, ax: Axes | None = None) -> Axes:
    """Draw observed against predicted risk, with Wilson's limits for each bin.

    `results` is a result of `rankroc.calibration`, for one vector or a batch of up to 100, or a
    list or dict of them. The axes reach as far as the risks do.

    Returns
    -------
    The axes.
    """
    axes = style.axes_for(ax)
    extent = axes.get_xlim()[1] / 1.02 if style.series_on(axes) else 0.0
    style.unit_square(axes, "Predicted risk", "Observed share of positives")
    for key, result in style.named(results, Calibration, "results of rankroc.calibration"):
        columns, curve = result.to_dict(), result.curve
        count = len(columns["slope"])
        if count > MOST_CURVES:
            raise ValueError(f"the batch has {count:,} curves; the limit is {MOST_CURVES}")
        names = columns.get("name", range(1, count + 1) if count > 1 else [None])
        fields = np.reshape(
            [curve.predicted, curve.observed, curve.low, curve.high], (4, count, -1)
        )
        for k, name in enumerate(names):
            predicted, observed, low, high = fields[:, k, ~np.isnan(fields[0, k])]
            look = style.next_style(axes, markers=True)
            title = ": ".join(str(part) for part in (key, name) if part is not None) or None
            shift, slope = columns["intercept_in_the_large"][k], columns["slope"][k]
            fits = [("in the large", shift), ("slope", slope)]
            facts = ", ".join(f"{fit} {x:.2f}" for fit, x in fits if not np.isnan(x)) or "no fit"
            axes.vlines(predicted, low, high, look["color"], linewidth=0.8, alpha=0.7)
            axes.plot(predicted, observed, label=style.caption(title, facts), **look)
            extent = max(extent, min(1.0, 1.1 * np.max([predicted, high], initial=0)))
        if curve.largest_risk is not None:
            extent = np.max(curve.largest_risk, initial=extent)
    limits = (-0.02 * (extent or 1), 1.02 * (extent or 1))
    axes.set(xlim=limits, ylim=limits)
    return style.finish(axes, ("upper left", "lower right"), ax is None)


def risk_histograms(study: WuLeeStudy, *, ax: Axes | None = None) -> Axes:
    """Draw each model's predicted risks in `rankroc.studies.wu_lee`, by outcome, on one scale.

    Returns
    -------
    The axes.
    """
    if not isinstance(study, WuLeeStudy):
        raise TypeError("pass the result of rankroc.studies.wu_lee")
    axes = style.axes_for(ax, 6.5, 5.5)
    heights = 0.88 * study.risk_counts / study.risk_counts.max()
    looks: list[dict[str, Any]] = [
        {"facecolor": (style.COLOURS[0], 0.3), "edgecolor": style.COLOURS[0]},
        {"facecolor": "none", "edgecolor": style.COLOURS[1], "hatch": "/////"},
    ]
    for k, outcome in np.ndindex(heights.shape[:2]):
        label = None if k else ("Negatives", "Positives")[outcome]
        top, look = heights[k, outcome] - k, looks[outcome]
        axes.stairs(top, study.risk_edges, baseline=-k, fill=True, linewidth=1, label=label, **look)
    places = 0.3 - np.arange(len(study.models))
    axes.set_yticks(places, [style.plain(model, 16) for model in study.models])
    axes.tick_params(axis="y", length=0)
    axes.set(xlim=(0, 1), xlabel="Predicted risk", title=f"Wu and Lee's scheme {study.scheme}")
    return style.finish(axes, (), ax is None)
