// Each statistic, written once over a curve. The resampler and every design use these.
#pragma once

#include <cmath>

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

// The same from scores. A plain AUC only counts pairs, and builds no table.
double evaluate(const Worker& worker, const Statistic& statistic, const Subjects& subjects,
                const Scores& scores);

// As twice_concordant() in ordering.hpp, from a curve.
std::uint64_t twice_concordant(const Worker& worker, Curve<std::uint32_t> curve);

// Statistics lie in [0, 1]. Two that are summed in floating point and differ by less are equal.
inline constexpr double kRoundingError = 1e-14;

inline double difference_of(double a, double b) {
  return std::abs(a - b) < kRoundingError ? 0 : a - b;
}

// A doubled count of pairs as a share of all pairs.
template <class Integer>
double share_of_pairs(Integer twice, Counts counts) {
  return double(twice) / double(2 * std::uint64_t{counts.of[kNegative]} * counts.of[kPositive]);
}

}  // namespace rankroc
