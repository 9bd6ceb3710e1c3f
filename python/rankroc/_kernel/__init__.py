"""Calls into the kernel: threads, progress, the instruction set, and its errors as messages."""
