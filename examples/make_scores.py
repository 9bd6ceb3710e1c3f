"""Prints a table of generated scores to try the command on: python make_scores.py > scores.csv."""

import numpy as np
from scipy.special import expit

rng = np.random.default_rng(0)
print("patient,outcome,site,biomarker,albumin,model")
for k, severity in enumerate(rng.normal(size=300), 1):
    outcome = "yes" if rng.random() < expit(2 * severity - 0.7) else "no"
    site = rng.choice(["north", "south"])
    biomarker = 5 * np.exp((severity + rng.normal()) / 2)
    albumin = 40 - 2 * (severity + 2 * rng.normal())
    model = expit(1.8 * (severity + 0.3 * rng.normal()) - 0.7)
    print(f"P{k},{outcome},{site},{biomarker:.2f},{albumin:.1f},{model:.4f}")
