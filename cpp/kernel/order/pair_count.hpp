// Counts concordant pairs, which is all that a bare AUC needs.
#pragma once

#include "kernel/order/tie_table.hpp"

namespace rankroc {

// Twice the number of (positive, negative) pairs in which the positive looks more positive, plus
// the number of tied pairs. Doubling keeps it an exact integer.
std::uint64_t twice_concordant(const Worker& worker, const Marker& marker);

std::uint64_t twice_concordant(const Worker& worker, Curve<std::uint32_t> curve);

// A doubled count of pairs as a share of all pairs.
template <class Integer>
double share_of_pairs(Integer twice, Counts counts) {
  return double(twice) / double(2 * std::uint64_t{counts.of[kNegative]} * counts.of[kPositive]);
}

}  // namespace rankroc
