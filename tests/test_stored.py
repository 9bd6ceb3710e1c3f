"""What users pickled with any release opens whole with plain pickle.load."""

import copy
import json
import pickle
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import rankroc
from stored_objects import describe, differences, make_objects, uses

ARCHIVES = sorted(Path(__file__).parent.glob("stored/format-*.zip"))
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def entries():
    for path in ARCHIVES:
        with zipfile.ZipFile(path) as archive:
            for name in (n[:-5] for n in archive.namelist() if n.endswith(".json")):
                content = archive.read(f"{name}.pickle"), json.loads(archive.read(f"{name}.json"))
                too_old = "pandas" in name and pd.__version__ < "3"
                skip = pytest.mark.skipif(too_old, reason="pandas 3 wrote it")
                yield pytest.param(*content, id=f"{path.stem} {name}", marks=skip)


@pytest.mark.parametrize(("stored", "expected"), list(entries()))
def test_a_stored_object_opens_whole(stored, expected):
    opened = pickle.loads(stored)
    for one in (opened, pickle.loads(pickle.dumps(opened)), copy.deepcopy(opened)):
        assert type(one).__name__ == expected["class"]
        assert not differences(describe(one), expected["fields"], 0)
        assert not differences(describe(uses(one)), expected["uses"], 1e-10)
        assert repr(one)
        assert getattr(one, "_repr_html_", lambda: "none")()


def test_every_public_class_is_stored():
    def classes_in(value):
        yield type(value)
        for item in getattr(value, "__dict__", {}).values():
            for part in item if isinstance(item, list) else [item]:
                if type(part).__module__.startswith("rankroc"):
                    yield from classes_in(part)

    stored = {kind for made in make_objects().values() for kind in classes_in(made)}
    modules = rankroc, rankroc.sklearn, rankroc.studies
    public = {getattr(module, name) for module in modules for name in module.__all__}
    missing = {kind for kind in public - stored if isinstance(kind, type)}
    assert missing == {rankroc.Statistic, rankroc.DegenerateDataWarning}
