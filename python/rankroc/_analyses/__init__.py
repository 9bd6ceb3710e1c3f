"""One module per topic: validate, call the kernel, wrap."""
