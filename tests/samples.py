"""Scores that reach every path of the kernel."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst
from scipy.special import expit

DTYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]
INT64 = np.iinfo(np.int64)

KINDS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "piled": lambda rng, n: expit(25 * rng.normal(size=n)),
    "rounded": lambda rng, n: rng.normal(size=n).round(2),
    "many ties": lambda rng, n: rng.integers(n // 3 + 1, size=n) / 7,
    "two values": lambda rng, n: rng.integers(2, size=n) / 10,
    "constant": lambda rng, n: np.full(n, 0.3),
    "mostly zero": lambda rng, n: rng.normal(size=n) * (rng.random(n) < 0.3),
    "heavy tails": lambda rng, n: rng.standard_cauchy(n) ** 9,
    "infinite": lambda rng, n: rng.choice([1, np.inf, -np.inf], n) * rng.normal(size=n),
    "neighbours": lambda rng, n: np.append(1 + rng.integers(n, size=n - 1) * 2.0**-52, -1e300),
    "denormal": lambda rng, n: rng.integers(-n, n, size=n) * 5e-324,
    "nested": lambda rng, n: rng.integers(9, size=n) << rng.choice([0, 15, 30, 45, 59], n),
    "whole range": lambda rng, n: np.where(
        rng.random(n) < 0.5,
        rng.choice([INT64.min, INT64.max], n),
        rng.integers(INT64.min, INT64.max, n),
    ),
    "sorted": lambda rng, n: np.sort(rng.normal(size=n)),
    "reversed with ties": lambda rng, n: np.sort((rng.normal(size=n) * n).round().clip(0))[::-1],
    "nearly sorted": lambda rng, n: np.arange(n) + rng.normal(size=n),
    "sorted blocks": lambda rng, n: np.arange(n) - 1.5 * (np.arange(n) // 1024),
}


def labels(rng, n, share=0.4):
    """Random labels with at least two of each class."""
    return rng.permutation(n) < min(max(2, int(share * n)), n - 2)


@st.composite
def labelled_scores(draw, most=150):
    n = draw(st.integers(2, most))
    y = draw(npst.arrays(bool, n, fill=st.nothing()))
    y[:2] = False, True
    dtype = np.dtype(draw(st.sampled_from(DTYPES)))
    return y, draw(npst.arrays(dtype, n, elements=npst.from_dtype(dtype, allow_nan=False)))
