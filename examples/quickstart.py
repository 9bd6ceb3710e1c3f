"""A batch of AUCs, a comparison of two, and two intervals, on generated data."""

import time

import numpy as np

import rankroc

rng = np.random.default_rng(0)
y = rng.random(1000) < 0.4

scores = rng.standard_normal((50_000, 1000))
scores += y
rankroc.auc(y, scores[:2])  # The first call imports the library, which is not what is timed.
start = time.perf_counter()
aucs = rankroc.auc(y, scores)
rate = len(aucs) / (time.perf_counter() - start)
print(f"{len(aucs):,} AUCs of 1,000 scores: mean {aucs.mean():.4f}, {rate:,.0f} AUCs per second")

old_model = scores[0]
new_model = old_model + 0.5 * scores[1]
print(rankroc.auc_difference(y, new_model, old_model))
print(rankroc.delong_test(y, new_model, old_model))  # As pROC and SAS print it.

print(rankroc.auc_interval(y, new_model))
print(rankroc.auc_interval(y, new_model, method="bootstrap", rng=rng))
