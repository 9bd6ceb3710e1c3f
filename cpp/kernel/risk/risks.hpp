// Predicted probabilities: how well they are calibrated, and how widely they spread.
#pragma once

#include "kernel/order/ranking.hpp"
#include "kernel/risk/logistic.hpp"

namespace rankroc {

// The rows in use of one vector, side by side. Throws BadInput on a value outside [0, 1].
struct Risks {
  Risks(const Worker& worker, const Subjects& subjects, const Column& column);
  explicit Risks(Counts counts)  // To be filled.
      : values(total(counts)), classes(total(counts)), positives(counts.of[kPositive]) {}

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
  double size, positives, expected, largest;
};

// Bins of about equal size by ascending risk. Tied risks stay together. The last bins are empty if
// there are fewer distinct risks than bins.
void bin_risks(const Worker& worker, const Risks& risks, std::size_t count, RiskBin* bins);

// Cox's (1958) regression of the outcome on the log odds of the risk, and sums that need no fit.
struct Calibration {
  enum Obstacle { kNone, kOneClass, kConstant, kSeparated, kNotConverged } obstacle = kNone;
  double expected = 0, brier = 0;
  double spiegelhalter = 0, spiegelhalter_variance = 0;
  // With the slope fixed at 1.
  double shift = NAN, shift_variance = NAN;
  // Both free. `wald` is the chi-square of (0, 1).
  double intercept = NAN, slope = NAN, intercept_variance = NAN, slope_variance = NAN, wald = NAN;
  // Of the risks as given, shifted, and fitted.
  double deviances[3] = {NAN, NAN, NAN};
  // Risks of exactly 0 or 1 have infinite log odds, and are left out of the fits and deviances.
  Counts certain{};
  std::size_t certain_failed = 0;  // Those of them whose outcome was the other one.
};

Calibration calibrate(const Worker& worker, const Risks& risks);

}  // namespace rankroc
