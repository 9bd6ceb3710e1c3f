"""A simulation study: a grid of settings, run in blocks on threads or a cluster."""

from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import takewhile
from threading import Event
from typing import Any, NamedTuple

from rankroc._inputs.options import count_of, flag, proportion
from rankroc._kernel.progress import watching
from rankroc._kernel.threads import thread_count
from rankroc._types import Seed
from rankroc.studies._analysis import Analysis, read_analyses
from rankroc.studies._answers import require_same_parts
from rankroc.studies._executors import as_executor, in_order, started_pool
from rankroc.studies._setting import Setting, read_settings
from rankroc.studies._simulation_result import Simulation, summarise
from rankroc.studies._tally import Tally, TallyOptions

MOST_STUDIES = 10**12
# A task has up to so many blocks, and a worker has some tasks, so that all finish together.
TASK_BLOCKS, TASKS_EACH = 32, 16
CLUSTER_WORKERS = 64  # What an executor is taken to have, in handing out tasks.


class Task(NamedTuple):
    """Some studies of one setting."""

    place: int
    setting: Setting
    studies: range


def simulate(
    models: Any,
    analyses: Callable[..., Any] | Mapping[str, Callable[..., Any]],
    *,
    n_positives: int | Sequence[int],
    n_negatives: int | Sequence[int] | None = None,
    n_studies: int,
    true_value: Any = None,
    alpha: float = 0.05,
    median_width: bool = False,
    vectorized: bool | Mapping[str, bool] = True,
    rng: Seed = None,
    workers: int | None = None,
    executor: Any = None,
    progress: bool | None = None,
) -> Simulation:
    """Measure how some analyses perform, for each model at each size.

    Studies are generated and analysed a block at a time, so memory does not grow with their number.
    All analyses see the same studies. One seed gives the same result for any `workers` and
    `executor`.

    Parameters
    ----------
    models
        A model such as `Binormal`, a list of them, or a dict by name. Your own is a function like
        `Binormal.sample`: it takes `(n_positives, n_negatives, n_studies, rng=)`, and returns the
        labels, one or more arrays with a row for each study, and perhaps a dict of keywords.
    analyses
        A function, or a dict of them by name. Each is called with the labels, one array for each
        marker, and any keywords such as `cluster`. It returns estimates, or an object or dict with
        some of `estimate` (or `difference`), `standard_error`, `low`, `high` and `pvalue`, each
        with one value for each study. A dict of several such results gives a row for each. If it
        has the parameters, it is given a generator as `rng`, and `axis=-1`.
    n_positives, n_negatives
        A size or a list. Two lists are crossed. With no `n_negatives` the classes are equal.
    n_studies
        For each setting, up to 10^12.
    true_value
        What the estimates aim at: a `Statistic`, a number, a function of the model, or a dict of
        those by analysis, with an inner dict for one that gives several results. None takes the
        model's AUC, or the `statistic` that a `partial` holds. Plain numbers from a function of
        your own then have no true value; if they are AUCs, pass `rankroc.AUC()`. For two markers,
        a `difference` aims at the first's value minus the second's.
    alpha
        A p-value of at most this rejects.
    median_width
        Also find the intervals' median width, to within 0.1%. Unlike the mean, it stays finite
        if a few limits are not. It takes some time.
    vectorized
        False calls an analysis once for each study, on its row of the scores and of any keyword
        that has a row for each. A dict says it for each analysis.
    rng, workers, progress
        As for `rankroc.auc_interval`. Pass `workers=1` if a function of yours is not thread-safe.
    executor
        A Dask `Client` or a `concurrent.futures.Executor`, to run the blocks on.

    Returns
    -------
    A `Simulation`. If an analysis raises, a `RuntimeError` names it and its setting.

    Examples
    --------
    >>> import rankroc
    >>> from rankroc.studies import Binormal, simulate
    >>> result = simulate(
    ...     Binormal(auc=0.8), rankroc.auc_interval, n_positives=[20, 200], n_studies=50_000, rng=0
    ... )
    >>> result.coverage.round(2)
    array([0.97, 0.95])
    """
    checked = read_analyses(analyses, vectorized, true_value)
    n_studies = count_of(n_studies, "n_studies", 1, MOST_STUDIES)
    options = TallyOptions(proportion(alpha, "alpha"), flag(median_width, "median_width"))
    threads = thread_count(workers)
    settings = read_settings(models, n_positives, n_negatives, rng)
    totals: dict[int, list[Tally]] = {}
    finished, done = _run(settings, checked, n_studies, options, threads, executor), 0
    with watching(progress) as report, closing(finished):
        for task, blocks in finished:
            for tallies in blocks:  # In a fixed order, so that the sums have the same bits.
                before = totals.get(task.place)
                totals[task.place] = _merged(before, tallies) if before else tallies
            done += len(task.studies)
            if report is not None:
                report(done / (n_studies * len(settings)))
    return summarise(settings, list(totals.values()), options.alpha)


def _merged(before: list[Tally], more: list[Tally]) -> list[Tally]:
    require_same_parts([tally.name for tally in before], [tally.name for tally in more])
    return list(map(Tally.merged, before, more))


def _run(
    settings: list[Setting],
    analyses: list[Analysis],
    n_studies: int,
    options: TallyOptions,
    threads: int,
    executor: Any,
) -> Generator[tuple[Task, list[list[Tally]]], None, None]:
    """Yield each task with its blocks' tallies, in order."""
    sizes = [setting.block_size(analyses) for setting in settings]
    n_blocks = sum(-(-n_studies // size) for size in sizes)
    hands = min(threads, n_blocks) if executor is None else CLUSTER_WORKERS
    work = partial(_tally, analyses, options, threads // hands if executor is None else 1)
    # A task of one block lets the bar move, where there is no pool to feed.
    in_task = 1 if hands == 1 else max(1, min(TASK_BLOCKS, n_blocks // (hands * TASKS_EACH)))
    tasks = (
        Task(place, setting, range(start, min(n_studies, start + size * in_task)))
        for place, (setting, size) in enumerate(zip(settings, sizes, strict=True))
        for start in range(0, n_studies, size * in_task)
    )
    if executor is not None:
        yield from in_order(as_executor(executor), work, tasks, 4 * hands)
    elif hands == 1 or (pool := started_pool(hands)) is None:
        yield from ((task, work(task)) for task in tasks)
    else:
        stop = Event()
        try:
            yield from in_order(pool, partial(work, stop=stop), tasks, 4 * hands)
            pool.shutdown()
        finally:  # After Ctrl-C or an error, each thread leaves when its block is done.
            stop.set()
            pool.shutdown(wait=False)


def _tally(
    analyses: list[Analysis],
    options: TallyOptions,
    threads: int,
    task: Task,
    stop: Event | None = None,
) -> list[list[Tally]]:
    blocks = task.setting.blocks(task.studies, analyses)
    wanted = takewhile(lambda _: stop is None or not stop.is_set(), blocks)
    return [task.setting.run(block, analyses, options, threads) for block in wanted]
