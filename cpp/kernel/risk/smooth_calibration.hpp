// The smooth calibration curve: a logistic regression on a spline of the predicted log odds.
#pragma once

#include <optional>

#include "kernel/risk/risks.hpp"
#include "kernel/risk/spline.hpp"

namespace rankroc {

inline constexpr std::size_t kHistogramBars = 50;

// Only doubles, so that an array of these is a table.
struct SmoothCalibration {
  // Without knots if no curve fits. Risks of exactly 0 or 1 are left out of the fit.
  Spline spline;
  double coefficients[kMostKnots] = {NAN};
  double inverse_information[kMostKnots][kMostKnots] = {};
  double range[2] = {NAN, NAN};  // Of the risks in the fit.
  // The mean, median and 90th percentile of |curve - risk|. At a risk of 0 or 1, the share of
  // positives among those rows stands for the curve.
  double ici = NAN, e50 = NAN, e90 = NAN;
  // Each class's weight in equal steps from 0 to the largest risk.
  double largest = NAN, histogram[2][kHistogramBars] = {};
};

// How many subjects of each class the rows stand for, where neither their number nor their weights
// say so, as with frequencies under censoring.
struct SubjectCounts {
  Weights all, uncertain;  // The second leaves out risks of exactly 0 or 1.
};

SmoothCalibration smooth_calibration(const Worker& worker, const Risks& risks,
                                     const std::optional<SubjectCounts>& counted = {});

}  // namespace rankroc
