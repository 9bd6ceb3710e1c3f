"""What a result records of how its data were taken."""

from typing import Any

from rankroc._design.cohorts import Cohort, count_clusters
from rankroc._inputs.samples import WEIGHT_TYPES, Sample

WORDS = {code: word for word, code in WEIGHT_TYPES.items()}


def setting_of(direction: Any, data: Sample | list[Cohort]) -> dict[str, Any]:
    """Return the fields `direction`, `weight_type` and `n_clusters`."""
    if isinstance(data, Sample):
        if data.clusters is None:
            return {"direction": direction, "weight_type": WORDS.get(data.weight_type)}
        data = [Cohort([0], data, data.clusters)]
    kinds = dict.fromkeys(WORDS[c.sample.weight_type] for c in data if c.sample.weight_type)
    return {
        "direction": direction,
        "weight_type": " and ".join(kinds) or None,
        "n_clusters": int(count_clusters(data)) or None,
    }
