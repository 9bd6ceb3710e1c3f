// Sums over tie tables and over rows.
#pragma once

#include "kernel/simd/vector.hpp"

namespace rankroc::RANKROC_ISA {

template <int Distance, int Lanes>
constexpr int earlier_lane(int lane) {
  return lane + Lanes - Distance;
}

template <int Lanes>
constexpr int last_lane(int) {
  return Lanes - 1;
}

template <int Distance = 1, class V>
RANKROC_INLINE V running_sum(V v) {
  if constexpr (Distance == kLanesOf<V>) {
    return v;
  } else {
    return running_sum<2 * Distance>(v + shuffle<earlier_lane<Distance, kLanesOf<V>>>(V{}, v));
  }
}

// Neither count can overflow, so both are added at once as one 64-bit integer.
inline void accumulate(Counts* points, std::size_t n) {
  U64 total = U64{} + load<std::uint64_t>(points);
  std::size_t i = 1;
  for (; i + kWideLanes <= n + 1; i += kWideLanes) {
    const U64 sums = running_sum(load<U64>(points + i));
    store(points + i, sums + total);
    total += shuffle<last_lane<kWideLanes>>(sums, sums);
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

// Sums Count series of terms(first row of a vector), each as eight partial sums whatever the width.
template <int Count, class Terms>
RANKROC_INLINE void sum_series(std::size_t n, double (&totals)[Count], Terms terms) {
  constexpr int kPartialSums = 8, kVectors = kPartialSums / kWideLanes;
  F64 sums[Count][kVectors] = {};
  const auto add = [&](std::size_t first, bool partial) __attribute__((always_inline)) {
#pragma GCC unroll 4
    for (int k = 0; k < kVectors; ++k) {
      const std::size_t i = first + k * kWideLanes;
      F64 values[Count];
      terms(i, values);
#pragma GCC unroll 32
      for (int c = 0; c < Count; ++c) {
        sums[c][k] += !partial                                ? values[c]
                      : lane_numbers<I64>() + Key(i) < Key(n) ? values[c]
                                                              : F64{};
      }
    }
  };
  std::size_t i = 0;
  for (; i + kPartialSums <= n; i += kPartialSums) add(i, false);
  if (i < n) add(i, true);
  for (int c = 0; c < Count; ++c) {
    totals[c] = 0;
    for (int k = 0; k < kPartialSums; ++k) totals[c] += sums[c][k / kWideLanes][k % kWideLanes];
  }
}

// For lanes below 2^52.
RANKROC_INLINE F64 to_doubles(U64 v) { return F64(v | 0x4330000000000000) - 0x1p52; }

inline Weights squared_gaps(const std::int64_t* a, const std::int64_t* b, const Class* classes,
                            std::size_t n, Weights centre) {
  Weights totals;
  sum_series(n, totals.of, [&](std::size_t i, F64* terms) __attribute__((always_inline)) {
    const I64 own = load_bytes<I64>(classes + i);
    const F64 difference = to_doubles(load<U64>(a + i)) - to_doubles(load<U64>(b + i));
    for (int c = 0; c < 2; ++c) {
      const F64 gap = difference - centre.of[c];
      terms[c] = own == c ? gap * gap : F64{};
    }
  });
  return totals;
}

inline CurveSums curve_sums(const Counts* points, std::size_t n, Weights centre) {
  CurveSums totals;
  sum_series(n, totals.of, [&](std::size_t i, F64* terms) __attribute__((always_inline)) {
    const U64 before = load<U64>(points + i), after = load<U64>(points + i + 1);
    const F64 from[2] = {to_doubles(before & UINT32_MAX), to_doubles(before >> 32)};
    const F64 to[2] = {to_doubles(after & UINT32_MAX), to_doubles(after >> 32)};
    for (int c = 0; c < 2; ++c) {
      const F64 gap = from[1 - c] + to[1 - c] - centre.of[c];
      terms[c] = (to[c] - from[c]) * (gap * gap);
    }
    const F64 start = from[0] + from[1], end = to[0] + to[1];
    terms[CurveSums::kRankSpread] = (end - start) * start * end;
  });
  return totals;
}

}  // namespace rankroc::RANKROC_ISA
