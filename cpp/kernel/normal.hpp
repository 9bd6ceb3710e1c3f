// The standard normal distribution.
#pragma once

#include <cmath>
#include <numbers>

namespace rankroc {

inline double normal_density(double z) {
  return std::exp(-z * z / 2) * (std::numbers::inv_sqrtpi / std::numbers::sqrt2);
}

inline double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

inline double normal_quantile(double p) {
  if (p > 0.5) return -normal_quantile(1 - p);
  if (!(p > 0)) return -HUGE_VAL;
  // Abramowitz and Stegun's 26.2.22 is within 0.003, and each Halley step cubes the error.
  const double t = std::sqrt(-2 * std::log(p));
  double z = (2.30753 + 0.27061 * t) / (1 + (0.99229 + 0.04481 * t) * t) - t;
  for (int step = 0; step < 2; ++step) {
    const double error = (normal_cdf(z) - p) / normal_density(z);
    z -= error / (1 + z * error / 2);
  }
  return z;
}

}  // namespace rankroc
