"""The AUC as a C function."""

import doctest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import rankroc
from rankroc import lowlevel


def through_pointers(y, x):
    return lowlevel.auc(y.ctypes.data, x.ctypes.data, len(y))


def test_threads_get_the_public_auc(rng, each_isa):
    samples = []
    for n in [2, 3, 60, 100, 1000, 8192, 8193, 60_000] * 6:
        y = rng.permutation(n) < max(1, n // 3)
        samples.append((y, (rng.normal(size=n) + y).round(rng.choice([0, 2, 12]))))
    expected = [rankroc.auc(*sample) for sample in samples]
    for _ in each_isa():
        with ThreadPoolExecutor(6) as pool:
            assert list(pool.map(through_pointers, *zip(*samples, strict=True))) == expected


@pytest.mark.parametrize("n", [4, 500, 30_000])
def test_bad_input_gives_nan(rng, n):
    y, x = np.arange(n) % 2 == 0, rng.normal(size=n)
    labels, scores = y.ctypes.data, x.ctypes.data
    for count in (-1, 0, 1, 2**32):
        assert np.isnan(lowlevel.auc(labels, scores, count))
    assert np.isnan([lowlevel.auc(None, scores, n), lowlevel.auc(labels, None, n)]).all()
    assert np.isnan([through_pointers(y | True, x), through_pointers(y & False, x)]).all()
    x[-1] = np.inf
    assert through_pointers(y * np.uint8(200), x) == rankroc.auc(y, x)
    x[-1] = np.nan
    assert np.isnan(through_pointers(y, x))


def test_inside_numba(rng):
    numba = pytest.importorskip("numba")

    @numba.njit(parallel=True)
    def aucs(y, scores):
        out = np.empty(len(scores))
        for k in numba.prange(len(scores)):
            out[k] = lowlevel.auc(y.ctypes.data, scores[k].ctypes.data, len(y))
        return out

    y, scores = np.arange(150) < 40, rng.normal(size=(500, 150))
    np.testing.assert_array_equal(aucs(y, scores), rankroc.auc(y, scores, axis=1))


def test_the_example():
    assert tuple(doctest.testmod(lowlevel)) == (0, 4)
