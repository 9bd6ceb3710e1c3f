"""Subnormal scores and weights on a thread that is set to flush them to zero."""

import ctypes
import platform
from contextlib import contextmanager

import numpy as np
import pytest
from scipy import sparse

import rankroc
import rankroc.metrics
import reference
from rankroc import _core
from samples import labels

# The 32-bit word of glibc's fenv_t that holds MXCSR or FPCR, and its bits that flush.
FLUSH_BITS = {"x86_64": (7, 0x8040), "aarch64": (0, 1 << 24)}
TINY = np.array([1], np.uint32).view(np.float32)

pytestmark = pytest.mark.skipif(
    platform.libc_ver()[0] != "glibc" or platform.machine() not in FLUSH_BITS,
    reason="sets the control register through glibc",
)


def is_flushing():
    return bool(TINY.astype(float)[0] == 0)


@contextmanager
def flushing():
    """What torch.set_flush_denormal(True) does."""
    libm, (word, bits) = ctypes.CDLL("libm.so.6"), FLUSH_BITS[platform.machine()]
    original = (ctypes.c_uint32 * 8)()
    libm.fegetenv(original)
    changed = (ctypes.c_uint32 * 8)(*original)
    changed[word] |= bits
    libm.fesetenv(changed)
    try:
        assert is_flushing()
        yield
        assert is_flushing()
    finally:
        libm.fesetenv(original)


def subnormals(steps, dtype):
    """Multiples of the smallest positive number."""
    return steps.astype(dtype) * np.finfo(dtype).smallest_subnormal


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("n", [12, 90, 3000, 200_000])
def test_scores_keep_their_order_and_ties(each_isa, rng, dtype, n):
    y, steps = labels(rng, n), rng.integers(-500, 500, (2, n))
    a, b = subnormals(steps, dtype)
    expected = reference.auc_by_search(y, steps[0]), rankroc.delong_test(y, *steps)
    for _ in each_isa():
        with flushing():
            assert (rankroc.auc(y, a), rankroc.delong_test(y, a, b)) == expected
            assert rankroc.auc(y, a, workers=3) == rankroc.roc(y, a).auc == expected[0]


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("n", [20, 400])
def test_batches_and_features(each_isa, rng, dtype, n):
    y, steps = labels(rng, n), rng.integers(-3, 4, (n, 2000))
    x = subnormals(steps, dtype)
    matrices = [x, sparse.csr_array(x), sparse.coo_array(x), sparse.lil_array(x[:, :5])]
    expected = [reference.auc_by_search(y, column) for column in steps.T]
    for _ in each_isa():
        with flushing():
            assert rankroc.auc(y, x, axis=0, workers=3).tolist() == expected
            for matrix in matrices:
                aucs = rankroc.rank_features(y, matrix, workers=3).auc
                assert aucs.tolist() == expected[: matrix.shape[1]]


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_weights_and_risks_give_the_same_bits(rng, dtype):
    y, x = labels(rng, 300), rng.normal(size=300)
    counts = rng.integers(1, 9, 300)
    tiny = subnormals(counts, dtype)
    risks = np.where(x > 0, tiny, rng.random(300).astype(dtype))

    def results():
        return rankroc.auc(y, x, sample_weight=tiny), rankroc.calibration(y, risks)

    with flushing():
        flushed = results()
    assert flushed == results()
    assert flushed[0] == pytest.approx(rankroc.auc(y, x, sample_weight=counts))
    assert flushed[1].n_certain == 0


def test_the_setting_returns_after_an_error():
    with flushing():
        with pytest.raises(ValueError, match="missing"):
            rankroc.auc(np.array([0, 1]), np.array([0, np.nan]))
        with _core.KeepSubnormals():
            assert not is_flushing()


def test_thresholds_and_mixed_rows(rng):
    y, steps = labels(rng, 40), rng.integers(-9, 9, 40)
    x = subnormals(steps, "f4")
    wide, threshold = x.astype(float), float(x[0])

    def results():
        curve = rankroc.roc(y, x)
        return (
            curve.thresholds.tobytes(),
            rankroc.metrics.roc_curve(y, x)[2].tobytes(),
            curve.at(threshold=threshold),
            repr(curve.best()),
            rankroc.auc_interval(y, x, statistic=rankroc.AtThreshold(threshold, "accuracy")),
            rankroc.auc(y, [x, wide]).tolist(),
            rankroc.compare_all({"a": x, "b": x}, y_true=y, direction={"b": "lower"}).auc.tolist(),
        )

    with flushing():
        flushed = results()
    assert flushed == results()
