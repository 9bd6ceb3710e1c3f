// Unpenalised logistic regression on a few covariates, by Newton's method.
#pragma once

#include <array>
#include <cmath>

#include "kernel/infra/parallel.hpp"
#include "kernel/simd/routines.hpp"

namespace rankroc {

using Coefficients = std::array<double, kMaxTerms>;  // The intercept first.

struct LogisticFit {
  bool converged = false;  // Never so under separation, where no maximum exists.
  Coefficients coefficients{};
  std::array<Coefficients, kMaxTerms> covariance{};
  double deviance = NAN;
  double start_deviance = NAN;
};

LogisticFit fit_logistic(const Worker& worker, const LogisticModel& model, Coefficients start = {});

}  // namespace rankroc
