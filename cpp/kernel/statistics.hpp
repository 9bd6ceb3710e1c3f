// Each statistic, written once over a curve. The resampler and every design use these.
#pragma once

#include "kernel/tie_table.hpp"

namespace rankroc {

struct Statistic {
  enum Kind { kAuc, kPartialAucOverFpr, kPartialAucOverTpr, kAveragePrecision } kind = kAuc;
  double low = 0;  // The range of a partial area.
  double high = 1;
  bool standardize = false;

  // Whether it depends on the points along a vertical stretch of the curve, not just its ends.
  bool sees_each_positive() const { return kind == kAveragePrecision; }
};

// The curve must hold some of each class.
template <class Amount>
double evaluate(const Worker& worker, const Statistic& statistic, Curve<Amount> curve);

// As twice_concordant() in ordering.hpp, from a curve.
std::uint64_t twice_concordant(const Worker& worker, Curve<std::uint32_t> curve);

// A doubled count of pairs as a share of all pairs.
template <class Integer>
double share_of_pairs(Integer twice, Counts counts) {
  return double(twice) / double(2 * std::uint64_t{counts.of[kNegative]} * counts.of[kPositive]);
}

}  // namespace rankroc
