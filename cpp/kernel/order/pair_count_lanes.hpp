// The AUCs of many short vectors with the same labels, one vector to a SIMD lane.
#pragma once

#include "kernel/input/batch_argument.hpp"
#include "kernel/input/subjects.hpp"

namespace rankroc {

// Whether this is faster than taking the vectors one by one, and can take them at all.
bool is_faster_in_lanes(const Subjects& subjects, const BatchArgument& scores);

// Writes the AUCs of vectors from `first` on, each at its index. Returns where it stopped: at
// `stop`, or before some vectors that hold a NaN.
std::size_t aucs_in_lanes(const Subjects& subjects, const BatchArgument& scores, bool higher,
                          std::size_t first, std::size_t stop, double* aucs);

}  // namespace rankroc
