// From replicates to a standard error and limits.
#pragma once

#include <array>
#include <span>

#include "kernel/infra/parallel.hpp"

namespace rankroc {

struct ReplicateSummary {
  double standard_error;  // Zero if all values are equal, up to rounding.
  double quantiles[2];    // Interpolated linearly, as numpy's default and R's type 7.
  std::size_t defined = 0;
};

// NaN values, which are replicates in which a ratio is 0 / 0 or a fit fails, are left out.
double standard_error_of(const Worker& worker, std::span<const double> values);
// Levels of 0 and 1 ask for no quantiles.
ReplicateSummary summarise_replicates(const Worker& worker, std::span<const double> values,
                                      std::array<double, 2> levels);

}  // namespace rankroc
