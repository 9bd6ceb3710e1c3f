// Confidence bands for a whole curve.
#pragma once

#include "kernel/resampling/resampler.hpp"

namespace rankroc {

// Writes the sensitivity at each false positive rate, with its percentile limits and its standard
// error. If `simultaneous`, the limits are widened to Campbell's (1994) band of fixed width across
// the diagonal.
void confidence_band(const Worker& worker, const SortedMarker& marker, const RowDraws& draws,
                     std::span<const double> fprs, double tail, bool simultaneous,
                     double* estimates, double* lows, double* highs, double* standard_errors);

}  // namespace rankroc
