"""Data that arrive in parts: mini-batches, row groups and Dask chunks."""
