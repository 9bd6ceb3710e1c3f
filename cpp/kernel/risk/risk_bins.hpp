// The points of a calibration curve.
#pragma once

#include "kernel/risk/risks.hpp"

namespace rankroc {

struct RiskBin {
  double size, positives, expected, largest;
};

// Bins of about equal size by ascending risk. Tied risks stay together. The last bins are empty if
// there are fewer distinct risks than bins.
void bin_risks(const Worker& worker, const Risks& risks, std::size_t count, RiskBin* bins);

}  // namespace rankroc
