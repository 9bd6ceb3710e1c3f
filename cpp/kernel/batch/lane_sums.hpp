// The placement sums of a batch's short vectors, taken a group at a time with one to a SIMD lane.
#pragma once

#include "kernel/batch/batch.hpp"

namespace rankroc {

// `shared` is the subjects of all vectors, or null if each has its own.
bool can_sum_in_lanes(const Batch& batch, const Subjects* shared);

// Gives `use` the sums of vectors from `first` on. Those with a missing value, a single class or
// ties that rounding may have made go to `take_alone` instead. Returns where it stopped: at less
// than a group before `stop`, or where most vectors had to go alone.
std::size_t sum_in_lanes(const Worker& worker, const Batch& batch, const Subjects* shared,
                         const LabelRule& rule, std::size_t first, std::size_t stop,
                         const UseSums& use, const std::function<void(std::size_t)>& take_alone);

}  // namespace rankroc
