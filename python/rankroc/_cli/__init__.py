"""The command `rankroc`: from a file to tables and a report."""
