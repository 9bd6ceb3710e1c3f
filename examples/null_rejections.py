"""How often each test rejects a true null hypothesis, under each design. Prints a Markdown table.

Each curve has 100 subjects per class and a true AUC of 0.75. The level is 0.05.
"""

import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from scipy.special import ndtri

import rankroc
from rankroc import AtThreshold, Roc, compare

AUC = 0.75
SHIFT = np.sqrt(2) * ndtri(AUC)
MARGIN = 0.05
Y = np.arange(200) % 2 == 1
Rng = np.random.Generator


def noise(rng: Rng, rows: int) -> np.ndarray:
    """Three standard normal markers, correlated by one half."""
    return (rng.standard_normal(rows) + rng.standard_normal((3, rows))) / np.sqrt(2)


def curves(design: str, rng: Rng, last_auc: float = AUC) -> list[Roc]:
    """Three curves. The first two have the true AUC, and the last has `last_auc`."""
    shifts = np.array([[SHIFT], [SHIFT], [np.sqrt(2) * ndtri(last_auc)]])
    x, options = noise(rng, 200), {}
    if design == "unpaired":
        x = rng.standard_normal((3, 200))
        return [
            rankroc.roc(Y, s, ids=200 * k + np.arange(200)) for k, s in enumerate(x + shifts * Y)
        ]
    if design == "partly paired":
        x = noise(rng, 400)
        rows = [np.arange(200) + 100 * k for k in range(3)]
        return [rankroc.roc(Y, x[k, r] + shifts[k] * Y, ids=r) for k, r in enumerate(rows)]
    if design in ("pure clusters", "mixed clusters"):
        # 50 clusters of four rows, with half of the variance between them.
        keys = np.arange(200) % 50 if design == "pure clusters" else rng.permutation(200) // 4
        x, options = (x + noise(rng, 50)[:, keys]) / np.sqrt(2), {"cluster": keys}
    if design == "sampling":
        options = {"sample_weight": rng.uniform(1, 4, 200), "weight_type": "sampling"}
    x = x + shifts * Y
    if design in ("ratings", "frequency"):
        x = x.round().clip(-1, 3)
    if design == "frequency":
        table, times = np.unique(np.vstack([Y, x]), axis=1, return_counts=True)
        options = {"sample_weight": times, "weight_type": "frequency", "ids": np.arange(len(times))}
        return [rankroc.roc(table[0], scores, **options) for scores in table[1:]]
    return [rankroc.roc(Y, scores, **options) for scores in x]


def resampled(design: str, rng: Rng, **options: Any) -> float:
    a, b, _ = curves(design, rng)
    return compare(a, b, n_resamples=399, rng=rng, workers=1, **options).pvalue


def non_inferiority(design: str, rng: Rng) -> float:
    a, _, worse = curves(design, rng, AUC - MARGIN)
    return compare(worse, a, margin=MARGIN).noninferiority_pvalue


TESTS: dict[str, Callable[[str, Rng], float]] = {
    "One AUC": lambda design, rng: curves(design, rng)[0].test(AUC).pvalue,
    "DeLong": lambda design, rng: compare(*curves(design, rng)[:2]).pvalue,
    "Joint test of three": lambda design, rng: (
        rankroc.compare_all(curves(design, rng)).joint.pvalue
    ),
    "Non-inferiority": non_inferiority,
    "Bootstrap, AUC": partial(resampled, method="bootstrap"),
    "Venkatraman": partial(resampled, method="venkatraman"),
    "Partial AUC": partial(resampled, statistic=rankroc.PartialAUC(fpr=(0, 0.2))),
    "Average precision": partial(resampled, statistic=rankroc.AveragePrecision()),
    "Sensitivity at 0.8": partial(resampled, statistic=rankroc.SensitivityAt(0.8)),
    "Specificity at 0.8": partial(resampled, statistic=rankroc.SpecificityAt(0.8)),
    "Sensitivity at a threshold": partial(
        resampled, statistic=AtThreshold((0.5, 0.5), "sensitivity")
    ),
    "PPV at a threshold": partial(resampled, statistic=AtThreshold((0.5, 0.5), "ppv")),
}
DESIGNS = (
    "paired",
    "unpaired",
    "partly paired",
    "pure clusters",
    "mixed clusters",
    "sampling",
    "ratings",
    "frequency",
)
TIED = ("ratings", "frequency")


def applies(test: str, design: str) -> bool:
    if test == "Venkatraman":
        return design in ("paired", "unpaired", *TIED)
    # Rounding to ratings changes the true AUC, which these two tests need.
    return design not in TIED or test not in ("One AUC", "Non-inferiority")


def rejections(test: str, design: str, runs: int) -> float:
    rng = np.random.default_rng([list(TESTS).index(test), DESIGNS.index(design)])
    with warnings.catch_warnings(action="ignore", category=rankroc.DegenerateDataWarning):
        return float(np.mean([TESTS[test](design, rng) <= 0.05 for _ in range(runs)]))


def main(runs: int = 4000) -> None:
    with ProcessPoolExecutor() as pool:
        cells = {
            (t, d): pool.submit(rejections, t, d, runs)
            for t in TESTS
            for d in DESIGNS
            if applies(t, d)
        }
        print("| Test |", " | ".join(DESIGNS), "|")
        print("| --- " * (1 + len(DESIGNS)) + "|")
        for test in TESTS:
            row = (
                f"{100 * cells[test, d].result():.1f}" if (test, d) in cells else ""
                for d in DESIGNS
            )
            print(f"| {test} |", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
