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

// normal_quantile() of values that mostly lie close to the one before, as along a long curve.
class NearbyQuantiles {
 public:
  double operator()(double p) {
    const double d = (p - anchor_) * slope_, z = z_;
    if (std::abs(d) * (1 + std::abs(z)) < 1e-3) {  // Taylor's series is then within 1e-15.
      return z + d * (1 + d * (z / 2 + d * ((1 + 2 * z * z) / 6 + d * z * (7 + 6 * z * z) / 24)));
    }
    anchor_ = p;
    z_ = normal_quantile(p);
    slope_ = 1 / normal_density(z_);
    return z_;
  }

 private:
  double anchor_ = NAN, z_ = 0, slope_ = 0;
};

}  // namespace rankroc
