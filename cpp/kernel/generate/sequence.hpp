// Random sequences that can be read from any place, so that it does not matter who reads which
// part.
#pragma once

#include <algorithm>

#include "kernel/infra/seeds.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc {

// A sequence is cut into segments of this many values, each from a stream of its own.
inline constexpr std::size_t kSegment = 1024;

struct Sequence {
  Variate kind;
  std::uint64_t seed;

  // Returns values [first, first + n). They lie in `scratch`, which has room for every segment
  // that they touch.
  double* read(std::uint64_t first, std::size_t n, double* scratch) const {
    const std::size_t offset = first % kSegment;
    for (std::size_t start = 0; start < offset + n; start += kSegment) {
      routines().variates(kind, child_seed(seed, (first + start) / kSegment), start ? 0 : offset,
                          std::min(kSegment, offset + n - start), scratch + start);
    }
    return scratch + offset;
  }
};

}  // namespace rankroc
