// Sums the placements of short vectors, one vector to a lane. A line holds one row of each as a
// code: its key rounded to a level, its class, and for paired markers its position. Sorting the
// lines needs no shuffle.
#pragma once

#include "kernel/simd/network.hpp"
#include "kernel/simd/quantise.hpp"

namespace rankroc::RANKROC_ISA {

// Whether keys differ only in the top `bits` bits of their range, as ratings do.
inline bool are_coarse(const Key* keys, std::size_t n, KeyRange range, int bits) {
  const std::uint64_t low = range.low, dropped = (1ull << excess_bits(range, bits)) - 1;
  if ((keys[0] - low) & dropped) return false;
  U64 used{};
  for (std::size_t i = 0; i < n; i += kWideLanes) used |= load<U64>(keys + i) - low;
  return (reduce(used, [](U64 a, U64 b) { return a | b; }) & dropped) == 0;
}

inline void sort_lines(std::int32_t* lines, std::size_t rows) {
  for (; rows % kTileRows; ++rows) store(lines + rows * kLanes, I32{} + INT32_MAX);
  sort_each_lane(lines, rows / kTileRows);
}

// Writes the sorted lines of kLanes vectors from `first` on. Returns whether equal levels imply
// equal keys.
inline bool order_in_lanes(const VectorGroup& group, const GroupKeys& marker, std::size_t first,
                           int position_bits, std::int32_t* lines) {
  const std::size_t rows = group.rows, class_pitch = group.class_pitch;
  const Key* keys = marker.keys + first * rows;
  const Class* classes = group.classes + first * class_pitch;
  const auto write_lines = [=](auto to_level) __attribute__((always_inline)) {
    for (std::size_t done = 0; done < rows; done += kLanes) {
      const std::size_t row = min(done, rows - kLanes);  // The last tile overlaps the one before.
      // The network compares signed integers.
      const U32 fixed = (position_bits ? lane_numbers<U32>() + Row(row) : U32{}) | 1u << 31;
      U32 tile[kLanes];
#pragma GCC unroll 16
      for (int v = 0; v < kLanes; ++v) {
        const Key* own = keys + v * rows + row;
        const U32 levels =
            low_halves(to_level(load<I64>(own)), to_level(load<I64>(own + kWideLanes)));
        tile[v] = (levels << 1 | load_bytes<U32>(classes + v * class_pitch + row))
                      << position_bits ^
                  fixed;
      }
      transpose_tile(tile);
#pragma GCC unroll 16
      for (int k = 0; k < kLanes; ++k) store(lines + (row + k) * kLanes, tile[k]);
    }
  };
  const int bits = 31 - position_bits;
  const bool coarse = are_coarse(keys, kLanes * rows, marker.range, bits);
  with_scale(keys, kLanes * rows, marker.range, marker.floating && !coarse, bits, write_lines);
  sort_lines(lines, rows);
  return coarse;
}

// Fetches the scores that kLanes vectors of the next group have for one row.
RANKROC_INLINE void prefetch_row(const GroupKeys& marker, std::size_t first, std::size_t rows,
                                 std::size_t row) {
  const char* upcoming = marker.upcoming + (first * rows + row * kLanes) * sizeof(Key);
  for (int at = 0; at < 2 * kBytes; at += 64) __builtin_prefetch(upcoming + at);
}

// This and sum_two_markers() return a bit for each lane with a tie that rounding may have made.
inline std::uint64_t sum_one_marker(const VectorGroup& group, std::size_t first,
                                    PlacementSums* sums) {
  const std::size_t rows = group.rows;
  const bool lossless = order_in_lanes(group, group.markers[0], first, 0, group.scratch);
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
  for (std::size_t row = 0; row + 1 < rows; ++row, line += kLanes) {
    prefetch_row(group.markers[0], first, rows, row);
    add_line(load<I32>(line), load<I32>(line + kLanes));
  }
  add_line(load<I32>(line), ~load<I32>(line));
  for (int v = 0; v < kLanes; ++v)
    sums[v] = {{twice[v]}, {{squares[kNegative][v], squares[kPositive][v]}}, cubes[v]};
  return lossless ? 0 : sign_bits(U32(cubes != int(rows)));
}

// Writes lines in row order, of position << 16 | placement << 1 | class.
inline std::uint64_t place_in_lanes(const VectorGroup& group, const GroupKeys& marker,
                                    std::size_t first, std::int32_t* lines, std::int32_t* spare) {
  const std::size_t rows = group.rows;
  const int position_bits = bit_width(rows - 1);
  const bool lossless = order_in_lanes(group, marker, first, position_bits, lines);
  // Walks the lines one way. Calls use(row, codes, class, the other class before the tie group).
  I32 seen[2] = {}, tied{};
  const auto walk = [&](std::size_t row, int step, auto use) __attribute__((always_inline)) {
    I32 before[2] = {seen[0], seen[1]}, previous = I32{} + INT32_MAX;
    for (; row < rows; row += step) {
      const I32 codes = load<I32>(lines + row * kLanes);
      const I32 own = codes >> position_bits & 1, level = codes >> (position_bits + 1);
      tied |= level == previous;
      for (int c = 0; c < 2; ++c) before[c] = level == previous ? before[c] : seen[c];
      use(row, codes, own, own != 0 ? before[kNegative] : before[kPositive]);
      seen[kPositive] += step * own;
      seen[kNegative] += step * (1 - own);
      previous = level;
    }
  };
  walk(0, 1, [&](std::size_t row, I32, I32, I32 from) {
    prefetch_row(marker, first, rows, row);
    store(spare + row * kLanes, from);
  });
  walk(rows - 1, -1, [&](std::size_t row, I32 codes, I32 own, I32 to) {
    const I32 position = codes & ((1 << position_bits) - 1);
    store(lines + row * kLanes, position << 16 | (load<I32>(spare + row * kLanes) + to) << 1 | own);
  });
  sort_lines(lines, rows);
  return lossless ? 0 : sign_bits(U32(tied));
}

inline std::uint64_t sum_two_markers(const VectorGroup& group, std::size_t first,
                                     PlacementSums* sums) {
  const std::size_t part = lane_scratch(group.rows) / 3;
  std::int32_t *lines[2] = {group.scratch, group.scratch + part}, *spare = group.scratch + 2 * part;
  std::uint64_t unsure = 0;
  for (int k = 0; k < 2; ++k)
    unsure |= place_in_lanes(group, group.markers[k], first, lines[k], spare);
  I32 twice[2] = {}, squares[2] = {};
  for (std::size_t i = 0; i < group.rows * kLanes; i += kLanes) {
    const I32 a = load<I32>(lines[0] + i) & 0xffff, b = load<I32>(lines[1] + i) & 0xffff;
    const I32 is_negative = (a & 1) - 1, gap = (a >> 1) - (b >> 1);
    twice[0] += a >> 1 & is_negative;
    twice[1] += b >> 1 & is_negative;
    squares[kNegative] += gap * gap & is_negative;
    squares[kPositive] += gap * gap & ~is_negative;
  }
  for (int v = 0; v < kLanes; ++v)
    sums[v] = {{twice[0][v], twice[1][v]}, {{squares[kNegative][v], squares[kPositive][v]}}, 0};
  return unsure;
}

inline std::uint32_t sum_in_lanes(const VectorGroup& group, PlacementSums* sums) {
  const auto sum_lanes = group.markers[1].keys ? sum_two_markers : sum_one_marker;
  std::uint64_t unsure = 0;
  for (std::size_t first = 0; first < kVectorsInGroup; first += kLanes)
    unsure |= sum_lanes(group, first, sums + first) << first;
  return std::uint32_t(unsure);
}

}  // namespace rankroc::RANKROC_ISA
