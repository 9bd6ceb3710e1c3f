// The bootstrap of a threshold that is chosen from the data.
#pragma once

#include "kernel/curve/operating_points.hpp"
#include "kernel/resampling/resampler.hpp"

namespace rankroc {

// What one replicate gives when it chooses its own threshold.
struct Choice {
  double point;      // Of the original curve.
  Weights rates;     // The share of each class called positive, in the replicate.
  Weights left_out;  // The amount of each class that was not drawn,
  Weights called;    // and how much of that the threshold calls positive.
};

// Trying each threshold `out_of_bag` takes most of the time. Without it, those amounts are 0.
void bootstrap_best(const Worker& worker, const SortedMarker& marker, const RowDraws& draws,
                    const Criterion& criterion, Choice* choices, bool out_of_bag = true);

}  // namespace rankroc
