"""Each recipe of docs/recipes.md runs by itself. Some need `pip install --group recipes`."""

import doctest
import re
from pathlib import Path

import pytest

PAGE = Path(__file__).parent.parent / "docs/recipes.md"
SETUP, *SECTIONS = PAGE.read_text("utf-8").replace("```", "").split("\n## ")


@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.partition("\n")[0])
def test_recipe(section):
    for package in re.findall(r"(?m)^>>> import (\w+)", section):
        pytest.importorskip(package, reason=f"needs {package}: pip install --group recipes")
    assert ">>>" in section
    examples = doctest.DocTestParser().get_doctest(SETUP + section, {}, PAGE.name, str(PAGE), 0)
    assert doctest.DocTestRunner().run(examples).failed == 0
