// The bootstrap. A replicate is the same tie table with new counts: nothing is sorted again.
#pragma once

#include "kernel/seeds.hpp"
#include "kernel/statistics.hpp"

namespace rankroc {

struct Resampling {
  std::size_t replicates;
  bool stratified;  // Keep the size of each class.
  std::uint64_t seed;
};

// Writes each replicate's statistic: of one table, or the first's minus the second's on the same
// draw of subjects. The tables must know their rows. Replicate r depends on the seed and r alone.
void bootstrap(const Worker& worker, const Subjects& subjects, std::span<const TieTable> tables,
               const Statistic& statistic, const Resampling& plan, double* replicates);

struct Spread {
  double standard_deviation;  // Zero if all values are equal, up to rounding.
  double quantiles[2];        // Interpolated linearly, as numpy's default and R's type 7.
};

Spread spread_of(const Worker& worker, std::span<const double> values, const double (&levels)[2]);

}  // namespace rankroc
