"""On a real cluster of two worker processes, on loopback."""

import pickle

import dask
import dask.array as da
import numpy as np
import pandas as pd
import pytest
from dask.callbacks import Callback
from distributed import Client, LocalCluster

import long_vector
import rankroc
import reference
import simulation_study
from samples import KINDS, labels

pytestmark = pytest.mark.filterwarnings("ignore:Running on a single-machine scheduler")


@pytest.fixture(scope="module", autouse=True)
def client():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def batch(rng):
    y = labels(rng, 60)
    return y, rng.normal(size=(5, 7, 60)) + y, rng.normal(size=(7, 60))


@pytest.mark.parametrize("chunks", [(2, 3, -1), (5, 1, 25)])
@pytest.mark.parametrize(
    "analyse",
    [
        lambda y, a, b: rankroc.auc(y, a.T, axis=0, direction="lower"),
        lambda y, a, b: rankroc.partial_auc(y, a, fpr=(0, 0.3), sample_weight=abs(b)),
        lambda y, a, b: rankroc.average_precision(b > 0, a, axis=-1),
        lambda y, a, b: rankroc.auc_interval(np.where(y, "ill", "well"), a, pos_label="ill"),
        lambda y, a, b: rankroc.auc_interval(y, a, method="bootstrap", n_resamples=50, rng=3),
        lambda y, a, b: (
            rankroc.auc_interval(y, a[0, 0], statistic=rankroc.PartialAUC(fpr=(0, 0.5))).estimate
        ),
        lambda y, a, b: rankroc.auc_test(y, a[0, 0]),
        lambda y, a, b: rankroc.delong_test(y, a, b),
        lambda y, a, b: rankroc.delong_test(y, a, b[:, :40], y_true_b=y[:40]),
    ],
)
def test_lazy_results_equal_eager_ones_whatever_the_chunks(batch, chunks, analyse):
    y, a, b = batch
    found, expected = analyse(y, da.from_array(a, chunks), b).compute(), analyse(y, a, b)
    assert np.all(found == expected)


def test_nothing_is_computed_early(batch):
    def explode(block):
        raise AssertionError

    y, a, _ = batch
    scores = da.from_array(a, 3).map_blocks(explode, meta=a)
    result = rankroc.auc_interval(da.from_array(y, 20), scores)
    assert (result.low.shape, rankroc.auc(y, scores[0, 0]).shape) == ((5, 7), ())
    assert "lazy" in str(result)
    with pytest.raises(ValueError, match="method is 'exact'"):
        rankroc.auc_interval(y, scores, method="exact")
    with pytest.raises(ValueError, match="59 subjects"):
        rankroc.auc(y[1:], scores, axis=-1)
    with pytest.raises(TypeError, match=r"y_prob.compute\(\)"):
        rankroc.decision_curve(y, scores[0, 0])
    with pytest.raises(ValueError, match=r"y_score.compute\(\)"):
        rankroc.roc(y, scores[0, 0], cluster=y)
    assert hasattr(rankroc.roc(y, scores[0, 0]), "compute")


def test_a_result_is_computed_with_no_task_for_each_field(batch):
    y, a = batch[:2]
    risks, tasks = 1 / (1 + np.exp(-a)), []
    lazy = rankroc.calibration(y, da.from_array(risks, (3, 3, -1)))
    with Callback(pretask=lambda key, *_: tasks.append(key)):
        whole = lazy.compute(scheduler="sync")
    assert 0 < len(tasks) <= 3 * lazy.brier.npartitions + 3
    assert whole == dask.compute(lazy)[0] == rankroc.calibration(y, risks)
    assert lazy.slope.compute() == whole.slope
    assert np.array_equal(lazy.curve.low.compute(), whole.curve.low, equal_nan=True)
    assert b"dask" not in pickle.dumps(whole)
    lazy.brier[0, 0] = 7.0
    assert lazy.compute().brier[0, 0] == 7


def test_dask_computes_a_result_object(batch):
    y, a, _ = batch
    assert dask.compute(rankroc.auc_test(y, da.from_array(a, 3))) == (rankroc.auc_test(y, a),)


def test_tasks_use_one_thread(batch, monkeypatch):
    asked = []
    monkeypatch.setattr(
        "rankroc._kernel.execution.thread_count", lambda workers: asked.append(workers) or 1
    )
    rankroc.auc(batch[0], da.from_array(batch[1], 3)).compute(scheduler="sync")
    assert set(asked) == {1}


@pytest.mark.parametrize(
    "kind", ["normal", "two values", "constant", "whole range", "infinite", "sorted"]
)
@pytest.mark.parametrize("n_chunks", [1, 5, 21])
def test_one_vector_in_chunks_is_exact(rng, kind, n_chunks):
    y, x = np.sort(labels(rng, 21_000)), KINDS[kind](rng, 21_000)  # Most chunks have one class.
    lazy = rankroc.auc(da.from_array(y, 21_000 // n_chunks), da.from_array(x, 21_000 // n_chunks))
    assert lazy.compute() == reference.auc_by_search(y, x)


def test_one_vector_with_options(rng):
    y, x, w = rng.choice(["ill", "well"], 5000), rng.normal(size=5000).round(1), rng.random(5000)
    x[:1100] = np.nan
    lazy = da.from_array(x, ((1000, 0, 1500, 2500),))
    for weights in None, w, (3e6 * w).round():
        options = {
            "pos_label": "ill",
            "direction": "lower",
            "nan_policy": "omit",
            "sample_weight": weights,
        }
        assert rankroc.auc(y, lazy, **options).compute() == pytest.approx(
            rankroc.auc(y, x, **options), rel=1e-13
        )
    assert np.isnan(rankroc.auc(y, lazy, pos_label="ill", nan_policy="propagate").compute())
    with pytest.raises(ValueError, match="missing values"):
        rankroc.auc(y, lazy, pos_label="ill").compute()


@pytest.mark.parametrize(
    ("y", "pos_label", "message"),
    [
        ([0, 1, -1, 1], None, "more than two"),
        ([1, 1, 1, 1], None, "one class"),
        ([0, 0, 2, 2], 1, "not in y_true"),
    ],
)
def test_labels_are_checked_across_chunks(y, pos_label, message):
    with pytest.raises(ValueError, match=message):
        rankroc.auc(y, da.arange(4, chunks=2), pos_label=pos_label).compute()


def test_a_vector_larger_than_a_workers_memory():
    rows = 80_000_000
    assert long_vector.main(rows, memory_limit=500_000_000) == (rows // 2 + 1) / rows


def test_simulation_study(client, capsys):
    outputs = []
    for cluster in ([], ["--scheduler", client.scheduler.address]):
        simulation_study.main(["--studies", "120000", *cluster])
        output = capsys.readouterr()
        assert "100%" in output.err
        outputs.append(output.out)
    assert outputs[0] == outputs[1]
    coverage = float(outputs[0].split()[-5])
    assert coverage == pytest.approx(0.955, abs=0.005)


def test_the_graph_of_a_thousand_chunks_stays_small():
    rows = da.arange(10_000, chunks=10)
    assert len(rankroc.auc(rows % 2, rows).dask) < 50_000


@pytest.mark.parametrize("scale", [1e-170, 1e170])
def test_one_vector_with_extreme_weights(batch, rng, scale):
    y, x, w = batch[0], batch[2][0], rng.random(60) * scale
    lazy = rankroc.auc(y, da.from_array(x, 7), sample_weight=w)
    assert lazy.compute() == pytest.approx(rankroc.auc(y, x, sample_weight=w), rel=1e-13)


def test_one_lazy_vector_has_every_field(batch):
    y, x = batch[0], batch[0] + batch[2][0] / 100
    assert rankroc.auc_interval(y, da.from_array(x, 7), method="logit").compute().method == "score"
    options = {"method": "bca", "rng": 0}
    lazy = rankroc.auc_interval(y, da.from_array(batch[2][0], 7), **options)
    assert lazy.compute() == rankroc.auc_interval(y, batch[2][0], **options)


def test_checks_do_not_depend_on_the_chunks(batch):
    y, a, _ = batch
    with pytest.raises(ValueError, match="different pandas indexes"):
        rankroc.auc(pd.Series(y), da.from_array(a), sample_weight=pd.Series(y + 1)[::-1])
    with pytest.raises(TypeError, match="sample_weight holds text or categories"):
        rankroc.auc(y, da.from_array(a), sample_weight=pd.Categorical(y + 1, ordered=True))
    own = np.tile(y, (5, 1, 1)).astype(int)
    own[3] += 1
    with pytest.raises(ValueError, match="more than two values"):
        rankroc.auc(da.from_array(own, (1, 1, -1)), a, axis=-1, pos_label=1).compute()
    own[3] = 0
    found = rankroc.auc(da.from_array(own, (1, 1, -1)), a, axis=-1).compute()
    assert np.isnan(found).all(axis=1).tolist() == [False, False, False, True, False]
