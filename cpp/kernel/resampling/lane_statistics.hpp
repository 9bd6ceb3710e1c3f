// The commonest statistics, read from a set of replicates without writing out their curves.
#pragma once

#include "kernel/resampling/lane_walk.hpp"

namespace rankroc {

bool has_lane_form(const Statistic& statistic);

// Equal to evaluate() on each curve, up to rounding. The walk must have moderate weights.
template <class Amount>
Lanes<double> evaluate_in_lanes(const Worker& worker, const Statistic& statistic,
                                const LaneWalk& walk, const LaneSet& set);

}  // namespace rankroc
