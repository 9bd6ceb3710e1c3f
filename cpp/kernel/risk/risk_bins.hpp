// The points of a calibration curve.
#pragma once

#include <span>

#include "kernel/risk/risks.hpp"

namespace rankroc {

struct RiskBin {
  double size;  // In subjects. The next three are sums of weights.
  double weight, positives, expected;
  double largest;
};

// Bins of about equal weight by ascending risk. Tied risks stay together. The last bins are empty
// if there are fewer distinct risks than bins.
void bin_risks(const Worker& worker, const Risks& risks, std::size_t count, RiskBin* bins);

// A bin below the first of some ascending cuts, and one from each cut on. Any may be empty.
void bin_risks_at(const Worker& worker, const Risks& risks, std::span<const double> cuts,
                  RiskBin* bins);

}  // namespace rankroc
