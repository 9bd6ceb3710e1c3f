#include "kernel/design/binomial.hpp"

#include <cmath>

#include "kernel/infra/seeds.hpp"

namespace rankroc {
namespace {

// log(k!) - ((k + 1/2) log(k + 1) - (k + 1) + log(2 pi) / 2), the error of Stirling's formula.
double stirling_error(double k) {
  const double z = k + 1;
  if (k < 16) {
    constexpr double kLogRootTwoPi = 0.9189385332046727;
    double factorial = 1;
    for (double i = 2; i <= k; ++i) factorial *= i;
    return std::log(factorial) - (k + 0.5) * std::log(z) + z - kLogRootTwoPi;
  }
  const double square = z * z;
  return (1. / 12 - (1. / 360 - (1. / 1260 - 1. / 1680 / square) / square) / square) / z;
}

// log(P(k) / P(m)) for n trials, in terms that do not cancel when n is large.
double log_ratio(double k, double m, double n, double odds) {
  return (m + 0.5) * std::log1p((m - k) / (k + 1)) +
         (n - m + 0.5) * std::log1p((k - m) / (n - k + 1)) +
         (k - m) * std::log(odds * (n - k + 1) / (k + 1)) + stirling_error(m) +
         stirling_error(n - m) - stirling_error(k) - stirling_error(n - k);
}

}  // namespace

double BinomialDraws::operator()(double trials, double chance) {
  if (trials == 0 || chance >= 1) return trials;
  if (!(chance > 0)) return 0;
  if (chance > 0.5) return trials - (*this)(trials, 1 - chance);
  return trials * chance < 10 ? by_inversion(trials, chance) : by_rejection(trials, chance);
}

// Strictly between 0 and 1.
double BinomialDraws::uniform() {
  return (double(child_seed(seed_, next_++) >> 12) + 0.5) * 0x1p-52;
}

double BinomialDraws::by_inversion(double trials, double chance) {
  const double odds = chance / (1 - chance), none = std::exp(trials * std::log1p(-chance));
  for (;;) {  // Again only if rounding left the masses short of the draw.
    double rest = uniform();
    for (double k = 0, mass = none; mass > 0; ++k) {
      if ((rest -= mass) <= 0) return k;
      mass *= odds * (trials - k) / (k + 1);
    }
  }
}

// Hormann's transformed rejection with a squeeze (BTRS), for a mean of 10 or more.
double BinomialDraws::by_rejection(double trials, double chance) {
  const double deviation = std::sqrt(trials * chance * (1 - chance));
  const double b = 1.15 + 2.53 * deviation, a = -0.0873 + 0.0248 * b + 0.01 * chance;
  const double mode = std::floor((trials + 1) * chance), centre = trials * chance - mode + 0.5;
  for (;;) {
    const double u = uniform() - 0.5, v = uniform(), edge = 0.5 - std::abs(u);
    const double k = mode + std::floor((2 * a / edge + b) * u + centre);
    if (k < 0 || k > trials) continue;
    if (edge >= 0.07 && v <= 0.92 - 4.2 / b) return k;
    const double height = v * (2.83 + 5.1 / b) * deviation / (a / (edge * edge) + b);
    if (std::log(height) <= log_ratio(k, mode, trials, chance / (1 - chance))) return k;
  }
}

}  // namespace rankroc
