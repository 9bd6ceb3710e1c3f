"""The examples in docstrings, in the manual and in examples/ run as shown."""

import doctest
import runpy
from pathlib import Path

import pytest

import rankroc

ROOT = Path(__file__).parent.parent
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.mark.parametrize("name", [name for name in rankroc.__all__ if name[0] != "_"])
def test_docstrings(name):
    assert getattr(rankroc, name).__doc__
    for example in doctest.DocTestFinder().find(getattr(rankroc, name), name):
        assert doctest.DocTestRunner(optionflags=FLAGS).run(example).failed == 0


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_manual(page):
    text = page.read_text("utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=FLAGS).run(examples).failed == 0


def test_quickstart(capsys):
    runpy.run_path(ROOT / "examples/quickstart.py")
    output = capsys.readouterr().out
    assert all(words in output for words in ("AUCs per second", "paired DeLong", "bootstrap"))
