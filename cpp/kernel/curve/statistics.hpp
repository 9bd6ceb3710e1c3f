// Each statistic, written once over a curve. The resampler and every design use these.
#pragma once

#include <array>
#include <cmath>

#include "kernel/order/tie_table.hpp"

namespace rankroc {

// Which points of a curve a reader needs. Resampling is faster with fewer.
enum class Detail {
  kCorners,
  kPositives,  // Also those along a vertical stretch.
  kGroups,     // One for each tie group.
  kRows,       // And the amount drawn of each row.
};

struct Statistic {
  enum Kind {
    kAuc,
    kPartialAucOverFpr,
    kPartialAucOverTpr,
    kAveragePrecision,
    kSensitivityAt,
    kSpecificityAt,
    kCallRatio,
    kBinormalAuc,
    kLikelihoodAuc,
    kDensityAuc
  } kind = kAuc;
  double low = 0;  // The range of a partial area, or the one rate at which the other is read.
  double high = 1;
  bool standardize =
      false;  // McClish's scale for a partial area; rates in place of amounts for a ratio.
  // A call ratio is of a curve with two groups, called positive and not. These multiply its true
  // positives, false negatives, false positives and true negatives. A denominator of zeros is 1.
  std::array<double, 4> numerator{}, denominator{};

  Detail detail() const {
    if (kind == kCallRatio || kind == kBinormalAuc || kind == kDensityAuc) return Detail::kGroups;
    return kind == kAveragePrecision ? Detail::kPositives : Detail::kCorners;
  }
};

// A tie table with whatever else the statistic needs.
TieTable table_for(const Worker& worker, const Statistic& statistic, const Subjects& subjects,
                   const Scores& scores, bool keep_rows);

// Of a table's own curve, or of a replicate of it. The curve must hold some of each class.
template <class Amount>
double evaluate(const Worker& worker, const Statistic& statistic, Curve<Amount> curve,
                const TieTable& table);

inline double evaluate(const Worker& worker, const Statistic& statistic, const TieTable& table) {
  return table.visit([&](auto curve) { return evaluate(worker, statistic, curve, table); });
}

double area_under(const Worker& worker, Curve<std::uint32_t> curve);
double area_under(const Worker& worker, Curve<double> curve);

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
