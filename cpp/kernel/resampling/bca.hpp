// Efron's bias-corrected and accelerated limits.
#pragma once

#include "kernel/resampling/resampler.hpp"

namespace rankroc {

// The levels of the limits that leave `tail` on each side. NaN if there are none.
std::array<double, 2> bca_levels(const Worker& worker, std::span<const double> replicates,
                                 double estimate, double acceleration, double tail);

// BCa's acceleration, from a jackknife that leaves out each unit or, where a stratum has many, each
// of a fixed number of random blocks of them. Its time is linear in the rows. The marker
// must be of the first cohort.
double acceleration(const Worker& worker, const SortedMarker& marker, const Statistic& statistic,
                    const RowDraws& draws);

// The same for any estimate, from the weights of the first cohort's rows. It may overwrite them.
using OfWeights = std::function<double(const Worker&, double*)>;
double acceleration(const Worker& worker, const RowDraws& draws, const OfWeights& estimate);

}  // namespace rankroc
