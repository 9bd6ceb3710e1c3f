"""Fits a risk model, then checks its calibration on held-out data and in another population.

Needs the extra `sklearn`.
"""

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

import rankroc

rng = np.random.default_rng(1)


def population(size: int, intercept: float, effects: list[float]) -> tuple[np.ndarray, np.ndarray]:
    x = rng.normal(size=(size, len(effects)))
    return x, rng.random(size) < expit(intercept + x @ effects)


x, y = population(4000, -1.5, [1.0, 0.6, -0.4])
x_train, x_held, y_train, y_held = train_test_split(x, y, test_size=0.25, random_state=0)
model = LogisticRegression().fit(x_train, y_train)

# Elsewhere the outcome is more common, and the predictors matter less.
samples = {
    "The held-out quarter": (x_held, y_held),
    "The other population": population(1000, -0.9, [0.6, 0.4, -0.2]),
}
for name, (x_new, y_new) in samples.items():
    risk = model.predict_proba(x_new)[:, 1]
    result = rankroc.calibration(y_new, risk)
    verdict = "miscalibrated" if result.joint_test.pvalue < 0.05 else "no sign of miscalibration"
    print(f"{name}: {verdict} at the 5% level")
    print(rankroc.auc_interval(y_new, risk), result, "", sep="\n")
