// Rounds keys to a few bits, keeping their order.
#pragma once

#include "kernel/simd/vector.hpp"

namespace rankroc::RANKROC_ISA {

RANKROC_INLINE int bit_width(std::uint64_t x) { return x ? 64 - __builtin_clzll(x) : 0; }

// How many low bits to drop so that a range of keys fits in `bits` bits.
RANKROC_INLINE int excess_bits(KeyRange range, int bits) {
  return max(0, bit_width(std::uint64_t(range.high) - range.low) - bits);
}

template <class Warp, class Use>
RANKROC_INLINE int with_warp(KeyRange range, int bits, Warp warp, Use use) {
  const I64 low = warp(I64{} + range.low);
  const int excess = excess_bits({low[0], warp(I64{} + range.high)[0]}, bits);
  use([=](I64 keys) { return (U64(warp(keys)) - U64(low)) >> excess; });
  return excess;
}

// Calls `use` with a non-decreasing function from the range of some keys to levels of `bits` bits.
// Returns whether equal levels imply equal keys.
template <class Use>
RANKROC_INLINE bool with_scale(const Key* keys, std::size_t n, KeyRange range, bool floating,
                               int bits, Use use) {
  constexpr Key kOctave = Key{1} << 52, kOne = 1023 * kOctave;
  const bool flipped = range.low < 0;
  const Key least = flipped ? -max(range.high, -kOne) : range.low;
  const Key most = flipped ? -max(range.low, -kOne - 1) : range.high;
  const Key near_one = kOne - (kOctave >> max(bits - 7, 4));  // A few levels of a log scale.
  if (floating && 0 <= least && least < kOne - kOctave && near_one < most && most <= kOne) {
    // Probabilities may be piled near 1 as well as near 0. The bits of p less those of 1 - p are a
    // scale of log odds. The two margins keep 0 and 1 from lying a thousand octaves out.
    const double margin = least == 0 ? 0x1p-48 : 0;
    const I64 sign = I64{} - Key(flipped);
    const auto log_odds = [=](I64 some) {
      const F64 p = F64((U64(some) ^ U64(sign)) - U64(sign));
      return I64(U64(p + margin) - U64(1 + 0x1p-52 - p)) ^ sign;
    };
    with_warp(range, bits, log_odds, use);
    return false;
  }
  if (!floating || range.low > 0 || range.high < 0) {
    return with_warp(range, bits, [](I64 same) { return same; }, use) == 0;
  }
  // The bits of a float are a log scale, which around zero would spend most levels on empty
  // octaves. Adding a typical magnitude first makes the scale linear there.
  const auto magnitude = [=](std::size_t i) { return keys[i] < 0 ? -keys[i] : keys[i]; };
  const Key a = magnitude(n / 4), b = magnitude(n / 2), c = magnitude(3 * n / 4);
  const Key median = max(min(a, b), min(max(a, b), c));
  const Key guess = median ? median : max(-range.low, range.high) - 12 * kOctave;
  const I64 typical = I64{} + min(max(guess, kOctave), 2000 * kOctave);
  const auto warp = [=](I64 some) {
    const U64 negative = U64(some < 0);
    const F64 sum = F64((U64(some) ^ negative) - negative) + F64(typical);
    return I64((U64(sum) - U64(typical)) ^ negative);
  };
  with_warp(range, bits, warp, use);
  return false;
}

inline void find_cells(const Grid& grid, const Key* keys, std::size_t n, std::uint32_t* cells) {
  const KeyRange range{grid.landmarks[0], grid.landmarks[grid.size - 1]};
  const I64 low = I64{} + range.low, high = I64{} + range.high;
  with_scale(grid.landmarks, grid.size, range, grid.floating, grid.bits, [=](auto to_level) {
    const auto level_at = [=](std::size_t i) {
      return to_level(min(max(load<I64>(keys + i), low), high));
    };
    for (std::size_t i = 0; i < n; i += kLanes) {
      store(cells + i, low_halves(level_at(i), level_at(i + kWideLanes)));
    }
  });
}

}  // namespace rankroc::RANKROC_ISA
