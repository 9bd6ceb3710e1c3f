// The inner loops of the bootstrap. No lane reads another, so every width gives the same bits.
#pragma once

#include "kernel/simd/random.hpp"

namespace rankroc::RANKROC_ISA {
namespace replicates {

using I16 = std::int16_t __attribute__((vector_size(kBytes)));

inline constexpr int kVectors = kReplicateLanes / kLanes;
inline constexpr int kWideVectors = kReplicateLanes / kWideLanes;

inline void draw_counts(Stream& stream, const CountCuts& cuts, std::size_t n, DrawCounts* counts) {
  I16 limits[kCountCuts];
  for (int k = 0; k < kCountCuts; ++k) limits[k] = I16{} + cuts.of[k];
  for (int part = 0; part < kStreamVectors; ++part) {
    U64 state[4];
    for (int k = 0; k < 4; ++k) state[k] = load<U64>(stream.state[k] + part * kWideLanes);
    const auto next_counts = [&]() __attribute__((always_inline)) {
      const I16 bits = I16(next_bits(state[0], state[1], state[2], state[3]));
      I16 count{};
#pragma GCC unroll 8
      for (const I16 limit : limits) {
        // Only AVX-512 can add under a mask.
        count = kBytes == 64 ? (bits > limit ? count + 1 : count) : count - (bits > limit);
      }
      return count;
    };
    for (std::size_t i = 0; i < n; i += 2) {
      const I16 low = next_counts(), high = next_counts();
      store(reinterpret_cast<char*>(counts + i) + part * kBytes, low | high << 8);
    }
    for (int k = 0; k < 4; ++k) store(stream.state[k] + part * kWideLanes, state[k]);
  }
}

inline void add_counts(const DrawCounts* counts, std::size_t n, Lanes<std::uint32_t>& totals) {
  // Pairs of neighbouring members make one vector of 64 bytes, whose even and odd bytes are summed
  // apart in 16 bits.
  using U16 = std::uint16_t __attribute__((vector_size(kBytes)));
  constexpr std::size_t kMostPairs = 256;
  for (std::size_t first = 0; first < n / 2; first += kMostPairs) {
    for (int part = 0; part < kStreamVectors; ++part) {
      U16 even{}, odd{};
      for (std::size_t i = first; i < min(n / 2, first + kMostPairs); ++i) {
        const U16 both = load<U16>(reinterpret_cast<const char*>(counts + 2 * i) + part * kBytes);
        even += both & 255;
        odd += both >> 8;
      }
      for (int word = 0; word < kBytes / 2; ++word) {
        const int lane = (part * kBytes + 2 * word) % kReplicateLanes;
        totals.of[lane] += even[word];
        totals.of[lane + 1] += odd[word];
      }
    }
  }
  for (std::size_t lane = 0; n % 2 && lane < kReplicateLanes; ++lane)
    totals.of[lane] += counts[n - 1].of[lane];
}

// There is no branch on a row's class or on the end of a tie group: every step writes the next
// point, and only the last of a group moves on.
template <class Amount>
std::size_t walk(const DrawCounts* counts, const Steps& given, LanePoint<Amount>* points) {
  constexpr bool kWeighted = sizeof(Amount) == sizeof(double);
  constexpr int kCount = kWeighted ? kWideVectors : kVectors, kWidth = kReplicateLanes / kCount;
  constexpr int kAtOnce = kCount < 4 ? kCount : 4;  // What the registers hold.
  using V [[gnu::vector_size(kBytes)]] = Amount;
  const Steps steps = given;
  LanePoint<Amount>* next = nullptr;
  for (int first = 0; first < kCount; first += kAtOnce) {
    next = points + 1;
    V amounts[2][kAtOnce];
    const auto each = [&](auto body) __attribute__((always_inline)) {
#pragma GCC unroll 4
      for (int k = 0; k < kAtOnce; ++k) body(amounts[0][k], amounts[1][k], (first + k) * kWidth);
    };
    const auto write = [&](V negatives, V positives, int lane) __attribute__((always_inline)) {
      store(next->of[kNegative].of + lane, negatives);
      store(next->of[kPositive].of + lane, positives);
    };
    each([&](V& negatives, V& positives, int lane) {
      negatives = load<V>(next->of[kNegative].of + lane);
      positives = load<V>(next->of[kPositive].of + lane);
    });
    for (std::size_t i = 0; i < steps.size; ++i) {
      __builtin_prefetch(counts + steps.members[i + Steps::kReadAhead]);
      const std::uint8_t* own = counts[steps.members[i]].of;
      const unsigned mark = steps.marks[i];
      if constexpr (kWeighted) {
        const double positive = steps.weights[i] * (mark & kPositive);
        const double negative = steps.weights[i] - positive;
        each([&](V& negatives, V& positives, int lane) __attribute__((always_inline)) {
          const F64 times = F64(load_bytes<U64>(own + lane) | U64(F64{} + 0x1p52)) - 0x1p52;
          negatives += times * negative;
          positives += times * positive;
        });
      } else {
        const U32 is_positive = U32{} + -(mark & kPositive);
        each([&](V& negatives, V& positives, int lane) __attribute__((always_inline)) {
          const U32 times = load_bytes<U32>(own + lane);
          negatives += times & ~is_positive;
          positives += times & is_positive;
        });
      }
      each(write);
      next += mark / kTieGroupEnd;
    }
    each(write);
  }
  return next - points - 1;
}

inline void add_pairs(const LanePoint<std::uint32_t>* points, std::size_t n, LanePairs& twice) {
  for (std::size_t lane = 0; lane < kReplicateLanes; lane += kLanes) {
    U64 even = load<U64>(twice.of[0] + lane / 2), odd = load<U64>(twice.of[1] + lane / 2);
    const auto at = [=](std::size_t g, Class c) { return load<U32>(points[g].of[c].of + lane); };
    U32 x = at(0, kNegative), y = at(0, kPositive);
    for (std::size_t g = 1; g <= n; ++g) {
      const U64 width = U64(at(g, kNegative) - x), height = U64(at(g, kPositive) + y);
      even += multiply_low(width, height);
      odd += multiply_low(width >> 32, height >> 32);
      x = at(g, kNegative), y = at(g, kPositive);
    }
    store(twice.of[0] + lane / 2, even);
    store(twice.of[1] + lane / 2, odd);
  }
}

RANKROC_INLINE F64 doubles_at(const Lanes<double>& values, std::size_t lane) {
  return load<F64>(values.of + lane);
}

RANKROC_INLINE F64 doubles_at(const Lanes<std::uint32_t>& values, std::size_t lane) {
  return to_doubles(values.of + lane);
}

// Calls add(x0, y0, x1, y1, first, second) for each segment, where x counts the negatives.
template <class Amount, class Add>
RANKROC_INLINE void add_segments(const LanePoint<Amount>* points, std::size_t n, LaneSums& sums,
                                 Add add) {
  for (std::size_t lane = 0; lane < kReplicateLanes; lane += kWideLanes) {
    F64 first = doubles_at(sums.first, lane), second = doubles_at(sums.second, lane);
    F64 x0 = doubles_at(points->of[kNegative], lane), y0 = doubles_at(points->of[kPositive], lane);
    for (std::size_t g = 1; g <= n; ++g) {
      const F64 x1 = doubles_at(points[g].of[kNegative], lane);
      const F64 y1 = doubles_at(points[g].of[kPositive], lane);
      add(x0, y0, x1, y1, first, second);
      x0 = x1, y0 = y1;
    }
    store(sums.first.of + lane, first);
    store(sums.second.of + lane, second);
  }
}

inline void add_areas(const LanePoint<double>* points, std::size_t n, LaneSums& sums) {
  add_segments(points, n, sums, [](F64 x0, F64 y0, F64 x1, F64 y1, F64& below, F64& above) {
    below += (x1 - x0) * (y0 + y1);
    above += (y1 - y0) * (x0 + x1);
  });
}

template <class Amount>
void add_precisions(const LanePoint<Amount>* points, std::size_t n, LaneSums& sums) {
  add_segments(points, n, sums, [](F64, F64 y0, F64 x1, F64 y1, F64& hits, F64& gained) {
    // Where nothing is called yet, nothing is gained either.
    hits += (y1 - y0) * (y1 / max(y1 + x1, F64{} + 0x1p-1000));
    gained += y1 - y0;
  });
}

template <class Amount>
bool find_crossing(const LanePoint<Amount>* points, std::size_t n, LaneCrossing& crossing) {
  const Class along = crossing.along, other = 1 - along;
  bool all_passed = true;
  for (std::size_t lane = 0; lane < kReplicateLanes; lane += kWideLanes) {
    const auto at = [=](const auto& point, Class c) { return doubles_at(point.of[c], lane); };
    const F64 limit = doubles_at(crossing.limit, lane);
    const auto any_within = [=](F64 x) { return sign_bits(U32(x <= limit)) != 0; };
    F64 x0 = at(points[0], along), y0 = at(points[0], other);
    F64 from_x = at(crossing.from, along), from_y = at(crossing.from, other);
    F64 to_x = at(crossing.to, along), to_y = at(crossing.to, other);
    F64 twice = doubles_at(crossing.twice_area, lane);
    for (std::size_t g = 1; g <= n && (g % 4 != 1 || any_within(x0)); ++g) {
      const F64 x1 = at(points[g], along), y1 = at(points[g], other);
      twice = x1 <= limit ? twice + (x1 - x0) * (y0 + y1) : twice;
      from_x = x1 <= limit ? x1 : from_x, from_y = x1 <= limit ? y1 : from_y;
      to_x = x0 <= limit ? x1 : to_x, to_y = x0 <= limit ? y1 : to_y;
      x0 = x1, y0 = y1;
    }
    store(crossing.from.of[along].of + lane, from_x);
    store(crossing.from.of[other].of + lane, from_y);
    store(crossing.to.of[along].of + lane, to_x);
    store(crossing.to.of[other].of + lane, to_y);
    store(crossing.twice_area.of + lane, twice);
    all_passed &= !any_within(x0);
  }
  return all_passed;
}

template <class Amount>
inline constexpr LaneRoutines<Amount> kOf{walk<Amount>, add_precisions<Amount>,
                                          find_crossing<Amount>};

}  // namespace replicates

inline constexpr ReplicateRoutines kReplicateRoutines{
    .draw_counts = replicates::draw_counts,
    .add_counts = replicates::add_counts,
    .counted = replicates::kOf<std::uint32_t>,
    .weighted = replicates::kOf<double>,
    .add_pairs = replicates::add_pairs,
    .add_areas = replicates::add_areas,
};

}  // namespace rankroc::RANKROC_ISA
