"""Tests and intervals, run on seeded samples of the planned size."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rankroc._analyses.compare.two_markers import auc_difference
from rankroc._analyses.marker.test import auc_test
from rankroc._design.rows import rows_in_use
from rankroc._inputs.samples import Sample
from rankroc._scalars import NAN
from rankroc._types import Alternative, Array
from rankroc.studies import Model, Pilot, simulate

MOST_ROWS = 5000
# Beyond this multiple of the smaller class, more of the larger one changes next to nothing.
MOST_RATIO = 50
STUDIES, FEWEST_STUDIES, VALUES = 20_000, 4000, 10_000_000


class Population(NamedTuple):
    """Where studies come from: one model for each set of subjects. `method` names the test."""

    models: list[Model]
    method: str
    null: float = 0.5

    def power(self, m: int, n: int, alpha: float, alternative: Alternative) -> float | None:
        """Return the share of studies that reject, or None if they are too large to run."""
        m, n = min(m, MOST_RATIO * n), min(n, MOST_RATIO * m)
        if m + n > MOST_ROWS:
            return None
        result = simulate(
            self.models[0] if len(self.models) == 1 else self._two_samples,
            partial(self._test, alternative),
            n_positives=m,
            n_negatives=n,
            n_studies=_studies(m, n),
            true_value=NAN,
            alpha=alpha,
            rng=0,
            progress=False,
        )
        return float(result.rejection[0])

    def _two_samples(self, m: int, n: int, studies: int, rng: Any) -> tuple[Array, Array, Array]:
        (y, first), (_, second) = (model.sample(m, n, studies, rng=rng) for model in self.models)
        return y, first, second

    def _test(self, alternative: Alternative, y: Array, *scores: Array) -> dict[str, Any]:
        options: dict[str, Any] = {"method": self.method, "alternative": alternative}
        if len(scores) == 1:
            return {"pvalue": auc_test(y, *scores, null=self.null, **options).pvalue}
        own_labels = y if len(self.models) == 2 else None
        return {"pvalue": auc_difference(y, *scores, y_true_b=own_labels, **options).pvalue}


def _studies(m: int, n: int) -> int:
    return min(STUDIES, max(FEWEST_STUDIES, VALUES // (m + n)))


def simulated_widths(
    model: Model, interval: Callable[[Array, Array], Any], m: int, n: int
) -> Array:
    """Return the widths of an interval in many studies, in rising order."""
    blocks = []

    def record(y: Array, scores: Array) -> Any:
        result = interval(y, scores)
        blocks.append(result.high - result.low)
        return result

    sizes: dict[str, Any] = {"n_positives": m, "n_negatives": n, "n_studies": _studies(m, n)}
    simulate(model, record, **sizes, true_value=NAN, rng=0, progress=False)
    return np.sort(np.concatenate(blocks))


def pilot_model(sample: Sample) -> Pilot:
    """Return the model that draws the subjects of pilot curves, whose scores are tie groups."""
    used = rows_in_use(sample)
    scores = [
        np.asarray(groups)[used] * (1.0 if higher else -1.0)
        for groups, higher in zip(sample.scores, sample.higher, strict=True)
    ]
    weights = None if sample.weights is None else sample.weights[used]
    labels = sample.labels[used] == 1
    return Pilot(labels, dict(enumerate(scores)), sample_weight=weights)
