"""Threads, fork, Ctrl-C, memory, progress and configuration."""

import os
import subprocess
import sys
import textwrap
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import rankroc
from rankroc import _core
from rankroc._kernel import progress, threads

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc, fork or rlimit")
SETUP = """
import os, re, signal, threading, time, numpy as np, rankroc
rng = np.random.default_rng(0)
y, x = rng.random(400_000) < 0.5, rng.normal(size=400_000)
def status(field):
    return int(re.findall(field + r":\\s*(\\d+)", open("/proc/self/status").read())[0])
"""


def run(script, **environment):
    command = [sys.executable, "-c", SETUP + textwrap.dedent(script)]
    done = subprocess.run(
        command,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    return done.stdout + done.stderr + (f"exit {done.returncode}" if done.returncode else "")


@linux_only
def test_fork_after_threads():
    script = """
        before = status("Threads")
        value = rankroc.auc(y, x, workers=4)
        time.sleep(0.1)  # The kernel lists a joined thread a moment longer.
        print(status("Threads") - before, flush=True)
        if os.fork() == 0:
            os._exit(rankroc.auc(y, x, workers=4) != value)
        print(os.wait()[1])
    """
    assert run(script, PYTHONWARNINGS="ignore") == "0\n0\n"


@linux_only
@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize(
    "call",
    [
        "rankroc.auc(y, np.broadcast_to(x, (10**6, len(x))), workers=workers)",
        "rankroc.auc_interval(y, x, method='bootstrap', n_resamples=10**7, workers=workers)",
        "rankroc.auc_interval(y[:50], np.broadcast_to(x[:50], (99, 50)), method='bootstrap', "
        "n_resamples=10**8, workers=workers)",
    ],
)
def test_ctrl_c_ends_a_call_that_would_take_many_minutes(call, workers):
    script = f"""
        workers = {workers}
        rankroc.auc_interval(y, x)  # An interrupted import would end the process.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            {call}
        except KeyboardInterrupt:
            print("stopped", rankroc.auc([0, 1], [0, 1]))
    """
    assert run(script) == "stopped 1.0\n"


@linux_only
@pytest.mark.parametrize("workers", [1, 3])
def test_ctrl_c_ends_a_sample_before_it_is_filled(workers):
    script = f"""
        model = rankroc.studies.Ratings(rankroc.studies.Binormal(0.8), cuts=range(999))
        model.sample(1, 1, 1)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            model.sample(50, 50, 2_000_000, workers={workers})  # 1.6 GB.
        except KeyboardInterrupt:
            print(status("VmHWM") < 1_000_000)
    """
    assert run(script) == "True\n"


@linux_only
def test_exhausted_memory_is_a_memory_error():
    script = """
        import resource
        y, x = np.tile(y, 50), np.tile(x, 50)
        most = 1024 * status("VmSize") + 50_000_000
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
        try:
            rankroc.auc(y, x)
        except MemoryError:
            print("refused")
    """
    assert run(script) == "refused\n"


def test_a_daemon_thread_in_a_call_does_not_spoil_the_exit():
    script = """
        def work():
            while True:
                rankroc.auc(y, x)
        rankroc.auc(y, x)  # The thread would otherwise spend its time on imports.
        threading.Thread(target=work, daemon=True).start()
        time.sleep(0.2)
    """
    assert run(script) == ""


def test_calls_from_several_python_threads(rng):
    y, x = rng.random(200_000) < 0.5, rng.normal(size=(12, 200_000))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda row: rankroc.auc(y, row), x)) == rankroc.auc(y, x).tolist()


@pytest.mark.parametrize("dtype", [">f8", "f2", "i2"])
def test_a_batch_is_not_copied(dtype):
    x = np.ones((500, 4000), dtype)
    y = np.tile(np.arange(500)[:, None] % 2 + 1, 4000)
    tracemalloc.start()
    rankroc.auc(y, x, axis=0, pos_label=2, nan_policy="omit")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.size / 10


def test_progress_is_forced_or_kept_from_a_log(capsys, monkeypatch, two_markers):
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    rankroc.auc(*two_markers[:2], progress=True)
    assert "100%" in capsys.readouterr().err
    progress.Progress(forced=False)(0.5)
    assert capsys.readouterr().err == ""


def test_progress_appears_on_a_terminal_after_the_delay(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    progress.Progress(forced=False)(0.25)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    bar = progress.Progress(forced=False)
    bar(0.25)
    bar.close(finished=False)
    assert "25%" in capsys.readouterr().err


def test_thread_count_follows_the_environment(monkeypatch):
    monkeypatch.delenv("RANKROC_NUM_THREADS", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "5,2")
    assert threads.thread_count(None) == 5
    monkeypatch.setenv("RANKROC_NUM_THREADS", "3")
    assert (threads.thread_count(None), threads.thread_count(7)) == (3, 7)
    monkeypatch.setenv("RANKROC_NUM_THREADS", "many")
    with pytest.raises(ValueError, match="RANKROC_NUM_THREADS is 'many'"):
        threads.thread_count(None)


@pytest.mark.parametrize(
    "files",
    [
        {
            "proc/self/cgroup": "0::/a/b",
            "sys/fs/cgroup/a/b/cpu.max": "max 100000",
            "sys/fs/cgroup/a/cpu.max": "250000 100000",
        },
        {
            "proc/self/cgroup": "5:memory:/x\n4:cpu,cpuacct:/docker/1",
            "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "300000",
            "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000",
        },
    ],
)
def test_cgroup_quota(tmp_path, files):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert threads.cgroup_cpus(tmp_path) == 3


@pytest.mark.parametrize("cap", _core.supported_instruction_sets())
def test_rankroc_isa_caps_the_instruction_set(cap):
    output = run("rankroc.show_config()", RANKROC_ISA=cap, RANKROC_NUM_THREADS="3")
    assert f"rankroc {rankroc.__version__}\ninstruction set: {cap} " in output
    assert "threads: 3\n" in output


def test_an_unknown_instruction_set_is_an_error():
    assert "RANKROC_ISA is 'sse9'" in run("", RANKROC_ISA="sse9")


def test_importing_loads_no_heavy_package():
    script = "import sys; print({'scipy', 'tqdm', 'pandas', 'sklearn'} & set(sys.modules))"
    assert run(script) == "set()\n"
