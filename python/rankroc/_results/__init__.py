"""Frozen result objects and their printed forms. Knows nothing of the kernel."""
