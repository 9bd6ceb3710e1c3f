"""Ranks genes, builds a panel of rules, and validates it by complete leave-one-out.

The data are generated in the shape of Golub's leukaemia set: 3,051 genes in 27 + 11 samples.
Needs the extra `sklearn`.
"""

import numpy as np
from sklearn.model_selection import LeaveOneOut, cross_val_score

import rankroc
from rankroc.sklearn import RulePanelClassifier

rng = np.random.default_rng(0)
y = np.repeat(["ALL", "AML"], [27, 11])
effects = np.where(np.arange(3051) < 150, rng.normal(0, 1.2, 3051), 0)
X = rng.normal(size=(38, 3051)) + np.outer(y == "AML", effects)

print(rankroc.rank_features(y, X, pos_label="AML", top_k=10, rng=0))
print(RulePanelClassifier().fit(X, y).describe())

# Each fold chooses its own genes and cut-offs. Choosing them once, from all 38, would leak.
print(f"Always naming the larger class is {np.mean(y == 'ALL'):.0%} right")
for name, labels in (("true", y), ("shuffled", rng.permutation(y))):
    fitted = RulePanelClassifier().fit(X, labels).score(X, labels)
    left_out = cross_val_score(RulePanelClassifier(), X, labels, cv=LeaveOneOut()).mean()
    print(f"Leave-one-out, {name} labels: {left_out:.0%} right ({fitted:.0%} in training)")
