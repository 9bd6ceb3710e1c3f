// From replicates to a standard error and limits.
#pragma once

#include "kernel/resampling/resampler.hpp"

namespace rankroc {

struct Spread {
  double standard_deviation;  // Zero if all values are equal, up to rounding.
  double quantiles[2];        // Interpolated linearly, as numpy's default and R's type 7.
  std::size_t defined = 0;
};

// NaN values, which are replicates in which a ratio is 0 / 0 or a fit fails, are left out.
Spread spread_of(const Worker& worker, std::span<const double> values,
                 std::array<double, 2> levels);

// The levels of Efron's BCa limits that leave `tail` on each side. NaN if there are none.
std::array<double, 2> bca_levels(const Worker& worker, std::span<const double> replicates,
                                 double estimate, double acceleration, double tail);

// BCa's acceleration, from a jackknife that leaves out each unit or, where a stratum has many, each
// of a fixed number of random blocks of them. Its time is linear in the rows.
double acceleration(const Worker& worker, const Arm& arm, const Statistic& statistic,
                    const Resampling& plan);

}  // namespace rankroc
