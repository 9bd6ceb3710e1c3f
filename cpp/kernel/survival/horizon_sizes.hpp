// How many subjects a horizon leaves in each class, and what they are worth under their weights W.
#pragma once

#include <span>

#include "kernel/survival/censoring.hpp"

namespace rankroc {

// Cases are kPositive, and controls kNegative.
struct HorizonSizes {
  Weights subjects{};
  double censored = 0;    // By the horizon.
  Weights kish{};         // (sum of W)^2 / sum of W^2
  Weights by_heaviest{};  // As in cautious_sizes().
};

// With `frequencies`, a row counts as often as its weight says. If no weight lies beyond a horizon,
// it has no controls.
void horizon_sizes(const Worker& worker, const Timeline& timeline, const Censoring& censoring,
                   const double* weights, bool frequencies, std::span<const std::size_t> reaches,
                   HorizonSizes* sizes);

}  // namespace rankroc
