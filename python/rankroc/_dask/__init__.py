"""The array functions on Dask arrays."""
