#include "kernel/risk/spline_band.hpp"

#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

// Risks are taken so many at a time. Vector loops may touch a line past them.
constexpr std::size_t kBlock = 128, kLine = kBlock + 16;

using Line = double[kLine];

void write_block(const Spline& spline, const double* risks, std::size_t n,
                 double* const (&terms)[kMostKnots]) {
  alignas(64) Line logits = {};
  std::copy_n(risks, n, logits);
  routines().logits(logits, n, logits);
  std::fill_n(terms[0], n, 1);
  for (std::size_t k = std::max<std::size_t>(spline.terms(), 1); k < kMostKnots; ++k)
    std::fill_n(terms[k], n, 0);
  spline.write_terms(logits, n, terms + 1);
}

// A NaN variance stays NaN.
void raise_variances(const Line (&terms)[kMostKnots], const double* covariance, std::size_t n,
                     double* __restrict variances) {
  for (std::size_t i = 0; i < n; ++i) {
    double variance = 0;
    for (std::size_t j = 0; j < kMostKnots; ++j) {
      double product = 0;
      for (std::size_t k = 0; k < j; ++k) product += covariance[j * kMostKnots + k] * terms[k][i];
      variance += terms[j][i] * (2 * product + covariance[j * kMostKnots + j] * terms[j][i]);
    }
    variances[i] =
        variance < variances[i] || variances[i] != variances[i] ? variances[i] : variance;
  }
}

}  // namespace

void risks_across(const double* range, std::size_t n, double* risks) {
  for (std::size_t i = 0; i < n; ++i) {
    const double t = double(i) / double(n - 1);
    risks[i] = std::min(range[0] + (range[1] - range[0]) * (t * t * (3 - 2 * t)), range[1]);
  }
  risks[n - 1] = range[1];
}

void band_at_risks(const Worker& worker, const FittedSpline& fit, const double* risks,
                   std::size_t n, double* lines, std::size_t pitch) {
  for (std::size_t first = 0; first < n; first += kBlock) {
    if (first % kPassRows == 0 && first) worker.check();
    const std::size_t size = std::min(kBlock, n - first);
    alignas(64) Line terms[kMostKnots] = {}, margins = {}, values;
    write_block(fit.spline, risks + first, size,
                {terms[0], terms[1], terms[2], terms[3], terms[4]});
    for (std::size_t k = 0; k < fit.n_covariances; ++k)
      raise_variances(terms, fit.covariances + k * kMostKnots * kMostKnots, size, margins);
    for (std::size_t i = 0; i < size; ++i) margins[i] = fit.quantile * std::sqrt(margins[i]);
    // The margin is one more covariate, whose coefficient is -1 or 1 for a limit.
    const double* covariates[] = {terms[1], terms[2], terms[3], terms[4], margins};
    double coefficients[kMostKnots + 1];
    std::copy_n(fit.coefficients, kMostKnots, coefficients);
    for (std::size_t line = 0; line < 3; ++line) {
      coefficients[kMostKnots] = line == 1 ? -1 : 1;
      routines().logistic_risks({nullptr, size, kMostKnots + (line > 0), covariates, nullptr},
                                coefficients, values);
      for (std::size_t i = 0; i < size; ++i) {
        const bool within = fit.range[0] <= risks[first + i] && risks[first + i] <= fit.range[1];
        lines[line * pitch + first + i] = within ? values[i] : NAN;
      }
    }
  }
}

}  // namespace rankroc
