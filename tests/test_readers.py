"""Studies with several readers."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rankroc
import reference

PUBLISHED = {"method": "obuchowski-rockette"}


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


@pytest.mark.parametrize(
    ("factor", "components", "test", "low"),
    [
        (
            "reader",
            (8.079682e-4, 3.490676e-4, 0, 0),
            (8.704, 4, 0.04195875),
            (0.8280981, 0.8959894),
        ),
        (
            "treatment",
            (8.058382e-4, 0, 3.455973e-4, 0),
            (2.104491, 68.42325, 0.1514363),
            (0.8251827, 0.8941114),
        ),
    ],
)
def test_van_dyke_with_nested_cases(published, factor, components, test, low):
    """MRMCaov 0.3.0, with its keys case2 and case3."""
    data = published("vandyke.csv")
    result = analyse(data.assign(case=data.case + 1000 * data[factor]), **PUBLISHED)
    assert result.layout == f"cases nested in {factor}s"
    assert [
        result.variance_components[key] for key in ("var", "cov1", "cov2", "cov3")
    ] == pytest.approx(components, abs=6e-11)
    assert (result.statistic, result.df[1], result.pvalue) == pytest.approx(test, rel=4e-7)
    assert result.treatments.low == pytest.approx(low, abs=6e-8)


def test_van_dyke_with_one_treatment(published):
    """MRMCaov 0.3.0 gives each treatment's interval from its own readings."""
    data = published("vandyke.csv").query("treatment == 1")
    result = rankroc.multireader(
        data.truth,
        data.rating,
        reader=data.reader,
        case=data.case,
        covariance="delong",
        **PUBLISHED,
    )
    row = result.to_dict()
    assert [row[key][0] for key in ("auc", "standard_error", "df", "low", "high")] == pytest.approx(
        [0.8970370, 0.03307642, 12.59597, 0.8253461, 0.9687280], rel=4e-7
    )
    assert result.variance_components["ms_reader"] == pytest.approx(0.003082629)
    assert (result.df, len(result.differences)) == (None, 0)
    assert str(result).startswith("Mean AUC (Obuchowski-Rockette, delong; single treatment;")


def split_plot(data):
    return data[data.reader % 2 == data.case // 2 % 2]


def nested_readers(data):
    return data.assign(reader=data.reader + 10 * data.treatment)


def nested_cases(data):
    return data[data.case // 2 % 3 == data.treatment]


def with_gaps(data):
    return data.drop(data.index[[3, 50, 51, 130]])


LAYOUTS = [
    ("factorial", lambda data: data),
    ("split-plot", split_plot),
    ("readers nested in treatments", nested_readers),
    ("cases nested in treatments", nested_cases),
    ("cases nested in readers", lambda data: data[data.case // 2 % 4 == data.reader]),
    ("split-plot, cases nested in treatments", lambda data: split_plot(nested_cases(data))),
    (
        "readers nested in treatments, cases nested in treatments",
        lambda data: nested_readers(nested_cases(data)),
    ),
]


def slow_jackknife(data):
    """Each cell's AUC, and their covariance from leaving out every case of the study in turn."""
    cells = {key: cell.to_dict("series") for key, cell in data.groupby(["treatment", "reader"])}
    columns = [[cell[k].to_numpy() for k in ("truth", "rating", "case")] for cell in cells.values()]
    aucs, *left_out = (
        [reference.auc_by_pairs(y[case != k], x[case != k]) for y, x, case in columns]
        for k in [-1, *data.case.unique()]
    )
    covariance = (len(left_out) - 1) * np.cov(np.transpose(left_out), ddof=0)
    return *np.transpose(list(cells)), np.array(aucs), covariance


@pytest.mark.parametrize("n_missing", [0, 4])
@pytest.mark.parametrize(("layout", "arrange"), LAYOUTS)
def test_each_layout_follows_the_analysis_of_variance(rng, layout, arrange, n_missing):
    data = arrange(reader_study(rng, 72, 4, 3).round({"rating": 0}))
    data = (with_gaps(data) if n_missing else data).sample(frac=1, random_state=0)
    treatment, reader, aucs, covariance = slow_jackknife(data)
    same, others = treatment[:, None] == treatment, reader[:, None] != reader
    shared = max(covariance[same & others].mean() - covariance[~same & others].mean(), 0)
    table = aucs.reshape(3, 4)
    residuals, df = table - table.mean(axis=1, keepdims=True), 9
    if "readers nested" not in layout:
        residuals, df = residuals - residuals.mean(axis=0), 6
    mean_square = (residuals**2).sum() / df
    error = mean_square + 4 * shared
    ratio, df2 = 4 * table.mean(axis=1).var(ddof=1) / error, df * (error / mean_square) ** 2
    result = analyse(data, **PUBLISHED)
    assert (result.layout, result.n_missing) == (layout, n_missing)
    assert result.auc[result.auc == result.auc] == pytest.approx(aucs)
    assert (result.statistic, *result.df) == pytest.approx((ratio, 2, df2))
    assert result.pvalue == pytest.approx(stats.f.sf(ratio, 2, df2))
    assert result.differences.standard_error == pytest.approx([np.sqrt(error / 2)] * 3)


def test_nested_readers_of_unequal_numbers_get_welchs_test(rng):
    data = nested_readers(reader_study(rng, 40)).query("reader > 1")
    result = analyse(data, cases="fixed", **PUBLISHED)
    expected = stats.ttest_ind(*(row[row == row] for row in result.auc), equal_var=False)
    assert (result.df[1], result.pvalue) == pytest.approx((expected.df, expected.pvalue))


def test_the_default_takes_each_pair_alone_and_caps_its_degrees_of_freedom(rng):
    data = reader_study(rng, 40, 3, 3)
    result = analyse(data)
    pairs = [
        analyse(data[data.treatment.isin(own)], **PUBLISHED) for own in combinations(range(3), 2)
    ]
    errors = np.array([own.differences.standard_error[0] for own in pairs])
    assert result.differences.standard_error == pytest.approx(errors)
    assert result.differences.df == pytest.approx([min(own.df[1], 3) for own in pairs])
    assert result.statistic == pytest.approx(
        (result.differences.difference**2).sum() / (errors**2).sum()
    )
    # Box's degrees of freedom, from the covariance of two orthonormal contrasts.
    a, b, c = errors**2
    contrasts = np.array([[a / 2, (b - c) / 12**0.5], [(b - c) / 12**0.5, (2 * b + 2 * c - a) / 6]])
    assert result.df[0] == pytest.approx(contrasts.trace() ** 2 / (contrasts**2).sum())


@pytest.mark.parametrize("arrange", [lambda data: data, split_plot, with_gaps])
def test_an_algorithm_is_compared_with_each_reader(rng, arrange):
    """Chakraborty analyses each reader's difference from the algorithm as a single treatment."""
    data = reader_study(rng, 40, 5, 1)
    data = pd.concat([data[data.reader == 4], arrange(data[data.reader < 4])], ignore_index=True)
    _, _, aucs, covariance = slow_jackknife(data)
    contrasts = np.hstack([-np.eye(4), np.ones((4, 1))])
    gaps, shared = contrasts @ aucs, (contrasts @ covariance @ contrasts.T)[~np.eye(4, dtype=bool)]
    by_readers = gaps.var(ddof=1) / 4
    variance = by_readers + max(shared.mean(), 0)
    df = 3 * (variance / by_readers) ** 2
    unnamed = data.assign(treatment=data.treatment.mask(data.reader == 4))
    result = analyse(unnamed, algorithm=4, **PUBLISHED)
    row = result.differences
    assert (row.first, row.second, result.algorithm) == (["algorithm"], [0], 4)
    assert (row.difference[0], row.standard_error[0] ** 2, *result.df) == pytest.approx(
        (gaps.mean(), variance, 1, df)
    )
    assert result.pvalue == pytest.approx(stats.f.sf(gaps.mean() ** 2 / variance, 1, df))
    fixed = analyse(data, algorithm=4, cases="fixed")
    assert fixed.pvalue == pytest.approx(stats.ttest_1samp(gaps, 0).pvalue)
    assert fixed.treatments.low[0] == fixed.treatments.high[0] == pytest.approx(aucs[4])


def test_an_algorithm_keeps_its_own_interval_beside_several_treatments(rng):
    data = reader_study(rng, 40, 4).query("reader > 0 or treatment == 1")
    own = data[data.reader == 0]
    expected = rankroc.auc_interval(own.truth, own.rating)
    result = analyse(data, algorithm=0, covariance="delong")
    assert result.treatments.treatment == ["algorithm", 0, 1]
    assert (result.treatments.low[0], result.treatments.high[0]) == pytest.approx(
        (expected.low, expected.high)
    )
    assert "factorial" in str(result)
    assert "3 random readers and the algorithm 0" in str(result)


@pytest.mark.parametrize("method", [None, "obuchowski-rockette"])
def test_a_margin_at_a_limit_has_the_p_value_of_that_limit(rng, method):
    data, options = reader_study(rng, 60, 5, 1), {"algorithm": 0, "method": method}
    low = analyse(data, confidence_level=0.9999, **options).differences.low[0]
    row = analyse(data, margin=-low, **options).differences
    assert row.noninferiority_pvalue[0] == pytest.approx(0.00005)


@pytest.mark.parametrize(
    ("arrange", "error"), [(split_plot, 1e-9), (nested_cases, 1e-9), (with_gaps, 1e-4)]
)
def test_clusters_of_one_case_change_no_variance(rng, arrange, error):
    """Between cells of unequal sizes, the small-sample factors differ in their second order."""
    data = arrange(reader_study(rng, 48, 4, 3))
    plain, clustered = analyse(data, covariance="delong"), analyse(data, cluster=-data.case)
    assert clustered.variance_components == pytest.approx(plain.variance_components, rel=error)


def test_missing_readings_in_a_survey_are_outside_a_subpopulation(rng):
    data = with_gaps(reader_study(rng, 48, 2))
    case = np.arange(48)
    weights, cluster, strata = 1.0 + case % 5, case // 3, case // 12
    values = np.zeros((4, 48))
    for row, (_, cell) in zip(values, data.groupby(["treatment", "reader"]), strict=True):
        y, x = cell.truth.to_numpy() == 1, cell.rating.to_numpy()
        row[cell.case] = reference.linearised(y, x, weights[cell.case])
    contrast = np.array([1, 1, -1, -1]) / 2
    covariance = reference.survey_covariance(values, cluster, strata)
    design = {"sample_weight": weights, "cluster": cluster, "strata": strata}
    design = {name: keys[data.case] for name, keys in design.items()}
    components = analyse(data, weight_type="sampling", **design).variance_components
    var, cov1, cov2, cov3 = (components[key] for key in ("var", "cov1", "cov2", "cov3"))
    assert var == pytest.approx(covariance.diagonal().mean())
    assert var - cov1 + cov2 - cov3 == pytest.approx(contrast @ covariance @ contrast)


def test_an_omitted_row_is_a_missing_reading(rng):
    data = reader_study(rng, 20)
    result = analyse(data.assign(rating=data.rating.mask(data.index == 73)), nan_policy="omit")
    assert result.differences == analyse(data.drop(73)).differences
    assert "factorial, 1 reading missing, 1 row omitted" in str(result)


def test_no_variance_is_named_and_the_default_still_has_limits(rng):
    data = reader_study(rng, 20)
    perfect = data.assign(rating=data.truth)
    with pytest.warns(
        rankroc.DegenerateDataWarning, match=r"readers' AUCs .* treatment 0 \(and 2 more"
    ):
        assert np.isnan(analyse(perfect, **PUBLISHED).differences.low[0])
    result = analyse(perfect)
    assert result.differences.low[0] < 0 < result.differences.high[0]
    assert 0.5 < result.treatments.low[0] < result.pvalue == 1


def test_readers_with_cases_of_their_own_share_no_rounding_error(rng):
    data = reader_study(rng, 200, 7)
    components = analyse(data.assign(case=data.case + 200 * data.reader)).variance_components
    assert components["cov2"] == components["cov3"] == 0


@pytest.mark.parametrize(
    "rekey",
    [
        lambda keys: keys - 3,
        lambda keys: keys * 7,
        lambda keys: (keys - 2) * 2**56,
        lambda keys: keys.astype(np.uint64) + np.uint64(2**63),
        lambda keys: keys / 2,
        lambda keys: keys.map("k{:02}".format),
    ],
)
def test_any_keys_in_any_order_give_the_same_analysis(rng, rekey):
    data = reader_study(rng, 30)
    keyed = data.assign(**{name: rekey(data[name]) for name in ("reader", "treatment", "case")})
    result, expected = analyse(keyed.sample(frac=1, random_state=0)), analyse(data)
    assert result.reader_names == sorted(set(keyed.reader))
    assert result.treatments.treatment == sorted(set(keyed.treatment))
    np.testing.assert_allclose(result.auc, expected.auc)
    assert result.pvalue == pytest.approx(expected.pvalue)


def test_the_level_holds_where_one_treatment_has_few_of_the_cases(rng):
    treatment, reader, case = np.indices((2, 5, 140)).reshape(3, -1)
    kept = (case < 20) | (treatment == 1)
    keys = {"treatment": treatment[kept], "reader": reader[kept], "case": case[kept]}
    truth, rejections = keys["case"] % 2, 0
    for _ in range(400):
        of_case = rng.normal(size=140) + rng.normal(size=(2, 140))
        rating = (
            4.5 * truth + of_case[keys["treatment"], keys["case"]] + rng.normal(size=len(truth))
        )
        rejections += rankroc.multireader(truth, rating, **keys).pvalue < 0.05
    assert rejections / 400 < 0.07


def test_a_forgotten_treatment_is_named(rng):
    data = reader_study(rng, 10)
    with pytest.raises(ValueError, match="is repeated; pass each once, or say in treatment"):
        rankroc.multireader(data.truth, data.rating, reader=data.reader, case=data.case)


def test_bad_input_is_named(rng):
    data = reader_study(rng, 10)
    cell = (data.reader == 2) & (data.treatment == 1)
    for bad, options, message in [
        (
            data.assign(rating=data.rating.mask(data.index == 73)),
            {},
            "reader 2, treatment 1, case 3 is missing its rating.*nan_policy='omit'",
        ),
        (data.assign(rating=np.nan), {"nan_policy": "omit"}, "every reading lacks"),
        (
            pd.concat([data, data[73:74]], ignore_index=True),
            {},
            "reader 2, treatment 1, case 3 is repeated",
        ),
        (data.assign(case=data.case.mask(data.index == 73, 5)), {}, "case 5 is repeated"),
        (data.assign(truth=data.truth.mask(data.index == 73, 0)), {}, "case 3 has two labels"),
        (data[~cell | (data.truth == 0)], {}, "reader 2, treatment 1 has no positive case"),
        (data[~cell | (data.case < 3)], {}, "reader 2, treatment 1, a class has one case"),
        (data.assign(truth=0), {}, "y_true"),
        (data[~cell], {}, "reader 2 has no reading under treatment 1"),
        (data[data.reader == 0], {}, "treatment 0 has one reader"),
        (data[data.treatment == 0], {"margin": 0.1}, "nothing is compared"),
        (data, {"algorithm": "AI"}, "the readers are 0, 1, 2, 3, 4"),
        (
            data.assign(rating=data.rating.mask(data.reader == 4)),
            {"algorithm": 4, "nan_policy": "omit"},
            "the readers left by nan_policy='omit' are 0, 1, 2, 3;",
        ),
        (data, {"algorithm": 0}, "algorithm 0, case 0 is repeated.*under any one treatment"),
        (data[data.reader == 0], {"algorithm": 0}, "the only reader"),
    ]:
        with pytest.raises(ValueError, match=message):
            analyse(bad, **options)
