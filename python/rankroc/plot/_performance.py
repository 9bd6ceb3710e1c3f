"""The plot of a simulation study."""

import numpy as np
from matplotlib.axes import Axes

from rankroc._inference.distributions import normal_quantile
from rankroc._inputs.options import choice
from rankroc.plot import _room
from rankroc.plot import _style as style
from rankroc.studies._simulation_result import MEASURES, Simulation

MOST_ROWS = 500
TITLES = {
    "mean": "Mean estimate",
    "empirical_se": "Standard deviation of the estimates",
    "mean_se": "Root mean square standard error",
    "width": "Mean width",
    "rejection": "Share of tests that reject",
    "failed": "Share of studies that failed",
}


def performance(result: Simulation, *, measure: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw one measure of a simulation for each setting and analysis, with 95% Monte Carlo limits.

    Parameters
    ----------
    result
        From `rankroc.studies.simulate`, with at most 500 rows.
    measure
        One of its measures. None takes the first that it has of coverage, rejection, bias and mean.
    ax
        The axes.

    Returns
    -------
    The axes. A dashed line marks the stated confidence level, `alpha`, or no bias.

    Examples
    --------
    >>> import rankroc, rankroc.plot
    >>> from rankroc.studies import Binormal, simulate
    >>> result = simulate(Binormal(auc=0.8), rankroc.auc_interval, n_positives=20, n_studies=100)
    >>> rankroc.plot.performance(result).get_xlabel()
    'Coverage'
    """
    if not isinstance(result, Simulation):
        raise TypeError(f"cannot plot a {type(result).__name__}; pass the result of simulate")
    if len(result) > MOST_ROWS:
        raise ValueError(f"the result has {len(result):,} rows; plot at most {MOST_ROWS}")
    known = [name for name in MEASURES if not np.isnan(result[name]).all()]
    usual = (name for name in ("coverage", "rejection", "bias", "mean", "failed") if name in known)
    measure = next(usual) if measure is None else choice(measure, "measure", known)
    analyses = list(dict.fromkeys(result.analysis))
    step = len(analyses)
    labels = _settings(result, step)
    axes = style.axes_for(ax, 8.0, 1.3 + len(labels) * (0.25 + 0.1 * step))
    spread = style.label_rows(axes, labels, 0.4 * _room.inches(axes), 0.06 + 0.08 * step)
    goals = {"coverage": result.confidence_level, "rejection": result.alpha, "bias": np.zeros(1)}
    for goal in np.unique(goals.get(measure, [])):
        if not np.isnan(goal):
            axes.axvline(goal, color=style.GREY, linewidth=0.8, linestyle="--", zorder=1)
    for k, name in enumerate(style.distinct(analyses, 30, 2)):
        values, errors = result[measure][k::step], result[f"{measure}_error"][k::step]
        places = np.arange(len(labels)) + spread * ((k + 0.5) / step - 0.5)
        look = style.next_style(axes, markers=True)
        look["linestyle"] = "none"
        half_width = normal_quantile(0.025) * errors
        axes.hlines(places, values - half_width, values + half_width, look["color"])
        axes.plot(values, places, label=name, **look)
    axes.set_xlabel(TITLES.get(measure, measure.capitalize()))
    return style.finish(axes, (), ax is None)


def _settings(result: Simulation, step: int) -> list[str]:
    models, sizes = result.model[::step], zip(result.n_positives, result.n_negatives, strict=True)
    words = [f"{m:,} + {n:,}" for m, n in sizes][::step]
    if len(set(models)) == 1:
        return words
    return [f"{a}, {b.replace(' ', '')}" for a, b in zip(models, words, strict=True)]
