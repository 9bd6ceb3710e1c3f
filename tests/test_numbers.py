"""No number changes unless that is meant."""

import gzip
import json

import pytest

from stored_numbers import PATH, calls, outcome
from stored_objects import differences

STORED = json.loads(gzip.decompress(PATH.read_bytes()))


@pytest.mark.parametrize("kind", ["smooth", "tied", "perfect", "summaries"])
def test_every_function_method_and_design_gives_its_stored_numbers(kind):
    changes = [
        f"{name}{change}"
        for name, call in calls()
        if name.startswith(kind)
        for change in differences(outcome(call), STORED[name], 1e-9, 1e-12)
    ]
    assert not changes, "\n".join(changes[:40])
