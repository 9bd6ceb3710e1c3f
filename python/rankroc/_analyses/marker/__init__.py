"""Analyses of one marker, or of each in a batch."""
