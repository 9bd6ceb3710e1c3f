"""Writes a command's results to the terminal and to a report."""
