"""The command, as whole processes, beside a script of pandas and MLstatkit."""

import json
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import data
from job import Contender, Inputs, Job

ROWS, CLASSIFIERS = 10**6, 10
SCRIPT = """
import itertools, sys
import pandas
from MLstatkit import Delong_test
table = pandas.read_csv(sys.argv[1])
y = (table.pop("outcome") == "yes").to_numpy()
for a, b in itertools.combinations(table, 2):
    print(Delong_test(y, table[a].to_numpy(), table[b].to_numpy())[1])
"""


@cache
def _folder() -> tempfile.TemporaryDirectory:
    return tempfile.TemporaryDirectory()


def scores_file(
    rng: np.random.Generator, rows: int = ROWS, classifiers: int = CLASSIFIERS
) -> Inputs:
    y, x = data.batch(rng, rows, classifiers, "normal")
    path = Path(_folder().name, f"{rows}-{classifiers}.csv")
    columns = {f"model {k}": column for k, column in enumerate(x)}
    pl.DataFrame({"outcome": np.where(y, "yes", "no")} | columns).write_csv(path)
    return [(path,)]


def compare_command(path: Path) -> list[Any]:
    options = ["--label", "outcome", "--positive", "yes", "--format", "json"]
    return [sys.executable, "-m", "rankroc", "compare", path, *options]


def _output(*command: Any) -> bytes:
    return subprocess.run(command, capture_output=True, check=True).stdout


def all_jobs() -> list[Job]:
    starting = {
        "rankroc": Contender(lambda: _output(sys.executable, "-m", "rankroc", "--help") is None),
        "import numpy": Contender(lambda: _output(sys.executable, "-c", "import numpy") is None),
    }
    comparing = {
        "rankroc": Contender(
            lambda path: len(
                json.loads(_output(*compare_command(path), "--method", "delong"))["pairs"]
            )
        ),
        "MLstatkit": Contender(lambda path: _output(sys.executable, "-c", SCRIPT, path), once=True),
    }
    by_default = {"rankroc": Contender(lambda path: len(_output(*compare_command(path))))}
    return [
        Job("command-default", "normal", scores_file, by_default, (None, None)),
        Job("command-help", "normal", lambda _: [()] * 5, starting, (0.5, None)),
        Job("command-compare", "normal", scores_file, comparing, (10, None)),
    ]
