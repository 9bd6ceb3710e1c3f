// Variances of an AUC that stay right on average in the smallest samples. A sum over many groups
// needs that: their noise cancels, but their bias does not.
#pragma once

#include "kernel/design/units.hpp"

namespace rankroc {

// Bamber's unbiased variance, from the two parts of DeLong's and the number of tied pairs. It may
// be negative. NaN if a class has one member.
double unbiased_variance(double auc, Weights delong, Weights sizes, double tied_pairs);

// The sum over units of (sum over classes of T / sqrt(1 - 2p + P))^2. T is the total of the unit's
// influences in the class, p its share of the class's weight, and P the sum of all p^2. The divisor
// is what centring takes from T, most of all in a heavy unit. With `n_units` 0, rows are the units.
// NaN if one unit holds a whole class.
double leverage_corrected_variance(const Worker& worker, const Cohort& cohort, std::size_t n_units,
                                   const double* influences);

}  // namespace rankroc
