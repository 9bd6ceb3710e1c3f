"""What is estimated, and how each estimate and its influences are computed."""
