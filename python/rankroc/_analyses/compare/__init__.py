"""Comparisons of markers."""
