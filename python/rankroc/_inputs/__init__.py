"""Turns what callers pass into checked arrays. Knows nothing of statistics."""
