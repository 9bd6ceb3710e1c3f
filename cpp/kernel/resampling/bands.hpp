// Bootstraps of more than one number: confidence bands, and the best threshold.
#pragma once

#include "kernel/curve/operating_points.hpp"
#include "kernel/resampling/resampler.hpp"

namespace rankroc {

// Writes the sensitivity at each false positive rate, with its percentile limits. If
// `simultaneous`, they are widened to Campbell's (1994) band of fixed width across the diagonal.
void confidence_band(const Worker& worker, const Arm& arm, const Resampling& plan,
                     std::span<const double> fprs, double tail, bool simultaneous,
                     double* estimates, double* lows, double* highs);

// What one replicate gives when it chooses its own threshold.
struct Choice {
  double point;      // Of the original curve.
  Weights rates;     // The share of each class called positive, in the replicate.
  Weights left_out;  // The amount of each class that was not drawn,
  Weights called;    // and how much of that the threshold calls positive.
};

void bootstrap_best(const Worker& worker, const Arm& arm, const Resampling& plan,
                    const Criterion& criterion, Choice* choices);

}  // namespace rankroc
