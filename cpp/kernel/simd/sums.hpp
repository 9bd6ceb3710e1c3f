// Sums over tie tables and over rows.
#pragma once

#include "kernel/simd/vector.hpp"

namespace rankroc::RANKROC_ISA {

template <int Distance>
constexpr int earlier_lane(int lane) {
  return lane + kWideLanes - Distance;
}
constexpr int last_lane(int) { return kWideLanes - 1; }

template <int Distance = 1>
RANKROC_INLINE U64 running_sum(U64 v) {
  if constexpr (Distance == kWideLanes) {
    return v;
  } else {
    return running_sum<2 * Distance>(v + shuffle<earlier_lane<Distance>>(U64{}, v));
  }
}

// Neither count can overflow, so both are added at once as one 64-bit integer.
inline void accumulate(Counts* points, std::size_t n) {
  U64 total = U64{} + load<std::uint64_t>(points);
  std::size_t i = 1;
  for (; i + kWideLanes <= n + 1; i += kWideLanes) {
    const U64 sums = running_sum(load<U64>(points + i));
    store(points + i, sums + total);
    total += shuffle<last_lane>(sums, sums);
  }
  for (std::uint64_t rest = total[0]; i <= n; ++i) {
    store(points + i, rest += load<std::uint64_t>(points + i));
  }
}

inline std::uint64_t twice_area(const Counts* points, std::size_t n) {
  U64 areas{};
  std::size_t i = 0;
  for (; i + kWideLanes <= n; i += kWideLanes) {
    const U64 from = load<U64>(points + i), to = load<U64>(points + i + 1);
    areas += multiply_low(to - from, from >> 32) + multiply_low(to - from, to >> 32);
  }
  std::uint64_t area = sum(areas);
  for (; i < n; ++i) {
    const std::uint64_t width = points[i + 1].of[kNegative] - points[i].of[kNegative];
    area += width * points[i].of[kPositive] + width * points[i + 1].of[kPositive];
  }
  return area;
}

inline Weights squared_gaps(const double* a, const double* b, const Class* classes, std::size_t n,
                            Weights centre) {
  constexpr int kPartialSums = 8, kVectors = kPartialSums / kWideLanes;
  F64 sums[2][kVectors] = {};
  const auto add = [&](std::size_t first, bool partial) __attribute__((always_inline)) {
#pragma GCC unroll 4
    for (int k = 0; k < kVectors; ++k) {
      const std::size_t i = first + k * kWideLanes;
      I64 found = load_bytes<I64>(classes + i);
      if (partial) found = lane_numbers<I64>() + Key(i) < Key(n) ? found : I64{} + kOmitted;
#pragma GCC unroll 2
      for (int c = 0; c < 2; ++c) {
        const F64 gap = load<F64>(a + i) - load<F64>(b + i) - centre.of[c];
        sums[c][k] += found == c ? gap * gap : F64{};
      }
    }
  };
  std::size_t i = 0;
  for (; i + kPartialSums <= n; i += kPartialSums) add(i, false);
  if (i < n) add(i, true);
  Weights totals{};
  for (int c = 0; c < 2; ++c) {
    for (int k = 0; k < kPartialSums; ++k) totals.of[c] += sums[c][k / kWideLanes][k % kWideLanes];
  }
  return totals;
}

}  // namespace rankroc::RANKROC_ISA
