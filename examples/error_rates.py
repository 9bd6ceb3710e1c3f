"""Simulates the coverage, width and size of every default method, beside the textbook's.

It prints a Markdown table. Each setting is one call of `rankroc.studies.simulate`, and the settings
are shared among all cores. Only --plot needs another package, matplotlib.
"""

import argparse
import importlib
import multiprocessing
import os
import pkgutil
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from itertools import compress

import numpy as np

import levels
from levels.aucs import POWER, WIDTH
from levels.populations import GRIDS
from levels.study import GREATEST_SIZE, LEAST_COVERAGE

MODULES = [
    importlib.import_module(f"levels.{m.name}") for m in pkgutil.iter_modules(levels.__path__)
]
STUDIES = {study.name: study for module in MODULES for study in getattr(module, "STUDIES", [])}
STUDIES |= {POWER.name: POWER, WIDTH.name: WIDTH}
LONGER = 8
HEADER = (
    "| Default | Settings | Runs | Worst coverage | Mean coverage | Worst size | Mean size "
    "| Width | Textbook |"
)


def run(name, runs, setting):
    """Coverage, width and size, for the default and the textbook method."""
    rates = STUDIES[name].run(setting, runs)
    return confirmed(name, runs, setting, np.array(rates)) if rates else np.full((2, 3), np.nan)


def confirmed(name, runs, setting, rates):
    """The worst of many settings is mostly chance, so one near a goal is run afresh, for longer."""
    coverage, _, size = rates[0]
    near = coverage < LEAST_COVERAGE + 1 or size > GREATEST_SIZE - 0.5
    if not near or name in (POWER.name, WIDTH.name):
        return rates
    return np.mean([STUDIES[name].run(setting, runs, 1 + k) for k in range(LONGER)], axis=0)


def row(study, results, runs):
    """The default's figures, with the textbook's in brackets."""
    coverage, width, size = results.T
    cells = [study.name, len(results), f"{runs or study.runs:,}"]
    for values, worst in ((coverage, np.nanmin), (size, np.nanmax)):
        known = ~np.isnan(values[0])
        for summary in (worst, np.nanmean):
            cells.append(
                "{:.1f} ({:.1f})".format(*summary(values[:, known], axis=1)) if known.any() else ""
            )
    comparable = (width[1] > 0) & np.isfinite(width).any(axis=0) & ~np.isnan(width[0])
    ratios = width[0][comparable] / width[1][comparable]
    cells += [f"{np.median(ratios):.2f}" if len(ratios) else "", study.textbook]
    return f"| {' | '.join(map(str, cells))} |"


def draw(all_results, path):
    """Every setting's coverage and size, with the goals as lines."""
    from matplotlib import pyplot

    figure, panels = pyplot.subplots(
        1, 2, sharey=True, figsize=(10, 1 + 0.3 * len(all_results)), layout="constrained"
    )
    looks = {"Default": (-0.17, "#0072B2", "o"), "Textbook": (0.17, "#D55E00", "x")}
    for panel, column, goal, span, title in (
        (panels[0], 0, LEAST_COVERAGE, (60, 100), "Coverage of 95% intervals (%), cut at 60"),
        (panels[1], 2, GREATEST_SIZE, (0, 25), "Size of 5% tests (%), cut at 25"),
    ):
        for place, results in enumerate(all_results.values()):
            for k, (label, (offset, colour, marker)) in enumerate(looks.items()):
                values = results[:, k, column].clip(*span)
                panel.scatter(
                    values,
                    np.full(len(values), place + offset),
                    9,
                    colour,
                    marker=marker,
                    alpha=0.5,
                    linewidths=0.7 * k,
                    label=None if place else label,
                )
        panel.axvline(goal, color="black", linewidth=0.8)
        panel.set(
            xlabel=title,
            yticks=range(len(all_results)),
            yticklabels=list(all_results),
            ylim=(len(all_results), -1),
        )
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=2, markerscale=2
    )
    figure.savefig(path, dpi=100)


@contextmanager
def one_thread_each(processes):
    """A pool of processes, which drops the work that waits if it is left early."""
    os.environ.update(RANKROC_NUM_THREADS="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="run the studies whose names hold these words")
    parser.add_argument("--grid", choices=GRIDS, default="fresh")
    parser.add_argument("--runs", type=int, help="in place of each study's own number")
    parser.add_argument("--worst", type=int, default=0, help="list so many of the worst settings")
    parser.add_argument("--plot", help="a file to draw all settings in")
    parser.add_argument("--processes", type=int)
    options = parser.parse_args()
    if options.plot and not find_spec("matplotlib"):
        parser.error("--plot needs matplotlib; install it, or leave out --plot")
    chosen = [s for s in STUDIES.values() if any(word in s.name for word in options.only or [""])]
    print(f"{HEADER}\n{'| --- ' * (HEADER.count('|') - 1)}|")
    all_results = {}
    with one_thread_each(options.processes) as pool:
        grids = [study.settings(GRIDS[options.grid]) for study in chosen]
        pending = [
            pool.map(partial(run, study.name, options.runs), settings)
            for study, settings in zip(chosen, grids, strict=True)
        ]
        for study, every_setting, rates in zip(chosen, grids, pending, strict=True):
            results = np.array(list(rates))
            ran = ~np.isnan(results).all(axis=(1, 2))
            results, settings = results[ran], list(compress(every_setting, ran))
            if study is POWER:
                loss = results[:, 1, 2] - results[:, 0, 2]
                print("\nPoints of power that the paired test loses at 100 per class:", end=" ")
                print(f"{loss.mean():.1f} on average, and {loss.max():.1f} at most.")
                continue
            if study is WIDTH:
                ratio = np.median(results[:, 0, 1] / results[:, 1, 1])
                print(f"Median width for one AUC, over that of method='logit': {ratio:.3f}.")
                continue
            all_results[study.name] = results
            print(row(study, results, options.runs), flush=True)
            shortfall = np.fmax(LEAST_COVERAGE - results[:, 0, 0], results[:, 0, 2] - GREATEST_SIZE)
            for k in np.argsort(-shortfall)[: options.worst]:
                print("    coverage {:.1f}, size {:.1f}:".format(*results[k, 0, ::2]), settings[k])
    if options.plot:
        draw(all_results, options.plot)


if __name__ == "__main__":
    main()
