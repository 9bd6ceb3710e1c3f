// The limits of a function of two rates, which MOVER combines from the rates' own limits.
#pragma once

#include "kernel/inference/pivots.hpp"

namespace rankroc {

// A proportion, and how far its limits lie below and above it.
struct Rate {
  double share, below, above;
};

// What each of two rates is multiplied by in a sum.
struct RateWeights {
  double a, b;
};

// Of one weighted sum of the rates over another, which depends only on a / b. The lower limit of
// a / b is the q at which that of a - q * b is 0 (Donner and Zou, Stat Methods Med Res 2012; 21:
// 347-359).
Ends quotient_limits(Rate a, Rate b, double correlation, RateWeights top, RateWeights bottom);

// Of the odds of a over those of b, for classes of m and n. The limits are combined as log odds.
Ends odds_ratio_limits(Rate a, Rate b, double correlation, double m, double n);

}  // namespace rankroc
