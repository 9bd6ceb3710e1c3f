"""Every operation under edits, lack of memory or threads, Ctrl-C, fork, limits and repetition."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="uses /proc, fork, rlimit and glibc")
@pytest.mark.parametrize(
    "part", ["edited", "starved", "threadless", "interrupted", "forked", "limits", "leaking"]
)
def test_every_operation_survives(part):
    command = [sys.executable, "-X", "faulthandler", Path(__file__).with_name("abuse.py"), part]
    # OpenBLAS itself exits if it cannot get memory for its threads.
    threads = {"RANKROC_NUM_THREADS": "3", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        command, env=os.environ | threads, capture_output=True, text=True, timeout=600, check=False
    )
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
