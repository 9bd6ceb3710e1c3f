// Predicted probabilities: how well they are calibrated, and how widely they spread.
#pragma once

#include "kernel/logistic.hpp"
#include "kernel/ordering.hpp"

namespace rankroc {

// The rows in use of one vector, side by side. Throws BadInput on a value outside [0, 1].
struct Risks {
  Risks(const Worker& worker, const Subjects& subjects, const Column& column);

  std::size_t size() const { return values.size(); }
  double prevalence() const { return double(positives) / double(size()); }
  // By ascending risk.
  Ranking ranking(const Worker& worker) const;

  Buffer<double> values;
  Buffer<Class> classes;
  std::size_t positives;
};

// Wu and Lee's (2014) measures, which use the outcomes only through the prevalence.
struct RiskSpread {
  double gini, pietra, scaled_brier;
};

RiskSpread risk_spread(const Worker& worker, const Risks& risks);

struct RiskBin {
  double size, positives, expected;
};

// Bins of about equal size by ascending risk. Tied risks stay together, so some may be empty.
void bin_risks(const Worker& worker, const Risks& risks, std::size_t count, RiskBin* bins);

// Cox's (1958) regression of the outcome on the log odds of the risk, and sums that need no fit.
struct Calibration {
  enum Obstacle { kNone, kCertain, kConstant, kSeparated, kNotConverged } obstacle = kNone;
  double expected = 0, brier = 0;
  double spiegelhalter = 0, spiegelhalter_variance = 0;
  // With the slope fixed at 1.
  double shift = NAN, shift_variance = NAN;
  // Both free. `wald` is the chi-square of (0, 1).
  double intercept = NAN, slope = NAN, intercept_variance = NAN, slope_variance = NAN, wald = NAN;
  // Of the risks as given, shifted, and fitted.
  double deviances[3] = {NAN, NAN, NAN};
};

Calibration calibrate(const Worker& worker, const Risks& risks);

}  // namespace rankroc
