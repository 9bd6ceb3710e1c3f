// The gap between two curves, across the diagonal.
#pragma once

#include "kernel/order/tie_table.hpp"

namespace rankroc {

// Turns two curves so that they are functions of x = slope[0] * FPR + slope[1] * TPR, and calls
// visit(x, first TPR - second TPR) at each corner of either, by rising x.
template <class A, class B, class Visit>
void each_gap(const Worker& worker, Curve<A> first, Curve<B> second, Weights slope, Visit visit) {
  const auto turned = [&](auto curve) {
    const double per_negative = slope.of[kNegative] / curve.back().of[kNegative];
    const double per_positive = 1.0 / curve.back().of[kPositive];
    return [=](std::size_t g) {
      const double tpr = curve[g].of[kPositive] * per_positive;
      return std::pair{curve[g].of[kNegative] * per_negative + tpr * slope.of[kPositive], tpr};
    };
  };
  const auto point_a = turned(first);
  const auto point_b = turned(second);
  using Point = std::pair<double, double>;
  const auto height = [](Point from, Point to, double x) {
    return to.first <= x ? to.second
                         : from.second + (to.second - from.second) * (x - from.first) /
                                             (to.first - from.first);
  };
  for (std::size_t i = 1, j = 1; i < first.size() && j < second.size();) {
    const Point a = point_a(i), b = point_b(j);
    const double x = std::min(a.first, b.first);
    visit(x, height(point_a(i - 1), a, x) - height(point_b(j - 1), b, x));
    const bool step_first = a.first <= b.first;
    i += step_first;
    j += !step_first;
    if ((i + j) % kPassRows == 0) worker.check();
  }
}

}  // namespace rankroc
