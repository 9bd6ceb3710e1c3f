"""The simulations behind examples/error_rates.py, one module for each family of methods."""
