"""The instruction set, and the report of how rankroc runs here."""

import os
import platform

import numpy as np

from rankroc import _core
from rankroc._kernel.threads import thread_count


def choose_instruction_set() -> None:
    """Use the widest instruction set that the CPU has and RANKROC_ISA allows."""
    _core.cap_instruction_set(os.environ.get("RANKROC_ISA", "").strip().lower() or "avx512")


def show_config() -> None:
    """Print the version, the instruction set and the default number of threads."""
    supported = ", ".join(_core.supported_instruction_sets())
    print(f"rankroc {_core.VERSION}")
    print(f"instruction set: {_core.instruction_set()} (this CPU has {supported})")
    print(f"threads: {thread_count(None)}")
    print(f"compiler: {_core.COMPILER}")
    print(f"Python {platform.python_version()}, numpy {np.__version__}, {platform.machine()}")
