"""Studies with several readers."""

import numpy as np
import pandas as pd
import pytest

import rankroc
import rankroc.metrics
import reference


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
