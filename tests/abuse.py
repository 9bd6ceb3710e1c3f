"""Ill-treats every operation, in a process of its own, and prints what went wrong.

Usage: python abuse.py PART. test_robustness.py runs each part.
"""

import ctypes
import gc
import os
import re
import resource
import signal
import sys
import threading
import time
import warnings
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

import rankroc
from operations import ONE_PASS, OPERATIONS, RESAMPLING, make_data

UNLIMITED = resource.RLIM_INFINITY
rng = np.random.default_rng(0)


def status(field):
    return int(re.findall(field + r":\s*(\d+)", Path("/proc/self/status").read_text())[0])


@contextmanager
def spare_memory(megabytes):
    resource.setrlimit(
        resource.RLIMIT_AS, (1024 * status("VmSize") + int(megabytes * 1e6), UNLIMITED)
    )
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (UNLIMITED, UNLIMITED))


@contextmanager
def meanwhile(step):
    """Repeats `step` on another thread."""
    done = threading.Event()

    def repeat():
        while not done.is_set():
            step()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def warmed(rows):
    """Returns data after a small call of everything, which loads all the code."""
    small = make_data(200, rng)
    for operation in OPERATIONS.values():
        operation(small)
    return make_data(rows, rng)


def edited():
    """Any number or a refusal will do, but no crash and no hang."""
    sys.setswitchinterval(1e-4)
    for rows in (3000, 40_000):
        data = make_data(rows, rng)
        data.resamples, data.options = 3, {"nan_policy": "omit"} if rows > 3000 else {}
        arrays = [data.y, data.a, data.b, data.p, data.weights, data.groups, data.classes, data.ids]
        arrays += [data.sparse.data, data.time]
        states = [
            (
                array,
                [array.copy(), np.sort(array), array[::-1].copy(), np.full_like(array, array[0])],
            )
            for array in arrays
        ]
        for array, versions in states:
            if array.dtype.kind == "f":
                versions += [array.round(), np.where(rng.random(len(array)) < 0.3, np.nan, array)]
        states += [(data.sparse.indices, [data.sparse.indices.copy(), data.sparse.indices // 2])]

        def edit(states=states):
            array, versions = states[rng.integers(len(states))]
            np.copyto(array, versions[rng.integers(2) * rng.integers(len(versions))])

        with meanwhile(edit):
            for operation in [*OPERATIONS.values()] * int(os.environ.get("ROUNDS", "3")):
                with suppress(ValueError, IndexError, ArithmeticError):
                    operation(data)


def starved():
    """With ever more memory to spare, each call is refused until it gives the right result."""
    ctypes.CDLL(None).mallopt(-3, 1 << 16)  # M_MMAP_THRESHOLD: freed memory is given back.
    data = warmed(60_000)
    data.resamples = 3
    for name, operation in OPERATIONS.items():
        if child := os.fork():  # A child has no scratch memory kept from the other operations.
            if os.waitpid(child, 0)[1]:
                print(name, "died")
            continue
        megabytes, found = 0.1, None
        while found is None and megabytes < 2000:
            with suppress(MemoryError), spare_memory(megabytes := 1.6 * megabytes):
                found = operation(data)
        if repr(found) != repr(operation(data)):
            print(name, "differs", flush=True)
        os._exit(0)


def threadless():
    """Where no thread can start, the call runs on one."""
    data = warmed(200_000)
    data.resamples = 4
    expected = {name: repr(operation(data)) for name, operation in OPERATIONS.items()}
    libc, attributes = ctypes.CDLL(None), ctypes.create_string_buffer(128)
    libc.pthread_attr_init(attributes)
    libc.pthread_attr_setstacksize(attributes, ctypes.c_size_t(1 << 50))
    libc.pthread_setattr_default_np(attributes)
    with suppress(RuntimeError):
        threading.Thread().start()
        print("threads still start")
    for name, operation in OPERATIONS.items():
        if repr(operation(data)) != expected[name]:
            print(name, "differs")


def interrupted():
    """Ctrl-C ends each call, which would otherwise never end, and leaves nothing behind."""
    data, threads = warmed(300_000), status("Threads")
    data.resamples = 10**5
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    for name, operation in OPERATIONS.items():
        with suppress(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.15 if name in RESAMPLING else 0.03)
            operation(data)
            while name in ONE_PASS:
                operation(data)
            print(name, "was not interrupted")
    time.sleep(0.1)
    if status("Threads") > threads or rankroc.auc([0, 1], [0, 1]) != 1:
        print("something was left behind")


def forked():
    """A child that is forked while another thread is in a call can make the same call."""
    data = warmed(160_000)
    data.resamples = 4
    for name, operation in OPERATIONS.items():
        expected = repr(operation(data))
        with meanwhile(lambda operation=operation: operation(data)):
            time.sleep(0.005)
            if not (child := os.fork()):
                signal.alarm(60)
                os._exit(repr(operation(data)) != expected)
        if os.waitpid(child, 0)[1]:
            print(name, "failed in the child")


def limits():
    """Each limit is refused with little memory to spare, and within the processor time allowed."""
    data = warmed(200)
    y, x = np.broadcast_to(True, 2**32), np.broadcast_to(0.5, 2**32)
    long = make_data(200, rng)
    vars(long).update(y=y, a=x, b=x, p=x, weights=x, time=x, groups=y, classes=y, ids=y)
    long.names = y
    long.table = long.sparse = np.broadcast_to(0.5, (2**32, 4))
    data.resamples = 10**8 + 1
    curve, heavy = rankroc.roc(data.y, data.a), np.full(200, 10**7)
    counted = rankroc.roc(data.y, data.a, sample_weight=heavy, weight_type="frequency")
    calls = {name: (call, long) for name, call in ONE_PASS.items() if "multireader" not in name}
    calls |= {name: (call, data) for name, call in RESAMPLING.items()}
    calls |= {
        "readings": (lambda k: rankroc.multireader(y, x, reader=k, treatment=k, case=k), y),
        "curves": (rankroc.compare_all, [curve] * 5001),
        "columns": (lambda d: rankroc.compare_all(d, y_true=data.y), dict.fromkeys(range(5001), x)),
        "bins": (lambda n: rankroc.calibration(data.y, data.p, n_bins=n), 10**9),
        "frequencies": (lambda c: rankroc.compare(c, c, method="venkatraman"), counted),
        "weights": (lambda w: rankroc.auc(data.y, data.a, sample_weight=w), heavy * 1e290),
    }
    resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + 10, UNLIMITED))
    for name, (call, argument) in calls.items():
        try:
            with spare_memory(100):
                call(argument)
            print(name, "was not refused")
        except (ValueError, MemoryError) as error:
            if not re.search("limit|adds? up to", str(error)):
                print(name, repr(error))


def leaking():
    """Calls leave no Python object and no C++ allocation behind."""

    class Mallinfo(ctypes.Structure):
        _fields_ = [(f"field{k}", ctypes.c_size_t) for k in range(10)]

    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = Mallinfo
    data, calls = warmed(60), 200
    data.resamples = 2

    def after_calls(operation):
        for _ in range(calls):
            operation(data)
        gc.collect()
        return np.array([sys.getallocatedblocks(), mallinfo().field7 / 32, sys.getrefcount(data.a)])

    for name, operation in OPERATIONS.items():
        growth = np.diff([after_calls(operation) for _ in range(4)], axis=0).min(axis=0)
        if growth.max() >= calls / 2:
            print(name, "grew by", growth)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    globals()[sys.argv[1]]()
