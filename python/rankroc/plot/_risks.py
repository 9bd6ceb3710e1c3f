"""Calibration curves and histograms of predicted risks."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from rankroc._inputs.options import optional_flag
from rankroc._results.risks import Calibration
from rankroc._types import Floats
from rankroc.plot import _style as style
from rankroc.studies import WuLeeStudy

MOST_CURVES = 100
FACTS = {
    "intercept_in_the_large": "in the large {:.2f}",
    "slope": "slope {:.2f}",
    "ici": "ICI {:#.2g}",
}
STRIP = 0.15  # The share of the axes' height that the histograms take.
HISTOGRAM = "rankroc-histogram"


def calibration(
    results: Any, *, bins: bool | None = None, band: bool | None = None, ax: Axes | None = None
) -> Axes:
    """Draw observed against predicted risk, above the distribution of the risks.

    The axes reach as far as the risks do. Below them the positives' risks point up and the
    negatives' down, each class on its own scale. For a `Survival` the classes are the cases and the
    controls. A result without a smooth curve has only its bins.

    Parameters
    ----------
    results
        A result of `rankroc.calibration`, for one vector or a batch of up to 100, or a list or
        dict of them.
    bins
        Whether to mark the bins, with their limits. By default only for a single model.
    band
        Whether to shade the smooth curve's pointwise band. By default for up to three models.
    ax
        The axes to draw on.

    Returns
    -------
    The axes.
    """
    named = list(style.named(results, Calibration, "results of rankroc.calibration"))
    models = [model for key, result in named for model in _models(key, result)]
    censored = any(result.horizon is not None for _, result in named)
    bins = len(models) == 1 if optional_flag(bins, "bins") is None else bins
    band = len(models) <= 3 if optional_flag(band, "band") is None else band
    axes = style.axes_for(ax)
    is_first = not style.series_on(axes)
    extent = 0.0 if is_first else axes.get_xlim()[1] / 1.02
    style.unit_square(
        axes, "Predicted risk", "Observed risk" if censored else "Observed share of positives"
    )
    for model in models:
        extent = max(extent, _draw_curve(axes, model, bool(bins), bool(band)))
        colour = style.series_on(axes)[-1].get_color()
        _draw_histogram(axes, model, colour, filled=is_first and len(models) == 1)
    _set_limits(axes, extent or 1.0, ("Cases", "Controls") if censored else ("Pos.", "Neg."))
    return style.finish(axes, ("upper left",), ax is None)


class Model(NamedTuple):
    """What is drawn of one vector. Points are rows of predicted, observed, low and high."""

    label: str
    bins: Floats
    smooth: Floats
    histogram: Floats
    largest_risk: float


def _models(key: Any, result: Calibration) -> Iterator[Model]:
    columns, curve, smooth = result.to_dict(), result.curve, result.smooth
    count = len(columns["slope"])
    if count > MOST_CURVES:
        raise ValueError(f"the batch has {count:,} curves; the limit is {MOST_CURVES}")

    def points(source: Any, k: int) -> Floats:
        if source is None:
            return np.empty((4, 0))
        rows = [source.predicted, source.observed, source.low, source.high]
        own: Floats = np.reshape(rows, (4, count, -1))[:, k]
        return own[:, ~np.isnan(own[1])]

    largest = np.ravel(np.zeros(count) if curve.largest_risk is None else curve.largest_risk)
    names = columns.get("name")
    for k, title in enumerate(style.curve_titles(key, names, result.horizon, count, first=1)):
        facts = [
            words.format(columns[field][k])
            for field, words in FACTS.items()
            if field in columns and not np.isnan(columns[field][k])
        ]
        histogram = (
            np.zeros((2, 0)) if smooth is None else smooth.histogram.reshape(count, 2, -1)[k]
        )
        label = style.caption(title, ", ".join(facts) or "no fit")
        yield Model(label, points(curve, k), points(smooth, k), histogram, largest[k])


def _draw_curve(axes: Axes, model: Model, bins: bool, band: bool) -> float:
    """Draw the smooth curve, or else a line through the bins. Return the extent that it needs."""
    marked, extent = style.next_style(axes, markers=True), model.largest_risk
    is_smooth = model.smooth.size > 0 and np.ptp(model.smooth[0]) > 0
    if is_smooth:
        predicted, observed, low, high = model.smooth
        axes.plot(predicted, observed, label=model.label, **style.next_style(axes))
        if band:
            axes.fill_between(predicted, low, high, color=marked["color"], alpha=0.16, linewidth=0)
        extent = max(extent, observed.max())
    if bins or not is_smooth:
        predicted, observed, low, high = model.bins
        axes.vlines(predicted, low, high, marked["color"], linewidth=0.7, alpha=0.7)
        dots = {"linestyle": "none", "gid": None, "markersize": 3.5, "markerfacecolor": "white"}
        axes.plot(predicted, observed, **marked | (dots if is_smooth else {"label": model.label}))
        extent = max(extent, min(1.0, 1.1 * np.max([predicted, high], initial=0)))
    return float(extent)


def _draw_histogram(axes: Axes, model: Model, colour: Any, filled: bool) -> None:
    for sign, weights in zip((-1, 1), model.histogram, strict=True):
        if weights.any():
            axes.stairs(
                STRIP / 2 * (1 + 0.85 * sign * weights / weights.max()),
                np.linspace(0, model.largest_risk, len(weights) + 1),
                baseline=STRIP / 2,
                transform=axes.get_xaxis_transform(),
                fill=filled,
                color=colour,
                alpha=0.75 if sign > 0 else 0.45,
                linewidth=0 if filled else 0.7,
                gid=HISTOGRAM,
            )


def _set_limits(axes: Axes, extent: float, classes: tuple[str, str]) -> None:
    """Give both axes the same range, with room below for any histograms."""
    low, high = -0.02 * extent, 1.02 * extent
    axes.set(xlim=(low, high), ylim=(low, high))
    if not any(patch.get_gid() == HISTOGRAM for patch in axes.patches):
        return
    depth = (high - low) * STRIP / (1 - STRIP)
    ticks = [
        t for t in MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(0, extent) if 0 <= t <= high
    ]
    axes.set(xticks=ticks, yticks=ticks, ylim=(low - depth, high), box_aspect=1 / (1 - STRIP))
    axes.set_yticks([low - 0.3 * depth, low - 0.75 * depth], classes, minor=True)
    axes.tick_params(axis="y", which="minor", length=0, labelsize="x-small")
    if not any(line.get_gid() == HISTOGRAM for line in axes.lines):
        axes.plot([0, 1], [STRIP] * 2, c="0.75", lw=0.6, transform=axes.transAxes, gid=HISTOGRAM)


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
