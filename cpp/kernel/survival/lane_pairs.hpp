// The concordances of a set of replicates, side by side: one sweep through time for all of them.
#pragma once

#include "kernel/resampling/lane_walk.hpp"
#include "kernel/survival/concordance_bootstrap.hpp"

namespace rankroc {

class LanePairCounts {
 public:
  // Not where each group has a G of its own, where products of weights could overflow, or where
  // the tree would take too much memory.
  static bool suits(const Worker& worker, const RankedCohort& cohort, const RowDraws& draws);

  LanePairCounts(const Worker& worker, const RankedCohort& cohort, const RowDraws& draws);

  // A thread's memory, which is made on first use.
  struct Space {
    Buffer<Lanes<double>> tree, factors;
  };
  // Writes each marker's `n` replicates from `first` on.
  void count(const Worker& worker, const DrawCounts* counts, std::size_t first, std::size_t n,
             Space& space) const;

 private:
  const RankedCohort& cohort_;
  std::optional<LaneCensoring> censoring_;
  std::vector<PairStep> routes_[2];  // To the trailing rows, and to Wolbers' rivals.
  std::vector<PlacedRanks> ranks_;   // Neighbouring ranks that lead no pair are merged.
  std::size_t most_ranks_ = 0;
};

}  // namespace rankroc
