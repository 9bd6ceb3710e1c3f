"""How the rows were sampled, and which rows several markers share. It knows no scores."""
