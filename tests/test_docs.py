"""The examples in docstrings, in the manual and in examples/ run as shown."""

import doctest
import inspect
import re
import runpy
import shlex
from pathlib import Path

import pytest

import rankroc
import rankroc.boosting
import rankroc.metrics
import rankroc.plot
import rankroc.sklearn

ROOT = Path(__file__).parent.parent
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


MODULES = [
    rankroc,
    rankroc.boosting,
    rankroc.metrics,
    rankroc.plot,
    rankroc.sklearn,
    rankroc.studies,
]


@pytest.mark.parametrize(
    ("module", "name"), [(m, name) for m in MODULES for name in m.__all__ if name[0] != "_"]
)
def test_docstrings(module, name):
    assert getattr(module, name).__doc__ or name.endswith("_scorer")
    for example in doctest.DocTestFinder().find(getattr(module, name), name):
        assert doctest.DocTestRunner(optionflags=FLAGS).run(example).failed == 0


def test_docstrings_say_what_is_returned():
    public = [getattr(module, name) for module in MODULES for name in module.__all__]
    public += [x for kind in filter(inspect.isclass, public) for _, x in inspect.getmembers(kind)]
    silent = {
        function.__qualname__
        for function in filter(inspect.isfunction, public)
        if function.__module__.startswith("rankroc")
        and not function.__name__.startswith("_")
        and function.__annotations__.get("return") is not None
        and not re.search(r"\b[Rr]eturns?\b", inspect.getdoc(function))
    }
    assert not silent


@pytest.mark.parametrize(
    "page",
    # test_recipes.py runs each recipe by itself.
    [ROOT / "README.md", *sorted(set(ROOT.glob("docs/*.md")) - {ROOT / "docs/recipes.md"})],
    ids=lambda p: p.name,
)
def test_manual(page):
    text = page.read_text("utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=FLAGS).run(examples).failed == 0


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("quickstart", ("AUCs per second", "paired DeLong", "bootstrap")),
        ("validate_model", ("held-out quarter: no sign", "other population: miscalibrated")),
        ("make_scores", ("patient,outcome",)),
        ("gene_panel", ("Rule 1", "Leave-one-out, true labels", "shuffled labels")),
    ],
)
def test_examples(capsys, script, words):
    runpy.run_path(ROOT / f"examples/{script}.py", run_name="__main__")
    output = capsys.readouterr().out
    assert all(some in output for some in words)


@pytest.mark.parametrize("page", ["README.md", "docs/command.md"])
def test_commands_in_the_manual(command, capsys, monkeypatch, tmp_path, page):
    runpy.run_path(ROOT / "examples/make_scores.py")
    (tmp_path / "scores.csv").write_text(capsys.readouterr().out)
    monkeypatch.chdir(tmp_path)
    examples = re.findall(
        r"^\$ rankroc (.*)\n((?:[^$`].*\n|\n)*?)(?=^[$`])", (ROOT / page).read_text("utf-8"), re.M
    )
    assert examples
    for words, shown in examples:
        status, output, notes = command(*shlex.split(words))
        assert status == 0
        assert not shown or (notes + output).split() == shown.split()


def test_the_api_reference_is_current():
    built = runpy.run_path(ROOT / "docs/make_api.py")["build"]()
    assert built == (ROOT / "docs/api.md").read_text("utf-8"), "run python docs/make_api.py"


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target, anchor in re.findall(
            r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
        ):
            path = page.parent / target if target else page
            assert path.exists(), (page.name, target)
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8")) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-").lower() for h in headings]
