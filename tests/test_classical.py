"""Hanley and McNeil, smoothing, readers, crossing curves and planning."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from scipy.special import ndtr, ndtri

import rankroc
import rankroc.metrics
import reference
from rankroc import DegenerateDataWarning, SmoothAUC, compare, roc
from rankroc._analyses.binormal import correlation_of_aucs
from test_proc import each_set

# Hanley and McNeil, Radiology 1982; 143: 29-36.
CT = {"y_true": np.repeat([0, 1], 5), "y_score": np.tile(np.arange(1, 6), 2)}
CT_COUNTS = np.array([33, 6, 6, 11, 2, 3, 2, 2, 11, 33])


@pytest.fixture(params=["rows", "frequencies"])
def ratings(request):
    if request.param == "rows":
        return roc(*(column.repeat(CT_COUNTS) for column in CT.values()))
    return roc(**CT, sample_weight=CT_COUNTS, weight_type="frequency")


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("bamber", (0.0306113, 0.8331740, 0.9531682)),
        ("hanley-mcneil", (0.0319904, 0.8304710, 0.9558711)),
        ("exponential", (0.0324866, 0.8294985, 0.9568436)),
        ("binomial", (0.0307244, 0.8155873, 0.9418039)),
        ("binomial-unrounded", (0.0307244, 0.8194909, 0.9442137)),
    ],
)
def test_standard_errors_of_the_ct_ratings(ratings, method, expected):
    result = ratings.interval(method=method)
    assert (result.standard_error, result.low, result.high) == pytest.approx(expected, abs=6e-8)
    batch = rankroc.auc_interval(
        CT["y_true"],
        [CT["y_score"]] * 2,
        sample_weight=CT_COUNTS,
        weight_type="frequency",
        method=method,
    )
    assert batch.low == pytest.approx([result.low] * 2)


def test_classical_errors_refuse_clusters(two_markers):
    with pytest.raises(ValueError, match="pass method='logit'"):
        roc(*two_markers[:2], cluster=np.arange(80) // 2).interval(method="bamber")


def test_the_closed_form_gives_the_table_of_1983():
    assert [
        correlation_of_aucs(0.9, 0.5, 100),
        correlation_of_aucs(0.7, 0.9, 100),
    ] == pytest.approx([0.4100409, 0.8818219], abs=6e-8)


@pytest.mark.parametrize(
    ("kind", "measure"), [(None, stats.pearsonr), ("kendall", stats.kendalltau)]
)
def test_hanley_mcneil_from_scores_is_that_from_their_summary(two_markers, kind, measure):
    y, a, b = two_markers
    curves = roc(y, a), roc(y, -b, direction="lower")
    summary = {
        "standard_error": [c.interval(method="hanley-mcneil").standard_error for c in curves],
        "n_positives": 35,
        "n_negatives": 45,
    }
    rho = np.mean([measure(a[rows], b[rows]).statistic for rows in (y, ~y)])
    expected = rankroc.hanley_mcneil_test(curves[0].auc, curves[1].auc, correlation=rho, **summary)
    assert compare(*curves, method="hanley-mcneil", correlation=kind).pvalue == pytest.approx(
        expected.pvalue
    )
    unpaired = compare(*curves, method="hanley-mcneil", paired=False)
    assert unpaired.standard_error == pytest.approx(np.hypot(*summary["standard_error"]))
    assert compare(curves[0], roc(y, np.exp(a)), method="hanley-mcneil").pvalue == 1


def test_hanley_mcneil_from_class_sizes():
    result = rankroc.hanley_mcneil_test(0.8931711, 0.8931711, n_positives=51, n_negatives=58)
    assert result.standard_error == pytest.approx(0.0324866 * 2**0.5, abs=1e-7)
    with pytest.raises(ValueError, match="pass standard_error="):
        rankroc.hanley_mcneil_test(0.8, 0.7)


@each_set
def test_smoothing_matches_proc(data):
    for curve in roc(data["y"], data["a"]), roc(data["y"], -np.array(data["a"]), direction="lower"):
        for method, tolerance in ("binormal", 1e-11), ("density", 1e-4):
            smooth = curve.smooth(method)
            assert smooth.auc == pytest.approx(data[method], abs=tolerance)
            assert rankroc.metrics.auc(smooth.fpr, smooth.tpr) == pytest.approx(
                smooth.auc, abs=2e-3
            )
            batch = rankroc.auc_interval(
                data["y"], [data["a"]], statistic=SmoothAUC(method), n_resamples=20, rng=0
            )
            assert batch.estimate == pytest.approx([smooth.auc])


def test_maximum_likelihood_of_the_ct_ratings(ratings):
    """Stata's rocfit."""
    fit = ratings.smooth("binormal-ml")
    assert (fit.a, fit.b, fit.auc) == pytest.approx((1.656782, 0.713002, 0.911331), abs=1e-6)
    assert (fit.a_standard_error, fit.b_standard_error, fit.standard_error) == pytest.approx(
        (0.310456, 0.215882, 0.029506), abs=1e-6
    )
    assert fit.log_likelihood == pytest.approx(-123.64855, abs=5e-6)
    assert (round(fit.goodness_of_fit.statistic, 2), fit.goodness_of_fit.df) == (0.21, 2)
    assert fit.cutpoints == pytest.approx([0.169768, 0.463215, 0.766860, 1.797938], abs=1e-6)


def test_maximum_likelihood_of_van_dykes_readers(published):
    data = published("vandyke.csv").set_index(["reader", "treatment"]).sort_index()
    fit = roc(data.truth[1, 1].to_numpy(), data.rating[1, 1].to_numpy()).smooth("binormal-ml")
    assert (fit.auc, round(fit.a, 2), round(fit.b, 3)) == pytest.approx(
        (0.93316085, 1.70, 0.537), abs=2e-7
    )
    with pytest.raises(ValueError, match="no finite maximum"):
        roc(data.truth[4, 2].to_numpy(), data.rating[4, 2].to_numpy()).smooth("binormal-ml")


def test_runs_of_one_class_give_the_maximum_over_all_scores(rng):
    y = np.arange(24) % 2 == 1
    x = rng.normal(size=24) + y
    order = y[x.argsort()]

    def loss(p):
        cuts = p[2] + np.append(0, np.exp(p[3:]).cumsum())
        chances = [np.diff(ndtr(c), prepend=0, append=1) for c in (cuts, p[1] * cuts - p[0])]
        return -np.log(np.where(order, chances[1], chances[0]).clip(1e-300)).sum()

    expected = optimize.minimize(loss, [1, 1, -1.5, *[-2] * 22], method="BFGS").x[:2]
    fit = roc(y, x).smooth("binormal-ml")
    assert (fit.a, fit.b) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("n", "shift", "spread"), [(60, 1, 1), (200, 3, 3), (200, -1, 0.3), (20_000, 2, 2)]
)
def test_maximum_likelihood_converges_and_its_error_is_right(rng, n, shift, spread):
    y, truth = np.arange(n) % 2 == 1, ndtr(shift / np.hypot(1, spread))
    fits = [
        roc(y, np.where(y, shift + spread * z, z)).smooth("binormal-ml")
        for z in rng.normal(size=(max(10, 40_000 // n), n))
    ]
    assert np.median([abs(fit.auc - truth) / fit.standard_error for fit in fits]) == pytest.approx(
        0.67, abs=0.35 if n > 1000 else 0.15
    )


@pytest.mark.parametrize("method", ["binormal", "binormal-ml", "density"])
def test_each_replicate_is_smoothed_again(two_markers, rng, method):
    y, a, b = two_markers
    pools = np.flatnonzero(y), np.flatnonzero(~y)
    rows = np.hstack([rng.choice(pool, (2000, len(pool))) for pool in pools])
    expected = np.array([[roc(y[r], x[r]).smooth(method).auc for x in (a, b)] for r in rows])
    result = roc(y, a).interval(SmoothAUC(method), rng=rng)
    assert result.standard_error == pytest.approx(expected[:, 0].std(), rel=0.08)
    assert result.replicates.mean() == pytest.approx(expected[:, 0].mean(), abs=0.004)
    assert compare(
        roc(y, a), roc(y, b), statistic=SmoothAUC(method), rng=rng
    ).standard_error == pytest.approx(np.diff(expected).std(), rel=0.08)


def test_data_that_admit_no_fit():
    separated = roc([0, 0, 1, 1], [1, 2, 3, np.inf])
    for method, message in (
        ("binormal", "two points"),
        ("binormal-ml", "no finite maximum"),
        ("density", "finite"),
    ):
        with pytest.raises(ValueError, match=message):
            separated.smooth(method)
    with pytest.warns(DegenerateDataWarning, match="undefined for these data"):
        assert np.isnan(separated.interval(SmoothAUC("binormal-ml")).low)


def analyse(data, **options):
    return rankroc.multireader(
        data.truth,
        data.rating,
        reader=data.reader,
        treatment=data.treatment,
        case=data.case,
        **options,
    )


def reader_study(rng, cases=80, readers=5, treatments=2):
    grid = pd.MultiIndex.from_product(
        [range(treatments), range(readers), range(cases)], names=["treatment", "reader", "case"]
    )
    truth = np.arange(cases) % 2
    noise = (
        sum(
            rng.normal(size=shape)
            for shape in [
                (cases,),
                (treatments, 1, cases),
                (readers, cases),
                (treatments, readers, cases),
            ]
        )
        / 2
    )
    skill = (
        1.2 + 0.2 * rng.normal(size=(readers, 1)) + 0.2 * rng.normal(size=(treatments, readers, 1))
    )
    return grid.to_frame(index=False).assign(
        truth=np.resize(truth, len(grid)), rating=(noise + skill * truth).ravel()
    )


@pytest.mark.parametrize(
    ("covariance", "components", "test"),
    [
        (
            "jackknife",
            (0.0008022883, 0.0003466137, 0.0003440748, 0.0002390284),
            (4.456319, 15.25967, 0.05166569),
        ),
        (
            "delong",
            (0.0007921325, 0.0003420090, 0.0003395265, 0.0002358497),
            (4.484854, 15.06611, 0.05123303),
        ),
    ],
)
def test_van_dyke(published, covariance, components, test):
    """MRMCaov 0.3.0."""
    result = analyse(published("vandyke.csv").sample(frac=1, random_state=0), covariance=covariance)
    assert [
        result.variance_components[key] for key in ("var", "cov1", "cov2", "cov3")
    ] == pytest.approx(components, abs=6e-11)
    assert (result.statistic, result.df[1], result.pvalue) == pytest.approx(test, rel=4e-7)
    assert result.treatments.auc == pytest.approx([0.8970370, 0.9408374], abs=6e-8)


def test_van_dyke_differences_and_fixed_effects(published):
    data = published("vandyke.csv")
    row = analyse(data).differences
    assert np.ravel([row.difference, row.standard_error, row.low, row.high]) == pytest.approx(
        [-0.04380032, 0.02074862, -0.0879594986, 0.0003588544], abs=6e-9
    )
    readers, cases = analyse(data, readers="fixed"), analyse(data, cases="fixed")
    assert (readers.statistic, readers.pvalue, cases.pvalue) == pytest.approx(
        (5.475953, 0.01927984, 0.04195875), rel=4e-7
    )
    assert round(cases.statistic, 3) == 8.704


def test_the_jackknife_is_that_of_leaving_out_each_case(rng):
    data = reader_study(rng, 20, 3, 3).round({"rating": 0})
    y, x = np.arange(20) % 2, data.rating.to_numpy().reshape(9, 20)
    left_out = [
        [reference.auc_by_pairs(np.delete(y, k), np.delete(row, k)) for k in range(20)] for row in x
    ]
    covariance = 19 * np.cov(left_out, ddof=0)
    same_treatment, same_reader = (np.equal.outer(k, k) for k in np.divmod(np.arange(9), 3))
    expected = [
        covariance[(same_treatment == t) & (same_reader == r)].mean()
        for t, r in ((1, 1), (0, 1), (1, 0), (0, 0))
    ]
    assert [
        analyse(data).variance_components[key] for key in ("var", "cov1", "cov2", "cov3")
    ] == pytest.approx(expected)


def test_the_multireader_test_holds_its_level(rng):
    assert 0.03 < np.mean([analyse(reader_study(rng)).pvalue < 0.05 for _ in range(2000)]) < 0.065


def test_a_bad_reading_is_named(rng):
    data = reader_study(rng, 10)
    for bad, message in [
        (data.drop(73), "reader 2, treatment 1, case 3 is missing"),
        (data.drop(99), "reader 4, treatment 1, case 9 is missing"),
        (
            data.assign(rating=data.rating.mask(data.index == 73)),
            "reader 2, treatment 1, case 3 is missing",
        ),
        (
            pd.concat([data, data[73:74]], ignore_index=True),
            "reader 2, treatment 1, case 3 is repeated",
        ),
        (data.assign(truth=data.truth.mask(data.index == 73, 0)), "case 3 has two labels"),
    ]:
        with pytest.raises(ValueError, match=message):
            analyse(bad)


def sector_figures(result):
    signs = np.sign(result.sectors.difference)
    return (
        [result.area_a, result.area_b, result.difference],
        [int((signs == s).sum()) for s in (1, -1, 0)],
        result.n_crossings,
    )


def test_comp2roc_data(published):
    """The geometry functions of Comp2ROC 1.1.4."""
    a, b, y = published("comp2roc_zhang.csv").to_numpy().T
    areas, *counts = sector_figures(
        rankroc.crossings(roc(y, a), roc(y, b), paired=True, n_resamples=50)
    )
    assert (areas, counts) == (
        pytest.approx([0.9197104943, 0.9257568031, -0.0060463087], abs=6e-11),
        [[26, 39, 36], 1],
    )
    data = published("comp2roc_cas2015.csv")
    curves = [roc(rows.died, rows.crib) for _, rows in data.groupby("sex", sort=False)]
    areas, *counts = sector_figures(rankroc.crossings(*curves, n_resamples=50))
    assert (areas, counts) == (
        pytest.approx([0.8269800395, 0.8876595772, -0.0606795377], abs=6e-11),
        [[6, 94, 1], 2],
    )


def test_crossing_curves_lead_on_opposite_sides(rng):
    y = np.arange(2000) % 2
    a, b = (
        roc(y, rng.normal(size=2000) * (1 + 2 * y) + y),
        roc(y, rng.normal(size=2000) * (3 - 2 * y) + y),
    )
    result = rankroc.crossings(a, b, n_resamples=500, rng=0)
    assert [
        leader
        for leader, real in zip(result.regions.leader, result.regions.significant, strict=True)
        if real
    ] == ["a", "b"]
    assert result.pvalue == 1 / 501
    same = rankroc.crossings(a, a, n_resamples=50)
    assert (same.n_crossings, same.pvalue, abs(same.sectors.high).max()) == (0, 1, 0)


@pytest.mark.parametrize("paired", [True, False])
def test_equal_curves_rarely_have_a_significant_region(rng, paired):
    y, found = np.arange(200) % 2, []
    for noise in rng.normal(size=(500, 3, 200)):
        a, b = (roc(y, paired * noise[0] + x + y) for x in noise[1:])
        found.append(
            rankroc.crossings(
                a, b, paired=paired, n_resamples=200, rng=rng
            ).regions.significant.any()
        )
    assert 0.005 < np.mean(found) < 0.07


def test_obuchowskis_sample_size_matches_proc():
    assert rankroc.sample_size(
        0.73, power=0.9, method="obuchowski"
    ).unrounded_positives == pytest.approx(29.946782794164)


def simulate(rng, aucs, correlation, plan, runs=6000):
    y = np.arange(plan.n_positives + plan.n_negatives) < plan.n_positives
    first, second = rng.normal(size=(2, runs, len(y)))
    noise = first, correlation * first + np.sqrt(1 - correlation**2) * second
    return y, *(z + y * np.sqrt(2) * ndtri(auc) for z, auc in zip(noise, aucs, strict=False))


@pytest.mark.parametrize("ratio", [0.5, 1, 4])
@pytest.mark.parametrize("wanted", [0.8, 0.9])
def test_a_planned_size_has_the_promised_power(rng, ratio, wanted):
    options = {"power": wanted, "negatives_per_positive": ratio}
    found = []
    for auc, null in (0.62, 0.5), (0.72, 0.5), (0.85, 0.75), (0.7, 0.8), (0.9, 0.7):
        plan = rankroc.sample_size(auc, null=null, **options)
        found.append(rankroc.auc_test(*simulate(rng, [auc], 0, plan), null=null).pvalue)
    plan = rankroc.sample_size(0.85, 0.78, correlation=0.6, **options)
    found.append(rankroc.delong_test(*simulate(rng, [0.85, 0.78], 0.6, plan)).pvalue)
    y, a, b = simulate(rng, [0.7, 0.85], 0, rankroc.sample_size(0.7, 0.85, paired=False, **options))
    found.append(rankroc.delong_test(y, a, b, y_true_b=y).pvalue)
    assert np.mean(np.less(found, 0.05), axis=1) == pytest.approx([wanted] * 7, abs=0.03)


@pytest.mark.parametrize("ratio", [1, 10])
def test_a_large_pilot_plans_as_its_population(rng, ratio):
    y, a, b = simulate(
        rng, [0.85, 0.78], 0.6, rankroc.SampleSize(200_000, 100_000, 0, 0, 0, 0), runs=1
    )
    curves, options = [roc(y, x[0]) for x in (a, b)], {"negatives_per_positive": ratio}
    for pilot, numbers in [
        (rankroc.sample_size(curves[1], **options), rankroc.sample_size(0.78, **options)),
        (
            rankroc.sample_size(*curves, **options),
            rankroc.sample_size(0.85, 0.78, correlation=0.6, **options),
        ),
        (
            rankroc.sample_size(*curves, paired=False, **options),
            rankroc.sample_size(0.85, 0.78, paired=False, **options),
        ),
    ]:
        assert pilot.unrounded_positives == pytest.approx(numbers.unrounded_positives, rel=0.06)
    plan = rankroc.sample_size(*curves, **options)
    assert plan == rankroc.sample_size(*curves[::-1], **options)
    assert rankroc.power(
        *curves, n_positives=plan.unrounded_positives, n_negatives=plan.unrounded_negatives
    ) == pytest.approx(0.8, abs=1e-4)


@pytest.mark.parametrize(
    ("aucs", "options", "message"),
    [
        ((0.8, 0.7), {}, "correlation= .* or paired=False"),
        ((0.5,), {}, "no effect"),
        ((0.8,), {"alternative": "less"}, "no effect"),
        ((0.8,), {"correlation": 0.5}, "no effect on one curve"),
    ],
)
def test_plans_that_make_no_sense(aucs, options, message):
    with pytest.raises(ValueError, match=message):
        rankroc.sample_size(*aucs, **options)
