"""The ROC curve, and what is read from it."""
