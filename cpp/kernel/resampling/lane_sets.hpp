// Hands out the replicates a set at a time, with each censored cohort's G estimated anew.
#pragma once

#include "kernel/resampling/lane_walk.hpp"

namespace rankroc {

// Calls use(worker, thread, sets, first, n) for each set, which holds `n` replicates from `first`
// on. sets[k] is that of cohort k, and `thread` is below worker.width(). The draws must be in
// lanes.
using UseSet =
    std::function<void(const Worker&, unsigned, const LaneSet*, std::size_t, std::size_t)>;
void each_set(const Worker& worker, const RowDraws& draws, const UseSet& use);

}  // namespace rankroc
