// With a = df / 2, w = log(1 + t^2 / df) has the density exp(-a w) / sqrt(1 - exp(-w)) / B(a, 1/2).
// That is exp(-(a - 1/4) w) / sqrt(w) times a power series in w^2, so for large a its integral is
// a short sum of incomplete gamma functions. A recurrence leads there from a small a.
#include "kernel/inference/student.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

namespace rankroc {
namespace {

constexpr int kTerms = 12;
constexpr double kLarge = 9;  // From this a up, and for w up to 1, those terms reach kRounding.
constexpr double kRounding = 1e-17;
constexpr double kNormal = 1e25;  // Degrees of freedom that are as good as infinite.

// The coefficients of w^(2n) in (sinh(w / 2) / (w / 2))^(-1/2).
constexpr std::array<double, kTerms> kSeries = [] {
  std::array<double, kTerms> base{1}, power{1};
  for (int n = 1; n < kTerms; ++n) {
    base[n] = base[n - 1] / (8 * n * (2 * n + 1));
    for (int k = 1; k <= n; ++k) power[n] += (0.5 * k - n) * base[k] * power[n - k] / n;
  }
  return power;
}();

// The integral from w up, for a large a, times B(a, 1/2).
double large_integral(double a, double w) {
  const double rate = a - 0.25, scale = 1 / rate;
  // `moment` is the integral of exp(-rate w) w^(order - 1), and `edge` its growth by parts.
  double moment = std::sqrt(std::numbers::pi * scale), edge = 0, order = 0.5;
  if (w > 0) moment *= std::erfc(std::sqrt(rate * w)), edge = std::exp(-rate * w) * std::sqrt(w);
  double sum = moment;
  for (int n = 1; n < kTerms; ++n) {
    for (int step = 0; step < 2; ++step) moment = (order++ * moment + edge) * scale, edge *= w;
    const double term = kSeries[n] * moment;
    sum += term;
    if (std::abs(term) <= kRounding * sum) break;
  }
  return sum;
}

// B(a, 1/2).
double beta_of(double a) {
  double above = 1, below = 1;
  for (; a < kLarge; ++a) above *= a + 0.5, below *= a;
  return large_integral(a, 0) * above / below;
}

// The probability beyond w.
double beyond(double a, double beta, double w) {
  if (a >= kLarge && w <= 1) return large_integral(a, w) / beta;
  // Raising a by 1 takes `term` from the integral.
  const double x = std::exp(-w);
  double term = std::exp(-a * w) * std::sqrt(-std::expm1(-w)) / a, sum = 0, factor = 1;
  for (; w > 1 ? term > kRounding * sum : a < kLarge; ++a) {
    sum += term;
    term *= x * ((a + 0.5) / (a + 1));
    factor *= (a + 0.5) / a;
  }
  return (w > 1 ? sum : sum + factor * large_integral(a, w)) / beta;
}

}  // namespace

double student_tails(double t, double df) {
  if (df > kNormal) return std::erfc(std::abs(t) * (std::numbers::sqrt2 / 2));
  if (!(df > 0) || std::isnan(t)) return NAN;
  if (t == 0) return 1;
  const double tails = beyond(df / 2, beta_of(df / 2), std::log1p(t * t / df));
  return tails > 1 ? 1 : tails;
}

double student_cdf(double t, double df) {
  const double tail = student_tails(t, df) / 2;
  return t > 0 ? 1 - tail : tail;
}

double student_quantile(double tail, double z, double df) {
  if (!(df > 0)) return NAN;
  if (df > kNormal || z == 0 || !std::isfinite(z)) return z;
  if (z < 0) return -student_quantile(1 - tail, -z, df);
  // Start from the inverse of Hill's expansion (Comm ACM 1970; 13: 617-619), where it converges.
  const double a = df / 2, s = z * z, b = 48 * (df - 0.5) * (df - 0.5), size = (s + 8) * (s + 8);
  double root = z / std::sqrt(df);  // Of w.
  if (df > 1 && b > size) {
    const double first = s + 3, second = 94.5 + s * (36 + s * (6.3 + s * 0.4));
    root = z * (1 - (first - second / b) / b) / std::sqrt(df - 0.5);
  }
  if (b < 3e4 * size) {
    // Newton's steps, on a scale where the logarithm of the tail is nearly a parabola.
    const double beta = beta_of(a);
    for (int round = 0; round < 30; ++round) {
      const double w = root * root, tails = beyond(a, beta, w);
      const double density = 2 * root * std::exp(-a * w) / std::sqrt(-std::expm1(-w)) / beta;
      const double step = std::log(tails / (2 * tail)) * tails / density;
      root += step;
      if (!(std::abs(step) > 2e-8 * root + 1e-15)) break;
    }
  }
  return std::sqrt(df * std::expm1(root * root));
}

void student_quantiles(double tail, double z, std::span<const double> dfs, double* quantiles) {
  // The quantile's logarithm, as a Chebyshev series in x = 2 * kLeast / df - 1.
  constexpr std::size_t kTerms = 25, kTile = 16;
  constexpr double kLeast = 4;
  double series[kTerms]{};
  for (std::size_t node = 0; node < kTerms; ++node) {
    const double x = std::cos(std::numbers::pi * (double(node) + 0.5) / kTerms);
    const double value = std::log(student_quantile(tail, z, 2 * kLeast / (x + 1))) * 2 / kTerms;
    double term = 1, next = x;
    for (double& coefficient : series) {
      coefficient += value * term;
      term = std::exchange(next, 2 * x * next - term);
    }
  }
  for (std::size_t first = 0; first < dfs.size(); first += kTile) {
    const std::size_t count = std::min(kTile, dfs.size() - first);
    double x[kTile]{}, sum[kTile]{}, before[kTile]{};
    for (std::size_t i = 0; i < count; ++i) x[i] = 2 * kLeast / dfs[first + i] - 1;
    for (std::size_t k = kTerms - 1; k > 0; --k) {  // Clenshaw's recurrence.
      for (std::size_t i = 0; i < kTile; ++i)
        before[i] = std::exchange(sum[i], 2 * x[i] * sum[i] + (series[k] - before[i]));
    }
    for (std::size_t i = 0; i < count; ++i) {
      const double df = dfs[first + i];
      quantiles[first + i] = df >= kLeast ? std::exp(x[i] * sum[i] - before[i] + series[0] / 2)
                                          : student_quantile(tail, z, df);
    }
  }
}

}  // namespace rankroc
