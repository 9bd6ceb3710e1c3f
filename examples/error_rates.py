"""Simulates the coverage of each interval and the size of each test. Prints two Markdown tables."""

import warnings
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

import rankroc

INTERVALS = ("logit", "score", "delong", "bootstrap")
SETTINGS = [(auc, m, n) for auc in (0.5, 0.8, 0.95) for m, n in ((20, 20), (25, 100), (100, 100))]


def binormal(noise: NDArray[np.float64], y: NDArray[np.bool_], auc: float) -> NDArray[np.float64]:
    """Shifts the positives' standard normal noise so that the true AUC is `auc`."""
    return noise + y * np.sqrt(2) * ndtri(auc)


def coverage(auc: float, m: int, n: int, method: str, runs: int) -> float:
    rng = np.random.default_rng(1)
    y = np.arange(m + n) < m
    scores = binormal(rng.standard_normal((runs, m + n)), y, auc)
    options = {"rng": rng} if method == "bootstrap" else {}
    with warnings.catch_warnings(action="ignore", category=rankroc.DegenerateDataWarning):
        result = rankroc.auc_interval(y, scores, method=method, **options)
    return float(np.mean((result.low <= auc) & (auc <= result.high)))


def sizes(per_class: int, runs: int) -> Iterator[tuple[str, float]]:
    """How often each test rejects a true null hypothesis at level 0.05."""
    rng = np.random.default_rng(2)
    y = np.arange(2 * per_class) < per_class
    first, second, third = rng.standard_normal((3, runs, 2 * per_class))
    a, same_subjects = binormal(first, y, 0.75), binormal(0.6 * first + 0.8 * second, y, 0.75)
    other_subjects = binormal(third, y, 0.75)

    def bootstrap(b: NDArray[np.float64], paired: bool) -> list[float]:
        curves = ([rankroc.roc(y, x) for x in pair] for pair in zip(a, b, strict=True))
        options = {"method": "bootstrap", "n_resamples": 500, "paired": paired, "rng": rng}
        return [rankroc.compare(*pair, **options).pvalue for pair in curves]

    pvalues = {
        "AUC = 0.5": rankroc.auc_test(y, first).pvalue,
        "AUC = 0.5, five ratings": rankroc.auc_test(y, first.round().clip(-2, 2)).pvalue,
        "AUC = 0.75": rankroc.auc_test(y, a, null=0.75).pvalue,
        "paired DeLong": rankroc.delong_test(y, a, same_subjects).pvalue,
        "unpaired DeLong": rankroc.delong_test(y, a, other_subjects, y_true_b=y).pvalue,
        "paired bootstrap": bootstrap(same_subjects, paired=True),
        "unpaired bootstrap": bootstrap(other_subjects, paired=False),
    }
    for name, values in pvalues.items():
        yield name, float(np.mean(np.less(values, 0.05)))


def main(runs: int = 20_000) -> None:
    print("| True AUC | Positives | Negatives |", " | ".join(INTERVALS), "|")
    print("| --- " * (3 + len(INTERVALS)) + "|")
    for setting in SETTINGS:
        cells = [f"{100 * coverage(*setting, method, runs):.1f}" for method in INTERVALS]
        print("|", " | ".join([*map(str, setting), *cells]), "|")
    print("\n| Test | 25 per class | 100 per class |\n| --- | --- | --- |")
    for (name, small), (_, large) in zip(sizes(25, runs), sizes(100, runs), strict=True):
        print(f"| {name} | {100 * small:.1f} | {100 * large:.1f} |")


if __name__ == "__main__":
    main()
