#include "kernel/inference/pivots.hpp"

#include <cmath>

#include "kernel/inference/extremes.hpp"

namespace rankroc {
namespace {

constexpr double kLeastDistance = 0.7;  // In subjects of each class.
constexpr double kNegligible = 1e-28;   // Stands in for a variance of 0.

double inverse_sizes(double m, double n) { return 1 / greater(m, 1) + 1 / greater(n, 1); }

double wilson_low(double share, double k) {
  return share * share / (share + k / 2 + std::sqrt(k * (share * (1 - share) + k / 4)));
}

// Solves d^2 = square * (variance + slope * d + far_slope * max(0, d - far)).
double distance_to_limit(double square, PivotSide side, double far_slope, double far) {
  const double variance = square * side.variance;
  double half = square * side.slope / 2;
  const double nearer = half + std::sqrt(half * half + variance);
  if (!(nearer > far)) return nearer;
  const double extra = square * far_slope;
  half += extra / 2;
  return half + std::sqrt(half * half + variance - extra * far);
}

}  // namespace

double lost_to_weights(double kish, double rows) {
  const double inverse = 1 / greater(kish - 1, 1) - 1 / greater(rows - 1, 1);
  return inverse > 1e-12 ? 1 / inverse : HUGE_VAL;
}

double satterthwaite(double v1, double df1, double v2, double df2) {
  const double total = v1 + v2;
  if (!(total > 0)) return total == 0 ? HUGE_VAL : NAN;
  const double first = v1 / total, second = v2 / total;
  return 1 / (first * first / (df1 > 1 ? df1 : 1) + second * second / (df2 > 1 ? df2 : 1));
}

Ends wilson_limits(double share, double k) {
  return {wilson_low(share, k), 1 - wilson_low(1 - share, k)};
}

double shrunken_ratio(Share share) {
  const double m = greater(share.m, 1), n = greater(share.n, 1), x = share.estimate;
  const double weight = 4 * (lesser(m, n) - 1);
  return (weight * share.variance + 1 / m + 1 / n) / (weight * x * (1 - x) + 2);
}

double shrunken_statistic(Share share, double null) {
  return (share.estimate - null) / std::sqrt(shrunken_ratio(share) * null * (1 - null));
}

Ends shrunken_limits(Share share, double critical) {
  return wilson_limits(share.estimate, critical * critical * shrunken_ratio(share));
}

Ends shrunken_half_widths(Share share) {
  const auto [low, high] = shrunken_limits(share, kAnchor);
  return {greater(share.estimate - low, 0), greater(high - share.estimate, 0)};
}

double mover_distance(double x, double y, double correlation) {
  return std::sqrt((x - y) * (x - y) + 2 * (1 - correlation) * x * y);
}

double least_distance(double span, double m, double n) {
  return std::isinf(span) ? 0 : span * kLeastDistance * inverse_sizes(m, n);
}

double slope_to_keep(double distance, double variance) {
  return distance / 4 - variance / distance;
}

PivotSide side_through(double distance, double variance) {
  const double error = distance / kAnchor, at_limit = error * error;
  const double start = variance < at_limit ? variance : at_limit;
  return {start, (at_limit - start) / (distance > 0 ? distance : 1)};
}

Slopes paired_slopes(PairedShares aucs) {
  const double a = aucs.a, b = aucs.b, m = greater(aucs.m, 1), n = greater(aucs.n, 1);
  const double extremity = std::abs(a - 0.5) + std::abs(b - 0.5), inverse = 1 / m + 1 / n;
  const double weight = 2 * (lesser(m, n) - 1);
  const double doubt_a = 1 / (weight * a * (1 - a) + 1), doubt_b = 1 / (weight * b * (1 - b) + 1);
  const double doubt = greater(doubt_a, doubt_b);
  double slope = extremity * doubt * (0.75 * std::abs(1 / m - 1 / n) + inverse / 16);
  const double far_slope = greater(extremity * inverse / 4 - slope, 0);
  // Heavy rows and clusters move an AUC further than the count of rows suggests.
  const double excess = inverse - inverse_sizes(aucs.n_positives, aucs.n_negatives);
  slope = greater(slope, extremity * doubt * excess / 2);
  const double least = inverse * greater(kLeastDistance, 1.6 * std::abs(doubt_a - doubt_b));
  return {greater(slope, slope_to_keep(least, aucs.variance)), far_slope};
}

Pivot paired_pivot(double estimate, double df, PairedShares aucs, double positive,
                   double negative) {
  const auto [slope, far_slope] = paired_slopes(aucs);
  const double welch = satterthwaite(positive, aucs.m - 1, negative, aucs.n - 1);
  const PivotSide side{aucs.variance, slope};
  return {estimate, welch < df ? welch : df, side, side, far_slope};
}

Pivot mover_pivot(double estimate, double variance, double df, double same_subjects, double least,
                  MoverMarker a, MoverMarker b) {
  const double product = std::sqrt(a.variance * b.variance);
  const double covariance = (a.variance + b.variance - variance) / 2;
  const double correlation = product > 0 ? lesser(greater(covariance / product, -1), 1) : 0;
  const auto side = [&](double x, double y) {
    const double distance = mover_distance(x, y, correlation);
    return side_through(same_subjects ? greater(distance, least) : distance, variance);
  };
  const double own = same_subjects ? a.df : satterthwaite(a.variance, a.df, b.variance, b.df);
  return {estimate, lesser(own, df), side(a.below, b.above), side(a.above, b.below), 0};
}

double pivot_statistic(Pivot pivot, double value) {
  const double gap = pivot.estimate - value;
  const PivotSide side = gap > 0 ? pivot.below : pivot.above;
  double variance = side.variance + side.slope * std::abs(gap);
  if (value != 0)
    variance += pivot.far_slope * greater(std::abs(value) - std::abs(pivot.estimate), 0);
  return gap / std::sqrt(variance == 0 ? kNegligible : variance);
}

Ends pivot_limits(Pivot pivot, double critical) {
  const double square = critical * critical, x = pivot.estimate;
  return {x - distance_to_limit(square, pivot.below, pivot.far_slope, greater(2 * x, 0)),
          x + distance_to_limit(square, pivot.above, pivot.far_slope, greater(-2 * x, 0))};
}

}  // namespace rankroc
