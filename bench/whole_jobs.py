"""Prints the table of whole jobs that docs/benchmarks.md leads with, and draws its chart.

Usage: pytest bench --benchmark-json=run.json && python bench/whole_jobs.py docs/speed.png run.json
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from durations import duration

# What each job is to a user, and how many of its units that makes.
WHOLE_JOBS = {
    "study-100": ("Coverage study: 10^6 samples of 100, generation included", 10**6),
    "batch-60": ("10^6 AUCs of 60 subjects each", 10**6),
    "bootstrap-batch-200": ("1,000 bootstrap intervals, 200 subjects each", 1000),
    "wu-lee": ("Wu and Lee's study of risk models, 10,000 replicates", 1),
    "command-compare": ("Comparing 10 classifiers in a CSV file of 10^6 rows", 1),
    "paired-test-1000": ("Paired bootstrap test, 1,000 subjects", 1),
    "auc-10000000": ("One AUC of 10^7 rows", 1),
    "groups-1000000": ("An AUC for each of 10^6 users, 10^7 rows", 1),
    "calibration-100000": ("Calibration of a risk model, 10^5 subjects", 1),
    "epoch-1000000-by-256": ("The AUC of an epoch: 10^6 rows in tensors of 256", 1),
    "concordance-interval-100000": ("Harrell's C with its interval, 10^5 subjects", 1),
    "features-dense": ("Ranking 20,000 genes in 1,000 samples", 1),
}
KINDS = {"epoch-1000000-by-256": "float32"}  # The others are of the kind "normal".
PEER_NAMES = {"recipe": "numpy and numba"}


class Row(NamedTuple):
    job: str
    seconds: float
    peer: str
    peer_seconds: float

    @property
    def ratio(self) -> str:
        ratio = self.peer_seconds / self.seconds
        return f"{ratio:,.{int(ratio < 10)}f}×"  # noqa: RUF001


def read_rows(paths: list[str]) -> list[Row]:
    """Set rankroc beside whichever peer was fastest, the hand-tuned recipe included."""
    seconds: dict[str, dict[str, float]] = defaultdict(dict)
    for path in paths:
        for benchmark in json.loads(Path(path).read_text())["benchmarks"]:
            info = benchmark["extra_info"]
            if info and info["kind"] == KINDS.get(info["job"], "normal"):
                seconds[info["job"]][info["who"]] = info["seconds"]
    rows = []
    for name, (job, count) in WHOLE_JOBS.items():
        if len(times := seconds[name]) < 2:
            print(f"{name} was not run beside a peer, and is left out", file=sys.stderr)
            continue
        ours, peer = times.pop("rankroc"), min(times, key=times.__getitem__)
        rows.append(Row(job, count * ours, PEER_NAMES.get(peer, peer), count * times[peer]))
    return rows


def draw(rows: list[Row], path: str) -> None:
    figure = Figure(figsize=(9.5, 0.8 + 0.33 * len(rows)), layout="constrained")
    axes = figure.subplots()
    ratios = [row.peer_seconds / row.seconds for row in rows]
    jobs = [
        row.job.replace("10^5", "10⁵").replace("10^6", "10⁶").replace("10^7", "10⁷") for row in rows
    ]
    bars = axes.barh(jobs, [ratio - 1 for ratio in ratios], 0.65, left=1, color="#0072B2")
    axes.bar_label(bars, [f"{row.ratio} {row.peer}" for row in rows], padding=4)
    axes.set(xscale="log", xlim=(1, 12 * max(ratios)), ylim=(len(rows) - 0.4, -0.6))
    axes.set_xlabel("Times as fast as the fastest peer (log scale)")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    chart, *runs = sys.argv[1:]
    rows = read_rows(runs)
    print("| Job | rankroc | Fastest peer | Ratio |\n| --- | --- | --- | --- |")
    for row in rows:
        peer = f"{duration(row.peer_seconds)}, {row.peer}"
        print(f"| {row.job} | {duration(row.seconds)} | {peer} | {row.ratio} |")
    draw(rows, chart)
