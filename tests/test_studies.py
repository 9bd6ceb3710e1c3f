"""The Wu and Lee study, against the tables of Sahrmann's public replication."""

import tracemalloc

import numpy as np
import pytest

from rankroc.studies import wu_lee

# github.com/jsahrma/altern-perform-meas-predict-model, commit 10b0bfb.
REPLICATION = {
    1: [[824, 644, 488, 309], [841, 684, 523, 347], [836, 671, 512, 335]],
    2: [[848, 696, 533, 367], [870, 744, 579, 421], [861, 718, 554, 392]],
    3: [[847, 689, 527, 360], [854, 717, 557, 391], [849, 704, 544, 376]],
}


@pytest.mark.parametrize("scheme", REPLICATION)
def test_the_first_three_rows_reproduce_the_replication(scheme):
    found = wu_lee(scheme, rng=1)
    np.testing.assert_allclose(1000 * found.means[:3], REPLICATION[scheme], rtol=0, atol=2)
    gains = found.relative_improvements
    assert (gains[3, 2:] > 1.2 * gains[1, 2:]).all()
    assert found.risk_counts.sum(axis=(1, 2)).tolist() == [500 * 10_000] * 4


def test_monte_carlo_errors_match_the_spread_between_runs():
    runs = [wu_lee(1, 20, rng=seed) for seed in range(150)]
    for values, errors in (
        ("means", "standard_errors"),
        ("improvements", "improvement_errors"),
        ("relative_improvements", "relative_improvement_errors"),
    ):
        spread = np.std([getattr(run, values) for run in runs], axis=0)
        stated = np.mean([getattr(run, errors) for run in runs], axis=0)
        np.testing.assert_allclose(stated, spread, rtol=0.2)


def test_memory_does_not_grow_with_the_replicates():
    peaks = []
    for count in (200, 2000):
        tracemalloc.start()
        wu_lee(3, count)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_it_is_seeded_and_prints_its_tables(capsys):
    found = wu_lee(2, 150, 5, workers=1, progress=True)
    assert "100%" in capsys.readouterr().err
    assert str(found) == str(wu_lee(2, 150, 5, workers=3))
    assert f"{found.improvements[3, 2]:+.4f} ({found.improvement_errors[3, 2]:.4f})" in str(found)


@pytest.mark.parametrize("arguments", [(4,), (1, 1), (1, 10**8 + 1)])
def test_bad_options(arguments):
    with pytest.raises(ValueError, match=r"pass (1, 2 or 3|from 2)"):
        wu_lee(*arguments)
