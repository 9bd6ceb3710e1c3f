#include "kernel/inference/rates.hpp"

#include <cmath>

#include "kernel/inference/extremes.hpp"

namespace rankroc {
namespace {

double quotient_low(Rate a, Rate b, double correlation) {
  const double constant = a.share * a.share - a.below * a.below;
  const double square = b.share * b.share - b.above * b.above;
  const double half = a.share * b.share - correlation * a.below * b.above;
  const double divisor = half + std::sqrt(greater(half * half - constant * square, 0));
  return constant / (divisor <= 0 ? HUGE_VAL : divisor);
}

struct LogOdds {
  double centre, below;
};

double logit(double share) { return std::log(share / (1 - share)); }

// The centre is finite: at most the log odds with half a subject against.
LogOdds log_odds(double share, double below, double size) {
  const double low = lesser(share - below, 1 - 1e-16);
  const double centre = logit(greater(lesser(share, 1 - 0.5 / greater(size, 1)), low));
  return {centre, centre - logit(low)};
}

double odds_ratio_low(Rate a, Rate b, double correlation, double m, double n) {
  if (a.share - a.below <= 0 || b.share + b.above >= 1) return 0;
  const LogOdds x = log_odds(a.share, a.below, m), y = log_odds(1 - b.share, b.above, n);
  return std::exp(x.centre + y.centre - mover_distance(x.below, y.below, correlation));
}

}  // namespace

Ends quotient_limits(Rate a, Rate b, double correlation, RateWeights top, RateWeights bottom) {
  const auto at = [&](double x, double y) {
    const double divisor = bottom.a * x + bottom.b * y;
    return divisor == 0 ? HUGE_VAL : (top.a * x + top.b * y) / divisor;
  };
  const double first = at(quotient_low(a, b, correlation), 1);
  const double second = at(1, quotient_low(b, a, correlation));
  return {lesser(first, second), greater(first, second)};
}

Ends odds_ratio_limits(Rate a, Rate b, double correlation, double m, double n) {
  return {odds_ratio_low(a, b, correlation, m, n), 1 / odds_ratio_low(b, a, correlation, n, m)};
}

}  // namespace rankroc
