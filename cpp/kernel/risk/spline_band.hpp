// A fitted spline of the log odds, at chosen risks.
#pragma once

#include "kernel/infra/parallel.hpp"
#include "kernel/risk/spline.hpp"

namespace rankroc {

struct FittedSpline {
  Spline spline;
  const double* coefficients;
  const double* range;  // Outside these two risks the curve is NaN.
  // Matrices of the coefficients. Each point takes the largest variance that any of them gives.
  const double* covariances;
  std::size_t n_covariances;
  double quantile;  // How many standard errors each limit lies from the curve, in log odds.
};

// Writes n risks across the range, closest together at its ends, where risks pile up.
void risks_across(const double* range, std::size_t n, double* risks);

// Writes the curve, its lower limits and its upper limits, into lines that lie `pitch` apart.
void band_at_risks(const Worker& worker, const FittedSpline& fit, const double* risks,
                   std::size_t n, double* lines, std::size_t pitch);

}  // namespace rankroc
