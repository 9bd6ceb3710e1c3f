"""From a file to labels, scores and keys."""
