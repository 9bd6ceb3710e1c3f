"""Plots at the width of a journal's column and at their own size, measured as rendered."""

from itertools import combinations

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.text import Text
from scipy.special import expit

import rankroc
from rankroc import plot
from rankroc.studies import Binormal, simulate, wu_lee

COLUMN = 3.4
Y = np.arange(300) < 120
SHIFTS = (1.9, 1.1, 0.5, 2.6, 1.5, 0.8, 0.2, -1.0)
SCORES = np.random.default_rng(0).normal(size=(8, 300)) + np.outer(SHIFTS, Y)
LONG = "{} measured at admission to intensive care, log scale"


def curves(count, pattern="marker {}"):
    return [rankroc.roc(Y, SCORES[k], name=pattern.format(k)) for k in range(count)]


def coverage():
    models = [Binormal(0.7), Binormal(0.9, sd_ratio=2)]
    return simulate(models, rankroc.auc_interval, n_positives=[10, 40], n_studies=50, rng=0)


def in_turn(ax):
    for curve in curves(4):
        ax = curve.plot(ax, thresholds="best")
    return ax


def risks(count):
    return {f"model {k}": expit(SCORES[k] - 1) for k in range(count)}


PLOTS = {
    "one curve": lambda ax: curves(1)[0].plot(ax, band=True, thresholds=[0, 1], partial=(0, 0.2)),
    "bands": lambda ax: plot.roc(curves(3), ax=ax, band=True, thresholds="best"),
    "eight curves": lambda ax: plot.roc(curves(8, LONG), ax=ax),
    "capitals": lambda ax: plot.roc(curves(2, "WMW" * 20 + "{}"), ax=ax),
    "in turn": in_turn,
    "precision": lambda ax: plot.precision_recall(curves(3), ax=ax),
    "crossings": lambda ax: rankroc.crossings(*curves(2, LONG), n_resamples=20, rng=0).plot(ax),
    "forest": lambda ax: plot.forest(rankroc.compare_all(curves(8, LONG)), ax=ax),
    "differences": lambda ax: plot.forest(rankroc.compare_all(curves(5)), ax=ax, differences=True),
    "three pairs": lambda ax: plot.pairs(rankroc.compare_all(curves(3)), ax=ax),
    "all pairs": lambda ax: plot.pairs(rankroc.compare_all(curves(8, LONG)), ax=ax),
    "performance": lambda ax: plot.performance(coverage(), ax=ax),
    "histograms": lambda ax: plot.risk_histograms(wu_lee(1, 5), ax=ax),
    "decisions": lambda ax: rankroc.decision_curve(Y, risks(8)).plot(ax=ax),
    "calibration": lambda ax: plot.calibration(rankroc.calibration(Y, risks(3)), ax=ax),
}


def drawn_text(figure, monkeypatch):
    """Render a figure, and return each text that was drawn with its box."""
    drawn, draw = {}, Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            drawn[text] = Text.get_window_extent(text, renderer)

    with monkeypatch.context() as patch:
        patch.setattr(Text, "draw", record)
        figure.canvas.draw()
    return drawn


def ink_under_legend(ax):
    """Count the pixels that are not white where the legend was."""
    figure, legend = ax.figure, ax.get_legend()
    left, bottom, right, top = legend.get_window_extent().extents.round().astype(int)
    figure.set_layout_engine("none")
    legend.set_visible(False)
    figure.canvas.draw()
    image = np.asarray(figure.canvas.buffer_rgba())[::-1]
    return (image[bottom:top, left:right, :3] < 250).any(axis=2).sum()


def assert_readable(axes, monkeypatch):
    figure = axes[0].figure
    drawn, page = drawn_text(figure, monkeypatch), figure.bbox.padded(1)
    assert min(text.get_fontsize() for text in drawn) >= 6
    assert [t for t, box in drawn.items() if page.count_contains(box.corners()) < 4] == []
    assert [
        (a, b) for a, b in combinations(drawn, 2) if drawn[a].padded(-1).overlaps(drawn[b])
    ] == []
    for ax in axes:
        assert ax.bbox.width > figure.dpi
        assert ax.get_legend() is None or ink_under_legend(ax) == 0


@pytest.mark.parametrize("layout", ["own figure", "none", "constrained"])
@pytest.mark.parametrize("name", PLOTS)
def test_no_text_is_covered_or_cut_and_the_legend_covers_nothing(name, layout, monkeypatch):
    given = layout != "own figure"
    ax = PLOTS[name](pyplot.subplots(figsize=(COLUMN, COLUMN), layout=layout)[1] if given else None)
    assert not given or ax.figure.get_figwidth() == COLUMN
    assert_readable([ax], monkeypatch)


@pytest.mark.parametrize("layout", ["none", "constrained", "tight"])
def test_panels_keep_to_their_own_part_of_the_figure(layout, monkeypatch):
    figure, axes = pyplot.subplots(2, 2, figsize=(2 * COLUMN, 2 * COLUMN), layout=layout)
    for ax, name in zip(axes.flat, ("bands", "differences", "three pairs", "in turn"), strict=True):
        PLOTS[name](ax)
    assert figure.get_size_inches().tolist() == [2 * COLUMN] * 2
    assert_readable(axes.ravel(), monkeypatch)


@pytest.mark.parametrize("dpi", [72, 300])
@pytest.mark.parametrize("name", ["eight curves", "forest", "performance"])
def test_a_plot_fits_when_saved_at_another_resolution(name, dpi, monkeypatch):
    ax = PLOTS[name](pyplot.subplots(figsize=(COLUMN, COLUMN))[1])
    ax.figure.set_dpi(dpi)
    assert_readable([ax], monkeypatch)


@pytest.mark.parametrize("panels", [1, 2])
def test_a_title_and_a_tight_layout_may_follow(panels, monkeypatch):
    figure, (axes,) = pyplot.subplots(1, panels, figsize=(panels * COLUMN, COLUMN), squeeze=False)
    for ax in axes:
        PLOTS["bands"](ax).set_title("A title")
    figure.tight_layout()
    assert_readable(axes, monkeypatch)


def test_the_measure_sees_a_legend_on_a_curve():
    ax = plot.roc(curves(3))
    ax.legend(loc="upper left")
    assert ink_under_legend(ax) > 100


def test_a_point_label_covers_no_curve(monkeypatch):
    ax = plot.roc(curves(8), ax=pyplot.subplots(figsize=(COLUMN, COLUMN))[1], thresholds="best")
    drawn = drawn_text(ax.figure, monkeypatch)
    paths = [ax.transData.transform_path(line.get_path()) for line in ax.lines if line.get_gid()]
    assert len(ax.texts) == len(paths) == 8
    assert not any(p.intersects_bbox(drawn[text], filled=False) for p in paths for text in ax.texts)
