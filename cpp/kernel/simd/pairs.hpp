// Counts a tiny leaf by comparing every pair, which beats any ordering of it.
#pragma once

#include "kernel/simd/vector.hpp"

namespace rankroc::RANKROC_ISA {

inline constexpr bool kHasWideMinMax = kBytes == 64;
inline constexpr std::size_t kTinyLeaf = kHasWideMinMax ? 96 : 64;

// Lane by lane, adds to leads[k] the sum over i < n of sign(own key - other(i, k)).
template <int Vectors, class Other>
RANKROC_INLINE void add_leads(const Key* own, std::size_t n, I64 (&leads)[Vectors], Other other) {
  I64 keys[Vectors];
#pragma GCC unroll 4
  for (int k = 0; k < Vectors; ++k) keys[k] = load<I64>(own + k * kWideLanes);
  for (std::size_t i = 0; i < n; ++i) {
#pragma GCC unroll 4
    for (int k = 0; k < Vectors; ++k) {
      const I64 key = other(i, k);
      if constexpr (kHasWideMinMax) {
        // Clamped to within one of a key, another key differs from it by the sign of their gap.
        const I64 under = max(keys[k], I64{} + (INT64_MIN + 1)) - 1;
        const I64 over = min(keys[k], I64{} + (INT64_MAX - 1)) + 1;
        leads[k] = I64(U64(leads[k]) - U64(min(max(key, under), over)));
      } else {
        leads[k] += (key > keys[k]) - (key < keys[k]);
      }
    }
  }
#pragma GCC unroll 4
  for (int k = 0; k < Vectors; ++k) {
    if constexpr (kHasWideMinMax) leads[k] = I64(U64(leads[k]) + U64(keys[k]) * n);
  }
}

// The lanes of the result add up to the sum over all i and j of sign(many[j] - few[i]). Reads
// `many` in whole vectors, up to Vectors of them.
template <int Vectors>
RANKROC_INLINE I64 lead_of(const Key* few, std::size_t n_few, const Key* many, std::size_t n_many) {
  I64 sums[Vectors] = {}, lead{};
  add_leads(many, n_few, sums, [few](std::size_t i, int) { return I64{} + few[i]; });
#pragma GCC unroll 4
  for (int k = 0; k < Vectors; ++k)
    lead += lane_numbers<I64>() + k * kWideLanes < Key(n_many) ? sums[k] : I64{};
  return lead;
}

inline std::uint64_t count_all_pairs(const Leaf& leaf) {
  alignas(64) Key split[2][kTinyLeaf + 4 * kWideLanes];
  const std::size_t positives = split_keys(leaf.keys, leaf.classes, leaf.size, split[0], split[1]);
  const std::size_t sizes[2] = {leaf.size - positives, positives};
  const bool few = sizes[kPositive] <= sizes[kNegative];
  I64 lead{};
  for (std::size_t done = 0; done < sizes[!few]; done += 4 * kWideLanes) {
    const std::size_t left = sizes[!few] - done;
    lead += left <= 2 * kWideLanes ? lead_of<2>(split[few], sizes[few], split[!few] + done, left)
                                   : lead_of<4>(split[few], sizes[few], split[!few] + done, left);
  }
  return sizes[0] * sizes[1] + (few ? sum(lead) : -sum(lead));
}

inline void transpose(const Key* vectors, std::size_t rows, const Row* places, Key* lines) {
  for (std::size_t v = 0; v < kVectorsInLanes; v += kWideLanes) {
    for (std::size_t row = 0; row < rows; row += kWideLanes) {
      I64 tile[kWideLanes];
#pragma GCC unroll 8
      for (int k = 0; k < kWideLanes; ++k) tile[k] = load<I64>(vectors + (v + k) * rows + row);
      transpose_tile(tile);
#pragma GCC unroll 8
      for (int k = 0; k < kWideLanes; ++k) {
        if (row + k < rows) store(lines + places[row + k] + v, tile[k]);
      }
    }
  }
}

inline void count_in_lanes(const Key* lines, Counts counts, const char* upcoming,
                           std::int64_t* twice) {
  const Key* classes[2] = {lines, lines + counts.of[kNegative] * kVectorsInLanes};
  const bool few = counts.of[kPositive] <= counts.of[kNegative];
  const std::size_t n_few = counts.of[few], n_many = counts.of[!few];
  const std::size_t ahead = (n_few + n_many) * 4 * kBytes / n_few;
  for (std::size_t v = 0; v < kVectorsInLanes; v += 4 * kWideLanes) {
    I64 leads[4] = {};
    for (std::size_t i = 0; i < n_few; ++i, upcoming += ahead) {
      for (std::size_t at = 0; at < ahead; at += 64) __builtin_prefetch(upcoming + at);
      add_leads(classes[few] + i * kVectorsInLanes + v, n_many, leads, [&](std::size_t j, int k) {
        return load<I64>(classes[!few] + j * kVectorsInLanes + v + k * kWideLanes);
      });
    }
#pragma GCC unroll 4
    for (int k = 0; k < 4; ++k)
      store(twice + v + k * kWideLanes, U64(few ? -leads[k] : leads[k]) + n_few * n_many);
  }
}

}  // namespace rankroc::RANKROC_ISA
