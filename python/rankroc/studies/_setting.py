"""One model at one size, cut into blocks of studies that any thread or process can run."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from rankroc._inference.bootstrap import streams_from
from rankroc._nesting import NESTING, Nesting
from rankroc._scalars import NAN
from rankroc._types import Array, Seed
from rankroc.studies._analysis import Analysis
from rankroc.studies._model import Drawn, Model, checked_sizes
from rankroc.studies._tally import Tally, TallyOptions, tally_of

# A block's scores of one marker fit the last-level cache, and outweigh its cost in Python.
BLOCK_SCORES = 1 << 19
BLOCK_STUDIES = 1 << 14
BLOCK_STUDIES_SINGLY = 256
LANES = 16  # The kernel takes so many short vectors at a time.


@dataclass
class Setting:
    """A cell of the grid."""

    name: str
    model: Any  # A `Model`, or the user's generator.
    n_positives: int
    n_negatives: int
    key: int
    true_values: dict[int, float] = field(default_factory=dict)  # By row, once known.

    def block_size(self, analyses: Sequence[Analysis]) -> int:
        """Return the studies in a block. Results depend on it, so it must not vary with threads."""
        most = BLOCK_STUDIES if all(a.vectorized for a in analyses) else BLOCK_STUDIES_SINGLY
        size = max(1, min(most, BLOCK_SCORES // (self.n_positives + self.n_negatives)))
        return size // LANES * LANES or size

    def blocks(self, studies: range, analyses: Sequence[Analysis]) -> Iterator[range]:
        """Cut studies into blocks. None is square, which would leave its axes in doubt."""
        size = self.block_size(analyses)
        for start in range(0, len(studies), size):
            block = studies[start : start + size]
            square = len(block) == self.n_positives + self.n_negatives
            yield from (block[:1], block[1:]) if square else (block,)

    def run(
        self, block: range, analyses: Sequence[Analysis], options: TallyOptions, threads: int
    ) -> list[Tally]:
        """Generate a block, and tally each analysis of it."""
        stage, before = "the generator", NESTING.get()
        prevalence = self.n_positives / (self.n_positives + self.n_negatives)
        try:
            drawn = self._draw(block, threads)
            tallies: list[Tally] = []
            for analysis in analyses:
                stage = f"the analysis {analysis.name!r}"
                rng = np.random.default_rng([self.key, block.start, 1])
                NESTING.set(Nesting(threads, rng))
                for answers in analysis.answers(drawn, rng, len(block)):
                    name, row = analysis.row_name(answers), len(tallies)
                    if math.isnan(truth := self.true_values.get(row, NAN)):
                        stage = f"the true value for {name!r}"
                        truth = analysis.true_value(self.model, prevalence, answers)
                        self.true_values[row] = truth
                    level = getattr(answers.result, "confidence_level", NAN)
                    tallies.append(tally_of(name, answers.columns, truth, level, options))
        except Exception as error:
            cause = "\n".join([str(error), *getattr(error, "__notes__", ())])
            kind = MemoryError if isinstance(error, MemoryError) else RuntimeError
            raise kind(
                f"{stage} failed for {self.name} with {self.n_positives:,} positives and "
                f"{self.n_negatives:,} negatives, in studies {block[0]:,} to {block[-1]:,}: "
                f"{type(error).__name__}: {cause}"
            ) from error
        finally:
            NESTING.set(before)
        return tallies

    def _draw(self, block: range, threads: int) -> Drawn:
        sizes = self.n_positives, self.n_negatives
        if isinstance(self.model, Model):
            y, scores, design = self.model._draw(*sizes, block, self.key, threads)
        else:
            rng = np.random.default_rng([self.key, block.start, 0])
            NESTING.set(Nesting(threads, rng))
            generate = getattr(self.model, "sample", self.model)
            y, scores, design = _as_drawn(generate(*sizes, len(block), rng=rng), len(block))
        return Drawn(_read_only(y), tuple(map(_read_only, scores)), design)


def _read_only(array: Array) -> Array:
    """Keep one analysis from changing the data of the next."""
    view = array.view()
    view.flags.writeable = False
    return view


def _as_drawn(given: Any, count: int) -> Drawn:
    """Read what a user's generator returns."""
    design = {}
    if isinstance(given, tuple | list) and given and isinstance(given[-1], Mapping):
        given, design = given[:-1], dict(given[-1])
    if not isinstance(given, tuple | list) or len(given) < 2:
        raise TypeError("return a tuple of the labels and the scores")
    y, *arrays = map(np.asanyarray, given)
    if len(arrays) == 1 and arrays[0].ndim == 3 and arrays[0].shape[1:] == (count, y.shape[-1]):
        arrays = list(arrays[0])  # As `sample` gives several markers.
    for array in arrays if y.ndim == 1 else (y, *arrays):
        if array.ndim < 2 or len(array) != count:
            raise ValueError(
                f"it gave an array of shape {array.shape} for {count:,} studies; "
                "return a row for each study"
            )
    return Drawn(y, tuple(arrays), design)


def read_settings(models: Any, n_positives: Any, n_negatives: Any, rng: Seed) -> list[Setting]:
    """Cross the models with the sizes, and give each setting its seed."""
    if isinstance(models, Mapping):
        named = [(str(name), model) for name, model in models.items()]
    else:
        listed = models if isinstance(models, list | tuple) else [models]
        named = [(getattr(model, "__name__", None) or repr(model), model) for model in listed]
    for name, model in named:
        if isinstance(model, type) or not callable(getattr(model, "sample", model)):
            raise TypeError(
                f"the model {name} cannot be sampled; pass one such as Binormal(auc=0.8), "
                "or a function like its method sample"
            )
    positives = _listed(n_positives)
    if n_negatives is None:
        sizes = [checked_sizes(size, size) for size in positives]
    else:
        sizes = [checked_sizes(*pair) for pair in product(positives, _listed(n_negatives))]
    cells = [(*model, *size) for model, size in product(named, sizes)]
    if not cells:
        raise ValueError("the grid is empty; pass at least one model and one size")
    keys = streams_from(rng, len(cells)).seeds
    return [Setting(*cell, key) for cell, key in zip(cells, keys, strict=True)]


def _listed(sizes: Any) -> list[Any]:
    return list(sizes) if np.ndim(sizes) else [sizes]
