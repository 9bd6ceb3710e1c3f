"""What users pickled with any release opens whole with plain pickle.load."""

import copy
import json
import pickle
import pickletools
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import rankroc
from rankroc import _stored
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
    assert missing == {rankroc.Statistic, rankroc.studies.Model, rankroc.DegenerateDataWarning}


@pytest.fixture(scope="module")
def objects():
    return make_objects()


def test_pickles_name_only_the_function_that_restores(objects):
    for name, made in objects.items():
        # Protocol 2 writes each class or function as one word.
        opcodes = pickletools.genops(pickle.dumps(made, 2))
        named = {word for opcode, word, _ in opcodes if opcode.name == "GLOBAL"}
        assert {x for x in named if x.startswith("rankroc")} == {"rankroc._stored restore"}, name


def test_a_later_format_is_refused(objects, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(_stored, "FORMAT", _stored.FORMAT + 1)
        stored = pickle.dumps(objects["estimate"])
    with pytest.raises(ValueError, match=r"Estimate was stored by a later .*; upgrade rankroc"):
        pickle.loads(stored)


@pytest.mark.parametrize("name", ["curve cluster", "many", "statistic 1", "sample size"])
def test_the_first_format_opens_before_rankroc_is_imported(objects, name):
    stored = zipfile.Path(ARCHIVES[0], f"{name}.pickle").read_bytes()
    program = "import pickle, sys; print(ascii(pickle.load(sys.stdin.buffer)))"
    output = subprocess.check_output([sys.executable, "-c", program], input=stored)
    assert output.decode().splitlines() == ascii(pickle.loads(stored)).splitlines()


def test_results_are_equal_by_content(objects):
    again = make_objects()
    results = {name: x for name, x in objects.items() if not hasattr(x, "get_params")}
    del results["accumulator"]  # It changes, so it is equal only to itself.
    assert results.pop("estimate pandas") == results["estimate dict"]
    for name, result in results.items():
        for twin in (again[name], pickle.loads(pickle.dumps(result)), copy.deepcopy(result)):
            assert (result == twin) is True, name
            assert hash(result) == hash(twin), name
        assert [key for key, other in results.items() if result == other] == [name]
        assert result != None  # noqa: E711
    assert len(set(results.values())) == len(results)
