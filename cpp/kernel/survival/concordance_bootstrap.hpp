// The bootstrap of a concordance. Scores and times are sorted once, and each replicate counts its
// pairs under its own weights and its own G.
#pragma once

#include "kernel/design/draws.hpp"
#include "kernel/survival/concordance.hpp"

namespace rankroc {

// The markers of one cohort.
struct RankedCohort {
  Subjects subjects;
  PairPlan plan;
  bool uno;
  std::vector<PlacedRanks> ranks = {};
  std::vector<double*> replicates = {};  // Where each marker's go.

  // By row, and null for all 1.
  PairWeights pair_weights(const Worker& worker, const double* weights) const {
    return {worker, plan, subjects.classes.data(), weights, uno, false};
  }
};

// The cohorts are those of the draws. A replicate with no comparable pair is NaN.
void bootstrap_concordances(const Worker& worker, std::span<const RankedCohort> cohorts,
                            const RowDraws& draws);

}  // namespace rankroc
