// The sandwich variances of calibration, under any design.
#pragma once

#include "kernel/design/pooled_rows.hpp"
#include "kernel/risk/risk_bins.hpp"
#include "kernel/risk/spline.hpp"

namespace rankroc {

// What calibrate(), bin_risks() and smooth_calibration() have estimated.
struct CalibrationEstimates {
  double total;  // The weight of all rows, on the scale that those functions gave the weights.
  double shift, shift_variance, intercept, slope, slope_variance, brier;
  std::span<const RiskBin> bins;
  Spline spline;
  const double *coefficients = nullptr, *inverse_information = nullptr;  // Null with no spline.
};

struct CalibrationSquares {
  double mean_risk;  // By the caller's own weights.
  // The level is the fitted log odds at this centre, where the model makes it independent of the
  // slope, and gives it the inverse of this information as its variance.
  double centre, information;
  // The rest are sums of squared totals of influences, or of their products.
  double shift, intercept, ratio, prevalence, brier;
  double spiegelhalter;                  // Over that of independent rows with equal weights.
  double level, slope, level_and_slope;  // In the model's standard errors.
  double spline[kMostKnots][kMostKnots];
};

// The rows' values are their risks. Also writes a sum for each bin's share of positives.
CalibrationSquares calibration_squares(const Worker& worker, const PooledRows& rows,
                                       const CalibrationEstimates& estimates, double* of_bins);

}  // namespace rankroc
