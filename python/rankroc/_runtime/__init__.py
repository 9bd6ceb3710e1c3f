"""How a call runs: threads, progress, the instruction set and the kernel's errors."""
