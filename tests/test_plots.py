"""What the plots draw, and results in a notebook."""

import numpy as np
import pytest
from matplotlib import pyplot
from scipy.special import expit

import rankroc
from rankroc import plot
from rankroc.plot import _thinning

approx = pytest.approx
NAME = r"_a $\frac$ <b>"


@pytest.fixture
def curves(two_markers):
    y, a, b = two_markers
    return rankroc.roc(y, a, name=NAME), rankroc.roc(y, b, name="b")


def legend(ax):
    return [
        " ".join(label.get_text().replace(r"\$", "$").split()) for label in ax.get_legend().texts
    ]


def series(ax):
    return [line for line in ax.lines if line.get_gid()]


def area(path):
    x, y = path.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


def pixels(ax):
    ax.figure.canvas.draw()
    return np.asarray(ax.figure.canvas.buffer_rgba()).astype(int)


def test_each_plot_draws_on_the_given_axes_and_names_are_no_formulas(two_markers, curves):
    y, a, _ = two_markers
    many = rankroc.compare_all(curves)
    for draw, result in (
        (plot.roc, [*curves, curves[0].smooth()]),
        (plot.precision_recall, curves),
        (plot.calibration, rankroc.calibration(y, {NAME: expit(a)})),
        (plot.forest, many),
        (plot.forest, {NAME: rankroc.compare(*curves)}),
        (plot.pairs, many),
        (plot.crossings, rankroc.crossings(*curves, rng=0)),
        (plot.risk_histograms, rankroc.studies.wu_lee(1, 5)),
    ):
        ax = pyplot.subplots()[1]
        assert draw(result, ax=ax) is ax
        assert pixels(ax).min() == 0
        with pytest.raises(TypeError, match="pass "):
            draw(a)


def test_a_curve_with_its_interval_band_and_thresholds(curves):
    curve, found, band = curves[0], curves[0].interval(), curves[0].band(rng=0)
    ax = curve.plot(band=band, thresholds=[0, 1])
    assert legend(ax) == [
        f"{NAME}: AUC {curve.auc:.3f} (95% CI {found.low:.3f} to {found.high:.3f})"
    ]
    assert series(ax)[0].get_xydata() == approx(np.c_[curve.fpr, curve.tpr])
    assert sorted(ax.lines[1].get_ydata()) == approx(sorted(band.low))
    assert ax.collections[1].get_offsets()[:, 1].tolist() == approx(
        curve.at(threshold=[0, 1]).sensitivity
    )


@pytest.mark.parametrize("part", [{"fpr": (0.13, 0.52)}, {"tpr": (0.7, 1)}])
def test_the_shaded_area_is_the_partial_auc(two_markers, part):
    y, x = two_markers[0], two_markers[1].round()
    ax = rankroc.roc(y, x).plot(partial=rankroc.PartialAUC(**part))
    assert area(ax.collections[0].get_paths()[0].vertices) == approx(
        rankroc.partial_auc(y, x, **part)
    )


def test_the_steps_enclose_the_average_precision(two_markers, curves):
    recall, precision = series(plot.precision_recall(curves[0]))[0].get_data()
    assert np.diff(recall) @ precision[1:] == approx(rankroc.average_precision(*two_markers[:2]))


def test_the_hatched_regions_have_their_areas(rng):
    y = np.arange(4000) % 2
    a, b = (rankroc.roc(y, rng.normal(size=4000) * (1 + k * y) + y) for k in (0, 2))
    found = rankroc.crossings(a, b, n_resamples=20)
    areas = [area(patch.get_xy()) for patch in found.plot().patches]
    assert areas == approx(abs(found.regions.difference), abs=0.003)


def test_forest_and_matrix_show_the_results(two_markers):
    y, a, b = two_markers
    many = rankroc.compare_all({"a": a, "b": b, "c": -a}, y_true=y)
    limits = np.array(plot.forest(many, differences=True).collections[0].get_segments())[..., 0]
    assert limits == approx(np.c_[many.pairs.low, many.pairs.high])
    ax = plot.pairs(many)
    assert (ax.collections[0].get_array() == 2).tolist() == (many.adjusted_pvalues < 0.05).tolist()
    assert ax.texts[1].get_text() == f"{many.pairs.difference[0]:+.3f}"


def test_thirty_curves_differ_without_colour(curves):
    ax = None
    for _ in range(30):
        ax = curves[1].plot(ax, interval=False)
    assert (
        len(
            {
                (
                    line._unscaled_dash_pattern[1] and tuple(line._unscaled_dash_pattern[1]),
                    line.get_marker(),
                )
                for line in series(ax)
            }
        )
        == 30
    )


@pytest.mark.parametrize("draw", [plot.roc, plot.precision_recall])
@pytest.mark.parametrize("weighted", [False, True])
def test_a_long_curve_has_few_points_and_looks_the_same(rng, monkeypatch, draw, weighted):
    y = rng.random(200_000) < 0.02
    x = rng.normal(size=len(y)) + y
    weights = rng.random(len(y)) if weighted else None
    curve = rankroc.roc(y, np.where(abs(x) < 0.3, 0, x), sample_weight=weights)
    thin = draw(curve)
    monkeypatch.setattr(_thinning, "FEW", len(y))
    whole = draw(curve)
    assert len(series(thin)[0].get_xdata()) < 20_000 < len(series(whole)[0].get_xdata())
    assert np.mean(abs(pixels(thin) - pixels(whole)).max(axis=2) > 100) < 5e-4


def test_results_are_escaped_tables_in_a_notebook(two_markers, curves):
    y, a, b = two_markers
    table = {NAME: a, "b": b}
    for result in (
        *(curves[0], curves[0].interval(), curves[0].best_interval(), curves[0].smooth()),
        *(rankroc.compare(*curves), rankroc.compare_all(curves), rankroc.crossings(*curves)),
        *(rankroc.auc_test(y, table), rankroc.rank_features(y, table)),
        *(rankroc.calibration(y, expit(a)), rankroc.studies.wu_lee(1, 5)),
    ):
        page = result._repr_html_()
        assert "<table>" in page
        assert "<b>" not in page
    assert "&lt;b&gt;" in rankroc.compare_all(curves)._repr_html_()


def test_labels_name_thresholds_that_give_the_marked_points(two_markers):
    curve = rankroc.roc(two_markers[0], 1 + 1e-5 * two_markers[1])
    (label,) = curve.plot(thresholds="best").texts
    assert curve.at(threshold=float(label.get_text())).sensitivity == label.xy[1]


def test_the_legend_hides_no_curve(two_markers):
    y, a, _ = two_markers
    ax = plot.roc([rankroc.roc(y, sign * a) for sign in (1, -1)])
    pixels(ax)
    box = ax.get_legend().get_window_extent()
    assert not any(box.count_contains(ax.transData.transform(s.get_xydata())) for s in series(ax))


def test_options_that_would_be_lost_are_refused(curves):
    with pytest.raises(ValueError, match="no effect on a smooth"):
        plot.roc(curves[0].smooth(), band=True)
    with pytest.raises(ValueError, match="belongs to one curve"):
        plot.roc(curves, thresholds=curves[0].best())


def test_long_names_stay_distinct_in_the_matrix(two_markers):
    scores = {
        f"{'long ' * 9}{k}{' name' * 9}": two_markers[1] + k * two_markers[2] for k in range(12)
    }
    labels = plot.pairs(rankroc.compare_all(scores, y_true=two_markers[0])).get_yticklabels()
    assert len({label.get_text().partition("[")[0] for label in labels}) == 12


def test_with_folds_the_legend_has_the_estimate_that_its_interval_is_of(rng):
    y, folds = np.arange(200) < 100, np.arange(200) % 5
    curve = rankroc.roc(y, rng.normal(size=200) + 2 * y + 10 * folds, folds=folds)
    mean = curve.interval()
    assert curve.auc < mean.low
    (label,) = curve.plot().get_legend().get_texts()
    assert label.get_text().startswith(f"Mean AUC over folds {mean.estimate:.3f} (")
    assert f"AUC of the pooled scores {curve.auc:.3f}" in str(curve)
    (label,) = curve.plot(partial=(0, 0.2)).get_legend().get_texts()
    assert label.get_text().endswith("pooled")
