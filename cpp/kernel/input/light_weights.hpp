// The lower limit on weights.
#pragma once

#include "kernel/input/subjects.hpp"

namespace rankroc {

// Near the subnormal numbers, products of weights lose their digits and inverses overflow.
inline constexpr double kLeastClassWeight = 1e-300;

// One row may be lighter than that, and so may a class in one batch of a stream.
inline bool has_too_light_class(const Subjects& subjects) {
  const auto is_light = [](double total) { return 0 < total && total < kLeastClassWeight; };
  return std::ranges::any_of(subjects.total_weights.of, is_light);
}

}  // namespace rankroc
