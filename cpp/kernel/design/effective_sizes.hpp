// How many independent subjects each class is worth, judged cautiously. Knows no scores.
#pragma once

#include "kernel/design/units.hpp"

namespace rankroc {

struct CautiousSizes {
  // A class's total weight over that of one heavy subject, and at most two for each cluster. The
  // sample may have missed such a subject, and one alone would move the estimate by 1 / size.
  Weights by_heaviest;
  Weights kish;  // (sum T)^2 / sum T^2, where T is the weight of a cluster, or else of a subject.
};

// `n_units` is 0 without clusters.
CautiousSizes cautious_sizes(const Worker& worker, const Cohort& cohort, std::size_t n_units);

}  // namespace rankroc
