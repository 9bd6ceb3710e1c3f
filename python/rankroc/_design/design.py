"""How the rows of one sample were drawn: one by one, in clusters, within strata, or in folds."""

from typing import NamedTuple

import numpy as np

from rankroc import _core
from rankroc._inputs.arrays import put
from rankroc._inputs.keys import read_codes, read_keys
from rankroc._inputs.samples import FREQUENCY, Sample
from rankroc._kernel import calls
from rankroc._kernel.calls import Units
from rankroc._types import Array, Codes, Data


class Folds(NamedTuple):
    """The test sets of a cross-validation."""

    of_row: Codes
    n_folds: int
    test_over_train: float  # The size of a test set over that of its training set.
    repeats: float = 1.0  # In how many test sets a subject is.


@_core.record
class Design(NamedTuple):
    """The independent units that the rows belong to. Weights travel with the sample.

    Without `units`, each row is a unit. Cohorts that share units number them in common.
    """

    units: Units | None = None
    clustered: bool = False
    folds: Folds | None = None  # With these there are no units.

    @property
    def stratified(self) -> bool:
        """Whether the units were drawn within a survey's strata."""
        return self.units is not None and self.units.strata is not None

    @property
    def is_complex(self) -> bool:
        """Whether the variance rests on clusters or strata, and not on each class's rows."""
        return self.clustered or (self.units is not None and self.units.strata is not None)

    def on_its_own(self) -> "Design":
        """Drop units that only say which subjects other cohorts have too."""
        return self if self.is_complex or self.units is None else INDEPENDENT

    def checked_units(self) -> Units:
        """Return the units, refusing a stratum that can show no variance."""
        assert self.units is not None
        strata = self.units.strata
        if strata is not None and _has_stratum_of_one(strata):
            alone = np.bincount(strata)[strata] == 1
            raise ValueError(
                f"the stratum of row {alone[self.units.of_row].argmax()} has one "
                f"{'cluster' if self.clustered else 'row'}, so its variance is unknown; "
                "merge it with a similar stratum"
            )
        return self.units


def _has_stratum_of_one(strata: Codes) -> bool:
    # In a large survey, a few of the units usually show two in every stratum.
    if len(strata) > 10_000 and np.bincount(strata[::61], minlength=strata.max() + 1).min() > 1:
        return False
    return 1 in np.bincount(strata).tolist()


INDEPENDENT = Design()


@_core.record
class DesignKeys(NamedTuple):
    """The caller's `cluster`, `strata` and `folds`."""

    cluster: Data | None = None
    strata: Data | None = None
    folds: Data | None = None

    def are_given(self) -> bool:
        """Whether there is any."""
        return not (self.cluster is None and self.strata is None and self.folds is None)


NO_KEYS = DesignKeys()


def design_from(clusters: Array | None, strata: Array | None) -> Design:
    """Make a design from each row's codes, which are numbered from 0 with no gaps."""
    if clusters is not None and strata is None:
        return Design(Units(clusters.astype(np.uint32), int(clusters.max()) + 1, None), True)
    if strata is None:
        return INDEPENDENT
    if clusters is None:
        rows = np.arange(len(strata), dtype=np.uint32)
        return Design(Units(rows, len(rows), strata.astype(np.uint32, copy=False)))
    of_row, count = calls.unit_codes(
        strata.astype(np.uint64) << np.uint64(32) | clusters.astype(np.uint64)
    )
    stratum_of_unit = np.empty(count, np.uint32)
    put(stratum_of_unit, of_row, strata)
    return Design(Units(of_row, count, stratum_of_unit), True)


def read_design(keys: DesignKeys, sample: Sample, suffix: str = "") -> Design:
    """Check the keys, which all vectors of a batch share."""
    if not keys.are_given():
        return INDEPENDENT
    if keys.folds is not None:
        return Design(folds=_read_folds(keys, sample.rows, "folds" + suffix))
    if keys.strata is None:
        return Design(Units(*read_codes(keys.cluster, sample.rows, "cluster" + suffix)), True)
    refuse_stratified_frequencies(keys, sample)
    clusters, strata = (
        None if given is None else read_codes(given, sample.rows, name + suffix)[0]
        for name, given in (("cluster", keys.cluster), ("strata", keys.strata))
    )
    return design_from(clusters, strata)


def _read_folds(keys: DesignKeys, rows: int, name: str) -> Folds:
    if keys.cluster is not None or keys.strata is not None:
        raise ValueError(
            "with folds the variance comes from the folds alone; keep each cluster within one "
            "fold, as GroupKFold does, and leave cluster and strata out"
        )
    if isinstance(keys.folds, Folds):
        return keys.folds
    of_row, count = read_codes(keys.folds, rows, name)
    if count < 2:
        raise ValueError(f"{name} has one value; for a single test set leave it out")
    return Folds(of_row, count, 1 / (count - 1))


def refuse_folds(design: Design, what: str) -> None:
    """Refuse an analysis that would take out-of-fold scores for independent ones."""
    if design.folds is not None:
        raise ValueError(
            f"{what} takes no folds, since it cannot allow for overlapping training sets; "
            "pass data without folds= to treat the scores as given"
        )


def refuse_stratified_frequencies(keys: DesignKeys, sample: Sample) -> None:
    """Refuse rows that stand for several units of a stratum."""
    given = sample.given
    if keys.strata is not None and keys.cluster is None and given.weight_type == FREQUENCY:
        raise ValueError(
            "strata describe a survey, whose rows are its units; repeat each row as often as its "
            "frequency, or pass weight_type='sampling' if the weights are a survey's"
        )


def keep_design(keys: DesignKeys, sample: Sample, suffix: str = "") -> tuple[DesignKeys, Design]:
    """As `read_design`, with private copies of the keys, by which designs can later be linked."""
    if not keys.are_given():
        return keys, INDEPENDENT
    if keys.folds is not None:
        design = read_design(keys, sample, suffix)
        return DesignKeys(folds=design.folds), design
    refuse_stratified_frequencies(keys, sample)
    (cluster, clusters), (stratum, strata) = (
        (None, None) if given is None else read_keys(given, sample.rows, name + suffix)
        for name, given in (("cluster", keys.cluster), ("strata", keys.strata))
    )
    return DesignKeys(cluster, stratum), design_from(clusters, strata)
