// Bootstraps of statistics, and of the areas of sectors.
#pragma once

#include "kernel/resampling/replicate_summary.hpp"
#include "kernel/resampling/resampler.hpp"

namespace rankroc {

struct Bootstrapped {
  double estimates[2];        // The second is NaN with one marker.
  double standard_errors[2];  // Of each of two markers.
  ReplicateSummary summary;   // Its quantiles are the limits.
};

// Of one marker's statistic, or of the first's minus the second's. Writes the replicates too. The
// limits leave `tail` on each side, and are percentiles unless `bca`, which takes one marker.
Bootstrapped bootstrap(const Worker& worker, std::span<const SortedMarker> markers,
                       const Statistic& statistic, const RowDraws& draws, double tail, bool bca,
                       std::span<double> replicates);

// Writes the replicates of marker k at replicates[k], for any number of markers.
void bootstrap_jointly(const Worker& worker, std::span<const SortedMarker> markers,
                       const Statistic& statistic, const RowDraws& draws,
                       std::span<double* const> replicates);

// Writes kSectors areas for each replicate: of one marker, or the first's minus the second's.
void bootstrap_sectors(const Worker& worker, std::span<const SortedMarker> markers,
                       const RowDraws& draws, double* areas);

}  // namespace rankroc
