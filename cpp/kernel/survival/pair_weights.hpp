// What each row weighs in the pairs of a concordance. It knows no scores, so markers can share it.
#pragma once

#include "kernel/survival/censoring.hpp"
#include "kernel/survival/pair_plan.hpp"

namespace rankroc {

// A pair weighs the product of its two rows' amounts. Both are by place.
template <class Amount>
struct Roles {
  Buffer<Amount> leading, trailing;
};

struct PairWeights {
  // By row: the class is kPositive for an event by the horizon, and `weights` may be null.
  // With `uno`, pairs are also weighted by the inverse chance of seeing them. Counting alone
  // needs less than `for_influences` prepares.
  PairWeights(const Worker& worker, const PairPlan& plan, const Class* classes,
              const double* weights, bool uno, bool for_influences = true);

  bool are_counts() const { return counts.leading.data(); }

  Roles<Row> counts;      // 0 or 1, if all pairs weigh the same.
  Roles<double> amounts;  // Otherwise w / G^2 or w for an event, and w.
  Roles<double> rivals;   // For Wolbers' pairs, w / G for an event and for a competing event.
  double scale = 1;       // The power of 2 in these w, which keeps their products in range.
  Buffer<double> of_row;  // Those w, if there is `censoring` and not all are 1.
  std::shared_ptr<const Censoring> censoring;
};

}  // namespace rankroc
