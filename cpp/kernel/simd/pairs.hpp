// Counts a tiny leaf by comparing every pair, which beats any ordering of it.
#pragma once

#include "kernel/simd/vector.hpp"

namespace rankroc::RANKROC_ISA {

inline constexpr bool kHasWideMinMax = kBytes == 64;
inline constexpr std::size_t kTinyLeaf = kHasWideMinMax ? 96 : 64;

// Over all pairs of one of `few` and one of `many`: how many more have the first below the second
// than above it. Reads `many` in whole vectors, up to Vectors of them.
template <int Vectors>
RANKROC_INLINE I64 lead_of(const Key* few, std::size_t n_few, const Key* many, std::size_t n_many) {
  I64 keys[Vectors], sums[Vectors] = {}, lead{};
#pragma GCC unroll 4
  for (int k = 0; k < Vectors; ++k) keys[k] = load<I64>(many + k * kWideLanes);
  for (std::size_t i = 0; i < n_few; ++i) {
    const I64 key = I64{} + few[i];
#pragma GCC unroll 4
    for (int k = 0; k < Vectors; ++k) {
      if constexpr (kHasWideMinMax) {
        // Clamped to within one of a key, another key differs from it by the sign of their gap.
        const I64 under = max(keys[k], I64{} + (INT64_MIN + 1)) - 1;
        const I64 over = min(keys[k], I64{} + (INT64_MAX - 1)) + 1;
        sums[k] = I64(U64(sums[k]) - U64(min(max(key, under), over)));
      } else {
        sums[k] += (key > keys[k]) - (key < keys[k]);
      }
    }
  }
#pragma GCC unroll 4
  for (int k = 0; k < Vectors; ++k) {
    if constexpr (kHasWideMinMax) sums[k] = I64(U64(sums[k]) + U64(keys[k]) * n_few);
    lead += lane_numbers<I64>() + k * kWideLanes < Key(n_many) ? sums[k] : I64{};
  }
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

}  // namespace rankroc::RANKROC_ISA
