// Confidence bands for a whole curve.
#pragma once

#include "kernel/resampling/resampler.hpp"

namespace rankroc {

// Writes the sensitivity at each false positive rate, with its percentile limits. If
// `simultaneous`, they are widened to Campbell's (1994) band of fixed width across the diagonal.
void confidence_band(const Worker& worker, const SortedMarker& marker, const RowDraws& draws,
                     std::span<const double> fprs, double tail, bool simultaneous,
                     double* estimates, double* lows, double* highs);

}  // namespace rankroc
