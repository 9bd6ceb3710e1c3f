// How widely predicted risks spread.
#pragma once

#include "kernel/risk/risks.hpp"

namespace rankroc {

// Wu and Lee's (2014) measures, which use the outcomes only through the prevalence.
struct RiskSpread {
  double gini, pietra, scaled_brier;
};

RiskSpread risk_spread(const Worker& worker, const Risks& risks);

}  // namespace rankroc
