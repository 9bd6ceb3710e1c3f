// Venkatraman's permutation tests of whole curves. The subjects must have no weights.
#pragma once

#include "kernel/curve/statistics.hpp"

namespace rankroc {

struct Permuted {
  double statistic;
  double pvalue;  // (as extreme + 1) / (permutations + 1)
};

// Venkatraman and Begg (1996): each subject's two ranks are swapped with chance one half. Ties
// are first broken by one random order of the subjects, which both markers share.
Permuted venkatraman_paired(const Worker& worker, std::span<const SortedMarker> markers,
                            std::size_t permutations, std::uint64_t seed);

// Venkatraman (2000): subjects are dealt anew between the samples, within each class. Within a tie
// group a curve is a straight line.
Permuted venkatraman_unpaired(const Worker& worker, std::span<const SortedMarker> markers,
                              std::size_t permutations, std::uint64_t seed);

}  // namespace rankroc
