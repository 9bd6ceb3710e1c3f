"""Builds api.md from the docstrings. Run it after changing one: python docs/make_api.py."""

import importlib
import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

MODULES = (
    "rankroc",
    "rankroc.plot",
    "rankroc.metrics",
    "rankroc.sklearn",
    "rankroc.boosting",
    "rankroc.studies",
    "rankroc.lowlevel",
)
# Estimators, statistics, models and outcomes have one of these, and their signatures are shown.
MADE_BY_USERS = ("fit", "bounds", "true_value", "event")
INTRODUCTION = """# API reference

Built from the docstrings by `docs/make_api.py`. `help()` shows the same, often with an example.
"""


def _signature(name: str, item: Any) -> str:
    given = inspect.signature(item).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in given if p.name != "self"]
    call = textwrap.fill(f"{name}{inspect.Signature(bare)}", 100, subsequent_indent="    ")
    return f"```text\n{call}\n```"


def _docstring(item: Any) -> Iterator[str]:
    """Turn numpydoc's sections into paragraphs and lists."""
    prose, *rest = re.split(r"(?m)^(\w+)\n-+\n", inspect.getdoc(item) or "")
    yield prose.strip()
    for title, body in zip(rest[::2], rest[1::2], strict=True):
        if title in ("Parameters", "Attributes"):
            entries = re.findall(r"(?m)^(\S.*)\n((?: +.*\n?)+)", body)
            lines = (f"- `{names}`: {' '.join(words.split())}" for names, words in entries)
            yield f"{title}:\n\n" + "\n".join(lines)
        elif title != "Examples":
            yield f"{title}: {' '.join(body.split())}"


def _entry(name: str, item: Any) -> Iterator[str]:
    yield f"### {name}"
    is_result = inspect.isclass(item) and not any(hasattr(item, key) for key in MADE_BY_USERS)
    if not is_result:
        yield _signature(name, item)
    yield from _docstring(item)
    for key, member in vars(item).items() if inspect.isclass(item) else ():
        own = inspect.isfunction(member) and member.__module__.startswith("rankroc")
        if own and not key.startswith("_"):
            yield _signature(f"{name}.{key}", member)
            yield from _docstring(member)


def build() -> str:
    """Return the page: each module's functions, then its classes."""
    contents, blocks = [], []
    for module in map(importlib.import_module, MODULES):
        items = {name: getattr(module, name) for name in module.__all__}
        functions = {k: v for k, v in items.items() if inspect.isfunction(v)}
        classes = {k: v for k, v in items.items() if inspect.isclass(v)}
        prefix = f"{module.__name__}.".removeprefix("rankroc.")
        links = (f"[{k}](#{(prefix + k).replace('.', '').lower()})" for k in functions)
        contents.append(f"- `{module.__name__}`: {', '.join([*links, *classes] or items)}")
        blocks += [f"## {module.__name__}", *_docstring(module)]
        for name, item in (functions | classes).items():
            blocks += _entry(prefix + name, item)
    return "\n\n".join([INTRODUCTION + "\n" + "\n".join(contents), *blocks]) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("api.md").write_text(build(), "utf-8")
