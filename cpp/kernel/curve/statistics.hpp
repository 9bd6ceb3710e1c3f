// Each statistic, written once over a curve. The resampler and every design use these.
#pragma once

#include <array>
#include <cmath>
#include <variant>

#include "kernel/curve/smoothing.hpp"
#include "kernel/order/pair_count.hpp"

namespace rankroc {

// Which points of a curve a reader needs. Resampling is faster with fewer.
enum class Detail {
  kCorners,
  kPositives,  // Also those along a vertical stretch.
  kTieGroups,  // One for each tie group.
  kRows,       // And the amount drawn of each row.
};

// Each statistic holds its options, names the detail it needs, and evaluates a curve that has some
// of each class.

struct Auc {
  static constexpr Detail kDetail = Detail::kCorners;
  template <class Amount>
  double evaluate(const Worker&, Curve<Amount>, const SmoothingInputs&) const;
};

struct PartialAuc {
  Class along;  // The class whose rate runs from `low` to `high`.
  double low, high;
  bool standardize;  // To McClish's scale.

  // From the integral of the other class's rate over the range.
  double from_integral(double area) const {
    const double width = high - low;
    double chance = width * (low + high) / 2;
    if (along == kPositive) area = width - area, chance = width - chance;
    area = std::clamp(area, 0.0, width);
    return standardize ? (1 + (area - chance) / (width - chance)) / 2 : area;
  }

  static constexpr Detail kDetail = Detail::kCorners;
  template <class Amount>
  double evaluate(const Worker&, Curve<Amount>, const SmoothingInputs&) const;
};

struct AveragePrecision {
  static constexpr Detail kDetail = Detail::kPositives;
  template <class Amount>
  double evaluate(const Worker&, Curve<Amount>, const SmoothingInputs&) const;
};

struct SensitivityAt {
  double specificity;

  static constexpr Detail kDetail = Detail::kCorners;
  template <class Amount>
  double evaluate(const Worker&, Curve<Amount>, const SmoothingInputs&) const;
};

struct SpecificityAt {
  double sensitivity;

  static constexpr Detail kDetail = Detail::kCorners;
  template <class Amount>
  double evaluate(const Worker&, Curve<Amount>, const SmoothingInputs&) const;
};

// (numerator . cells) / (denominator . cells), where the cells are (TP, FN, FP, TN). The curve has
// two tie groups: called positive, and called negative.
struct CallRatio {
  std::array<double, 4> numerator;
  std::array<double, 4> denominator;  // All zeros stand for a denominator of 1.
  bool of_rates;                      // The cells are shares of their class, not amounts.
  bool of_products = false;           // Multiply the cells whose terms are not 0, as for odds.

  static constexpr Detail kDetail = Detail::kTieGroups;
  template <class Amount>
  double evaluate(const Worker&, Curve<Amount>, const SmoothingInputs&) const;
};

// The mean squared gap between risk and outcome. The risks are the negated `values` of the inputs.
struct BrierScore {
  static constexpr Detail kDetail = Detail::kTieGroups;
  template <class Amount>
  double evaluate(const Worker&, Curve<Amount>, const SmoothingInputs&) const;
};

// The areas under the smooth curves of smoothing.hpp.
struct BinormalAuc {
  static constexpr Detail kDetail = Detail::kTieGroups;
  template <class Amount>
  double evaluate(const Worker&, Curve<Amount>, const SmoothingInputs&) const;
};

struct LikelihoodAuc {
  static constexpr Detail kDetail = Detail::kCorners;
  template <class Amount>
  double evaluate(const Worker&, Curve<Amount>, const SmoothingInputs&) const;
};

struct DensityAuc {
  static constexpr Detail kDetail = Detail::kTieGroups;
  template <class Amount>
  double evaluate(const Worker&, Curve<Amount>, const SmoothingInputs&) const;
};

struct Statistic {
  std::variant<Auc, PartialAuc, AveragePrecision, SensitivityAt, SpecificityAt, CallRatio,
               BrierScore, BinormalAuc, LikelihoodAuc, DensityAuc>
      kind;

  template <class Kind>
  bool is() const {
    return std::holds_alternative<Kind>(kind);
  }
  Detail detail() const {
    return std::visit([](const auto& own) { return own.kDetail; }, kind);
  }
};

// One marker's tie table, with whatever else a statistic needs.
struct SortedMarker {
  const Subjects* subjects = nullptr;
  TieTable table;
  SmoothingInputs smoothing;
};

// If `for_resampling`, the table knows its rows.
SortedMarker sort_marker(const Worker& worker, const Statistic& statistic, const Subjects& subjects,
                         const Scores& scores, bool for_resampling);

// Of a marker's own curve, or of a replicate of it.
template <class Amount>
double evaluate(const Worker& worker, const Statistic& statistic, Curve<Amount> curve,
                const SmoothingInputs& smoothing);

double evaluate(const Worker& worker, const Statistic& statistic, const SortedMarker& marker);

// The same from scores. A plain AUC only counts pairs, and builds no table.
double evaluate(const Worker& worker, const Statistic& statistic, const Subjects& subjects,
                const Scores& scores);

double area_under(const Worker& worker, Curve<std::uint32_t> curve);
double area_under(const Worker& worker, Curve<double> curve);

inline double area_under(const Worker& worker, const TieTable& table) {
  return table.visit([&](auto curve) { return area_under(worker, curve); });
}

// Statistics lie in [0, 1]. Two that are summed in floating point and differ by less are equal.
inline constexpr double kRoundingError = 1e-14;

inline double difference_of(double a, double b) {
  return std::abs(a - b) < kRoundingError ? 0 : a - b;
}

}  // namespace rankroc
