// Sums the placements of short vectors, one vector to a lane. A line holds one row of each, as a
// code: the key rounded to a level of 31 bits, then the class. Sorting the lines needs no shuffle.
#pragma once

#include "kernel/simd/network.hpp"
#include "kernel/simd/quantise.hpp"

namespace rankroc::RANKROC_ISA {

// Writes the lines of kLanes vectors from `first` on. Returns whether equal levels imply equal
// keys.
RANKROC_INLINE bool write_lines(const VectorGroup& group, std::size_t first) {
  const std::size_t rows = group.rows, class_pitch = group.class_pitch;
  const Key* keys = group.keys + first * rows;
  const Class* classes = group.classes + first * class_pitch;
  std::int32_t* lines = group.scratch;
  const int excess = excess_bits(group.range, 31);
  const U64 low = U64{} + std::uint64_t(group.range.low);
  U64 used_bits{};
  for (std::size_t done = 0; done < rows; done += kLanes) {
    const std::size_t row = min(done, rows - kLanes);  // The last tile overlaps the one before.
    U32 tile[kLanes];
#pragma GCC unroll 16
    for (int v = 0; v < kLanes; ++v) {
      const U64 a = load<U64>(keys + v * rows + row) - low;
      const U64 b = load<U64>(keys + v * rows + row + kWideLanes) - low;
      used_bits |= a | b;
      const U32 levels = low_halves(a >> excess, b >> excess);
      tile[v] = (levels << 1 | load_bytes<U32>(classes + v * class_pitch + row)) ^ (1u << 31);
    }
    transpose_tile(tile);
#pragma GCC unroll 16
    for (int k = 0; k < kLanes; ++k) store(lines + (row + k) * kLanes, tile[k]);
  }
  for (std::size_t row = rows; row % kTileRows; ++row)
    store(lines + row * kLanes, I32{} + INT32_MAX);
  return (reduce(used_bits, [](U64 a, U64 b) { return a | b; }) & ((1ull << excess) - 1)) == 0;
}

inline std::uint32_t sum_in_lanes(const VectorGroup& group, PlacementSums* sums) {
  const std::size_t rows = group.rows;
  const char* upcoming = group.upcoming;
  std::uint32_t unsure = 0;
  for (std::size_t first = 0; first < kVectorsInGroup; first += kLanes) {
    const bool lossless = write_lines(group, first);
    sort_each_lane(group.scratch, (rows + kTileRows - 1) / kTileRows);

    // `from` counts each class before the open tie group, and `to` through the present line.
    I32 from[2] = {}, to[2] = {}, twice{}, squares[2] = {}, cubes{};
    const auto add_line = [&](I32 codes, I32 next) __attribute__((always_inline)) {
      to[kPositive] += codes & 1;
      to[kNegative] += ~codes & 1;
      const auto ends = (codes | 1) != (next | 1);
      const I32 a = ends ? to[kPositive] - from[kPositive] : I32{};
      const I32 b = ends ? to[kNegative] - from[kNegative] : I32{};
      const I32 of_negative = from[kPositive] + to[kPositive];
      const I32 of_positive = from[kNegative] + to[kNegative];
      twice += b * of_negative;
      squares[kNegative] += b * of_negative * of_negative;
      squares[kPositive] += a * of_positive * of_positive;
      cubes += (a + b) * (a + b) * (a + b);
      from[kPositive] = ends ? to[kPositive] : from[kPositive];
      from[kNegative] = ends ? to[kNegative] : from[kNegative];
    };
    const std::int32_t* line = group.scratch;
    for (std::size_t row = 0; row + 1 < rows; ++row, line += kLanes, upcoming += 2 * kBytes) {
      for (int at = 0; at < 2 * kBytes; at += 64) __builtin_prefetch(upcoming + at);
      add_line(load<I32>(line), load<I32>(line + kLanes));
    }
    add_line(load<I32>(line), ~load<I32>(line));

    for (int v = 0; v < kLanes; ++v)
      sums[first + v] = {twice[v], {{squares[kNegative][v], squares[kPositive][v]}}, cubes[v]};
    if (!lossless) unsure |= std::uint32_t(sign_bits(U32(cubes != int(rows)))) << first;
  }
  return unsure;
}

}  // namespace rankroc::RANKROC_ISA
