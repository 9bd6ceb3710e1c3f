// How well predicted risks agree with the outcomes.
#pragma once

#include <cmath>

#include "kernel/risk/risks.hpp"

namespace rankroc {

// Cox's (1958) regression of the outcome on the log odds of the risk, and sums that need no fit.
// The variances are the model's, which take the weights for frequencies.
struct Calibration {
  enum Obstacle { kNone, kOneClass, kConstant, kSeparated, kNotConverged } obstacle = kNone;
  double expected = 0, brier = 0;
  double spiegelhalter = 0, spiegelhalter_variance = 0;
  double squared_risks = 0, fourth_power_errors = 0;  // Sums.
  // With the slope fixed at 1.
  double shift = NAN, shift_variance = NAN;
  // Both free. `wald` is the chi-square of (0, 1).
  double intercept = NAN, slope = NAN, intercept_variance = NAN, slope_variance = NAN, wald = NAN;
  // Of the risks as given, shifted, and fitted.
  double deviances[3] = {NAN, NAN, NAN};
  // Risks of exactly 0 or 1 have infinite log odds, and are left out of the fits and deviances.
  Weights certain{};          // In subjects.
  double certain_failed = 0;  // Those of them whose outcome was the other one.
};

Calibration calibrate(const Worker& worker, const Risks& risks);

}  // namespace rankroc
