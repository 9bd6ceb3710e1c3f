// The concordance of scores with an ordered outcome, and each row's influence on it.
//
// The scores are sorted once, by rank_places(). A count under new weights needs only a new
// PairWeights.
#pragma once

#include "kernel/input/score_reader.hpp"
#include "kernel/survival/pair_weights.hpp"

namespace rankroc {

// The tie group of each place's score. Group 0 looks most like an early event.
struct PlacedRanks {
  Buffer<Row> at;
  std::size_t count;
};

// An omitted row gets rank 0. Throws BadInput on NaN.
PlacedRanks rank_places(const Worker& worker, const Timeline& timeline, const Subjects& subjects,
                        const Scores& scores);

template <class Sum>
struct PairSums {
  Sum concordant = 0, discordant = 0, tied = 0;
};

struct Concordance {
  double estimate;                // NaN if no pair is comparable.
  PairSums<double> weights;       // Of the pairs.
  PairSums<std::uint64_t> exact;  // Only if the weights are counts.
};

Concordance concordance(const Worker& worker, const PairPlan& plan, const PairWeights& weights,
                        const PlacedRanks& ranks);

struct PairInfluences {
  Concordance concordance;
  // w * d estimate / d w, with the term for G. It is 0 for an omitted row.
  Buffer<double> of_row;
  // The share of all pairs' weight that each place leads, and that it trails in.
  Roles<double> shares;
};

// If no pair is comparable, only the concordance is set.
PairInfluences pair_influences(const Worker& worker, const PairPlan& plan,
                               const PairWeights& weights, const PlacedRanks& ranks);

}  // namespace rankroc
